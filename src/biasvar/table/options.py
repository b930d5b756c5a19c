"""What the user may say about a table, and the wording of lists in messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from biasvar._errors import InputError

MODELS = ("linear", "lasso", "neighbours", "tree", "forest", "boosting", "network")
BOOSTERS = {"xgboost": "XGB", "lightgbm": "LGBM", "catboost": "CatBoost"}  # package: class prefix
CHOICES = {
    "task": ("regression", "classification"),
    "decimal": ("point", "comma"),
    "dates": ("day-first", "month-first", "year-first"),
}
LEAST = {"folds": 2, "seed": 0, "max_rows": 1, "header": 0}
MAX_SEED = 2**31
REPEATABLE = ("drop", "keep", "numeric", "categorical", "missing")
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass
class Options:
    """The command's flags, checked. None leaves a decision to the program."""

    target: str
    task: str | None = None
    model: Any = "linear"
    loss: str | None = None
    scoring: str | None = None
    weights: str | None = None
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

    def __post_init__(self) -> None:
        for name in ("target", "weights", "groups", "time", "sheet"):
            if (value := getattr(self, name)) is not None:
                setattr(self, name, str(value))
        for name in REPEATABLE:
            given = getattr(self, name)
            setattr(self, name, [*map(str, [given] if isinstance(given, str | int) else given)])
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"--{name} must be {' or '.join(choices)}, not {value!r}.")
        for name, least in LEAST.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= least):
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} must be a whole number, {least} or more.")
        if self.seed > MAX_SEED:
            raise InputError(f"--seed must be at most {MAX_SEED}.")
        for one, other in (("groups", "time"), ("loss", "scoring")):
            if getattr(self, one) and getattr(self, other):
                raise InputError(f"Give --{one} or --{other}, not both.")
        if self.separator is not None:
            self.separator = SEPARATOR_NAMES.get(self.separator, self.separator)
            if len(self.separator) != 1 or self.separator in '"\r\n':
                raise InputError("--separator must be 'tab', 'space' or one character, no quote.")
        try:
            "a".encode(self.encoding or "ascii")
        except LookupError:
            raise InputError(f"{self.encoding!r} is not a known encoding.") from None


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
