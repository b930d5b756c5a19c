"""Hashing and writing files. Every kernel loads this, so it imports only the standard library."""
# ruff: noqa: PTH116, PTH118
# The preview checks thousands of files at each save, and a Path costs more than the check.

import hashlib
import json
import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:20]


def stamp(path: str | Path) -> tuple[int, ...] | None:
    """What changes whenever a file is saved, or None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def fingerprint(path: str | Path) -> str | None:
    """A hash of a file's contents or a folder's names, or None if it is neither."""
    return _fingerprint(path, stamp(path))


@lru_cache(maxsize=20_000)
def _fingerprint(name: str | Path, _stamp: object) -> str | None:
    path = Path(name)
    if not os.access(path, os.R_OK):
        return None
    if path.is_dir():
        return digest(sorted(entry.name for entry in path.iterdir() if _matters(entry.name)))
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


def fingerprints(root: Path, paths: Iterable[str | Path]) -> dict[str, str | None]:
    """Each path's fingerprint. Those within the root are named from it, so that it can move."""
    names = (os.path.normpath(root / path).removeprefix(f"{root}{os.sep}") for path in paths)
    return {name: fingerprint(root / name) for name in sorted(names)}


def changed(root: Path, known: dict[str, str | None]) -> list[str]:
    return [name for name, was in known.items() if fingerprint(os.path.join(root, name)) != was]


def _matters(name: str) -> bool:
    return not name.startswith((".", "#", "__pycache__")) and not name.endswith(("~", ".bak"))


def files(folder: Path) -> list[Path]:
    """Every file under a folder, apart from hidden ones, editors' backups and bytecode."""
    found = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in found if all(map(_matters, path.relative_to(folder).parts)))


def write(path: Path, content: str | bytes) -> None:
    """Write a whole file or none of it, so that an interrupted build leaves no half."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    draft.write_bytes(content.encode() if isinstance(content, str) else content)
    draft.replace(path)


def recall(path: Path) -> dict[str, Any]:
    """What `remember` wrote. A record that is missing or damaged is empty."""
    seal, _, text = path.read_bytes().partition(b"\n") if path.is_file() else (b"", b"", b"")
    return json.loads(text) if seal.decode("latin-1") == digest(text) else {}


def remember(path: Path, record: dict[str, Any]) -> None:
    text = json.dumps(record).encode()
    write(path, digest(text).encode() + b"\n" + text)
