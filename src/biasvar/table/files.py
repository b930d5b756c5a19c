"""Open a file, or standard input, by what its first bytes say that it is."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile
import zlib
from pathlib import Path
from typing import Any

from biasvar._errors import InputError
from biasvar.table.options import Options, listed
from biasvar.table.parquet import open_parquet
from biasvar.table.source import Precedent, Source
from biasvar.table.text import open_text
from biasvar.table.workbook import open_workbook

STANDARD_INPUT = Path("-")
MAX_MB = 500
COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ\0": lzma}
ZIP, OLD_OFFICE, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"
WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}
UNREAD = {
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"7z\xbc\xaf": "a 7z archive",
    b"ARROW1": "an Arrow or Feather file",
    b"SQLite format 3": "an SQLite database",
    b"%PDF-": "a PDF",
}
# A damaged archive; zipfile refuses a password or an unknown method with the last.
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)


def file_name(path: Path) -> str:
    """What messages call the file."""
    return "standard input" if path == STANDARD_INPUT else str(path)


def read_bytes(path: Path) -> bytes:
    """What the file holds, unpacked if it is compressed, unless it is too large."""
    name = file_name(path)
    return _unpacked(name, _read(name, path))


def open_file(path: Path, options: Options, data: bytes | None, known: Precedent) -> Source:
    """Open delimited text, a workbook or Parquet. `data` is its bytes, if they are already read."""
    name = file_name(path)
    data = read_bytes(path) if data is None else data
    if not data:
        raise InputError(f"There is no table: {name} is empty.")
    if data.startswith((ZIP, OLD_OFFICE)):
        return open_workbook(name, data, options)
    if data.startswith(PARQUET):
        return open_parquet(name, data)
    for start, kind in UNREAD.items():
        if data.startswith(start):
            raise InputError(f"Cannot read {name}, which is {kind}: save the table as CSV.")
    return open_text(name, data, options, known)


def _read(name: str, path: Path) -> bytes:
    try:
        if path == STANDARD_INPUT:
            return _within_limit(name, sys.stdin.buffer)
        _check_size(name, path.stat().st_size)
        with path.open("rb") as file:
            return _within_limit(name, file)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error


def _unpacked(name: str, data: bytes) -> bytes:
    try:
        for start, module in COMPRESSED.items():
            if data.startswith(start):
                return _within_limit(name, module.open(io.BytesIO(data)))
        if not data.startswith(ZIP):
            return data
        archive = zipfile.ZipFile(io.BytesIO(data))
        if WORKBOOK_PARTS & set(archive.namelist()):
            return data
        files = [n for n in archive.namelist() if not n.endswith("/") and n[:9] != "__MACOSX/"]
        if len(files) != 1:
            raise InputError(f"The archive {name} must hold one file, not {listed(files) or 0}.")
        return _within_limit(name, archive.open(files[0]))
    except DAMAGE as error:
        raise InputError(f"Cannot unpack {name} ({error}): save it again.") from error


def _within_limit(name: str, stream: Any) -> bytes:
    data = stream.read(MAX_MB * 10**6 + 1)
    _check_size(name, len(data))
    return data


def _check_size(name: str, size: int) -> None:
    if size > MAX_MB * 10**6:
        raise InputError(
            f"The table in {name} is over the limit of {MAX_MB} MB: pass a sample of its rows."
        )
