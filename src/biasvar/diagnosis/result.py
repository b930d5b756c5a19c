"""What `diagnose` returns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from biasvar.curves import Curve
from biasvar.diagnosis.evidence import Evidence, Trial
from biasvar.diagnosis.text import summary
from biasvar.diagnosis.verdict import Verdict, advise

__all__ = ["Diagnosis", "Trial"]

FORECAST_MULTIPLES = (2, 4, 10)


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """A verdict on one model and one dataset, with the evidence. Print it for a summary.

    Every number in a field is an error, so lower is better: an AUC of 0.76 is held as 0.24.

    Attributes
    ----------
    verdict : str
        "high bias", "high variance", "both", "good fit" or "cannot tell".
    reason, advice : str
        Why that verdict, and what to do next, in plain words.
    model : estimator
        The model that was diagnosed, unfitted.
    loss : str
        The name of the loss or scorer that every error is measured in.
    rows, features, splits : int
        The numbers of examples, of features and of cross-validation splits.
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
        The model's errors against the number of training examples.
    validation_curve : Curve or None
        Its errors against its main hyperparameter, if it has one that `diagnose` knows.
    forecast : callable
        `forecast(n)` gives (error, low, high) for the model trained on n examples; 90% interval.
    class_errors : dict
        The share of each class that the model gets wrong, worst first, under a metric on labels.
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
    class_errors: dict[str, float]
    warnings: tuple[str, ...]
    skipped: tuple[str, ...]
    _evidence: Evidence

    @property
    def recommended(self) -> Any:
        """The unfitted estimator to use instead, or None."""
        return self.remedy.model if self.remedy else None

    @property
    def forecasts(self) -> dict[int, tuple[float, float, float]]:
        """The (error, low, high) at 2, 4 and 10 times the examples, by their number."""
        return {k * self.rows: self.forecast(k * self.rows) for k in FORECAST_MULTIPLES}

    @property
    def class_note(self) -> str:
        """The worst classes' errors in words, or nothing if there are no class errors."""
        if not self.class_errors:
            return ""
        worst = [f"{share:.0%} of {label!r}" for label, share in self.class_errors.items()][:4]
        uneven = max(self.class_errors.values()) > max(0.25, 2 * self.validation_error)
        hint = " If the classes matter equally, use the balanced loss."
        return f"The model misses {', '.join(worst)}." + hint * (
            uneven and self._evidence.favours_common
        )

    def with_available(self, examples: int) -> Self:
        """The diagnosis of a sample, with advice that knows how many examples there are in all."""
        return replace(self, advice=advise(self._evidence, bool(self.warnings), examples))

    def to_frame(self) -> pd.DataFrame:
        """The trials as a table, largest gain first."""
        columns = ["name", "validation_error", "gain", "low", "high"]
        rows = [[getattr(trial, column) for column in columns] for trial in self.trials]
        return pd.DataFrame(rows, columns=columns).set_index("name")

    def __repr__(self) -> str:
        return summary(self)
