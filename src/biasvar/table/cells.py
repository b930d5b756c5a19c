"""What the text of one cell could mean: nothing, a number or a date."""

import re
import unicodedata
from typing import NamedTuple

# Missing in any column, beside a spreadsheet's errors such as #DIV/0!.
MISSING = {"", "na", "n/a", "nan", "null", "?", "#n/a", "<na>", "\\n"}
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
# Missing among numbers or dates, though they could be a category.
GAPS = {"none", "missing", "unknown", "nil", "nat", "n.a.", "n.d.", "nd", ".", "..", "...", ":"}
GAPS |= {"-", "--", "---", "–", "—"}

CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)) ?"
NUMBER = re.compile(
    rf"(?P<sign>[-+]?)(?P<currency>{CURRENCY})?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?\.?)(?P<exponent>[eE][-+]?\d+)?(?P<after>-?)"
    r" ?(?P<unit>(?:[%‰°$€£¥₹₩₽]|[^\W\d_])(?:[^\W\d_]|[/.]){0,9}[23]?)?"
)
PLAIN = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}(([,'’ ])\d{2,3})*[,'’ ]\d{3})(\.\d*)?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}([.'’ ]\d{3})+)(,\d+)?"),
}
TO_PYTHON = {"point": str.maketrans("", "", ",'’ "), "comma": str.maketrans(",", ".", ".'’ ")}

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
CLOCK = r"(?:[T, ]+\d\d?:\d\d.*)?"
YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(?:\d{{4}}|\d\d){CLOCK}")
DATE = re.compile(
    rf"{YEAR_LAST.pattern}|(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|(?:19|20)\d\d-(?:0\d|1[012])"
    rf"|\d\d?[-. ]*{MONTH}[-, ]*\d{{2,4}}|{MONTH}[- ](?:\d\d?,? )?\d{{4}}){CLOCK}",
    re.IGNORECASE,
)


class Number(NamedTuple):
    """A cell's value under each decimal mark (None if that mark cannot be meant), and its unit."""

    point: float | None
    comma: float | None
    unit: str


def tidy(text: str) -> str:
    """The text without padding, and with each accent stored in one way."""
    return unicodedata.normalize("NFC", text.replace("\0", "")).strip()


def folded(text: str) -> str:
    """The form in which two spellings of one name are equal."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def is_missing(text: str) -> bool:
    """Whether the text marks a missing value in a column of any type."""
    return text.lower() in MISSING or bool(SPREADSHEET_ERROR.fullmatch(text))


def is_gap(text: str) -> bool:
    """Whether the text marks a missing value where a number or a date belongs."""
    return text.lower() in GAPS or is_missing(text)


def is_date(text: str) -> bool:
    """Whether the text is laid out as a date."""
    return bool(DATE.fullmatch(text))


def is_value(text: str) -> bool:
    """Whether the text is a number or a date, as a column's name seldom is."""
    return number(text) is not None or is_date(text)


def number(text: str) -> Number | None:
    """Read a number as people and spreadsheets write it.

    >>> number("($1,250.50)")
    Number(point=-1250.5, comma=None, unit='$')
    >>> number("1.234 kg")
    Number(point=1.234, comma=1234.0, unit='kg')
    """
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    bracketed = text.startswith("(") and text.endswith(")")
    parts = NUMBER.fullmatch(text[1:-1] if bracketed else text)
    if not parts:
        return None
    sign = "-" if bracketed or "-" in parts.group("sign", "inner", "after") else ""
    point, comma = (
        float(sign + parts["digits"].translate(TO_PYTHON[mark]) + (parts["exponent"] or ""))
        if PLAIN[mark].fullmatch(parts["digits"])
        else None
        for mark in ("point", "comma")
    )
    if point is None and comma is None:
        return None
    return Number(point, comma, (parts["currency"] or "").strip() + (parts["unit"] or ""))
