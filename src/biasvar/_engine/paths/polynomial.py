"""`Polynomial` over its degree or its penalty, from one QR factorization."""

from collections.abc import Iterator, Sequence
from math import comb
from typing import Any

import numpy as np

from biasvar._engine.paths.job import Job, knows
from biasvar._inputs import Array, Estimator
from biasvar.models.polynomial import MOST_TERMS, Basis, Polynomial, factorize, solve, with_weight

WORST_CONDITION = 1e9  # beyond it, rounding would part these answers from a refit's


def applies(model: Estimator, param: str | None) -> bool:
    return type(model) is Polynomial and knows(model, "degree penalty")


def over_values(
    model: Estimator, param: str | None, values: Sequence[Any], job: Job
) -> Iterator[Array | None]:
    if (dense := job.dense()) is None:
        return
    X, X_eval = dense
    X, y, sample_weight = with_weight(X, job.y, job.train.weights)
    degrees = np.array(values if param == "degree" else [model.degree] * len(values))
    penalties = np.array(values if param == "penalty" else [model.penalty] * len(values), float)
    if comb(X.shape[1] + degrees.max(), degrees.max()) > MOST_TERMS:
        return
    predictions, condition = dict[int, Array](), np.empty(len(values))
    for centre in set(penalties == 0):
        chosen = (penalties == 0) == centre
        basis = Basis.fit(X, int(degrees.max()), centre)
        R = factorize(basis.expand(X), y, sample_weight)
        if not np.isfinite(R).all():
            return
        weights = np.zeros((len(values), len(basis.terms)))
        for degree in set(degrees.tolist()):
            which, terms = chosen & (degrees == degree), comb(X.shape[1] + degree, degree)
            weights[which, :terms], condition[which] = solve(
                R, len(X), terms, penalties[which], sample_weight
            )
        answers = weights[chosen] @ basis.expand(X_eval)
        predictions.update(zip(np.flatnonzero(chosen).tolist(), answers, strict=True))
    for i, exact in enumerate(condition < WORST_CONDITION):
        yield predictions[i] if exact else None
