"""What the reader of each format returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class Row(NamedTuple):
    line: int
    cells: Sequence[Any]  # text, or the values that the format stores


@dataclass(frozen=True)
class Source:
    """An open file: its rows, how it is read, and the decimal mark that such files favour."""

    rows: Iterator[Row]
    description: str
    decimal: str | None
    encoding: str | None = None
    may_name_rows: bool = False  # as R does, in a first column without a heading
    shows_gaps: bool = True  # an empty cell keeps its place
    bare: bool = False  # the names are the first row, and all else is data
    categorical: Sequence[str] = ()  # the columns that the file stores as categories
