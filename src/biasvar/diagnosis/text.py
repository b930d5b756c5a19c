"""A diagnosis laid out for a terminal."""

import textwrap
from typing import Any

from biasvar._printing import short_number

TRIALS_PRINTED = 6


def summary(d: Any) -> str:
    """The verdict, warnings, advice, errors, leading trials and forecast of a `Diagnosis`."""
    code = [f"    {d.remedy.code}"] if d.remedy else []
    forecasts = [f"  {n:>9,} rows  {_with_interval(*f)}" for n, f in d.forecasts.items()]
    sections = [
        [f"Verdict: {d.verdict}", _wrap(d.reason)],
        ["Warnings", *(_wrap(warning, "- ") for warning in d.warnings)],
        ["What to try next", _wrap(d.advice), *code],
        [f"Errors ({d.loss} loss, {d.rows:,} rows)", *_error_lines(d)],
        ["Remedies (gain, 90% interval)", *_trial_lines(d)],
        ["Forecast for this model (error, 90% interval)", *forecasts],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if len(lines) > 1)


def _error_lines(d: Any) -> list[str]:
    return [
        f"  training    {short_number(d.train_error)}",
        f"  validation  {short_number(d.validation_error)}",
        f"  reference   {short_number(d.reference_error)}  ({d.reference})",
        f"  constant    {short_number(d.constant_error)}  (ignores the features)",
        *([_wrap(d.class_note)] if d.class_note else []),
    ]


def _trial_lines(d: Any) -> list[str]:
    shown = [t for i, t in enumerate(d.trials) if i < TRIALS_PRINTED or t is d.remedy]
    names = [textwrap.shorten(trial.name, 44, placeholder=" ...") for trial in shown]
    width = max(map(len, names), default=0)
    lines = [
        f"{'*' if t is d.remedy else ' '} {name:<{width}}  {_with_interval(t.gain, t.low, t.high)}"
        for t, name in zip(shown, names, strict=True)
    ]
    if hidden := len(d.trials) - len(shown):
        lines.append(f"  and {hidden} more, with smaller gains")
    return lines + [_wrap(f"could not try {reason}") for reason in d.skipped]


def _wrap(text: str, bullet: str = "") -> str:
    indent = " " * (2 + len(bullet))
    return textwrap.fill(text, 78, initial_indent=f"  {bullet}", subsequent_indent=indent)


def _with_interval(value: float, low: float, high: float) -> str:
    return f"{short_number(value):>9}  ({short_number(low)} to {short_number(high)})"
