"""Which text is a date, and which date. pandas loads late, so that the command starts at once."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
YEAR = r"(?P<year>\d{4}|\d\d)"
CLOCK = r"(?P<clock>(?:[T, ]+\d\d?:\d\d.*)?)"
NUMBERED = re.compile(rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){YEAR}{CLOCK}")
NAMED = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?P<start>\d\d?[-./ ]*{MONTH}|{MONTH}[- ]\d\d?(?=[-, ]))[-,/ ]*"
    rf"{YEAR}{CLOCK}",
    re.IGNORECASE,
)
PLAIN = re.compile(
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|(?:19|20)\d\d-(?:0\d|1[012])|{MONTH}[- ]\d{{4}}){CLOCK}",
    re.IGNORECASE,
)
CENTURY_TURN = 30  # as spreadsheets read them, 29 is 2029 and 30 is 1930


def is_date(text: str) -> bool:
    """Whether the text is laid out as a date."""
    return any(form.fullmatch(text) for form in (PLAIN, NUMBERED, NAMED))


def has_short_year(text: str) -> bool:
    """Whether a date leaves out its century."""
    parts = NUMBERED.fullmatch(text) or NAMED.fullmatch(text)
    return parts is not None and len(parts["year"]) == 2


def depends_on_order(text: str) -> bool:
    """Whether it matters to a date if the day or the month comes first."""
    parts = NUMBERED.fullmatch(text)
    return parts is not None and int(parts["first"]) != int(parts["second"])


def shows_day_first(texts: Collection[str]) -> bool | None:
    """Whether these dates start with the day; None if none of them shows."""
    dates = [parts for text in texts if (parts := NUMBERED.fullmatch(text))]
    if any(int(date["first"]) > 12 or date["mark"] == "." for date in dates):
        return True
    return False if any(int(date["second"]) > 12 for date in dates) else None


def parse_dates(texts: Collection[str], day_first: bool) -> pd.Series:
    """Each text's date in UTC, or NaT, indexed by the text.

    >>> parse_dates(["20/1/55", "1/20/55"], day_first=True).tolist()
    [Timestamp('1955-01-20 00:00:00'), NaT]
    """
    import pandas as pd

    spelled = pd.Series({text: _spelled_out(text, day_first) for text in texts}, dtype=object)
    return pd.to_datetime(spelled, format="mixed", errors="coerce", utc=True).dt.tz_localize(None)


def as_dates(column: pd.Series) -> pd.Series | None:
    """The column as datetimes, if it holds dates in any form."""
    import pandas as pd

    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if column.dtype.kind != "O":
        return column if column.dtype.kind == "M" else None
    present = column.dropna()
    if present.empty or not all(is_date(str(cell)) for cell in present):
        return None
    texts = column.astype(object).map(str)
    distinct = {str(cell) for cell in present}
    return texts.map(parse_dates(distinct, bool(shows_day_first(distinct))))


def _spelled_out(text: str, day_first: bool) -> str:
    """Settle what pandas would guess cell by cell: the century, and the order of day and month."""
    if parts := NUMBERED.fullmatch(text):
        day, month = parts.group("first", "second") if day_first else parts.group("second", "first")
        if int(month) > 12:
            return ""
        start = f"{month}/{day}/"
    elif parts := NAMED.fullmatch(text):
        start = f"{parts['start']} "
    else:
        return text
    year = parts["year"]
    century = "" if len(year) == 4 else "20" if int(year) < CENTURY_TURN else "19"
    return f"{start}{century}{year}{parts['clock']}"
