"""Log the files that a chapter opens, each with its fingerprint at that moment."""

import json
import os
import site
import sys
import threading
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from bookkit.files import fingerprint

# Importing and completing list every folder on the path, which no output depends on.
_SEARCHERS = ("importlib", "_frozen_importlib", "pkgutil", "IPython")


class _Log:
    def __init__(self, path: Path, work: str) -> None:
        # The lock file stands for the installed packages.
        installed = [
            Path(os.__file__).parent,
            *site.getsitepackages(),
            Path(__file__).with_name("startup"),
        ]
        system = ["/proc", "/sys", "/dev"]
        self._ignored = tuple(f"{folder}/" for folder in [*installed, *system, path.parent, work])
        self._path, self._busy = path, threading.local()
        self._seen: set[tuple[str, bool]] = set()

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            if not args[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                self._note(args[0])
            if args[2] & (os.O_WRONLY | os.O_RDWR):
                self._note(args[0], writes=True)
        elif event == "sqlite3.connect":
            self._note(args[0])
            self._note(args[0], writes=True)
        elif event in ("os.listdir", "os.scandir"):
            if not sys._getframe(1).f_globals.get("__name__", "").startswith(_SEARCHERS):
                self._note(args[0] or ".")
        elif event == "os.rename":
            self._note(args[1], writes=True)
        elif event == "os.mkdir" and not os.path.lexists(args[0]):
            self._note(args[0], writes=True)

    def find_spec(self, name: str, folders: list[str] | None, target: object = None) -> None:
        """Python asks this last, so the module is missing, and its coming would be a change."""
        for folder in folders or sys.path:
            for ending in (".py", "/__init__.py"):
                self._note(f"{folder or '.'}/{name.rpartition('.')[2]}{ending}")

    def _note(self, name: Any, writes: bool = False) -> None:
        if isinstance(name, int) or getattr(self._busy, "now", False):
            return
        name = os.fsdecode(name)
        if "__pycache__" in name and name.endswith(f".{sys.implementation.cache_tag}.pyc"):
            name = source_from_cache(name)
        path = os.path.abspath(name)  # noqa: PTH100, since a link must not be followed
        if f"{path}/".startswith(self._ignored) or (path, writes) in self._seen:
            return
        self._seen.add((path, writes))
        self._busy.now = True
        try:
            entry = [path, Path(name).is_absolute(), writes, None if writes else fingerprint(path)]
            with self._path.open("a") as file:
                file.write(json.dumps(entry) + "\n")
        finally:
            self._busy.now = False


def start() -> None:
    log = _Log(Path(os.environ["BOOK_LOG"]), os.environ["BOOK_WORK"])
    sys.addaudithook(log.audit)
    sys.meta_path.append(log)  # type: ignore[arg-type]


def inputs(log: Path, root: Path) -> dict[str, str | None]:
    """The files in a log that the chapter did not itself create, with their fingerprints."""
    found: dict[str, str | None] = {}
    made: set[Path] = set()
    entries = [json.loads(line) for line in log.read_text().split("\n")[:-1]]
    written = {Path(name) for name, _, writes, _ in entries if writes}
    for name, absolute, writes, was in entries:
        path = Path(name)
        if writes:
            made.add(path)
        elif made.isdisjoint([path, *path.parents]):
            # What the chapter went on to change counts as it left it, or it would rerun for ever.
            altered = path in written or any(file.parent == path for file in written)
            key = (
                name if absolute and not path.is_relative_to(root) else os.path.relpath(name, root)
            )
            found.setdefault(key, fingerprint(path) if altered else was)
    return found
