"""A pipeline of `PolynomialFeatures` and a linear model over the degree, from one expansion.

The features of a lower degree are the first columns of those of the highest.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import comb
from typing import Any

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, PolynomialFeatures, StandardScaler

from biasvar._engine.estimators import is_pipeline
from biasvar._engine.paths import ridge
from biasvar._engine.paths.centred import Centred
from biasvar._engine.paths.job import Job, knows
from biasvar._inputs import Array, Estimator, is_count
from biasvar.models.polynomial import factorize

SCALERS = (StandardScaler, MinMaxScaler, MaxAbsScaler)  # each treats a column on its own
KNOWN = "clip copy degree feature_range include_bias interaction_only order with_mean with_std"
# Singular values closer than these shares of the data's norm are not told apart alike by a refit.
LEAST_GAP, ROUNDING = 1e-8, 1e-13


def applies(model: Estimator, param: str | None) -> bool:
    if not is_pipeline(model) or len(model) < 2 or param != f"{model.steps[0][0]}__degree":
        return False
    expansion, *scalers, last = (step for _, step in model.steps)
    return (
        type(expansion) is PolynomialFeatures
        and all(type(scaler) in SCALERS for scaler in scalers)
        and all(knows(step, KNOWN) for step in (expansion, *scalers))
        and ridge.applies(last, None)
    )


def over_values(
    model: Estimator, param: str | None, values: Sequence[Any], job: Job
) -> Iterator[Array | None]:
    if not all(map(is_count, values)) or job.dense() is None:
        return
    expansion, *scalers, last = (step for _, step in model.steps)
    expansion = copy.copy(expansion).set_params(degree=max(values))
    if (dense := job.after([expansion, *scalers]).dense()) is None:
        return
    X, X_eval = dense
    widths = [_width(expansion, job.X.shape[1], degree) for degree in values]
    if type(last) is Ridge:
        for width in widths:
            narrow = replace(
                job, train=replace(job.train, X=X[:, :width]), X_eval=X_eval[:, :width]
            )
            yield next(ridge.over_values(last, None, [None], narrow), None)
        return
    skipped = int(expansion.include_bias and last.fit_intercept)  # centring leaves it all zeros
    centred = Centred(X[:, skipped:], job.y, job.train.weights, last.fit_intercept)
    for w in _least_squares(centred, [width - skipped for width in widths], last.tol):
        if w is None:
            yield None
        else:
            intercept = centred.y_mean - centred.x_mean[: len(w)] @ w
            yield X_eval[:, skipped : skipped + len(w)] @ w + intercept


def _width(expansion: PolynomialFeatures, features: int, degree: int) -> int:
    if expansion.interaction_only:
        return sum(comb(features, k) for k in range(1, degree + 1)) + expansion.include_bias
    return comb(features + degree, degree) - 1 + expansion.include_bias


def _least_squares(centred: Centred, widths: list[int], tol: float) -> Iterator[Array | None]:
    """As `LinearRegression` does, drop the singular values under `tol` times the largest."""
    R = factorize(centred.matrix().T, centred.y)
    if not np.isfinite(R).all():
        return
    norms = np.sqrt(np.cumsum((R[:, :-1] ** 2).sum(axis=0) + centred.total * centred.x_mean**2))
    for width in widths:
        U, s, Vt = np.linalg.svd(R[:width, :width], full_matrices=False)
        rank, norm = np.count_nonzero(s > tol * s[0]), norms[width - 1]
        gap = s[rank - 1] - np.append(s, 0)[rank]
        if gap <= LEAST_GAP * norm or np.abs(s - tol * s[0]).min() <= ROUNDING * norm:
            yield None
        else:
            yield (R[:width, -1] @ U[:, :rank] / s[:rank]) @ Vt[:rank]
