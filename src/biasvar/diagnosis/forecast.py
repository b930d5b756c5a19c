"""The error to expect from more examples."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from biasvar._inputs import check_count
from biasvar.curves import Curve
from biasvar.diagnosis import calibration as tuned


@dataclass(frozen=True)
class Forecast:
    """Extends a learning curve, whose last validation error has this standard error.

    A power law fitted to a few noisy points overshoots, so the slope is damped, and each
    doubling of the examples is taken to bring less than the one before.

    Examples
    --------
    >>> flat = Curve([25, 50, 100], train=[1, 1, 1], validation=[1, 1, 1])
    >>> [round(value, 2) for value in Forecast(flat, standard_error=0.05)(400)]
    [1.0, 0.85, 1.17]
    """

    curve: Curve
    standard_error: float

    def __call__(self, n: int) -> tuple[float, float, float]:
        """The error of the model trained on n examples, and a 90% interval for it."""
        sizes, errors = self.curve.values, self.curve.validation_mean
        if check_count(n, "n") < sizes[0]:
            raise ValueError(
                f"The learning curve starts at {sizes[0]} examples, so n cannot be {n}."
            )
        z, level = (
            stats.norm.ppf((1 + tuned.LEVEL) / 2),
            np.interp(np.log(n), np.log(sizes), errors),
        )
        if errors[-1] <= 0:  # no ratios to work with
            margin = float(z * self.standard_error)
            return float(level), float(level - margin if level else 0), float(level + margin)
        reach = max(0, (1 - (sizes[-1] / n) ** 0.5) / (1 - 5**-0.5))
        gap = np.clip(1 - self.curve.train_mean[-1] / errors[-1], 0, 1)
        fall = tuned.PER_SLOPE * self._slope() + tuned.PER_GAP * gap
        doubt = np.linalg.norm(
            [tuned.DOUBT_PER_FALL * fall, tuned.DOUBT_PER_GAP * gap, tuned.LEAST_DOUBT]
        )
        factor = np.exp(z * np.hypot(self.standard_error / errors[-1], reach * doubt))
        error = level * np.exp(-reach * fall)
        return float(error), float(error / factor), float(error * factor)

    def fall(self, n: int) -> float:
        """The share of the curve's last error that n examples should remove.

        Under forward splits the curve sees only the later ones, so its level is its own.
        """
        last = self.curve.validation_mean[-1]
        return float(1 - self(n)[0] / last) if last > 0 else 0.0

    def _slope(self) -> float:
        """How steeply the curve falls on log axes, over its last two halvings of the examples."""
        sizes, errors = self.curve.values, self.curve.validation_mean
        recent = (sizes >= sizes[-1] / 4.5) & (sizes < sizes[-1]) & (errors > 0)
        if not recent.any():
            return 0.0
        slopes = np.log(errors[recent] / errors[-1]) / np.log(sizes[-1] / sizes[recent])
        return float(np.clip(slopes.mean(), 0, tuned.STEEPEST))
