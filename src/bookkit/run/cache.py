"""Keep each chapter's recent outputs, with a record of all that they came from."""

import glob
import json
import sys
from pathlib import Path
from typing import Any

from bookkit.files import changed, digest, fingerprint, fingerprints, recall, remember, write
from bookkit.page import BuildError, Page
from bookkit.project import PACKAGE, Book

KEPT = 20  # runs of each chapter, so that an undone edit or another branch finds its outputs
_RUN_TAGS = {"raises-exception", "skip-execution", "remove-stderr"}

Recipe = dict[str, str]
Inputs = dict[str, str | None]


def recipe(book: Book, page: Page) -> Recipe:
    """Hashes of what is known before a run, each under its name in a message."""
    cells = [
        (cell.source, sorted(_RUN_TAGS.intersection(cell.metadata.get("tags", []))))
        for cell in page.code.values()
    ]
    runner = [PACKAGE / "run" / name for name in ("kernel.py", "tracking.py")]
    return {
        "its cells": digest(cells),
        "SEED": str(book.seed),
        "the lock": digest(fingerprint(book.root / "requirements.lock")),
        "Python": digest(sys.version),
        "the runner": digest([fingerprint(path) for path in runner]),
        "a file under depends_on": digest(declared(book, page)),
    }


def patterns(page: Page) -> list[str]:
    """What a page lists under `depends_on`, as patterns from the book folder."""
    listed = page.notebook.metadata.get("depends_on") or []
    return list(map(str, listed)) if isinstance(listed, list) else [str(listed)]


def declared(book: Book, page: Page) -> Inputs:
    found: list[str] = []
    for pattern in patterns(page):
        if not (matches := glob.glob(pattern, root_dir=book.source, recursive=True)):  # noqa: PTH207
            raise BuildError(f"{page.file}: no file matches {pattern!r}, under depends_on")
        found += matches
    return fingerprints(book.root, (book.source / name for name in found))


def named(book: Book, page: Page) -> list[str]:
    """The files that a page names, and the folders in which a new one could match."""
    wanted = [part for pattern in patterns(page) for part in (pattern, str(Path(pattern).parent))]
    found = (glob.glob(part, root_dir=book.source, recursive=True) for part in wanted)  # noqa: PTH207
    return [*page.loaded, *(f"book/{name}" for names in found for name in names)]


class Runs:
    """One chapter's runs. Each is a record and a file of outputs."""

    def __init__(self, book: Book, name: str) -> None:
        self._root, self._folder = book.root, book.work / "runs" / name.replace("/", ".")

    def find(self, wanted: Recipe) -> tuple[Path, Inputs] | None:
        """The outputs that a run would give now, and its inputs, if they are kept."""
        for path in self._newest_first(f"{digest(wanted)}-*"):
            record, outputs = recall(path), path.with_suffix(".json")
            whole = record and record["outputs"] == fingerprint(outputs)
            if whole and not changed(self._root, record["inputs"]):
                path.touch()
                return outputs, record["inputs"]
        return None

    def latest(self) -> dict[str, Any]:
        return next(map(recall, self._newest_first()), {})

    def why(self, wanted: Recipe) -> str:
        """Why the chapter must run, by comparison with the run last used."""
        if not (last := self.latest()):
            return "it has no kept outputs"
        causes = [part for part in wanted if wanted[part] != last["recipe"].get(part)]
        causes += changed(self._root, last["inputs"])
        more = f" and {len(causes) - 3} more" if len(causes) > 3 else ""
        return f"{', '.join(causes[:3])}{more} changed" if causes else "its outputs were damaged"

    def keep(self, made: Recipe, inputs: Inputs, outputs: Any, seconds: float) -> None:
        path = self._folder / f"{digest(made)}-{digest(sorted(inputs.items()))}.json"
        write(path, json.dumps(outputs))
        record = {
            "recipe": made,
            "inputs": inputs,
            "outputs": fingerprint(path),
            "seconds": seconds,
        }
        remember(path.with_suffix(".run"), record)
        for old in self._newest_first()[KEPT:]:
            old.unlink()
            old.with_suffix(".json").unlink(missing_ok=True)

    def _newest_first(self, pattern: str = "*") -> list[Path]:
        return sorted(self._folder.glob(f"{pattern}.run"), key=lambda p: -p.stat().st_mtime_ns)
