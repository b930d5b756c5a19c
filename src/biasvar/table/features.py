"""Which columns to learn from, and what the user should know about them."""

import re
from collections.abc import Collection, Iterator

import pandas as pd

from biasvar._engine.identifiers import identifier, is_too_varied
from biasvar._engine.preprocessing import Encoding, encodings
from biasvar._errors import InputError
from biasvar.table.columns import Columns, ColumnType
from biasvar.table.options import counted, listed

NINES = re.compile(r"-?9{2,}(\.9+)?|-9|-1")  # what stands for a missing number


def choose_features(
    columns: Columns, rows: pd.Index, target: str, taken: Collection[str]
) -> tuple[pd.DataFrame, dict[str, ColumnType], list[str]]:
    """The features, their types, and why each other column that is not `taken` is left out."""
    grid, options = columns.grid, columns.options
    drop = set(map(grid.find, options.drop))
    keep = set(map(grid.find, [*options.keep, *options.categorical]))
    features, types, dropped = {}, {}, []
    for name in grid.columns:
        if name in drop:
            dropped.append(f"{name!r}, as asked")
        elif name != target and (name not in taken or name in keep):
            column = columns.read(name, kind := columns.learn(name))[rows]
            if name not in keep and (reason := _useless(column, name in grid.unnamed)):
                dropped.append(f"{name!r}, {reason} (--keep)")
            else:
                features[name], types[name] = column, kind
    if not features:
        why = f": dropped {dropped[0]}" if dropped else ""
        raise InputError(f"No column is left to learn from{why}.")
    return pd.DataFrame(features), types, dropped


def feature_notes(X: pd.DataFrame) -> list[str]:
    """The features, by type."""
    kinds = X.dtypes.map(lambda d: {"f": "numbers", "M": "dates"}.get(d.kind, "categories"))
    return [f"{kind}: {listed(list(X.columns[kinds == kind]), most=20)}" for kind in kinds.unique()]


def preprocessing_notes(X: pd.DataFrame, n_classes: int) -> Iterator[str]:
    """What the command's preprocessing does with gaps and with many categories."""
    if gaps := int(X.isna().sum().sum()):
        filled = "marked as such, and filled with the median or made a category"
        yield f"{counted(gaps, 'missing value')}, {filled} (--missing)"
    chosen, width = encodings(X, n_classes)
    for way, effect in [
        (Encoding.TARGET, "target-encoded"),
        (Encoding.POOLED, f"pooled beyond the {counted(width - 1, 'commonest value')}"),
    ]:
        if names := [name for name in chosen if chosen[name] is way]:
            yield f"too many categories to one-hot encode, so {effect}: {listed(names)}"


def sentinel_warnings(table: pd.DataFrame) -> Iterator[str]:
    """A sentence for each spike at a number such as -999, unlike a column's other values."""
    for name, column in table.select_dtypes("float").items():
        counts = column.value_counts()
        marks = [column.min(), column.max(), *counts.index[counts.index <= -99][:3]]
        for mark, count in counts[counts.index.isin(marks) & (counts > 1)].items():
            if NINES.fullmatch(text := f"{mark:.15g}") and _stands_out(mark, counts):
                rest = counts.index.drop(mark)
                yield (
                    f"The column {name!r} is {text} in {count:,} examples, and otherwise from "
                    f"{rest.min():g} to {rest.max():g}. If that marks a missing value, pass "
                    f"--missing={text}."
                )


def _stands_out(mark: float, counts: pd.Series) -> bool:
    """Whether a number lies apart from the rest, or is far commoner than those nearest to it."""
    rest = counts.drop(mark)
    if len(rest) < 2:
        return mark <= -99 and len(rest) == 1
    low, high, distances = rest.index.min(), rest.index.max(), abs(rest.index - mark)
    apart = distances.min() > high - low
    alone_below_zero = mark < 0 <= low and (mark < -1 or low > 1)
    # Prices gather at 99 and small whole numbers at -1, so only -99 and below count as spikes.
    spike = mark <= -99 and counts[mark] > 1 + 3 * rest.iloc[distances.argsort()[:10]].max()
    return bool(apart or alone_below_zero or spike)


def _useless(column: pd.Series, unnamed: bool) -> str | None:
    distinct = column.nunique()
    if distinct == 0:
        return "which is empty"
    if distinct == 1 and column.notna().all():
        return "which never varies"
    if is_too_varied(column):
        return f"an identifier or free text: {distinct:,} values in {column.count():,} examples"
    if unnamed and column.dtype.kind == "f" and identifier("id", column):
        return "an unnamed column of row numbers"
    return None
