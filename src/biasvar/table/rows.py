"""A file's cells as text, row by row. Libraries do the decoding and the splitting."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import chardet
import clevercsv
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from biasvar.table.options import Options, TableError, listed

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
MAX_TEXT_MB = 500
MAX_WORKBOOK_MB = 50
# What Excel and Windows write. A wider choice takes a lone "é" for Thai or Chinese.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
SNIFFED_CHARACTERS = 20_000


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Source:
    """An open file: its rows, how it is read, and the decimal mark that such files favour."""

    rows: Iterator[Row]
    description: str
    decimal: str | None


def open_rows(path: Path, options: Options) -> Source:
    """Open a text file or a workbook, unless it is too large."""
    workbook = path.suffix.lower() in WORKBOOKS
    limit = MAX_WORKBOOK_MB if workbook else MAX_TEXT_MB
    try:
        if (size := path.stat().st_size / 1e6) > limit:
            cure = "save it as CSV" if workbook else "pass a sample of its rows"
            raise TableError(f"{path} is {size:,.0f} MB, over the limit of {limit} MB: {cure}.")
        data = path.read_bytes()
    except OSError as error:
        raise TableError(f"Cannot read {path}: {error.strerror}.") from error
    if not data:
        raise TableError(f"{path} is empty.")
    return _workbook(path, data, options) if workbook else _text(path, data, options)


def _text(path: Path, data: bytes, options: Options) -> Source:
    encoding = (
        options.encoding
        or chardet.detect(data, max_bytes=len(data), include_encodings=ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise TableError(f"{path} is not a text file: save the table as CSV, TSV or xlsx.")
    text = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    try:
        start = text.read(SNIFFED_CHARACTERS) + text.readline()
    except UnicodeError as error:
        raise _wrong_encoding(path, encoding) from error
    text.seek(0)
    separators = [options.separator] if options.separator else list(SEPARATORS)
    dialect = clevercsv.Detector().detect(start.replace("\0", ""), delimiters=separators)
    separator = options.separator or (dialect and dialect.delimiter) or ","
    quote = (dialect and dialect.quotechar) or '"'
    reader = csv.reader(
        text, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
    )

    def rows() -> Iterator[Row]:
        line = 1
        try:
            for cells in reader:
                yield Row(line, cells)
                line = reader.line_num + 1
        except UnicodeError as error:
            raise _wrong_encoding(path, encoding) from error
        except csv.Error as error:
            raise TableError(f"Line {line} of {path} has an unmatched quote ({error}).") from error

    between = SEPARATORS.get(separator, repr(separator))
    description = f"{encoding.upper()} text (--encoding), separated by {between} (--separator)"
    return Source(rows(), description, "point" if separator == "," else None)


def _wrong_encoding(path: Path, encoding: str) -> TableError:
    return TableError(f"{path} is not {encoding} text: name its encoding with --encoding.")


def _workbook(path: Path, data: bytes, options: Options) -> Source:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if options.sheet and options.sheet not in book.sheet_names:
            sheets = listed(book.sheet_names)
            raise TableError(f"{path} has no sheet {options.sheet!r}, only {sheets}.")
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = [options.sheet] if options.sheet else visible
        # A cover page or a summary is shorter than the data.
        sheet = max(map(book.get_sheet_by_name, names), key=lambda sheet: sheet.height)
    except CalamineError as error:
        raise TableError(f"Cannot read {path} as a workbook ({error}): save it again.") from error
    if not sheet.height:
        raise TableError(f"The sheet {sheet.name!r} of {path} is empty.")
    rows = (Row(i, list(map(_as_text, cells))) for i, cells in enumerate(sheet.iter_rows(), 1))
    chosen = f", the longest of {len(names)} (--sheet)" if len(names) > 1 else ""
    return Source(rows, f"sheet {sheet.name!r}{chosen}", "point")


def _as_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    # A stored 1.234 is not in doubt, so spell it in a way that cannot mean a thousand and more.
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
