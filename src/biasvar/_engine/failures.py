"""How a model's failure on some data is told apart from a bug in this library."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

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
        raise ModelError(f"{type(problem).__name__}: {problem}") from problem
