"""Figures as SVG that can stand inside a page."""

import io
import re
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
from markupsafe import Markup
from matplotlib.figure import Figure

from biasvar.plot import style
from biasvar.plot.narrow import narrow

# The page defines one variable for each colour, and gives it another value in the dark.
COLOURS = re.compile(rf"\b(fill|stroke): #({'|'.join(c[1:] for c in style.DARK)})")
TAG = re.compile(r"<[^>]+>")


def svg(
    draw: Callable[..., Any], result: Any, alt: str, height: float = 3.0, phone: bool = False
) -> Markup:
    """Draw `result` in the book's style. Its labels stay text, which the browser sets."""
    settings = {**style.RC, "svg.fonttype": "none", "svg.hashsalt": f"{alt} {phone}"}
    drawing = io.StringIO()
    with mpl.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # the browser has more fonts
        figure = Figure(figsize=(style.WIDTH, height))
        draw(result, ax=figure.subplots())
        if phone:
            narrow(figure)
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(drawing, format="svg", metadata=metadata)
    body = drawing.getvalue().partition("<svg ")[2]
    body = re.sub(r'<g id="[^"]*"', "<g", body)  # every figure would repeat these ids
    body = TAG.sub(lambda tag: COLOURS.sub(r"\1: var(--c\2)", tag[0]), body)
    return Markup('<svg role="img" aria-label="{}" ').format(alt) + Markup(body)
