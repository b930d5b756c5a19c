"""A remedy that stops early, made to fit as it did in its trial."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if

from biasvar._engine import fitting
from biasvar._engine.estimators import unfitted
from biasvar._engine.examples import Examples
from biasvar._inputs import Array, Estimator, Matrix


def _delegated(name: str) -> Any:
    def method(self: Any, X: Matrix, *more: Any, **options: Any) -> Any:
        return getattr(self.model_, name)(X, *more, **options)

    method.__name__ = name
    return available_if(lambda self: hasattr(self.model, name))(method)


class WithStoppingSet(BaseEstimator):
    """Fits a model that holds an early-stopping booster, with no need for an `eval_set`.

    Parameters
    ----------
    model : estimator
        A fifth of the examples are held out for its booster to stop on.
    in_time : bool
        Whether the examples are in time order, so that the latest are held out.

    Attributes
    ----------
    model_ : estimator
        The fitted copy.
    """

    def __init__(self, model: Estimator, in_time: bool = False) -> None:
        self.model = model
        self.in_time = in_time

    def fit(self, X: Matrix, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit a copy of the model. Given groups, whole ones are held out."""
        weights, groups = (None if a is None else np.asarray(a) for a in (sample_weight, groups))
        self.model_ = unfitted(self.model)
        fitting.fit(self.model_, Examples(X, np.asarray(y), weights, groups, self.in_time))
        return self

    predict = _delegated("predict")
    predict_proba = _delegated("predict_proba")
    decision_function = _delegated("decision_function")
    score = _delegated("score")

    @property
    def classes_(self) -> Array:
        """A classifier's classes."""
        return self.model_.classes_

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.model)
