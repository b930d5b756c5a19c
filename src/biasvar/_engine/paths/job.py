"""What a path is asked to do, and the general way to do it: copy and refit."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from biasvar._engine import fitting
from biasvar._engine.estimators import hyperparameters, is_pipeline, parts, unfitted
from biasvar._engine.examples import Examples
from biasvar._engine.failures import Failure, ModelError, model_errors
from biasvar._engine.responses import Response, is_finite
from biasvar._inputs import Array, Estimator, Matrix, is_native, private_copy, take


@dataclass(frozen=True)
class Job:
    """Fit on the training examples, then give the response to X_eval."""

    train: Examples
    X_eval: Matrix
    response: Response = field(default=Response())
    pairwise: bool = False
    newest_first: bool = False  # a prefix is put back in time order before it is fitted
    y_form: Array | None = None  # an empty array with the type and columns of the caller's y

    @property
    def X(self) -> Matrix:
        return self.train.X

    @property
    def y(self) -> Array:
        return self.train.y

    def first(self, size: int) -> Self:
        """The job on a prefix of the training rows, with which X_eval is taken to end."""
        rows = slice(size - 1, None, -1) if self.newest_first else slice(size)
        train, X_eval = self.train[rows], take(self.X_eval, slice(self.evaluated(size)))
        if self.pairwise:
            train = replace(train, X=take(train.X, rows, axis=1))
            X_eval = take(X_eval, rows, axis=1)
        return replace(self, train=train, X_eval=X_eval, newest_first=False)

    def evaluated(self, size: int) -> int:
        """How many rows of X_eval go with a prefix of this size."""
        return self.X_eval.shape[0] - len(self.y) + size

    def dense(self) -> tuple[Array, Array] | None:
        """X and X_eval as float64 matrices, or None if a refit would see anything else."""
        X, X_eval = np.asarray(self.X), np.asarray(self.X_eval)
        for matrix in (X, X_eval):
            if matrix.ndim != 2 or not (matrix.dtype.char == "d" or matrix.dtype.kind in "biu"):
                return None
        if not X.size or (self.train.weights is not None and not self.train.weights.any()):
            return None
        return X.astype(float, copy=False), X_eval.astype(float, copy=False)

    def after(self, steps: Sequence[Estimator]) -> Self:
        """The job after these transformers and samplers, fitted on the training rows alone."""
        copies = [copy.deepcopy(step) for step in steps]
        train, X_eval = fitting.fit_steps(copies, self._lent(), private_copy(self.X_eval))
        return replace(self, train=train, X_eval=X_eval)

    def fit(self, model: Estimator, param: str | None = None, value: Any = None) -> Estimator:
        """A fitted copy of an unfitted model, with `param` set to `value`."""
        model, train = copy.deepcopy(model), self._lent()  # much quicker than another clone
        if param is not None:
            setting = {param: unfitted(value)}
            with model_errors():
                model.set_params(**setting)
        # A neural network's wrapper may insist on y as it was given: one column of float32, say.
        if self.y_form is not None and _has_foreign_predictor(model):
            y = train.y.astype(self.y_form.dtype).reshape(-1, *self.y_form.shape[1:])
            train = replace(train, y=y)
        fitting.fit(model, train)
        return model

    def predict(self, fitted: Estimator, rows: Array | None = None) -> Array:
        """The fitted model's response to X_eval, or to some of its rows."""
        X = private_copy(self.X_eval) if rows is None else take(self.X_eval, rows)
        return self.response.of(fitted, X)

    def _lent(self) -> Examples:
        return replace(self.train, X=private_copy(self.X), y=self.y.copy())


def refit(model: Estimator, param: str | None, value: Any, job: Job) -> Array | Failure:
    """The general path, for one value."""
    try:
        response = job.predict(job.fit(model, param, value))
    except ModelError as problem:
        return Failure(str(problem))
    return response if is_finite(response) else Failure("it predicted NaN or infinity")


def knows(model: Estimator, names: str) -> bool:
    """Whether a fast path that was written for these hyperparameters knows all of the model's."""
    return hyperparameters(model) <= set(names.split())


def _has_foreign_predictor(model: Estimator) -> bool:
    last = fitting.steps_of(model)[1]
    inner = (part for part in parts(last) if hasattr(type(part), "predict"))
    return not all(is_native(part) or is_pipeline(part) for part in (last, *inner))
