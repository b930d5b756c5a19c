"""Columns that name examples instead of describing them."""

import re
from enum import Enum, auto

import pandas as pd

from biasvar._engine.dates import as_dates

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$)|[a-z](Id|ID)$")
MIN_DISTINCT = 20  # fewer values are categories


class Identifier(Enum):
    UNIQUE = auto()  # nearly every example has its own value
    REPEATED = auto()  # it is named like an identifier, and examples share values


def identifier(name: object, column: pd.Series) -> Identifier | None:
    """The kind of identifier that a column looks like, if any.

    >>> identifier("row", pd.Series(range(50))).name, identifier("age", pd.Series([30, 40] * 25))
    ('UNIQUE', None)
    """
    values = column.dropna()
    if column.dtype.kind == "f" and (values % 1 != 0).any():
        return None
    distinct = values.nunique()
    if distinct < MIN_DISTINCT or column.dtype.kind == "m" or as_dates(column) is not None:
        return None
    named = bool(ID_NAME.search(str(name)))
    if column.dtype.kind in "iuf":
        dense = float(values.max()) - float(values.min()) < 1.2 * distinct
        ordered = values.is_monotonic_increasing or values.is_monotonic_decreasing
        code_like = named or dense or ordered
    else:  # free text is unique too, but has many words
        code_like = values.astype(str).str.count(" ").median() < 3
    if code_like and distinct > 0.9 * len(column):
        return Identifier.UNIQUE
    return Identifier.REPEATED if named else None


def is_too_varied(column: pd.Series) -> bool:
    """Whether text repeats too seldom to be categories, as identifiers and free text do."""
    distinct = column.nunique()
    return column.dtype.kind == "O" and distinct >= MIN_DISTINCT and distinct > column.count() / 2
