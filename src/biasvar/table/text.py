"""The rows of delimited text. Libraries do the decoding and the splitting."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any

import chardet
import clevercsv

from biasvar._errors import InputError
from biasvar.table.cells import folded
from biasvar.table.options import Options
from biasvar.table.source import Precedent, Row, Source

# What Excel and Windows write. Offered more code pages, chardet takes a lone "é" for Cyrillic.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
SNIFFED_CHARACTERS = 20_000
LONG_WORD = re.compile(r"""([^,;|"'\s]{60})[^,;|"'\s]+""")  # would stall CleverCSV
MAX_CELL_CHARACTERS = 10_000_000
MARKUP = re.compile(
    r'\s*(?:(?P<JSON>\[?\s*\{\s*")|(?P<markup><(?:\?xml|!doctype|html|table)))', re.I
)
ESCAPED = re.compile(r'\\(["\\])')


def open_text(name: str, data: bytes, options: Options, known: Precedent) -> Source:
    """Find the encoding, the separator and the quoting that the options leave open."""
    encoding = (
        options.encoding
        or chardet.detect(data, max_bytes=len(data), include_encodings=ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise InputError(f"Cannot read {name}, which is not a text file: save the table as CSV.")

    def lines() -> Iterator[str]:
        try:
            yield from io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
        except UnicodeError as error:
            raise InputError(
                f"The table in {name} is not {encoding} text: name its encoding with --encoding."
            ) from error

    start = _start(lines())
    if markup := MARKUP.match(start):
        kind = "JSON" if markup["JSON"] else "HTML or XML"
        raise InputError(f"Cannot read {name}, which is {kind}: save the table as CSV.")
    given = options.separator or _known_separator(start, known, options.header != 0)
    dialect, text = _dialect(start, given), lines()
    if '\\"'.encode(encoding)[-2:] in data and not _splits(_rows(name, lines(), dialect)):
        text = (ESCAPED.sub(lambda mark: '""' if mark[1] == '"' else "\\", line) for line in text)
    separator = dialect["delimiter"]
    return Source(
        _rows(name, text, dialect),
        f"{encoding.upper()} text (--encoding), "
        f"separated by {SEPARATORS.get(separator, repr(separator))} (--separator)",
        decimal="point" if separator in ", " else None,
        encoding=encoding,
        separator=separator,
        # Between commas, a cell too many is likelier a decimal comma, unless R has quoted it all.
        may_name_rows=separator != "," or all(line[:1] == '"' for line in start.splitlines()),
        shows_gaps=separator != " " or not dialect["skipinitialspace"],
    )


def _start(lines: Iterator[str]) -> str:
    start = ""
    for line in lines:
        start += LONG_WORD.sub(r"\1", line)[:SNIFFED_CHARACTERS]
        if len(start) > SNIFFED_CHARACTERS:
            break
    return start.replace("\0", "")


def _known_separator(start: str, known: Precedent, has_header: bool) -> str | None:
    """The separator that gives the training file's columns; its own, if several do."""
    if not has_header:
        fits = known.separator and (known.separator in start or [*known.names] == ["1"])
        return known.separator if fits else None
    names, lines = {*map(folded, known.names)}, start.replace('"', "").splitlines()
    # Any separator gives a lone column's name, and a tab is the least likely to cut its cells.
    for separator in (known.separator or "\t", *SEPARATORS) if names else ():
        if any(names <= {*map(folded, line.split(separator))} for line in lines):
            return separator
    return None


def _dialect(start: str, given: str | None) -> dict[str, Any]:
    """The keywords for `csv.reader`."""
    found = clevercsv.Detector().detect(start, delimiters=[given] if given else [*SEPARATORS])
    separator = given or (found and found.delimiter) or ","
    dialect: dict[str, Any] = {
        "delimiter": separator,
        "quotechar": (found and found.quotechar) or '"',
    }
    if separator != " ":
        return dialect | {"skipinitialspace": True}
    # Runs of spaces hold empty cells if the first line has none and all lines are as wide.
    first, *rest = [*csv.reader(start.splitlines(), **dialect)] or [[]]
    aligned = "" in first[1:] or any(len(cells) != len(first) for cells in rest)
    return dialect | {"skipinitialspace": aligned}


def _splits(rows: Iterator[Row]) -> bool:
    """Whether the quotes match up when a backslash is an ordinary character."""
    try:
        return all(rows)
    except InputError:
        return False


def _rows(name: str, lines: Iterator[str], dialect: dict[str, Any]) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    reader = csv.reader(lines, strict=True, **dialect)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and not cells[0].startswith("```"):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line} of {name} has an unmatched quote ({error}).") from error
