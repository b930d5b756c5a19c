"""Checks for what makes curves lie. Each returns sentences that name the cause."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from biasvar._engine.splits import runs_forward
from biasvar.diagnosis.leaks import leaks

Splits = Sequence[tuple[np.ndarray, np.ndarray]]

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$)|[a-z](Id|ID)$")
DATE_TEXT = r"\d{4}-\d\d-\d\d"
SPARSE_COLUMNS = 50  # how many columns of a sparse matrix are examined one by one
COARSE = 128  # values in a column of categories, or of ages in years
FEW_ROWS = 10  # a class with fewer is too small to both learn and score
FEW_MISSES = 20  # fewer wrong answers show no pattern
WILD = 30  # times the mean loss; Gaussian noise gets there once in twenty million rows
NOT_CONVERGED = (
    "The fit did not converge, and an unfinished fit looks like high bias: raise max_iter, or "
    "scale the features."
)


def column_pitfalls(X: Any, y: np.ndarray, classify: bool, grouped: bool) -> list[str]:
    """Identifiers, and columns that leak the target."""
    table = _as_table(X, y)
    found = {name: _identifier(name, column, grouped) for name, column in table.items()}
    # A lone column of whole numbers is the x of a curve.
    identifiers = {name: text for name, text in found.items() if text and len(found) > 1}
    others = table.drop(columns=list(identifiers))
    return [*leaks(others, y, classify), *identifiers.values()]


def duplicate_rows(X: Any, y: np.ndarray, splits: Splits) -> list[str]:
    """Copies of a row on both sides of a split, beyond what chance would give."""
    columns = _value_codes(X)
    target = pd.factorize(y)[0]
    rows = _row_codes([*columns, target])
    copies = len(y) - len(np.unique(rows))
    if copies < max(3, 0.01 * len(y)):
        return []
    if not any(np.isin(rows[validation], rows[train]).any() for train, validation in splits):
        return []
    rng = np.random.default_rng(0)
    by_chance = len(y) - len(
        np.unique(_row_codes([rng.permutation(c) for c in [*columns, target]]))
    )
    repeats = len(y) - len(np.unique(_row_codes(columns)))
    # A table of coarse columns repeats itself innocently, and then the targets often differ.
    coarse = sparse.issparse(X) or max(column.max() for column in columns) < COARSE
    innocent = coarse and copies < 0.95 * repeats
    if innocent or (copies < 2 * by_chance and not sparse.issparse(X)):
        return []
    return [
        f"{copies:,} of the {len(y):,} rows are duplicates of other rows. A model that "
        "memorises is then scored on rows it trained on: drop the copies, or group them."
    ]


def time_order(
    X: Any, y: np.ndarray, classify: bool, splits: Splits, misses: Sequence[np.ndarray]
) -> list[str]:
    """Rows that resemble their neighbours in time, under splits that part those neighbours.

    `misses` holds each row's validation residual (NaN if it has none), under the model and
    then under the best trial.
    """
    if runs_forward(splits):
        return []
    fold = np.full(len(y), -1)
    for number, (_, validation) in enumerate(splits):
        fold[validation] = number
    table = _as_table(X, y)
    target = (y == y[0]).astype(float) if classify else pd.Series(y).rank().to_numpy()
    shuffled = np.random.default_rng(0).permutation(len(y))  # so that ties keep no other order
    for name, column in table.items():
        if _is_date(column) and column.nunique() > 10:
            order = shuffled[
                np.argsort(pd.factorize(column, sort=True)[0][shuffled], kind="stable")
            ]
            if likeness := _neighbour_likeness(target[order], fold[order]):
                return [_time_warning(f"targets, in order of {name},", likeness)]
    if not classify and _is_sorted(pd.Series(y)):
        return []
    # In a table sorted by a feature, mere bias makes neighbours' residuals alike.
    by_feature = any(_is_sorted(column) for _, column in table.select_dtypes("number").items())
    miss = pd.Series(misses[-1] if by_feature else misses[0])
    if (miss.abs() > 0).sum() < FEW_MISSES:
        return []
    miss = miss.rank()
    if classify:  # tables are often sorted by class, and some classes are harder
        miss -= miss.groupby(y).transform("mean")
    if likeness := _neighbour_likeness(miss.to_numpy(), fold):
        return [_time_warning("errors", likeness)]
    return []


def rare_classes(y: np.ndarray, counts_rows_equally: bool) -> list[str]:
    """Classes too small to learn, or so small that the error hardly notices them."""
    counts = pd.Series(y).value_counts(ascending=True)
    rare = counts < FEW_ROWS
    if counts_rows_equally:
        rare |= counts < 0.1 * len(y) / len(counts)
    if not rare.any():
        return []
    listed = ", ".join(f"{str(label)!r} has {n:,}" for label, n in counts[rare].head(5).items())
    cure = "use the balanced loss" if counts.min() >= FEW_ROWS else "collect more, or merge classes"
    return [
        f"Some classes are rare: of {len(y):,} rows, {listed}. A model can ignore a rare class "
        f"and still score well: {cure}."
    ]


def wild_rows(y: np.ndarray, rows: np.ndarray, losses: Sequence[np.ndarray]) -> list[str]:
    """A few rows that decide the error. `losses` go with `rows`: the model's, and the best trial's.

    Rows that only the model misses are its own fault, and no pitfall.
    """
    own, best = (pd.Series(loss).groupby(rows).mean() for loss in losses)
    wild = own[(own > WILD * own.mean()) & (best > WILD * best.mean())].sort_values()[::-1]
    if own.min() < 0 or wild.sum() <= 0.25 * own.sum():
        return []
    targets = ", ".join(f"{target:,.6g}" for target in y[wild.index[:3]])
    return [
        f"Just {len(wild)} of the {len(y):,} rows make {wild.sum() / own.sum():.0%} of the error "
        f"(targets {targets}), so they decide every comparison: check them for mistakes, or use "
        "the absolute loss."
    ]


def _as_table(X: Any, y: np.ndarray) -> pd.DataFrame:
    """The features, each under the name that a warning calls it by."""
    if isinstance(X, pd.DataFrame):
        names = [f"column {str(name)!r}" for name in X.columns]
        table = _hashable(X).set_axis(names, axis=1).reset_index(drop=True)
        return table.loc[:, ~table.columns.duplicated()].infer_objects()
    if sparse.issparse(X):
        X = sparse.csc_array(X, dtype=float)
        target = y if y.dtype.kind == "f" else pd.factorize(y)[0]
        spread = np.sqrt(np.maximum(X.power(2).mean(axis=0) - X.mean(axis=0) ** 2, 1e-300))
        likeness = np.abs(X.T @ (target - target.mean())) / spread
        kept = np.sort(np.argsort(-likeness)[:SPARSE_COLUMNS])
        return pd.DataFrame(X[:, kept].toarray(), columns=[f"column {i}" for i in kept])
    values = np.asarray(X).reshape(len(y), -1)
    return _hashable(pd.DataFrame(values)).add_prefix("column ").infer_objects()


def _hashable(table: pd.DataFrame) -> pd.DataFrame:
    """The table with any lists, such as of tags, as text, so that cells can be compared."""
    if not (table.dtypes == np.dtype(object)).any():
        return table
    return table.apply(
        lambda column: column.map(_as_key) if column.dtype == np.dtype(object) else column
    )


def _as_key(cell: Any) -> Any:
    return cell if isinstance(cell, Hashable) else str(cell)


def _identifier(name: Any, column: pd.Series, grouped: bool) -> str | None:
    values = column.dropna()
    if column.dtype.kind == "f" and (values % 1 != 0).any():
        return None
    distinct = values.nunique()
    if distinct < 20 or _is_date(column):
        return None
    named = bool(ID_NAME.search(name.rstrip("'\"")))
    if column.dtype.kind in "iuf":
        dense = float(values.max()) - float(values.min()) < 1.2 * distinct
        unique = distinct > 0.9 * len(column) and (named or dense or _is_sorted(values))
    else:  # free text is unique too, but has many words
        unique = distinct > 0.9 * len(column) and values.astype(str).str.count(" ").median() < 3
    if unique:
        return (
            f"The {name} looks like an identifier: nearly every row has its own value. A model "
            "can only memorise it, or read the rows' order from it: drop it."
        )
    if named and not grouped:
        return (
            f"The {name} looks like an identifier that repeats. If rows that share it belong "
            "together, they should not be split between training and validation: use it as groups."
        )
    return None


def _is_date(column: pd.Series) -> bool:
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.PeriodDtype):
        return column.dtype.kind in "MO"
    first = column.dropna().head(100).astype(str)
    return len(first) > 0 and bool(first.str.match(DATE_TEXT).all())


def _is_sorted(column: pd.Series) -> bool:
    return column.nunique() > 1 and (
        column.is_monotonic_increasing or column.is_monotonic_decreasing
    )


def _value_codes(X: Any) -> list[np.ndarray]:
    """One integer array for each column, equal where the values are. A sparse row is one value."""
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        return [pd.factorize(X @ np.random.default_rng(0).normal(size=X.shape[1]))[0]]
    table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(np.asarray(X).reshape(len(X), -1))
    return [pd.factorize(column)[0] for _, column in _hashable(table).items()]


def _row_codes(columns: list[np.ndarray]) -> np.ndarray:
    table = pd.DataFrame(np.column_stack(columns))
    return pd.util.hash_pandas_object(table, index=False).to_numpy()


def _neighbour_likeness(values: np.ndarray, fold: np.ndarray) -> float | None:
    """The correlation of adjacent rows in different folds, if it is large and no fluke."""
    parted = (fold[1:] != fold[:-1]) & ~np.isnan(values[1:] + values[:-1])
    before, after = (pd.Series(part[parted]) for part in (values[:-1], values[1:]))
    if parted.sum() < 20 or min(before.nunique(), after.nunique()) < 2:
        return None
    likeness = float(before.corr(after))
    return likeness if likeness > max(0.3, 4 / np.sqrt(parted.sum())) else None


def _time_warning(what: str, likeness: float) -> str:
    return (
        f"The rows seem to be ordered in time or in batches: neighbouring rows' {what} are alike "
        f"(correlation {likeness:.2f}). Shuffled folds then flatter the model: split by time or "
        "by group."
    )
