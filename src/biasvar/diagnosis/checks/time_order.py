"""Examples that resemble their neighbours in time, under splits that part those neighbours."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from biasvar._engine.dates import as_dates
from biasvar._inputs import Array
from biasvar.diagnosis.checks.case import Case, column_label
from biasvar.diagnosis.outcome import Outcome

FEW_MISTAKES = 20  # fewer wrong answers show no pattern


def check(case: Case) -> Iterator[str]:
    if case.study.in_time:
        return
    fold = np.full(len(case.y), -1)
    for number, (_, validation) in enumerate(case.study.splits):
        fold[validation] = number
    for what, values, order in _sequences(case):
        if likeness := _neighbour_likeness(values[order], fold[order]):
            yield (
                f"The examples seem to be ordered in time or in batches: neighbours' {what} are "
                f"alike (correlation {likeness:.2f}). Shuffled folds then flatter the model: "
                "split by time or by group."
            )
            return


def _sequences(case: Case) -> Iterator[tuple[str, Array, Array]]:
    """The targets in the order of each column of dates, then the errors in the given order."""
    y = case.y
    target = (y == y[0]).astype(float) if case.classify else pd.Series(y).rank().to_numpy()
    shuffled = np.random.default_rng(0).permutation(len(y))  # so that ties keep no other order
    for name, column in case.frame.items():
        if (dates := as_dates(column)) is not None and dates.nunique() > 10:
            order = np.argsort(pd.factorize(dates, sort=True)[0][shuffled], kind="stable")
            yield f"targets, in order of {column_label(name)},", target, shuffled[order]
    if not case.classify and _is_sorted(pd.Series(y)):
        return
    # In a dataset sorted by a feature, mere bias makes neighbours' residuals alike.
    by_feature = any(_is_sorted(column) for _, column in case.frame.select_dtypes("number").items())
    residuals = np.full(len(y), np.nan)
    residuals[case.held.rows] = _residuals(case, case.best if by_feature else case.own)
    if (np.abs(residuals) > 0).sum() >= FEW_MISTAKES:
        ranks = pd.Series(residuals).rank()
        if case.classify:  # datasets are often sorted by class, and some classes are harder
            ranks -= ranks.groupby(y).transform("mean")
        yield "errors", ranks.to_numpy(), np.arange(len(y))


def _residuals(case: Case, fit: Outcome) -> Array:
    """How wrong each answer is. Only the order of the values matters."""
    y, classes, metric = case.held.y, case.study.data.classes, case.study.metric
    if classes is None:
        return y - fit.response
    if metric.per_row is not None:
        return fit.errors
    labels = fit.response if fit.response.ndim == 1 else classes[fit.response.argmax(axis=1)]
    return (labels != y).astype(float)


def _is_sorted(column: pd.Series) -> bool:
    return column.nunique() > 1 and (
        column.is_monotonic_increasing or column.is_monotonic_decreasing
    )


def _neighbour_likeness(values: Array, fold: Array) -> float | None:
    """The correlation of adjacent examples in different folds, if it is large and no fluke."""
    parted = (fold[1:] != fold[:-1]) & ~np.isnan(values[1:] + values[:-1])
    before, after = (pd.Series(part[parted]) for part in (values[:-1], values[1:]))
    if parted.sum() < 20 or min(before.nunique(), after.nunique()) < 2:
        return None
    likeness = float(before.corr(after))
    return likeness if likeness > max(0.3, 4 / np.sqrt(parted.sum())) else None
