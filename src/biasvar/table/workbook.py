"""The rows of a workbook's fullest sheet."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from biasvar._errors import InputError
from biasvar.table.options import Options, listed
from biasvar.table.source import Row, Source

MAX_MB = 50
MAX_EMPTY_CELLS = 10_000_000  # calamine allocates every cell between a sheet's corners
DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/)')
DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError)


def open_workbook(name: str, data: bytes, options: Options) -> Source:
    """Open the sheet that is named, or else the visible one with the most filled cells."""
    if len(data) > MAX_MB * 10**6:
        raise InputError(f"The workbook {name} is over the limit of {MAX_MB} MB: save it as CSV.")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if options.sheet and options.sheet not in book.sheet_names:
            sheets = listed(book.sheet_names)
            raise InputError(f"The workbook {name} has no sheet {options.sheet!r}, only {sheets}.")
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        titles = [options.sheet] if options.sheet else visible or book.sheet_names
        sprawling = _sprawling_sheets(data)

        def filled(title: str) -> int:
            if title in sprawling:
                return sprawling[title][0]
            return sum(len(row) - row.count("") for row in _cells(book.get_sheet_by_name(title)))

        title = max(titles, key=filled) if len(titles) > 1 else titles[0]
        if title in sprawling:
            raise InputError(
                f"The sheet {title!r} of {name} reaches as far as {sprawling[title][1]}, over "
                "millions of empty cells: delete what lies outside the table."
            )
        sheet = book.get_sheet_by_name(title)
    except DAMAGE as error:
        raise InputError(f"Cannot read {name} as a workbook ({error}): save it again.") from error
    if not sheet.height:
        raise InputError(f"The sheet {title!r} of {name} is empty.")
    chosen = f", the fullest of {len(titles)} (--sheet)" if len(titles) > 1 else ""
    return Source(_rows(sheet), f"sheet {title!r}{chosen}", "point")


def _cells(sheet: CalamineSheet) -> Iterator[list]:
    return sheet.iter_rows() if sheet.height else iter([])


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    """Rows in which each cell of a merged range has the range's value, unless it is a title."""
    first = sheet.start[1] if sheet.start else 0
    starting = defaultdict(list)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        starting[top].append((bottom, left - first, right - first))
    merged: list[tuple[int, int, int, object]] = []
    for index, cells in enumerate(_cells(sheet)):
        merged = [area for area in merged if area[0] >= index]
        if len(cells) - cells.count("") > 1 or merged:
            merged += [
                (*area, cells[area[1]]) for area in starting[index] if 0 <= area[1] < len(cells)
            ]
        for _, left, right, value in merged:
            cells[left : right + 1] = [value] * len(cells[left : right + 1])
        if cells.count("") < len(cells):
            yield Row(index + 1, cells)


def _sprawling_sheets(data: bytes) -> dict[str, tuple[int, str]]:
    """Each xlsx sheet that is too sparse to load: its count of filled cells, and the farthest."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return {}
    archive, found = zipfile.ZipFile(io.BytesIO(data)), {}
    for title, part in _sheet_parts(archive):
        with archive.open(part) as file:
            corner = DIMENSION.search(file.read(4096))
        if not corner or _column(corner[1]) * int(corner[2]) < MAX_EMPTY_CELLS:
            continue
        # The stated corner also counts cells that are merely formatted.
        count, width, height, farthest = 0, 0, 0, (0, "")
        for cell in FILLED_CELL.finditer(archive.read(part)):
            column, row = _column(cell[1]), int(cell[2])
            count, width, height = count + 1, max(width, column), max(height, row)
            farthest = max(farthest, (column * row, (cell[1] + cell[2]).decode()))
        if width * height - count > MAX_EMPTY_CELLS:
            found[title] = count, farthest[1]
    return found


def _sheet_parts(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    """Each sheet's title, and the name of its XML in an xlsx archive."""
    names, indexes = archive.namelist(), ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    if set(indexes) <= set(names):
        book, links = (ElementTree.fromstring(archive.read(index)) for index in indexes)
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        for sheet in book.iterfind(".//{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            if (part := "xl/" + targets.get(link, "").removeprefix("/xl/")) in names:
                yield sheet.get("name", ""), part


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
