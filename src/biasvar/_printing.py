"""Results as a small table, for a terminal and for a notebook."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from math import floor, log10
from typing import Any


@dataclass(frozen=True)
class Display:
    """How a metric is quoted: as the error itself, or as a score that is `top` less the error."""

    label: str
    top: float | None = None

    @property
    def rises(self) -> bool:
        """Whether a higher quoted value is better."""
        return self.top is not None

    @property
    def error_label(self) -> str:
        """What the error is, such as "1 − AUC"."""
        if self.top is None:
            return self.label
        return f"{self.top:g} − {self.label}" if self.top else f"−{self.label}"

    def quote(self, error: Any) -> Any:
        """The quoted value of an error, or the error of a quoted value."""
        return error if self.top is None else self.top - error


def cell(value: Any) -> str:
    """A parameter's value as short text."""
    return f"{value:.4g}" if isinstance(value, float) else " ".join(str(value).split())


def short_number(value: float) -> str:
    """An error to three digits, or whole from a hundred to a million."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"


def quoted(display: Display, error: float) -> str:
    """An error as people quote its metric, with the digits to tell a score from a perfect one."""
    if display.rises and 1e-6 < error < 0.01:
        return f"{display.quote(error):.{1 - floor(log10(error))}f}"
    return short_number(display.quote(error))


def wrap(text: str, bullet: str = "") -> str:
    """A paragraph for a terminal, indented under its heading."""
    indent = " " * (2 + len(bullet))
    return textwrap.fill(text, 78, initial_indent=f"  {bullet}", subsequent_indent=indent)


def plus_minus(value: float, spread: float) -> str:
    """`value ± spread`, both rounded at the spread's second digit."""
    if not spread > 1e-12 * abs(value):  # none, or only rounding
        return f"{value:.4g}"
    places = max(0, 1 - floor(log10(spread)))
    if places > 6 or max(abs(value), spread) >= 1e9:
        return f"{value:.3g} ± {spread:.2g}"
    return f"{value:z.{places}f} ± {spread:.{places}f}"


class Printable:
    """Shows what `_table` returns: a title, rows of text led by the header, and notes."""

    def _table(self) -> tuple[str, list[list[str]], Sequence[str]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        title, rows, notes = self._table()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in rows]
        return "\n".join([title, *lines, *notes])

    def _repr_html_(self) -> str:
        title, (header, *rows), notes = self._table()

        def line(tag: str, row: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in row) + "</tr>"

        body = "".join(line("td", row) for row in rows)
        return (
            f'<p>{escape(title)}</p><table class="dataframe"><thead>{line("th", header)}</thead>'
            f"<tbody>{body}</tbody></table>" + "".join(f"<p>{escape(n)}</p>" for n in notes)
        )
