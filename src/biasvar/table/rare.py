"""Top up a sample's rare classes, and weight every class back to its share of the file."""

import pandas as pd

from biasvar.table.layout import Grid
from biasvar.table.sampling import RARE


def even_sample(y: pd.Series, grid: Grid) -> pd.Series:
    """The target without the spare rows."""
    return y[[grid.lines[row] not in grid.spare for row in y.index]]


def sampling_weights(y: pd.Series, grid: Grid) -> pd.Series | None:
    """A weight for each example to use, or None if the even sample has enough of each class.

    The spare examples of rare classes take the place of some of the commonest class's.
    """
    even = even_sample(y, grid)
    spare = y.drop(even.index)
    spare = spare[spare.map(even.value_counts()).fillna(0) < RARE]
    if spare.empty:
        return None
    commonest = even[even == even.mode()[0]]
    surplus = commonest.sample(min(len(spare), len(commonest) // 2), random_state=0)
    used = pd.concat([even.drop(surplus.index), spare]).sort_index()
    cells = pd.Series(grid.columns[str(y.name)])[y.index].drop_duplicates()
    in_file = cells.map(grid.labels).groupby(y[cells.index]).sum()
    weights = used.map(in_file / used.value_counts())
    return weights / weights.mean()
