"""A diagnosis laid out for a terminal."""

import textwrap
from typing import Any

from biasvar._printing import Display, quoted, short_number, wrap

TRIALS_PRINTED = 6


def summary(d: Any) -> str:
    """The verdict, warnings, advice, errors, leading trials and forecast of a `Diagnosis`."""
    display = d.learning_curve.display
    code = [f"    {d.remedy.code}"] if d.remedy else []
    forecasts = [
        f"  {n:>9,} examples  "
        + _with_interval(*(quoted(display, x) for x in (error, *sorted(ends, key=display.quote))))
        for n, (error, *ends) in d.forecasts.items()
    ]
    heading, better = ("Scores", "higher") if display.rises else ("Errors", "lower")
    sections = [
        [f"Verdict: {d.verdict}", wrap(d.reason)],
        ["Warnings", *(wrap(warning, "- ") for warning in d.warnings)],
        ["What to try next", wrap(d.advice), *code],
        [
            f"{heading} ({display.label}, {better} is better; {d.rows:,} examples)",
            *_error_lines(d, display),
        ],
        ["Remedies (gain, 90% interval)", *_trial_lines(d)],
        [f"Forecast for this model ({display.label}, 90% interval)", *forecasts],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if len(lines) > 1)


def _error_lines(d: Any, display: Display) -> list[str]:
    return [
        f"  training    {quoted(display, d.train_error)}",
        f"  validation  {quoted(display, d.validation_error)}",
        f"  reference   {quoted(display, d.reference_error)}  ({d.reference})",
        f"  constant    {quoted(display, d.constant_error)}  (ignores the features)",
        *([wrap(d.class_note)] if d.class_note else []),
    ]


def _trial_lines(d: Any) -> list[str]:
    shown = [t for i, t in enumerate(d.trials) if i < TRIALS_PRINTED or t is d.remedy]
    names = [textwrap.shorten(trial.name, 44, placeholder=" ...") for trial in shown]
    width = max(map(len, names), default=0)
    lines = [
        f"{'*' if t is d.remedy else ' '} {name:<{width}}  "
        + _with_interval(*map(short_number, (t.gain, t.low, t.high)))
        for t, name in zip(shown, names, strict=True)
    ]
    if hidden := len(d.trials) - len(shown):
        lines.append(f"  and {hidden} more, with smaller gains")
    return lines + [wrap(f"could not try {reason}") for reason in d.skipped]


def _with_interval(value: str, low: str, high: str) -> str:
    return f"{value:>9}  ({low} to {high})"
