"""Nearest neighbours over k, from one query for the largest."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from biasvar._engine.failures import model_errors
from biasvar._engine.paths.job import Job, knows
from biasvar._inputs import Array, Estimator

KNOWN = "algorithm leaf_size metric metric_params n_jobs n_neighbors p weights"


def applies(model: Estimator, param: str | None) -> bool:
    return (
        type(model) in (KNeighborsRegressor, KNeighborsClassifier)
        and param == "n_neighbors"
        and knows(model, KNOWN)
        and model.weights in ("uniform", "distance")
    )


def over_values(
    model: Estimator, param: str | None, values: Sequence[Any], job: Job
) -> Iterator[Array | None]:
    # Larger k are left to a refit, since scikit-learn changes its search algorithm for them.
    limit = len(job.y) // 2 if model.algorithm == "auto" else len(job.y)
    if None in values or min(values) >= limit:
        return
    fitted = job.fit(model, param, most := max(k for k in values if k < limit))
    with model_errors():
        distances, neighbours = fitted.kneighbors(job.X_eval, most + 1)  # one more, to see ties
    weights = np.ones_like(distances) if model.weights == "uniform" else _inverse(distances)
    classify = isinstance(model, KNeighborsClassifier)
    targets = np.searchsorted(fitted.classes_, job.y) if classify else job.y
    targets = targets[neighbours]
    for k in values:
        if k >= limit:
            yield None
            continue
        total = weights[:, :k].sum(axis=1)
        unsure = distances[:, k] - distances[:, k - 1] <= 1e-6 * distances[:, k]
        if classify:
            shares = _votes(targets[:, :k], weights[:, :k], len(fitted.classes_)) / total[:, None]
            prediction = job.response.from_probabilities(shares, fitted.classes_)
            if model.weights == "distance":  # rounding could tip a tied vote
                unsure |= (shares > shares.max(axis=1, keepdims=True) - 1e-9).sum(axis=1) > 1
        else:
            prediction = np.einsum("ij,ij->i", targets[:, :k], weights[:, :k]) / total
        if unsure.any():  # which of the tied rows count depends on k, so ask again
            fitted.n_neighbors = k
            prediction[unsure] = job.predict(fitted, np.flatnonzero(unsure))
        yield prediction


def _inverse(distances: Array) -> Array:
    """Weights of 1/distance, except that exact matches take all the weight."""
    with np.errstate(divide="ignore"):
        return np.where(distances[:, :1] == 0, distances == 0, 1 / distances)


def _votes(codes: Array, weights: Array, classes: int) -> Array:
    cells = codes + classes * np.arange(len(codes))[:, None]
    return np.bincount(cells.ravel(), weights.ravel(), len(codes) * classes).reshape(-1, classes)
