"""What the text of one cell could mean: nothing, a number, a date or a duration."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from biasvar._engine.dates import is_date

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

DURATION = re.compile(
    r"(?P<days>-?\d+ days?,? )?(?P<clock>[-+]?\d+:[0-5]\d)(?P<seconds>:[0-5]\d(\.\d+)?)?"
)


class Number(NamedTuple):
    """A cell's value under each decimal mark (None if that mark cannot be meant), and its unit."""

    point: float | None
    comma: float | None
    unit: str


def tidy(cell: object) -> str:
    """A cell as text without padding, and with each accent stored in one way."""
    if isinstance(cell, float | Decimal):
        text = str(cell).removesuffix(".0")
        # A stored 1.234 is not in doubt, so spell it in a way that cannot mean a thousand and more.
        return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
    text = "" if cell is None else str(cell)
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


def is_value(text: str) -> bool:
    """Whether the text is a number, a date or a duration, as a column's name seldom is."""
    return number(text) is not None or is_date(text) or bool(DURATION.fullmatch(text))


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
