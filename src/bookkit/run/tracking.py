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
_WRITING = os.O_CREAT | os.O_TRUNC | os.O_APPEND


def start() -> None:
    log, work = Path(os.environ["BOOK_LOG"]), os.environ["BOOK_WORK"]
    # The lock file stands for the installed packages.
    installed = [str(Path(os.__file__).parent), *site.getsitepackages()]
    ignored = (*(f"{p}/" for p in [*installed, log.parent, work]), "/proc/", "/sys/", "/dev/")
    seen: set[tuple[str, bool]] = set()
    busy = threading.local()

    def note(event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            name, writes = args[0], bool(args[2] & _WRITING)
        elif event in ("os.listdir", "os.scandir", "sqlite3.connect"):
            if sys._getframe(1).f_globals.get("__name__", "").startswith(_SEARCHERS):
                return
            name, writes = args[0] or ".", False
        elif event == "os.rename" or (event == "os.mkdir" and not os.path.lexists(args[0])):
            name, writes = args[event == "os.rename"], True
        else:
            return
        if isinstance(name, int) or getattr(busy, "now", False):
            return
        name = os.fsdecode(name)
        if "__pycache__" in name and name.endswith(f".{sys.implementation.cache_tag}.pyc"):
            name = source_from_cache(name)
        path = os.path.abspath(name)  # noqa: PTH100, since a link must not be followed
        if f"{path}/".startswith(ignored) or (path, writes) in seen:
            return
        seen.add((path, writes))
        busy.now = True
        try:
            entry = [path, os.path.isabs(name), writes, None if writes else fingerprint(path)]  # noqa: PTH117
            with log.open("a") as file:
                file.write(json.dumps(entry) + "\n")
        finally:
            busy.now = False

    sys.addaudithook(note)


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
