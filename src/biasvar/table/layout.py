"""Find the grid among a file's rows: its header, its data, and what only surrounds them."""

import difflib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, takewhile, zip_longest
from math import isclose
from pathlib import Path

from biasvar._errors import InputError
from biasvar.table.cells import folded, is_gap, is_value, number, tidy
from biasvar.table.files import file_name, open_file
from biasvar.table.options import Options, counted, listed
from biasvar.table.sampling import Draw, draw
from biasvar.table.source import Precedent, Row, Source

HEAD_ROWS = 200  # the header is sought among these
MAX_ROWS = 20_000  # a longer table is sampled, unless the user says otherwise
MAX_CELLS = 4_000_000  # and a very wide one sooner
TOTAL = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|average|mean", re.IGNORECASE)
NOTE = re.compile(r"^[*#†‡©]|:( |$)")  # "* estimated", "Source: our books"
FIRST_FILE = Precedent()
INDEX_NAME = re.compile(r"Unnamed: \d+(\.\d+)?|__index_level_\d+__")  # as pandas writes none


@dataclass(frozen=True)
class Grid:
    """Columns of text by name, each row's line in the file, and how they were found."""

    columns: dict[str, list[str]]
    lines: list[int]
    has_header: bool
    unnamed: set[str]  # the columns that stand where an index is written
    categorical: set[str]
    decimal: str | None
    separator: str | None
    notes: list[str]
    # These four are those of the `Draw`.
    unread: int
    blank: int
    spare: frozenset[int]
    labels: Counter[str]

    def find(self, name: str) -> str:
        """The column that the user means by `name`."""
        return find(name, self.columns)

    def where(self, name: str, cell: str) -> str:
        """A cell and its line, for a message."""
        return f"{cell[:40]!r} on line {self.lines[self.columns[name].index(cell)]}"


def find(name: str, columns: Collection[str]) -> str:
    """The one of `columns` that is meant by `name`, whatever its case."""
    if name in columns:
        return name
    names = {_key(column): column for column in columns}
    if _key(name) in names:
        return names[_key(name)]
    if len(names) == 1:
        hint = f"the file reads as one column, {listed([*columns])}; try --separator."
    elif list(names) == [str(i + 1) for i in range(len(names))]:
        hint = f"the file has no header, so its columns are named 1 to {len(names)}."
    elif nearest := difflib.get_close_matches(_key(name), names, n=1):
        hint = f"did you mean {names[nearest[0]]!r}?"
    else:
        hint = f"the columns are {listed([*columns], most=20)}."
    raise InputError(f"There is no column {name!r}: {hint}")


def has_column(name: str, columns: Iterable[str]) -> bool:
    """Whether `find` would succeed."""
    return _key(name) in map(_key, columns)


def read_grid(
    path: Path,
    options: Options,
    sample: bool = True,
    data: bytes | None = None,
    known: Precedent = FIRST_FILE,
) -> Grid:
    """Read a file's table as text. With `sample`, only some of the rows if it is long."""
    source = open_file(path, options, data, known)
    head = _tidied(islice(source.rows, HEAD_ROWS))
    if not head:
        raise InputError(f"There is no table: {file_name(path)} is empty.")
    header, start = (head[0], 1) if source.bare else _find_header(head, options, known)
    if header:
        given = _aligned(header.cells, head[start:], source)
    else:
        given = [""] * max(len(row.cells) for row in head[start:])
    names, rows = _names(given), _within(len(given), chain(head[start:], source.rows))
    if sample:
        limit = options.max_rows or min(MAX_ROWS, MAX_CELLS // len(names))
        drawn = draw(rows, limit, names.index(find(options.target, names)), options.seed)
    else:
        drawn = Draw(list(rows))
    tidied = _tidied(drawn.rows)
    body = tidied if source.bare else _without_margins(tidied, header, len(names), known)
    if not body:
        raise InputError(f"There are no rows of data in {file_name(path)}.")

    cells = [*_columns(body), *[("",) * len(body)] * len(names)]
    columns = {n: list(c) for n, g, c in zip(names, given, cells, strict=False) if g or any(c)}
    unnamed = {name for name in names if INDEX_NAME.fullmatch(name)}
    if header and not given[0]:
        unnamed.add(names[0])
    notes = [*_notes(source, header, given, [*head[:start], *tidied], body)]
    return Grid(
        columns,
        [row.line for row in body],
        header is not None,
        unnamed,
        set(source.categorical),
        source.decimal,
        source.separator,
        notes,
        drawn.unread,
        drawn.blank,
        drawn.spare,
        drawn.labels,
    )


def _key(name: str) -> str:
    return folded(name).removeprefix("# ")


def _aligned(names: Sequence[str], rows: list[Row], source: Source) -> list[str]:
    """The header's cells, put above their columns where NumPy or R writes them otherwise."""
    first, *rest = names
    widths = {len(row.cells) for row in rows}
    if first == "#" and widths == {len(rest)}:
        return rest
    if re.match("# (?!of )", first) and all(_mostly_values(row.cells) for row in rows):
        return [first.removeprefix("# "), *rest]
    if source.may_name_rows and widths == {len(names) + 1} and any(r.cells[-1] for r in rows):
        labels = {row.cells[0] for row in rows}
        if len(labels) == len(rows) and all(c.isdecimal() or not is_value(c) for c in labels):
            return ["", *names]
    return list(names)


def _names(given: Sequence[str]) -> list[str]:
    """A distinct name for each column; its position, for want of one."""
    names: dict[str, None] = {}
    for position, cell in enumerate(given, 1):
        name = " ".join(cell.split()) or str(position)
        names[f"{name} ({position})" if name in names else name] = None
    return list(names)


def _without_margins(
    rows: list[Row], header: Row | None, width: int, known: Precedent
) -> list[Row]:
    # Files joined end to end repeat their header.
    body = [row for row in rows if not header or row.cells != header.cells]
    while body and width > 1 and _is_footer(body[-1], body[:-1], known):
        body.pop()
    return body


def _notes(
    source: Source, header: Row | None, given: list[str], read: list[Row], body: list[Row]
) -> Iterator[str]:
    width = len(given)
    where = f"names on line {header.line}" if header else f"no header, so columns 1 to {width}"
    yield source.description if source.bare else f"{source.description}; {where} (--header)"
    foreign = (cell for row in read for cell in row.cells if not cell.isascii())
    if source.encoding and (cell := next(foreign, None)):
        word = next((word for word in cell.split() if not word.isascii()), cell)
        yield f"in that encoding, a sample word reads {word[:30]!r}"
    used = {row.line for row in body} | {header.line if header else 0}
    if skipped := [row for row in read if row.line not in used]:
        shown = [f"line {row.line}: {' '.join(_filled(row))[:30]}" for row in skipped]
        yield f"skipped as not data: {listed(shown, most=4)}"
    if short := [row for row in body if len(row.cells) < width and given[-1]]:
        if not source.shows_gaps:
            raise InputError(
                f"Line {short[0].line} lacks a cell, and spaces cannot show which: write NA in it."
            )
        first = f"first on line {short[0].line}"
        yield f"{counted(len(short), 'short row')} ({first}), filled with missing values"


def _tidied(rows: Iterable[Row]) -> list[Row]:
    return [Row(line, [*map(tidy, cells)]) for line, cells in rows]


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell]


