"""How far a mean over validation rows can be trusted, when rows may come in clusters."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from biasvar._engine.splits import runs_forward
from biasvar._engine.study import Study
from biasvar._inputs import Array

LEVEL = 0.90  # of every interval
CAPS = (1, 0.98, 0.9)  # quantiles


@dataclass(frozen=True)
class Sample:
    """The validation rows of every split, end to end, and the independent units they form.

    A unit is a group, a run of consecutive rows in time, or else one row, however many splits
    it is scored in. The weights make a mean over rows equal the mean of the splits' means.
    """

    rows: Array
    weights: Array
    units: Array

    @classmethod
    def of(cls, study: Study) -> Self:
        parts = [validation for _, validation in study.splits]
        rows = units = np.concatenate(parts)
        weights = np.concatenate([np.full(len(p), 1 / len(p) / len(parts)) for p in parts])
        if study.data.groups is not None:
            units = study.data.groups[rows]
        elif runs_forward(study.splits):
            units = rows // int(np.sqrt(len(rows)))
        return cls(rows, weights, np.unique(units, return_inverse=True)[1])

    def mean(self, values: Array) -> float:
        return float(self.weights @ values)

    def standard_error(self, values: Array) -> float:
        count = self.units.max() + 1
        if count < 2:
            raise ValueError("The splits validate on a single row or group: use more of them.")
        return float(np.sqrt((self._deviations(values) ** 2).sum() * count / (count - 1)))

    def lower_bound(self, values: Array, chance: float = (1 - LEVEL) / 2) -> float:
        """What the true mean exceeds, but for this chance: by default, the interval's low end.

        One wild value inflates the standard error as much as the mean, and would hide any gain.
        Capping the largest values can only lower the mean, so their bound holds for it too.
        """
        t = stats.t.isf(chance, max(1, self.units.max()))
        capped = (np.minimum(values, cap) for cap in np.quantile(values, CAPS))
        return float(max(self.mean(part) - t * self.standard_error(part) for part in capped))

    def chance_for_each(self, gains: list[Array], overall: float) -> float:
        """The chance to allow each of several gains, so that the luckiest has `overall`.

        Trials that err on the same rows count as nearly one, so their correlation is simulated.
        """
        deviations = np.array([self._deviations(gain) for gain in gains])
        lengths = np.linalg.norm(deviations, axis=1)
        if not lengths.any():
            return overall
        directions = deviations[lengths > 0] / lengths[lengths > 0, None]
        values, vectors = np.linalg.eigh(directions @ directions.T)
        root = vectors * np.sqrt(values.clip(0)) @ vectors.T
        luck = np.random.default_rng(0).normal(size=(4000, len(root))) @ root
        return float(stats.norm.sf(np.quantile(luck.max(axis=1), 1 - overall)))

    def _deviations(self, values: Array) -> Array:
        return np.bincount(self.units, self.weights * (values - self.mean(values)))
