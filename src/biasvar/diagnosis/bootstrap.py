"""A paired bootstrap, for a metric such as AUC that is no mean of losses."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from biasvar._engine.failures import ModelError
from biasvar._engine.metrics import Metric
from biasvar._engine.study import Study
from biasvar._inputs import Array
from biasvar.diagnosis.reweighted import reweighted
from biasvar.diagnosis.uncertainty import ByExample, Comparison, HeldOut

RESAMPLES = 200
SLOW_RESAMPLES = 60  # where each takes a call to the metric for every split and trial
CELLS = 2_000_000  # weights handled at once


def comparison_for(study: Study) -> Comparison:
    """The exact standard errors where the metric has a loss for each example, or a bootstrap."""
    if study.metric.per_row is None:
        return ByBootstrap.of(study)
    return ByExample(HeldOut.of(study))


@dataclass(frozen=True)
class ByBootstrap(Comparison):
    """The vector holds the error, and then its value on each resample of the units.

    Every model meets the same resamples, and a unit is drawn as often in each split that holds it.
    """

    counts: Array  # of shape (units, resamples)

    @classmethod
    def of(cls, study: Study) -> Self:
        held, rng = HeldOut.of(study), np.random.default_rng([study.seed, 3])
        units = held.units.max() + 1
        counts = np.empty((units, RESAMPLES if reweighted(study.metric) else SLOW_RESAMPLES), "u1")
        for column in counts.T:
            column[:] = np.bincount(rng.integers(units, size=units), minlength=units)
        return cls(held, counts)

    def errors(self, metric: Metric, response: Array) -> Array:
        """A split counts by how much of it was drawn, and not at all where its error is undefined.

        Otherwise a split that holds one group would score the same in every resample.
        """
        held, scores, masses = self.held, [], []
        for part, split in zip(held.splits, held.by_split(response), strict=True):
            counts = self.counts[held.units[part]]
            blocks = np.array_split(counts, min(counts.shape[1], 1 + counts.size // CELLS), axis=1)
            scores.append(np.concatenate([_resampled(metric, *split, block) for block in blocks]))
            masses.append(np.einsum("i,ij->j", held.shares[part], counts))
        defined, error = np.isfinite(scores), self.error(metric, response)
        mass = np.where(defined, masses, 0)
        total, weight = (mass * np.where(defined, scores, 0)).sum(axis=0), mass.sum(axis=0)
        means = np.divide(total, weight, out=np.full_like(total, error), where=weight > 0)
        return np.concatenate([[error], means])

    def error(self, metric: Metric, response: Array) -> float:
        return float(np.mean([_as_drawn(metric, *split) for split in self.held.by_split(response)]))

    def mean(self, errors: Array) -> float:
        return float(errors[0])

    def deviations(self, errors: Array) -> Array:
        resampled, units = errors[1:], len(self.counts)
        return (resampled - resampled.mean()) * np.sqrt(units / (units - 1) / (len(resampled) - 1))


def _as_drawn(metric: Metric, y: Array, response: Array, weights: Array | None) -> float:
    """One split's error. Where it is undefined, scikit-learn may still have a value by custom."""
    (error,) = _resampled(metric, y, response, weights, np.ones((len(y), 1), dtype=int))
    return error if np.isfinite(error) else metric(y, response, weights)


def _resampled(
    metric: Metric, y: Array, response: Array, weights: Array | None, counts: Array
) -> Array:
    """One split's error for each column of counts, or NaN where it has none."""
    if at_once := reweighted(metric):
        return at_once(y, response, counts * (1.0 if weights is None else weights[:, None]))
    errors = np.full(counts.shape[1], np.nan)
    for i in np.flatnonzero(counts.any(axis=0)):
        rows = np.repeat(np.arange(len(y)), counts[:, i])
        try:
            errors[i] = metric(y[rows], response[rows], None if weights is None else weights[rows])
        except ModelError:  # the metric refuses a resample that lacks a class
            continue
    return errors
