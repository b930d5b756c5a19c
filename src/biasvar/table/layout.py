"""Find the table among a file's rows: its header, its data, and what only surrounds them."""

import difflib
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, takewhile, zip_longest
from math import isclose
from pathlib import Path

from biasvar.table.cells import folded, is_gap, is_value, number, tidy
from biasvar.table.options import Options, TableError, counted, listed
from biasvar.table.rows import Row, open_rows

HEAD_ROWS = 200  # the header is sought among these
MAX_ROWS = 20_000  # a longer table is sampled, unless the user says otherwise
MAX_CELLS = 4_000_000  # and a very wide one sooner
TOTAL = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|average|mean", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """Columns of text by name, each row's line in the file, and how they were found."""

    columns: dict[str, list[str]]
    lines: list[int]
    rows_in_file: int
    decimal: str | None
    notes: list[str]

    def find(self, name: str) -> str:
        """The column that the user means by `name`, whatever its case."""
        if name in self.columns:
            return name
        names = {folded(column): column for column in self.columns}
        if folded(name) in names:
            return names[folded(name)]
        if len(names) == 1:
            hint = f"the file reads as one column, {listed([*self.columns])}; try --separator."
        elif list(names) == [str(i + 1) for i in range(len(names))]:
            hint = f"the file has no header, so its columns are named 1 to {len(names)}."
        elif nearest := difflib.get_close_matches(folded(name), names, n=1):
            hint = f"did you mean {names[nearest[0]]!r}?"
        else:
            hint = f"the columns are {listed([*self.columns], most=20)}."
        raise TableError(f"There is no column {name!r}: {hint}")


def read_table(path: Path, options: Options) -> Table:
    """Read a file's table as text, or a random sample of its rows if it is long."""
    source = open_rows(path, options)
    rows = (row for row in source.rows if _has_content(row))
    head = [_tidied(row) for row in islice(rows, HEAD_ROWS)]
    if not head:
        raise TableError(f"{path} is empty.")
    header, start = _find_header(head, options)
    width = len(header.cells) if header else max(len(row.cells) for row in head)
    limit = options.max_rows or min(MAX_ROWS, MAX_CELLS // width)
    sample, count = _sample(_within(width, chain(head[start:], rows)), limit, options.seed)
    # Files joined end to end repeat their header.
    body = [row for row in map(_tidied, sample) if not header or row.cells != header.cells]
    while body and _is_footer(body[-1], body[:-1]):
        body.pop()
    if not body:
        raise TableError(f"{path} has no rows of data.")

    where = f"names on line {header.line}" if header else f"no header, so columns 1 to {width}"
    notes = [f"{source.description}; {where} (--header)"]
    used = {row.line for row in body} | {header.line if header else 0}
    if skipped := [row for row in chain(head[:start], sample) if row.line not in used]:
        shown = [f"line {row.line}: {' '.join(_filled(row))[:30]}" for row in skipped]
        notes.append(f"skipped as not data: {listed(shown, most=4)}")
    if short := [row for row in body if len(row.cells) < width and header and header.cells[-1]]:
        first = f"first on line {short[0].line}"
        notes.append(f"{counted(len(short), 'short row')} ({first}), filled with missing values")

    given = header.cells if header else [""] * width
    columns = {}
    for position, (name, column) in enumerate(zip_longest(given, _columns(body)), 1):
        if name or any(column or ()):
            name = " ".join(name.split()) or str(position)
            unique = f"{name} ({position})" if name in columns else name
            columns[unique] = list(column or [""] * len(body))
    count -= len(sample) - len(body)
    return Table(columns, [row.line for row in body], count, source.decimal, notes)


def _has_content(row: Row) -> bool:
    return any(cell.strip() for cell in row.cells) and not row.cells[0].startswith("```")


def _tidied(row: Row) -> Row:
    return Row(row.line, [tidy(cell) for cell in row.cells])


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell]


def _columns(rows: list[Row]) -> list[tuple[str, ...]]:
    return list(zip_longest(*(row.cells for row in rows), fillvalue=""))


