"""A progress bar for long runs, shown only where someone is watching."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
QUIET_SECONDS = 1.5
_showing = ContextVar("showing", default=False)


def progress(items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    """Yield the items, with a bar on stderr in a terminal or notebook once it takes a while.

    Only the outermost loop gets a bar. Set BIASVAR_PROGRESS=0 for none.
    """
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    watched = in_notebook or (sys.stderr is not None and sys.stderr.isatty())
    if not watched or _showing.get() or os.environ.get("BIASVAR_PROGRESS") == "0":
        yield from items
        return
    from tqdm import tqdm

    _showing.set(True)
    try:
        with tqdm(items, label, total, leave=False, delay=QUIET_SECONDS, unit="step") as bar:
            yield from bar
    finally:
        _showing.set(False)
