"""Columns that give the target away."""

from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from biasvar._engine.identifiers import identifier
from biasvar.diagnosis.checks.case import Case, column_label

MIN_ROWS = 20  # with fewer, a column can match the target by chance
MAX_ROWS = 20_000  # evenly spaced examples are enough to see a leak
NEAR_COPY = 0.995  # the share of the target's variance, or of each class, that one column explains
MAX_TERMS = 4  # an exact formula in more columns is more likely a noiseless simulation

CURE = "If that is not known at prediction time, it leaks the target and every error is too low."


def check(case: Case) -> Iterator[str]:
    """A sentence for each column, or small sum of columns, that reproduces the target."""
    step, alone = 1 + len(case.y) // MAX_ROWS, case.frame.shape[1] == 1
    # In a dataset sorted by its target, the row numbers would pass for a copy.
    features = [alone or not identifier(name, column) for name, column in case.frame.items()]
    frame, y = case.frame.iloc[::step, features].reset_index(drop=True), case.y[::step]
    if len(y) < MIN_ROWS or len(pd.unique(y)) < 2:
        return
    y = np.unique(y, return_inverse=True)[1] if case.classify else y
    explained = _classes_explained if case.classify else _variance_explained
    # A lone feature is expected to explain much.
    bar = NEAR_COPY if frame.shape[1] > 1 else 1 - 1e-9
    copies = [name for name, column in frame.items() if explained(column, y) >= bar]
    for name in copies[:5]:
        yield f"The {column_label(name)} alone predicts the target almost exactly. {CURE}"
    if not (copies or case.classify) and (terms := _exact_terms(frame, y)):
        listed = " and ".join(map(column_label, terms))
        yield f"The target is an exact weighted sum of {listed}. {CURE}"


def _variance_explained(column: pd.Series, y: np.ndarray) -> float:
    """By a line, by any rising or falling function, or by the mean of each category."""
    if column.dtype.kind not in "iuf":
        codes = _categories(column)
        return float(pd.Series(y).groupby(codes).transform("mean").var(ddof=0) / y.var())
    x = column.to_numpy(dtype=float, na_value=np.nan)
    known = np.isfinite(x)
    if known.mean() < 0.5 or np.ptp(x[known]) == 0 or np.ptp(y[known]) == 0:
        return 0.0
    pair = np.array([x[known], y[known]])
    return float(max(np.corrcoef(form)[0, 1] ** 2 for form in (pair, rankdata(pair, axis=1))))


def _classes_explained(column: pd.Series, labels: np.ndarray) -> float:
    """The mean share of each class that is recovered from the column's category or interval."""
    sizes = np.bincount(labels)
    if column.dtype.kind in "iuf" and column.nunique() > len(sizes):
        # Cut the sorted column where the classes, in order of their medians, would change.
        rank = column.astype(float).rank(method="min", na_option="top").to_numpy()
        medians = [np.median(rank[labels == label]) for label in range(len(sizes))]
        codes = np.searchsorted(sizes[np.argsort(medians)].cumsum(), rank)
    else:
        codes = _categories(column)
    counts = np.zeros((codes.max() + 1, len(sizes)))
    np.add.at(counts, (codes, labels), 1)
    return float((counts / sizes).max(axis=1).sum() / len(sizes))


def _categories(column: pd.Series) -> np.ndarray:
    """Category codes. Values seen under three times share one, as they would fit anything."""
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    return np.where(np.bincount(codes)[codes] < 3, 0, codes + 1)


def _exact_terms(frame: pd.DataFrame, y: np.ndarray) -> list[Hashable]:
    """The few columns of which the target is a linear function, if there are such."""
    numbers = frame.select_dtypes("number", exclude="timedelta").astype(float)
    numbers = numbers.where(np.isfinite(numbers))
    numbers = numbers.loc[
        :, (numbers.notna().mean() > 0.9).to_numpy() & (numbers.std() > 0).to_numpy()
    ].dropna()
    if numbers.empty or len(numbers) < 2 * numbers.shape[1] + 10:
        return []
    target = y[numbers.index] - y[numbers.index].mean()
    design = ((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()
    weights = np.linalg.lstsq(design, target)[0]
    terms = list(numbers.columns[np.abs(weights) > 1e-3 * target.std()])
    exact = np.var(target - design @ weights) < 1e-7 * target.var()
    return terms if exact and len(terms) <= MAX_TERMS else []
