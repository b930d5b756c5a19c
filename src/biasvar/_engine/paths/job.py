"""What a path is asked to do, and the general way to do it: clone and refit."""

import copy
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from biasvar._inputs import Array, Estimator, Matrix, private_copy, take


@dataclass(frozen=True)
class Job:
    """Fit on X and y, then predict X_eval: probabilities over `classes` if those are given."""

    X: Matrix
    y: Array
    X_eval: Matrix
    classes: Array | None = None
    pairwise: bool = False
    newest_first: bool = False  # a prefix is put back in time order before it is fitted
    writable: bool = False  # the model insists on arrays that it can overwrite

    def first(self, size: int) -> "Job":
        """The job on a prefix of the training rows, with which X_eval is taken to end."""
        rows = slice(size - 1, None, -1) if self.newest_first else slice(size)
        X, X_eval = take(self.X, rows), take(self.X_eval, slice(self.evaluated(size)))
        if self.pairwise:
            X, X_eval = take(X, rows, axis=1), take(X_eval, rows, axis=1)
        return replace(self, X=X, y=self.y[rows], X_eval=X_eval, newest_first=False)

    def evaluated(self, size: int) -> int:
        """How many rows of X_eval go with a prefix of this size."""
        return self.X_eval.shape[0] - len(self.y) + size

    def dense(self) -> tuple[Array, Array] | None:
        """X and X_eval as float64 matrices, or None if a refit would see anything else."""
        X, X_eval = np.asarray(self.X), np.asarray(self.X_eval)
        if X.ndim != 2 or not (X.dtype.char == "d" or X.dtype.kind in "biu"):
            return None
        return X.astype(float, copy=False), X_eval.astype(float, copy=False)

    def lend(self, X: Matrix) -> Matrix:
        """X in a form that a model cannot spoil: a read-only view of an array, or a copy."""
        if self.writable or not isinstance(X, np.ndarray):
            return private_copy(X)
        view = X.view()
        view.flags.writeable = False
        return view

    def fit(self, model: Estimator, param: str | None = None, value: Any = None) -> Estimator:
        """A fitted copy of an unfitted model, with `param` set to `value`."""
        model = copy.deepcopy(model)  # much quicker than another clone
        if param is not None:
            model.set_params(**{param: clone(value, safe=False)})
        model.fit(self.lend(self.X), self.y.copy())
        return model

    def predict(self, fitted: Estimator, rows: Array | None = None) -> Array:
        """The fitted model's predictions for X_eval, or for some of its rows."""
        X = self.lend(self.X_eval) if rows is None else take(self.X_eval, rows)
        if self.classes is None:
            return np.asarray(fitted.predict(X)).reshape(X.shape[0])
        return self.answer(fitted.predict_proba(X), fitted.classes_)

    def answer(self, probabilities: Array, seen: Array) -> Array:
        """Turn probabilities over the classes seen in training into what the job asks for."""
        if self.classes is None:
            return seen[probabilities.argmax(axis=1)]
        full = np.zeros((len(probabilities), len(self.classes)))
        full[:, np.searchsorted(self.classes, seen)] = probabilities
        return full


@dataclass(frozen=True)
class Failure:
    """Stands in for the predictions of a fit that failed."""

    reason: str


def refit(model: Estimator, param: str | None, value: Any, job: Job) -> Array | Failure:
    """The general path, for one value."""
    try:
        prediction = job.predict(job.fit(model, param, value))
    except Exception as problem:
        if not job.writable and re.search("read-?only|writ[ea]+ble", str(problem), re.IGNORECASE):
            return refit(model, param, value, replace(job, writable=True))
        return Failure(f"{type(problem).__name__}: {problem}")
    return prediction if is_finite(prediction) else Failure("it predicted NaN or infinity")


def is_finite(prediction: Array) -> bool:
    return prediction.dtype.kind != "f" or bool(np.isfinite(prediction).all())