def _columns(rows: list[Row]) -> list[tuple[str, ...]]:
    return list(zip_longest(*(row.cells for row in rows), fillvalue=""))


def _find_header(head: list[Row], options: Options, known: Precedent) -> tuple[Row | None, int]:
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

    def is_units(index: int) -> bool:
        """Whether a row is mostly words where values belong, and like no other."""
        values, words = count(row := head[index])
        others = sum(not is_gap(cell) for cell in row.cells) - words
        if values or words < max(1, others) or known.labels.intersection(row.cells):
            return False
        return _is_new(row, _columns(head[index + 1 :]))

    wide = [i for i, row in enumerate(head) if len(_filled(row)) > max(1, width / 2)] or [0]
    above = takewhile(lambda i: not is_data(head[i]), wide)
    named = (i for i in wide if _names_target(head[i], options.target))
    worded = [i for i in named if count(head[i])[1]] or [i for i in above if count(head[i])[1]]
    if worded:
        # Of the rows with words where values belong, names differ most: groups and units repeat.
        index = max(worded, key=lambda i: len(set(_filled(head[i]))))
        units = takewhile(is_units, range(index + 1, len(head)))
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
    raise InputError(f"Line {line} cannot be the header: it is empty, or too far down.")


def _mostly_values(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if not is_gap(cell)]
    return sum(map(is_value, present)) > 0.8 * len(present)


def _is_new(row: Row, columns: Iterable[Sequence[str]]) -> bool:
    """Whether none of a row's cells is found again in its column."""
    pairs = zip(row.cells, columns, strict=False)
    return not any(cell in column for cell, column in pairs if not is_gap(cell))


def _names_target(row: Row, target: str) -> bool:
    position = target.isdecimal() and int(target) <= len(row.cells)
    return not position and has_column(target, row.cells)


def _names_columns(row: Row, below: list[Row], target: str, all_text: bool) -> bool:
    """Whether a row is a header although it has no word above a column of numbers."""
    names = _filled(row)
    if len(names) > 2 and names == [str(i) for i in range(len(names))]:
        return True  # as pandas names them
    new = _is_new(row, _columns(below))
    return (all_text or new) if _names_target(row, target) else (all_text and new)


def _is_footer(row: Row, above: list[Row], known: Precedent) -> bool:
    """Whether the last row is a total or a footnote."""
    if not (filled := _filled(row)):
        return True
    if filled[0] in known.labels:
        return False
    if _adds_up(row, above):
        return True
    labels = {cell for other in above[:HEAD_ROWS] for cell in other.cells}
    if is_value(filled[0]) or filled[0] in labels:
        return False
    if TOTAL.fullmatch(filled[0].rstrip(": ")):
        return True
    index, full = row.cells.index(filled[0]), [r for r in above[:HEAD_ROWS] if len(_filled(r)) > 1]
    column = [cell for other in full for cell in other.cells[index : index + 1]]
    return len(filled) == 1 and _is_note(filled[0], column)


def _is_note(text: str, column: list[str]) -> bool:
    """Whether text that is alone in its row is unlike the cells above it, as prose would be."""
    if not any(column) or is_gap(text):
        return False
    if _mostly_values(column):
        return not text[0].isdigit()
    marked = bool(NOTE.search(text)) and not any(map(NOTE.search, column))
    return marked or len(text.split()) > 2 + max(len(cell.split()) for cell in column)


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
            raise InputError(
                f"Line {row.line} has {len(row.cells)} cells but the table has "
                f"{counted(width, 'column')}: quote any value that holds the separator, "
                "or set --header or --separator."
            )
        else:
            yield Row(row.line, row.cells[:width])
