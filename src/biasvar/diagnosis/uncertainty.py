"""How far a validation error, or a difference of two, can be trusted.

A comparison turns a model's validation responses into a vector of `errors`. Two such vectors
subtract to that of the gain, so every interval is paired.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, stdtrit

from biasvar._engine.metrics import Metric
from biasvar._engine.study import Study
from biasvar._errors import InputError
from biasvar._inputs import Array
from biasvar.diagnosis.calibration import CAPS, LEVEL


@dataclass(frozen=True)
class HeldOut:
    """The validation examples of every split, end to end, and the independent units they form.

    A unit is a group, a run of consecutive examples in time, or else one example, however many
    splits it is scored in. The `shares` make a mean over examples that of the splits' means.
    """

    rows: Array
    y: Array
    weights: Array | None
    shares: Array
    units: Array
    splits: tuple[slice, ...]

    @classmethod
    def of(cls, study: Study) -> Self:
        data, parts = study.data, [validation for _, validation in study.splits]
        rows = units = np.concatenate(parts)
        if data.groups is not None:
            units = data.groups[rows]
        elif study.in_time:
            units = rows // int(np.sqrt(len(rows)))
        units = np.unique(units, return_inverse=True)[1]
        if units.max() == 0:
            raise InputError("The splits validate on a single example or group: use more of them.")
        mass = np.ones(len(data.y)) if data.weights is None else data.weights
        shares = np.concatenate([mass[part] / mass[part].sum() / len(parts) for part in parts])
        ends = np.cumsum([len(part) for part in parts])
        splits = tuple(slice(end - len(part), end) for part, end in zip(parts, ends, strict=True))
        weights = None if data.weights is None else data.weights[rows]
        return cls(rows, data.y[rows], weights, shares, units, splits)

    def by_split(self, response: Array) -> Iterator[tuple[Array, Array, Array | None]]:
        """Each split's targets, responses and weights, as a metric takes them."""
        for part in self.splits:
            yield self.y[part], response[part], None if self.weights is None else self.weights[part]


@dataclass(frozen=True)
class Comparison(ABC):
    """Means, standard errors and bounds for models scored on the same examples."""

    held: HeldOut

    @abstractmethod
    def errors(self, metric: Metric, response: Array) -> Array:
        """The vector that stands for a model's error in every other method."""

    @abstractmethod
    def error(self, metric: Metric, response: Array) -> float:
        """The mean of `errors`, by the quickest way."""

    @abstractmethod
    def mean(self, errors: Array) -> float:
        """The error, averaged over the splits."""

    @abstractmethod
    def deviations(self, errors: Array) -> Array:
        """Independent parts of the mean's luck, whose squares sum to its variance."""

    def standard_error(self, errors: Array) -> float:
        return float(np.linalg.norm(self.deviations(errors)))

    def lower_bound(self, errors: Array, chance: float = (1 - LEVEL) / 2) -> float:
        """What the true mean exceeds, but for this chance: by default, the interval's low end."""
        deviations = self.deviations(errors)
        t = -stdtrit(min(self.held.units.max(), len(deviations) - 1), chance)
        return float(self.mean(errors) - t * np.linalg.norm(deviations))

    def chance_for_each(self, gains: list[Array], overall: float) -> float:
        """The chance to allow each of several gains, so that the luckiest has `overall`.

        Trials that err on the same examples count as nearly one, so their correlation is simulated.
        """
        deviations = np.array([self.deviations(gain) for gain in gains])
        lengths = np.linalg.norm(deviations, axis=1)
        if not lengths.any():
            return overall
        directions = deviations[lengths > 0] / lengths[lengths > 0, None]
        values, vectors = np.linalg.eigh(directions @ directions.T)
        root = vectors * np.sqrt(values.clip(0)) @ vectors.T
        luck = np.random.default_rng(0).normal(size=(4000, len(root))) @ root
        return float(ndtr(-np.quantile(luck.max(axis=1), 1 - overall)))


class ByExample(Comparison):
    """For a metric that is a mean of losses: the vector holds each example's loss."""

    def errors(self, metric: Metric, response: Array) -> Array:
        return np.concatenate([metric.losses(*split) for split in self.held.by_split(response)])

    def error(self, metric: Metric, response: Array) -> float:
        return self.mean(self.errors(metric, response))

    def mean(self, errors: Array) -> float:
        return float(self.held.shares @ errors)

    def deviations(self, errors: Array) -> Array:
        sums = np.bincount(self.held.units, self.held.shares * (errors - self.mean(errors)))
        return sums * np.sqrt(len(sums) / (len(sums) - 1))

    def lower_bound(self, errors: Array, chance: float = (1 - LEVEL) / 2) -> float:
        """One wild value inflates the standard error as much as the mean, and would hide a gain.

        Capping the largest values can only lower the mean, so their bound holds for it too.
        """
        bound = super().lower_bound
        return max(bound(np.minimum(errors, cap), chance) for cap in np.quantile(errors, CAPS))
