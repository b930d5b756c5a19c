"""Estimate how much of a model's error is variance."""

from dataclasses import replace

import numpy as np

from biasvar._engine.metrics import Metric
from biasvar._engine.splits import nested_order
from biasvar._engine.study import Scores, Study
from biasvar._inputs import Array, Estimator
from biasvar.diagnosis.calibration import COST_OF_DISAGREEING, LEAST_SHRINKAGE


def variance(model: Estimator, study: Study, own: Scores) -> float:
    """Compare fits on disjoint halves of each training set, then scale to the whole of it.

    Variance is taken to shrink with the examples as the gap between the errors does.
    """
    gap = max(0.0, float((own.validation - own.train).mean()))
    rng, halves = np.random.default_rng([study.seed, 2]), []
    for train, validation in study.splits:
        first = np.isin(train, nested_order(train, study.data, rng)[: len(train) // 2])
        halves += [(train[first], validation), (train[~first], validation)]
    scores = replace(study, splits=halves).over_values(model, keep=True)
    if scores.failures:
        return gap / 2  # as it is for least squares and for neighbours
    data, metric, spreads = study.data, study.metric, []
    on_labels = data.classes is not None and metric.on_predictions
    for i, (_, rows) in enumerate(study.splits):
        y, weights = data.y[rows], None if data.weights is None else data.weights[rows]
        one, other = scores.predictions[0][2 * i : 2 * i + 2]
        apart = scores.validation[0, 2 * i : 2 * i + 2].mean()
        if on_labels:
            spreads.append(apart - metric(y, _better(metric, y, one, other), weights))
        else:  # averaging two independent fits removes half the variance
            spreads.append(2 * (apart - metric(y, (one + other) / 2, weights)))
    half_gap = (scores.validation - scores.train).mean()
    shrinkage = np.clip(gap / half_gap, LEAST_SHRINKAGE, 1) if half_gap > 0 else 0.5
    estimate = max(0.0, float(np.mean(spreads) * shrinkage))
    return min(COST_OF_DISAGREEING * estimate, gap / 2) if on_labels else estimate


def _better(metric: Metric, y: Array, one: Array, other: Array) -> Array:
    """For each example, the better of two predicted labels."""
    if metric.per_row is None:
        return np.where(one == y, one, other)
    return np.where(metric.losses(y, one) <= metric.losses(y, other), one, other)
