"""`diagnose_history`: read a log, judge its leading metric, and put the finding into words."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from biasvar._errors import InputError
from biasvar._inputs import is_amount
from biasvar.curves import Curve
from biasvar.history import wording
from biasvar.history.files import read_file
from biasvar.history.metrics import Metric, finite, metrics_of
from biasvar.history.reading import read_log
from biasvar.history.result import HistoryDiagnosis
from biasvar.history.verdict import judge

CLEARLY = 0.05  # the share of its error by which another metric must disagree, to be mentioned


def diagnose_history(
    log: Any,
    *,
    train: str | None = None,
    validation: str | None = None,
    target_error: float | None = None,
) -> HistoryDiagnosis:
    """Say what the log of one training run shows, which epoch to keep, and what to try next.

    Parameters
    ----------
    log : a Keras History, a dict of lists, a list of records, a DataFrame, evals_result, or a path
        Or the fitted network, booster or Trainer that holds one.
    train, validation : str, optional
        The columns to judge. By default they are found by name, and a loss is preferred.
    target_error : float, optional
        An error that would do, which steers the advice. For a score, give 1 − score.

    Examples
    --------
    >>> log = {"loss": [0.9, 0.6, 0.4, 0.3, 0.2], "val_loss": [1.0, 0.7, 0.6, 0.7, 0.8]}
    >>> found = diagnose_history(log)
    >>> found.verdict, found.best
    ('overfitting', 3)
    """
    if target_error is not None and not is_amount(target_error):
        raise InputError(f"target_error must be a number, 0 or more, not {target_error!r}.")
    read = read_file(Path(log)) if isinstance(log, str | os.PathLike) else read_log(log)
    metric, *others = metrics = metrics_of(read, train, validation)
    finding = judge(metric)
    warnings = [*read.warnings, *metric.warnings]
    if finding.verdict != "diverged":
        warnings += _doubts(metric, finding.verdict, others)
    return HistoryDiagnosis(
        finding.verdict,
        wording.reason(metric, finding),
        wording.advice(metric, finding, target_error),
        tuple(warnings),
        _curve(metric),
        tuple(metrics),
        target_error,
    )


def _doubts(metric: Metric, verdict: str, others: Sequence[Metric]) -> Iterator[str]:
    for side, column in zip((metric.train, metric.validation), metric.columns, strict=True):
        if len(broken := side.index[~np.isfinite(side)]):
            yield (
                f"{column!r} is NaN or infinite at {wording.place(metric, broken[0])}. "
                "Such values are left out."
            )
    if len(metric.train) > 1 and metric.train.equals(metric.validation):
        yield "Training and validation values are equal throughout: are they the same examples?"
    if verdict not in ("overfitting", "levelled off"):
        return
    if later := [other for other in others if _outlasts(other, metric)]:
        peaks = ", ".join(f"{m.display.label} until {wording.place(m, m.best or 0)}" for m in later)
        yield (
            f"Not every metric agrees. Validation went on improving in {peaks}. To judge by "
            f"another, name it: --validation {later[0].columns[1]}."
        )


def _outlasts(other: Metric, metric: Metric) -> bool:
    """Whether another metric went on to a clearly better value after this one's best."""
    if other.best is None or metric.best is None or other.unit != metric.unit:
        return False
    errors = finite(other.validation)
    there = np.interp(metric.best, errors.index, errors)
    clearly = there - errors.min() > CLEARLY * abs(there)
    return other.best > metric.best and clearly and judge(other).verdict != "overfitting"


def _curve(metric: Metric) -> Curve | None:
    """Both errors at each validation. Training by the step is averaged since the last of those."""
    train, errors = finite(metric.train), finite(metric.validation)
    if train.empty or errors.empty:
        return None
    at = errors.index.to_numpy()
    aligned = np.interp(at, train.index, train)
    by_step = metric.unit == "step" or train.index.dtype.kind == "f"
    if by_step:
        means = train.groupby(np.searchsorted(at, train.index)).mean().reindex(range(len(at)))
        aligned = np.where(means.isna(), aligned, means)
    logged = means.notna() if by_step else errors.index.isin(train.index)
    notes = [] if logged.all() else ["Training values that were not logged come from the nearest."]
    return Curve.of_errors(at, aligned, errors.to_numpy(), metric.unit, metric.display, notes)
