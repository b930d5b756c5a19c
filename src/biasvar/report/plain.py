"""The command's output on a terminal and for other programs."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import fields
from itertools import groupby
from math import isfinite
from typing import Any

from biasvar.diagnosis.result import Diagnosis, Trial
from biasvar.table.problem import Decision, Problem


def by_topic(decisions: Sequence[Decision]) -> list[tuple[str, list[str]]]:
    """Neighbouring decisions on one topic, gathered under it."""
    return [(topic, [d[1] for d in run]) for topic, run in groupby(decisions, lambda d: d[0])]


def decisions_text(decisions: Sequence[Decision]) -> str:
    """The decisions in two columns.

    >>> print(decisions_text([("Dropped", "'id'"), ("Dropped", "'notes'")]))
    Dropped   'id'
              'notes'
    """
    return "\n".join(
        textwrap.fill(
            note,
            78,
            initial_indent=f"{'' if i else topic:<10}",
            subsequent_indent=" " * 12,
            break_on_hyphens=False,
        )
        for topic, notes in by_topic(decisions)
        for i, note in enumerate(notes)
    )


def to_json(diagnosis: Diagnosis, problem: Problem) -> str:
    """One JSON object with the verdict, the evidence and the decisions."""
    d, curve = diagnosis, diagnosis.learning_curve
    summary = {
        **_plain_fields(d),
        "task": problem.task,
        "target": problem.target,
        "feature_names": list(problem.X.columns),
        "model": repr(problem.model[-1]),
        "class_errors": d.class_errors,
        "warnings": list(d.warnings),
        "skipped": list(d.skipped),
        "remedy": _plain_fields(d.remedy) if d.remedy else None,
        "trials": [_plain_fields(trial) for trial in d.trials],
        "learning_curve": [
            {"rows": int(n), "train_error": _json(train), "validation_error": _json(validation)}
            for n, train, validation in zip(
                curve.values, curve.train_mean, curve.validation_mean, strict=True
            )
        ],
        "forecast": [
            {"rows": n, "error": _json(error), "low": _json(low), "high": _json(high)}
            for n, (error, low, high) in d.forecasts.items()
        ],
        "decisions": {topic.lower(): notes for topic, notes in by_topic(problem.decisions)},
    }
    return json.dumps(summary, indent=2, allow_nan=False)


def _plain_fields(result: Diagnosis | Trial) -> dict[str, Any]:
    values = {field.name: getattr(result, field.name) for field in fields(result)}
    return {name: _json(v) for name, v in values.items() if isinstance(v, str | int | float)}


def _json(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    return None if isinstance(value, float) and not isfinite(value) else value
