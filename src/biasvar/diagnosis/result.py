"""What `diagnose` returns."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

if TYPE_CHECKING:
    from biasvar.curves import Curve

Verdict = Literal["high bias", "high variance", "both", "good fit", "cannot tell"]

FORECAST_MULTIPLES = (2, 4, 10)
TRIALS_PRINTED = 6


@dataclass(frozen=True)
class Trial:
    """One remedy, tried on the same folds as the model.

    Attributes
    ----------
    name : str
        The change in a few words, such as "more regularisation (alpha=30)".
    model : estimator
        The changed model, unfitted.
    code : str
        One line of Python, imports included, that turns `model` into the changed model.
    validation_error : float
        The changed model's error.
    gain : float
        How far the validation error fell. A negative gain is harm.
    low, high : float
        A 90% interval for the gain.
    """

    name: str
    model: Any
    code: str
    validation_error: float
    gain: float
    low: float
    high: float


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """A verdict on one model and one table, with the evidence. Print it for a summary.

    Attributes
    ----------
    verdict : str
        "high bias", "high variance", "both", "good fit" or "cannot tell".
    reason, advice : str
        Why that verdict, and what to do next, in plain words.
    model : estimator
        The model that was diagnosed, unfitted.
    loss : str
        The name of the loss that every error is measured in.
    rows, features, splits : int
        The size of the table, and the number of cross-validation splits.
    train_error, validation_error : float
        The model's errors.
    constant_error : float
        The validation error of the best prediction that ignores the features.
    reference_error : float
        What the verdict is measured against.
    reference : str
        Where that comes from: the target error, or the trial that reached it.
    trials : tuple of Trial
        Every remedy tried, largest gain first.
    remedy : Trial or None
        The trial to adopt, if any gain beat the noise.
    learning_curve : Curve
        The model's errors against the number of training rows.
    validation_curve : Curve or None
        Its errors against its main setting, if it has one that `diagnose` knows.
    forecast : callable
        `forecast(n)` gives (error, low, high) for the model trained on n rows; 90% interval.
    warnings : tuple of str
        The pitfalls found, each a sentence that names the cause.
    skipped : tuple of str
        The remedies that could not be fitted on every split, and why.
    """

    verdict: Verdict
    reason: str
    advice: str
    model: Any
    loss: str
    rows: int
    features: int
    splits: int
    train_error: float
    validation_error: float
    constant_error: float
    reference_error: float
    reference: str
    trials: tuple[Trial, ...]
    remedy: Trial | None
    learning_curve: Curve
    validation_curve: Curve | None
    forecast: Callable[[int], tuple[float, float, float]]
    warnings: tuple[str, ...]
    skipped: tuple[str, ...] = ()

    @property
    def recommended(self) -> Any:
        """The unfitted estimator to use instead, or None."""
        return self.remedy.model if self.remedy else None

    @property
    def forecasts(self) -> dict[int, tuple[float, float, float]]:
        """The (error, low, high) at 2, 4 and 10 times the rows, by number of rows."""
        return {k * self.rows: self.forecast(k * self.rows) for k in FORECAST_MULTIPLES}

    def to_frame(self) -> pd.DataFrame:
        """The trials as a table, largest gain first."""
        columns = ["name", "validation_error", "gain", "low", "high"]
        rows = [[getattr(trial, column) for column in columns] for trial in self.trials]
        return pd.DataFrame(rows, columns=columns).set_index("name")

    def __repr__(self) -> str:
        sections = [
            [f"Verdict: {self.verdict}", _wrap(self.reason)],
            ["Warnings", *(_wrap(warning, "- ") for warning in self.warnings)],
            ["What to try next", _wrap(self.advice), *self._code_lines()],
            [f"Errors ({self.loss} loss, {self.rows:,} rows)", *self._error_lines()],
            ["Remedies (gain, 90% interval)", *self._trial_lines()],
            ["Forecast for this model (error, 90% interval)", *self._forecast_lines()],
        ]
        return "\n\n".join("\n".join(lines) for lines in sections if len(lines) > 1)

    def _code_lines(self) -> list[str]:
        return [f"    {self.remedy.code}"] if self.remedy else []

    def _error_lines(self) -> list[str]:
        return [
            f"  training    {short_number(self.train_error)}",
            f"  validation  {short_number(self.validation_error)}",
            f"  reference   {short_number(self.reference_error)}  ({self.reference})",
            f"  constant    {short_number(self.constant_error)}  (ignores the features)",
        ]

    def _trial_lines(self) -> list[str]:
        shown = [t for i, t in enumerate(self.trials) if i < TRIALS_PRINTED or t is self.remedy]
        names = [textwrap.shorten(trial.name, 44, placeholder=" ...") for trial in shown]
        width = max(map(len, names), default=0)
        lines = [
            f"{'*' if t is self.remedy else ' '} {name:<{width}}  "
            f"{_with_interval(t.gain, t.low, t.high)}"
            for t, name in zip(shown, names, strict=True)
        ]
        if hidden := len(self.trials) - len(shown):
            lines.append(f"  and {hidden} more, with smaller gains")
        return lines + [_wrap(f"could not try {reason}") for reason in self.skipped]

    def _forecast_lines(self) -> list[str]:
        return [f"  {n:>9,} rows  {_with_interval(*f)}" for n, f in self.forecasts.items()]


def _wrap(text: str, bullet: str = "") -> str:
    indent = " " * (2 + len(bullet))
    return textwrap.fill(text, 78, initial_indent=f"  {bullet}", subsequent_indent=indent)


def short_number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"


def _with_interval(value: float, low: float, high: float) -> str:
    return f"{short_number(value):>9}  ({short_number(low)} to {short_number(high)})"
