"""Ridge and least squares over the penalty or the rows, from one Gram matrix."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.linalg import lapack
from sklearn.linear_model import LinearRegression, Ridge

from biasvar._engine.paths.centred import MANY_ROWS, Centred
from biasvar._engine.paths.job import Job, knows
from biasvar._inputs import Array, Estimator

# Below this reciprocal condition number, a Gram matrix keeps too few digits to match a refit.
LEAST_RCOND = 1e-9
FEW_FEATURES = 50
STACK = 10  # small jobs solved at once
BLOCK = 2**19  # predictions held at once
KNOWN = "alpha copy_X fit_intercept max_iter n_jobs positive random_state solver tol"


def applies(model: Estimator, param: str | None) -> bool:
    if type(model) not in (Ridge, LinearRegression) or not knows(model, KNOWN) or model.positive:
        return False
    if type(model) is Ridge:
        direct = model.solver in ("auto", "cholesky", "svd") and np.isscalar(model.alpha)
        return param in (None, "alpha") and direct
    return param is None and model.tol <= 1e-6


def over_values(
    model: Estimator, param: str | None, values: Sequence[Any], job: Job
) -> Iterator[Array | None]:
    alphas = values if param else [getattr(model, "alpha", 0)]
    if (dense := job.dense()) is None or not all(map(np.isscalar, alphas)):
        return
    X, X_eval = dense
    centred = Centred(X, job.y, job.train.weights, model.fit_intercept)
    x_mean, y_mean = centred.x_mean, centred.y_mean
    if wide := X.shape[1] > len(X):  # then the rows' Gram matrix is the smaller one
        X = centred.matrix()
        gram, moment = X @ X.T, centred.y
    else:
        gram, moment = centred.products()
    step = max(1, BLOCK // len(X_eval))
    for start in range(0, len(alphas), step):
        solved = [_solve(gram, moment, alpha) for alpha in alphas[start : start + step]]
        weights = np.array([np.zeros(len(gram)) if w is None else w for w in solved])
        if wide:
            weights = weights @ X
        intercepts = y_mean - weights @ x_mean
        for w, slope, intercept in zip(solved, weights @ X_eval.T, intercepts, strict=True):
            yield None if w is None else slope + intercept


def over_sizes(model: Estimator, sizes: Sequence[int], job: Job) -> Iterator[Array | None]:
    """Each prefix adds its new rows to the sums kept from the one before."""
    if (dense := job.dense()) is None or job.X.shape[1] > max(sizes[0], FEW_FEATURES):
        return
    X, X_eval = dense
    features, alpha = X.shape[1], getattr(model, "alpha", 0)
    # Sums are taken about a rough mean, so that centring them later cancels few digits.
    weights, count = job.train.weights, 0.0
    if weights is not None and not weights[: sizes[0]].any():
        return
    rough = Centred(
        X[: sizes[0]],
        job.y[: sizes[0]],
        None if weights is None else weights[: sizes[0]],
        model.fit_intercept,
    )
    origin = np.append(rough.x_mean, rough.y_mean)
    sums, products = np.zeros(features + 1), np.zeros((features + 1, features + 1))
    for start, size in zip([0, *sizes], sizes, strict=False):
        rows = np.empty((size - start, features + 1))
        np.subtract(X[start:size], origin[:-1], out=rows[:, :-1])
        np.subtract(job.y[start:size], origin[-1], out=rows[:, -1])
        shares = np.ones(len(rows)) if weights is None else weights[start:size]
        count += shares.sum()
        if model.fit_intercept:
            sums += shares @ rows
        if weights is not None:
            rows *= np.sqrt(shares)[:, None]
        products += rows.T @ rows
        offset = sums / count
        centred, mean = products - sums[:, None] * offset, origin + offset
        w = _solve(centred[:-1, :-1], centred[-1, :-1], alpha)
        yield None if w is None else X_eval[: job.evaluated(size)] @ w + (mean[-1] - mean[:-1] @ w)


def stacks(model: Estimator, param: str | None, job: Job) -> bool:
    """Whether the job is so small that calling NumPy costs more than the arithmetic."""
    small = job.X.shape[0] <= MANY_ROWS and job.X.shape[-1] <= FEW_FEATURES
    return small and job.train.weights is None and type(model) is Ridge and applies(model, param)


def over_jobs(model: Estimator, alphas: Sequence[float], jobs: Sequence[Job]) -> Array | None:
    """Many small training sets in one solve: predictions with shape (jobs, alphas, rows)."""
    if (dense := jobs[0].dense()) is None or not all(map(np.isscalar, alphas)):
        return None
    X, y = np.array([job.X for job in jobs], float), np.array([job.y for job in jobs])[:, None]
    share = model.fit_intercept / y.shape[-1]
    x_mean, y_mean = share * _column_sums(X)[:, None], share * y.sum(axis=-1, keepdims=True)
    X -= x_mean
    grams, moments = X.mT @ X, (y - y_mean) @ X
    if not min(alphas) > LEAST_RCOND * np.einsum("jii->j", grams).max():
        return None
    systems = grams[:, None] + np.multiply.outer(alphas, np.eye(X.shape[-1]))
    weights = np.linalg.solve(systems, moments[..., None])[..., 0]
    return np.tensordot(weights, dense[1], (2, 1)) + (y_mean - weights @ x_mean.mT)


def _column_sums(X: Array) -> Array:
    return np.ones(X.shape[-2]) @ X  # several times as fast as X.sum(axis=0)


def _solve(gram: Array, moment: Array, alpha: float) -> Array | None:
    """Solve (gram + alpha I) w = moment, or give None if that would lose too many digits."""
    system = gram.copy()
    diagonal = system.ravel()[:: len(system) + 1]
    diagonal += alpha
    if alpha > LEAST_RCOND * diagonal.sum():  # the penalty alone bounds the condition number
        _, solution, info = lapack.dposv(system.T, moment, overwrite_a=True)
        return solution if info == 0 else None
    # Cholesky is blind to the features' scales, so they are left out of the condition number.
    # With no penalty scikit-learn drops directions by their unscaled size, and they count.
    result = lapack.dposvx(system.T, moment, fact="E" if alpha > 0 else "N", overwrite_a=True)
    solution, rcond, info = result[5], result[6], result[-1]
    return solution.ravel() if info == 0 and rcond > LEAST_RCOND else None
