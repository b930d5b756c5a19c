"""Estimate how much of a model's error is variance."""

from dataclasses import replace

import numpy as np

from biasvar._engine.splits import nested_order
from biasvar._engine.study import Scores, Study
from biasvar._inputs import Estimator

# A changed label is often no worse than the one it replaces. Fitted on simulated problems.
COST_OF_DISAGREEING = 0.5
LEAST_SHRINKAGE = 0.4


def variance(model: Estimator, study: Study, base: Scores) -> float:
    """Compare fits on disjoint halves of each training set, then scale to the whole of it.

    Variance is taken to shrink with the rows as the gap between the errors does.
    """
    gap = max(0.0, float((base.validation - base.train).mean()))
    rng, halves = np.random.default_rng([study.seed, 2]), []
    for train, validation in study.splits:
        first = np.isin(train, nested_order(train, study.data, rng)[: len(train) // 2])
        halves += [(train[first], validation), (train[~first], validation)]
    scores = replace(study, splits=halves).over_values(model, keep=True)
    if scores.failures:
        return gap / 2  # as it is for least squares and for neighbours
    data, loss, spreads = study.data, study.metric, []
    on_labels = data.classes is not None and loss.on_predictions
    for i, (_, rows) in enumerate(study.splits):
        one, other = scores.predictions[0][2 * i : 2 * i + 2]
        losses = scores.losses[0][2 * i : 2 * i + 2]
        if on_labels:
            spreads.append(np.abs(losses[0] - losses[1]).mean() / 2)
        else:  # averaging two independent fits removes half the variance
            averaged = loss.losses(data.y[rows], (one + other) / 2)
            spreads.append(2 * (np.mean(losses) - averaged.mean()))
    half_gap = (scores.validation - scores.train).mean()
    shrinkage = np.clip(gap / half_gap, LEAST_SHRINKAGE, 1) if half_gap > 0 else 0.5
    estimate = max(0.0, float(np.mean(spreads) * shrinkage))
    return min(COST_OF_DISAGREEING * estimate, gap / 2) if on_labels else estimate
