"""What the user may say about a table, and the error for what they must put right."""

from collections.abc import Sequence
from dataclasses import dataclass

MODELS = ("linear", "lasso", "neighbours", "tree", "forest", "boosting", "network")


class TableError(ValueError):
    """Bad input, in one sentence that names the cause."""


@dataclass(frozen=True)
class Options:
    """The command's flags. None leaves a decision to the program."""

    target: str
    task: str | None = None
    model: str = "linear"
    groups: str | None = None
    time: str | None = None
    folds: int = 5
    seed: int = 0
    max_rows: int | None = None

    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    numeric: Sequence[str] = ()
    categorical: Sequence[str] = ()

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: int | None = None
    decimal: str | None = None
    dates: str | None = None
    missing: Sequence[str] = ()


def counted(number: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "row"), counted(2000, "row")
    ('1 row', '2,000 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[object], most: int = 8) -> str:
    """The first few items, quoted.

    >>> listed(["a", "b", "c"], most=2)
    "'a', 'b' and 1 more"
    """
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(repr(str(item)) for item in items[:most]) + rest
