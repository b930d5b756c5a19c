"""The columns that say how examples are split and weighted."""

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit

from biasvar._errors import InputError
from biasvar.table.columns import Columns
from biasvar.table.layout import Grid
from biasvar.table.options import counted


def read_groups(grid: Grid, name: str, rows: pd.Index) -> pd.Series:
    """Each example's group, as it is spelled: 007 is not 7."""
    cells = pd.Series(grid.columns[name], name=name)[rows]
    return _complete(cells.mask(cells == ""), "--groups", grid)


def read_weights(columns: Columns, name: str, rows: pd.Index) -> pd.Series:
    """Each example's weight."""
    weights, grid = _quantity(columns, name, rows, "--weights"), columns.grid
    bad = weights < 0 if weights.dtype.kind == "f" else weights.notna()
    if bad.any():
        where = grid.where(name, grid.columns[name][bad.idxmax()])
        raise InputError(f"--weights needs numbers of zero or more, but {name!r} has {where}.")
    return weights


def read_times(columns: Columns, name: str, rows: pd.Index) -> pd.Series:
    """Each example's time, earliest first."""
    times = _quantity(columns, name, rows, "--time")
    if times.dtype.kind not in "fM":
        raise InputError(f"--time needs dates or numbers, but {name!r} holds {times.iloc[0]!r}.")
    return times.sort_values(kind="stable")


def forward_splits(times: pd.Series, folds: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Splits of sorted examples that train on the past alone, and never part those of a moment."""
    moment, moments = pd.factorize(times)
    if len(moments) <= folds:
        raise InputError(
            f"{times.name!r} has {counted(len(moments), 'different time')}, too few for {folds} "
            "splits: lower --folds."
        )
    return [
        (np.flatnonzero(moment <= past[-1]), np.flatnonzero(np.isin(moment, future)))
        for past, future in TimeSeriesSplit(folds).split(moments)
    ]


def _quantity(columns: Columns, name: str, rows: pd.Index, flag: str) -> pd.Series:
    column = columns.read(name, columns.learn(name, quantity=True))[rows]
    return _complete(column.rename(name), flag, columns.grid)


def _complete(column: pd.Series, flag: str, grid: Grid) -> pd.Series:
    if column.isna().any():
        line = grid.lines[column.isna().idxmax()]
        raise InputError(
            f"{flag} needs a value in every row, but {column.name!r} has none on line {line}."
        )
    return column
