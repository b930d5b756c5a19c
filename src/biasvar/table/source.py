"""What the reader of each format is told, and what it returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class Row(NamedTuple):
    line: int
    cells: Sequence[Any]  # text, or the values that the format stores


class Precedent(NamedTuple):
    """What a training file has taught, by which another file's layout is found."""

    separator: str | None = None
    names: Sequence[str] = ()  # of the features, which are positions if there is no header
    labels: frozenset[str] = frozenset()  # a row that holds one is data


@dataclass(frozen=True)
class Source:
    """An open file: its rows, how it is read, and the decimal mark that such files favour."""

    rows: Iterator[Row]
    description: str
    decimal: str | None
    encoding: str | None = None
    separator: str | None = None
    may_name_rows: bool = False  # as R does, in a first column without a heading
    shows_gaps: bool = True  # an empty cell keeps its place
    bare: bool = False  # the names are the first row, and all else is data
    categorical: Sequence[str] = ()  # the columns that the file stores as categories
