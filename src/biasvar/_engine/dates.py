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
ORDERS = {  # the groups of NUMBERED that hold the day, the month and the year
    "day-first": ("first", "second", "year"),
    "month-first": ("second", "first", "year"),
    "year-first": ("year", "second", "first"),
}
CENTURY_TURN = 30  # as spreadsheets read them, 29 is 2029 and 30 is 1930


def is_date(text: str) -> bool:
    """Whether the text is laid out as a date."""
    return any(form.fullmatch(text) for form in (PLAIN, NUMBERED, NAMED))


def has_short_year(text: str) -> bool:
    """Whether a date leaves out its century."""
    parts = NUMBERED.fullmatch(text) or NAMED.fullmatch(text)
    return parts is not None and len(parts["year"]) == 2


def may_start_with_year(texts: Collection[str]) -> bool:
    """Whether dates such as 21-01-20 could well have the year first.

    With slashes or dots that is rare, so the last part must also vary as days do.
    """
    dates = _numbered(texts)
    fits = all(
        len(d["first"]) == len(d["year"]) == 2
        and int(d["second"]) <= 12
        and 0 < int(d["year"]) <= 31
        for d in dates
    )
    return bool(dates) and fits and (dates[0]["mark"] == "-" or _last_varies_most(dates))


def depends_on_order(text: str) -> bool:
    """Whether it matters to a date if the day or the month comes first."""
    parts = NUMBERED.fullmatch(text)
    return parts is not None and int(parts["first"]) != int(parts["second"])


def shown_order(texts: Collection[str]) -> str | None:
    """Which of the day and the month comes first in dates that end in the year, if any shows."""
    dates = _numbered(texts)
    if any(int(date["first"]) > 12 or date["mark"] == "." for date in dates):
        return "day-first"
    return "month-first" if any(int(date["second"]) > 12 for date in dates) else None


def parse_dates(texts: Collection[str], order: str | None) -> pd.Series:
    """Each text's date in UTC, or NaT, indexed by the text.

    >>> parse_dates(["20/1/55", "1/20/55"], "day-first").tolist()
    [Timestamp('1955-01-20 00:00:00'), NaT]
    """
    import pandas as pd

    spelled = pd.Series({text: _spelled_out(text, order) for text in texts}, dtype=object)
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
    year_first = may_start_with_year(distinct) and _last_varies_most(_numbered(distinct))
    return texts.map(parse_dates(distinct, "year-first" if year_first else shown_order(distinct)))


def _numbered(texts: Collection[str]) -> list[re.Match[str]]:
    return [parts for text in texts if (parts := NUMBERED.fullmatch(text))]


def _last_varies_most(dates: list[re.Match[str]]) -> bool:
    return len({date["year"] for date in dates}) > len({date["first"] for date in dates})


def _spelled_out(text: str, order: str | None) -> str:
    """Settle what pandas would guess cell by cell: the century, and the order of the parts."""
    if parts := NUMBERED.fullmatch(text):
        day, month, year = parts.group(*ORDERS[order or "month-first"])
        if int(month) > 12 or len(day) > 2:
            return ""
        start = f"{month}/{day}/"
    elif parts := NAMED.fullmatch(text):
        start, year = f"{parts['start']} ", parts["year"]
    else:
        return text
    century = "" if len(year) == 4 else "20" if int(year) < CENTURY_TURN else "19"
    return f"{start}{century}{year:0>2}{parts['clock']}"