def _find_header(head: list[Row], options: Options) -> tuple[Row | None, int]:
    """The header, if there is one, and the index of the first row of data."""
    if options.header is not None:
        return _given_header(head, options.header)
    # The lower half shows what data looks like, clear of any title.
    lower = _columns(head[len(head) // 2 :])
    typed = [i for i, column in enumerate(lower) if _mostly_values(column)]
    width = sum(any(column) for column in lower)

    def count(row: Row) -> tuple[int, int]:
        """How many values, and how many words, a row has where values belong."""
        cells = [row.cells[i] for i in typed if i < len(row.cells) and not is_gap(row.cells[i])]
        values = sum(map(is_value, cells))
        return values, len(cells) - values

    def is_data(row: Row) -> bool:
        values, words = count(row)
        return values > words

    wide = [i for i, row in enumerate(head) if len(_filled(row)) > max(1, width / 2)] or [0]
    above = takewhile(lambda i: not is_data(head[i]), wide)
    named = (i for i in wide if _names_target(head[i], options.target))
    worded = [i for i in named if count(head[i])[1]] or [i for i in above if count(head[i])[1]]
    if worded:
        # Of the rows with words where values belong, names differ most: groups and units repeat.
        index = max(worded, key=lambda i: len(set(_filled(head[i]))))
        units = takewhile(lambda row: not count(row)[0] and _is_new(row, lower), head[index + 1 :])
        return head[index], index + 1 + len(list(units))
    index = wide[0]
    if _names_columns(head[index], head[index + 1 :], options.target, all_text=not typed):
        return head[index], index + 1
    while index and is_data(head[index - 1]):  # rows with many gaps
        index -= 1
    return None, index


def _given_header(head: list[Row], line: int) -> tuple[Row | None, int]:
    if line == 0:
        return None, 0
    for index, row in enumerate(head):
        if row.line == line:
            return row, index + 1
    raise TableError(f"Line {line} cannot be the header: it is empty, or too far down.")


def _mostly_values(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if not is_gap(cell)]
    return sum(map(is_value, present)) > 0.8 * len(present)


def _is_new(row: Row, columns: Iterable[Sequence[str]]) -> bool:
    """Whether none of a row's cells is found again in its column."""
    pairs = zip(row.cells, columns, strict=False)
    return not any(cell in column for cell, column in pairs if not is_gap(cell))


def _names_target(row: Row, target: str) -> bool:
    position = target.isdecimal() and int(target) <= len(row.cells)
    return not position and folded(target) in map(folded, row.cells)


def _names_columns(row: Row, below: list[Row], target: str, all_text: bool) -> bool:
    """Whether a row is a header although it has no word above a column of numbers."""
    names = _filled(row)
    if len(names) > 2 and names == [str(i) for i in range(len(names))]:
        return True  # as pandas names them
    new = _is_new(row, _columns(below))
    return (all_text or new) if _names_target(row, target) else (all_text and new)


def _is_footer(row: Row, above: list[Row]) -> bool:
    """Whether the last row is a total or a footnote."""
    if not (filled := _filled(row)):
        return True
    if _adds_up(row, above):
        return True
    labels = {cell for other in above[:HEAD_ROWS] for cell in other.cells}
    if is_value(filled[0]) or filled[0] in labels:
        return False
    return len(filled) == 1 or bool(TOTAL.fullmatch(filled[0].rstrip(": ")))


def _adds_up(row: Row, above: list[Row]) -> bool:
    """Whether most of a row's numbers are their columns' sums, whatever the row is called."""

    def is_sum(index: int, mark: str) -> bool:
        total, summed = getattr(number(row.cells[index]), mark) or 0.0, 0.0
        for other in above:
            cell = other.cells[index] if index < len(other.cells) else ""
            summed += (value := getattr(number(cell), mark, None) or 0.0)
            if abs(value) >= abs(total):
                return False
        return isclose(summed, total, rel_tol=1e-4)

    numeric = [index for index, cell in enumerate(row.cells) if number(cell)]
    sums = sum(is_sum(index, "point") or is_sum(index, "comma") for index in numeric)
    return len(above) > 4 and sums > len(numeric) / 2


def _within(width: int, rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        if len(row.cells) <= width:
            yield row
        elif any(map(tidy, row.cells[width:])):
            raise TableError(
                f"Line {row.line} has {len(row.cells)} cells but the table has "
                f"{counted(width, 'column')}: quote any value that holds the separator, "
                "or set --header or --separator."
            )
        else:
            yield Row(row.line, row.cells[:width])


def _sample(rows: Iterator[Row], size: int, seed: int) -> tuple[list[Row], int]:
    """Up to `size` rows drawn evenly in one pass, in the file's order, and how many there were."""
    kept = list(islice(rows, size))
    count, rng = len(kept), random.Random(seed)
    for row in rows:
        count += 1
        if (slot := rng.randrange(count)) < size:
            kept[slot] = row
    return sorted(kept), count
