"""How a model's failure on some data is told apart from a bug in this library."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import dropwhile

from biasvar._errors import InputError


class ModelError(InputError):
    """The model or its scorer cannot do what was asked on this data."""


@dataclass(frozen=True)
class Failure:
    """Stands in for the response or the score of a fit that failed."""

    reason: str


@contextmanager
def model_errors() -> Iterator[None]:
    """Wrap a call into the caller's model or scorer, and nothing else, since it takes the blame."""
    try:
        yield
    except ModelError:
        raise
    except Exception as problem:
        raise ModelError(_reason(problem)) from problem


def _reason(problem: Exception) -> str:
    """The error's text. A search whose fits all fail quotes tracebacks: the last cause will do."""
    _, quoted, frames = str(problem).rpartition("Traceback (most recent call last):\n")
    if not quoted:
        return f"{type(problem).__name__}: {problem}"
    return "\n".join(dropwhile(lambda line: line.startswith(" "), frames.splitlines()))
