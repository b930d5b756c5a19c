"""Collects warnings, also from several threads at once."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

Caught = dict[tuple[type[Warning], str], None]  # each warning once, in the order raised

# `catch_warnings` swaps the state of the whole process, and threads that each entered it would
# restore one another's. So the first to arrive enters it, and the last to go leaves it.
_lock, _catching = threading.Lock(), ExitStack()
_logs: dict[int, Caught] = {}


@contextmanager
def caught_warnings() -> Iterator[Caught]:
    """Hold back the warnings that this process raises meanwhile, and list them."""
    caught: Caught = {}
    with _lock:
        if not _logs:
            _catching.enter_context(warnings.catch_warnings(action="always"))
            warnings.showwarning = _note
        _logs[id(caught)] = caught
    try:
        yield caught
    finally:
        with _lock:
            del _logs[id(caught)]
            if not _logs:
                _catching.close()


def _note(message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
    for caught in list(_logs.values()):
        caught[category, str(message)] = None
