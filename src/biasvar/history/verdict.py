"""What one metric's two curves show. No more is claimed than their own noise allows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from biasvar._inputs import Array
from biasvar.history.metrics import Metric, finite

FEWEST = 3  # validation values that can show a direction


@dataclass(frozen=True)
class Rule:
    """The constants, which `benchmarks/history.py --tune` searches."""

    gain: float = 0.02  # the share of the error that twice the training must promise to remove
    rise: float = 0.005  # the share by which the error must have risen from its best stretch
    doubt: float = 2.0  # the standard errors by which either must stand clear
    recent: float = 0.2  # the share of the run that sets its trend


class Finding(NamedTuple):
    """A verdict, and the sign in the curves that led to it."""

    verdict: str
    sign: str


def judge(metric: Metric, rule: Rule = Rule()) -> Finding:
    """The first of these that holds: it broke down, got worse, is getting better, is level."""
    train, errors = finite(metric.train).to_numpy(), finite(metric.validation)
    # One lost validation value beside sound training may only be a line that is not yet written.
    if _lost(metric.train) or _lost(metric.validation) > bool(len(train)):
        return Finding("diverged", "not finite")
    if len(train) >= FEWEST and _blew_up(train):
        return Finding("diverged", "training rose")
    if len(errors) < FEWEST:
        return Finding("cannot tell", "too short" if len(errors) else "no validation")

    values = errors.to_numpy()
    level = _smoothed(values)
    # A loss may carry a large constant, so a change is also weighed against the run's whole range.
    scale = min(abs(level.min()), max(np.ptp(values), np.ptp(train) if len(train) else 0))
    gain, gain_error = _trend(errors, rule.recent)
    rise, noise = level[-1] - level.min(), _scatter(values)
    if rise > max(rule.rise * scale, rule.doubt * noise):
        if not len(train):
            blown = _blew_up(values) and values[-1] - values[0] > 10 * abs(values[0])
            return Finding("diverged", "validation rose") if blown else Finding("overfitting", "")
        fitted = pd.Series(_smoothed(train), finite(metric.train).index)
        then = np.interp(errors.index[level.argmin()], fitted.index, fitted)
        if fitted.iloc[-1] > then + rule.rise * scale:
            return Finding("cannot tell", "both rose")
        return Finding("overfitting", "")
    if gain - rise - rule.doubt * gain_error > rule.gain * scale:
        return Finding("still improving", "")
    if abs(gain) + rule.doubt * gain_error <= rule.gain * scale:
        return Finding("levelled off", "")
    return Finding("cannot tell", "unclear")


def _lost(errors: pd.Series) -> int:
    """How many values at the end are not finite."""
    return int((~np.isfinite(errors.to_numpy()))[::-1].cumprod().sum())


def _smoothed(values: Array) -> Array:
    """The median of each value and those just before it, over about a tenth of the run."""
    width = len(values) // 20 * 2 + (3 if len(values) >= 10 else 1)
    return pd.Series(values).rolling(width, min_periods=1).median().to_numpy()


def _blew_up(values: Array) -> bool:
    """Whether the error ends far above both its start and its best, or has just exploded."""
    level = _smoothed(values)
    start, size = level[: max(1, len(level) // 10)].max(), np.abs(level[0])
    return bool(level[-1] > start + 0.25 * size or values[-1] > start + 10 * size > start)


def _scatter(values: Array) -> float:
    """The noise in the later values: what is left by a curve that only falls and then rises."""
    late = values[len(values) // 2 :]
    turn = late.argmin() + 1
    falling, rising = isotonic_regression(late[:turn], increasing=False), late[turn - 1 :]
    fitted = np.append(falling.x[:-1], isotonic_regression(rising).x)
    return float(np.linalg.norm(late - fitted) / np.sqrt(max(1, len(late) - len({*fitted}))))


def _trend(errors: pd.Series, recent: float) -> tuple[float, float]:
    """What twice the training would gain, and its standard error.

    The trend is a straight line in the logarithm of the time trained. If it is less steep than
    it was just before, it is taken to go on flattening at that rate.
    """
    at, values = errors.index.to_numpy(float), errors.to_numpy()
    doublings = np.log2(at - at[0] + at[1] - at[0])
    count = max(FEWEST, round(recent * len(at)))
    late, early = slice(-count, None), slice(-2 * count + 1, -count + 1)
    fall, error = _line(doublings[late], values[late])
    before = _line(doublings[early], values[early])[0] if len(at) > count else fall
    if 0 < fall < before:
        middle = doublings[late].mean()
        rate = np.log(before / fall) / (middle - doublings[early].mean())
        fall *= np.exp(-rate * (doublings[-1] - middle)) * -np.expm1(-rate) / rate
    return fall, error


def _line(x: Array, y: Array) -> tuple[float, float]:
    """The fall of the least-squares line, and its standard error."""
    x, y = x - x.mean(), y - y[-1]  # so that a flat line has no rounding error
    slope = x @ y / (x @ x)
    noise = np.linalg.norm(y - y.mean() - slope * x) / np.sqrt(max(1, len(x) - 2))
    return -slope, float(noise / np.linalg.norm(x))
