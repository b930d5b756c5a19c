"""What `diagnose_history` returns."""

from dataclasses import dataclass
from math import isfinite
from typing import Any

from biasvar._printing import quoted, wrap
from biasvar.curves import Curve
from biasvar.history.metrics import Metric, finite
from biasvar.history.wording import place

ONE_RUN = (
    "A log is one run on one split. It cannot measure bias or variance, and its best validation "
    "value is a little optimistic, since it was picked for being the best."
)


@dataclass(frozen=True, repr=False, eq=False)
class HistoryDiagnosis:
    """What the log of one training run shows. Print it for a summary.

    Attributes
    ----------
    verdict : str
        "overfitting", "still improving", "levelled off", "diverged" or "cannot tell".
    reason, advice : str
        What shows it, and what to try next.
    warnings : tuple of str
        What was assumed about the log, and the metrics that disagree.
    curve : Curve or None
        Both errors at each validation. None unless the log has both.
    metrics : tuple of Metric
        Each metric's errors as they were logged, led by the one that was judged.
    """

    verdict: str
    reason: str
    advice: str
    warnings: tuple[str, ...]
    curve: Curve | None
    metrics: tuple[Metric, ...]
    target_error: float | None

    @property
    def best(self) -> int | float | None:
        """The epoch, else the step, of the best validation value, as the log numbers it."""
        return self.metrics[0].best

    @property
    def validation_error(self) -> float | None:
        """The validation error at `best`."""
        return None if self.best is None else float(finite(self.metrics[0].validation).min())

    def rows(self) -> list[tuple[str, str, str, str]]:
        """For each validation metric, as text: its name, best value, where that is, and last."""
        return [
            (
                f"{m.display.label} ({'higher' if m.display.rises else 'lower'} is better)",
                quoted(m.display, finite(m.validation).min()),
                place(m, m.best),
                quoted(m.display, last) if isfinite(last := m.validation.iloc[-1]) else "NaN",
            )
            for m in self.metrics
            if m.best is not None
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. Values that are not finite are left out."""
        metric = self.metrics[0]
        error = self.validation_error
        return {
            **{name: getattr(self, name) for name in ("verdict", "reason", "advice", "best")},
            "unit": metric.unit,
            "metric": metric.display.label,
            "higher_is_better": metric.display.rises,
            "validation_error": error,
            "validation_score": None if error is None else metric.display.quote(error),
            "warnings": list(self.warnings),
            "columns": dict(zip(("train", "validation"), metric.columns, strict=True)),
            "best_by_metric": {m.display.label: m.best for m in self.metrics},
            **{
                side: [
                    {"at": at, "error": e, "score": metric.display.quote(e)}
                    for at, e in finite(getattr(metric, side)).items()
                ]
                for side in ("train", "validation")
            },
        }

    def __repr__(self) -> str:
        width = max((len(name) for name, *_ in self.rows()), default=0)
        values = [
            f"  {name:<{width}}  best {best} at {at}, last {last}"
            for name, best, at, last in self.rows()
        ]
        sections = [
            [f"Verdict: {self.verdict}", wrap(self.reason)],
            ["Warnings", *(wrap(warning, "- ") for warning in self.warnings)],
            ["What to try next", wrap(self.advice)],
            ["Validation", *values],
            ["What was read", wrap(f"{self.source} {ONE_RUN}")],
        ]
        return "\n\n".join("\n".join(lines) for lines in sections if len(lines) > 1)

    @property
    def source(self) -> str:
        """A sentence that names the columns behind the verdict."""
        sides = zip(("training", "validation"), self.metrics[0].columns, strict=True)
        used = " and ".join(f"'{column}' for {side}" for side, column in sides if column)
        return f"The verdict rests on {used}."
