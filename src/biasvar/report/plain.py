"""The command's output for other programs."""

import json
from math import isfinite
from typing import Any

from biasvar._printing import Display
from biasvar.diagnosis.result import Diagnosis, Trial
from biasvar.table.dataset import Table
from biasvar.table.decisions import by_topic

COPIED = ("verdict", "reason", "advice", "loss", "rows", "features", "splits", "reference")


def to_json(diagnosis: Diagnosis, table: Table) -> str:
    """One JSON object with the verdict, the evidence and the decisions."""
    d, curve = diagnosis, diagnosis.learning_curve
    display = curve.display
    summary = {
        **{name: getattr(d, name) for name in COPIED},
        "metric": display.label,
        "higher_is_better": display.rises,
        **_measured(
            display,
            train=d.train_error,
            validation=d.validation_error,
            constant=d.constant_error,
            reference=d.reference_error,
        ),
        "task": table.task,
        "target": table.target,
        "available": table.available,
        "feature_names": list(table.X.columns),
        "model": table.model_name,
        "class_errors": d.class_errors,
        "warnings": list(d.warnings),
        "skipped": list(d.skipped),
        "remedy": _trial(d.remedy, display) if d.remedy else None,
        "trials": [_trial(trial, display) for trial in d.trials],
        "learning_curve": [
            {"rows": int(n), **_measured(display, train=train, validation=validation)}
            for n, train, validation in zip(
                curve.values, curve.train_mean, curve.validation_mean, strict=True
            )
        ],
        "forecast": [
            {"rows": n, **_finite(error=error, low=low, high=high, score=display.quote(error))}
            for n, (error, low, high) in d.forecasts.items()
        ],
        "decisions": {topic.lower(): notes for topic, notes in by_topic(table.decisions)},
    }
    return json.dumps(summary, indent=2, allow_nan=False)


def _trial(trial: Trial, display: Display) -> dict[str, Any]:
    return {
        "name": trial.name,
        "code": trial.code,
        **_measured(display, validation=trial.validation_error),
        **_finite(gain=trial.gain, low=trial.low, high=trial.high),
    }


def _measured(display: Display, **errors: float) -> dict[str, float | None]:
    """Each error, and beside it the score that people quote."""
    return _finite(
        **{f"{name}_error": error for name, error in errors.items()},
        **{f"{name}_score": display.quote(error) for name, error in errors.items()},
    )


def _finite(**numbers: float) -> dict[str, float | None]:
    """JSON has no NaN or infinity, so they become null."""
    return {name: float(value) if isfinite(value) else None for name, value in numbers.items()}
