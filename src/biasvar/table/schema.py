"""A file's typing, learned once, by which any other file is read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from biasvar._errors import InputError
from biasvar.table.columns import Columns, ColumnType
from biasvar.table.layout import Grid
from biasvar.table.options import Options
from biasvar.table.source import Precedent

FILE_FLAGS = ("sheet", "encoding", "separator", "header", "decimal", "dates")
GAP = "(missing)"


@dataclass(frozen=True)
class Schema:
    """The type of each column that is used, and the flags that the first file was read with."""

    options: Options
    precedent: Precedent
    width: int | None  # of a file without a header, up to its last column that is not the target
    target: str
    features: list[str]
    types: dict[str, ColumnType]
    label_type: type | None  # what classes that are numbers become, since floats will not do
    numbered: Sequence[Any]  # the classes in order, for a model that takes only 0, 1, ...
    # For a model that takes categories as they are, each column's, in the order of their codes.
    categories: dict[str, pd.Series]
    names_gaps: bool  # it takes a missing category only as one more label

    def options_for(self, flags: dict[str, Any]) -> Options:
        """The options for another file, whose header is known by a feature's name."""
        if unknown := sorted(set(flags) - set(FILE_FLAGS)):
            raise TypeError(f"Another file takes only {', '.join(FILE_FLAGS)}, not {unknown[0]}.")
        header = self.options.header if self.width is None else 0
        usual = replace(self.options, target=self.features[-1], header=header, separator=None)
        return replace(usual, **flags)

    def check(self, grid: Grid) -> None:
        """Refuse a file whose columns, known only by position, may have moved up."""
        if self.width and not grid.has_header and len(grid.columns) < self.width:
            raise InputError("A file without a header needs the training file's columns, in order.")

    def read(self, columns: Columns, name: str) -> pd.Series:
        """A column, under its name and type in the first file."""
        return columns.read(columns.grid.find(name), self.types[name]).rename(name)

    def as_target(self, y: pd.Series) -> pd.Series:
        """The target as the model takes it."""
        if self.numbered:
            codes = _extended(self.numbered, y)
            return pd.Series(codes.get_indexer(y), y.index, name=y.name)
        return y.astype(self.label_type) if self.label_type else y

    def as_features(self, X: pd.DataFrame) -> pd.DataFrame:
        """The features as the model takes them."""
        X = X.copy(deep=False)
        for name, known in self.categories.items():
            labels = X[name].map(_label, na_action="ignore").astype(object)
            labels = labels.where(labels.notna(), GAP) if self.names_gaps else labels
            X[name] = pd.Categorical(labels, _extended([*map(_label, known)], labels))
        return X


def _label(value: Any) -> str:
    """A category as text, since no booster takes a code such as 2.0."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _extended(known: Sequence[Any], column: pd.Series) -> pd.Index:
    """New values come last, so that the known ones keep their codes."""
    return pd.Index([*dict.fromkeys([*known, *column.dropna()])])
