"""The lasso and the elastic net over their penalty, from one Gram matrix.

Each penalty starts from zero, as a refit does. Starting from its neighbour's solution would be
quicker, but coordinate descent would then stop at other numbers.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.linear_model import ElasticNet, Lasso, enet_path

from biasvar._engine.paths.centred import Centred
from biasvar._engine.paths.job import Job, knows
from biasvar._inputs import Array, Estimator

KNOWN = """
    alpha copy_X fit_intercept l1_ratio max_iter positive precompute random_state selection tol
    warm_start
"""


def applies(model: Estimator, param: str | None) -> bool:
    return (
        type(model) in (Lasso, ElasticNet)
        and knows(model, KNOWN)
        and param == "alpha"
        and model.selection == "cyclic"
        and isinstance(model.precompute, bool)
    )


def over_values(
    model: Estimator, param: str | None, values: Sequence[Any], job: Job
) -> Iterator[Array | None]:
    if (dense := job.dense()) is None:
        return
    (X, X_eval), weights = dense, job.train.weights
    if weights is not None:
        weights = weights / weights.mean()  # the penalty is set against the mean loss
    centred = Centred(X, job.y, weights, model.fit_intercept)
    options = {name: getattr(model, name) for name in ("l1_ratio", "tol", "max_iter", "positive")}
    if X.shape[1] < len(X):  # X itself is then read only for its shape
        checked, options["Xy"] = centred.products()
        options["precompute"] = checked
    else:
        X = checked = np.asfortranarray(centred.matrix())
        options["precompute"] = False
    if not np.isfinite(checked).all():
        return
    for alpha in values:
        if alpha == 0:  # a refit has a warning to give
            yield None
            continue
        with config_context(skip_parameter_validation=True):
            w = enet_path(X, centred.y, alphas=[alpha], check_input=False, **options)[1][:, 0]
        yield X_eval @ w + (centred.y_mean - centred.x_mean @ w)
