"""The examples that one fit is given."""

from dataclasses import dataclass, replace
from typing import Self

from biasvar._inputs import Array, Matrix, take


@dataclass(frozen=True, eq=False)
class Examples:
    """Features and targets, with what else is known of each example."""

    X: Matrix
    y: Array
    weights: Array | None = None
    groups: Array | None = None  # as the caller labelled them
    in_time: bool = False  # the oldest comes first

    def __getitem__(self, rows: Array | slice) -> Self:
        weights, groups = (None if a is None else a[rows] for a in (self.weights, self.groups))
        return replace(self, X=take(self.X, rows), y=self.y[rows], weights=weights, groups=groups)
