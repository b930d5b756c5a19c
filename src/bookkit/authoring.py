"""The calls that chapters make. They need only the library and a notebook to run in."""

import io
import os
import re
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from biasvar.plot import style

SEED = int(os.environ.get("BOOK_SEED", "0"))
_BUILDING = "BOOK_SEED" in os.environ

# MyST-NB keeps an output whose type has this prefix for the prose, and does not show it.
_GLUE = "application/papermill.record/"

style.use()


def claim(holds: Any, finding: str) -> None:
    """Stop the build, naming the finding, unless the experiment bears it out."""
    if not holds:
        raise AssertionError(f"this claim does not hold with SEED={SEED}: {finding}")


def number(key: str, value: Any, format: str = "") -> None:
    """Store a formatted value for the `{glue:text}` role."""
    if value != value:
        raise ValueError(f"the number {key!r} is NaN")
    _store(key, {"text/plain": repr(_formatted(value, format))})


def figure(key: str, fig: Figure) -> None:
    """Store a figure for the `{glue:figure}` directive."""
    if not _BUILDING:
        return _show(fig)
    frame = _frame(fig)
    _store(key, {"image/svg+xml": frame["light"]}, frames=[frame], start=0)


def explorer(
    key: str,
    draw: Callable[[Any], Figure],
    values: Iterable[Any],
    *,
    label: str,
    start: Any,
    format: str = "g",
) -> None:
    """Store `draw(value)` for every value, for `{glue:figure}` to show with a slider.

    The value `start` gives the first frame shown, and the still figure in the PDF.
    """
    values = list(values)
    ticks = [_formatted(value, format) for value in values]
    if _formatted(start, format) not in ticks:
        raise ValueError(f"start={start!r} is not one of the values of {key!r}: {ticks}")
    still = ticks.index(_formatted(start, format))
    if not _BUILDING:
        return _show(draw(values[still]))
    frames = [_frame(draw(value)) for value in values]
    data = {"image/svg+xml": frames[still]["light"]}
    _store(key, data, frames=frames, start=still, label=label, ticks=ticks)


def attachment(name: str, text: str) -> None:
    """Publish a text file with the site, for the `{attachment}` role to link to."""
    _store(name, {"text/plain": name}, attachment=text)


def _formatted(value: Any, spec: str) -> str:
    """Format a value with a true minus sign, and none on a zero."""
    if isinstance(value, str):
        return value
    text = re.sub(r"^-(?=[0.]+%?$)", "", format(value, spec))
    return re.sub(r"^-", "−", text)


def _frame(fig: Figure) -> dict[str, str]:
    """The figure as SVG, for a light page and for a dark one."""
    buffer = io.StringIO()
    fig.savefig(buffer, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    plt.close(fig)
    light = buffer.getvalue()
    swaps = {"#000000": style.DARK[style.INK], **style.DARK}
    dark = re.sub(r"(?<=: )#[0-9a-f]{6}\b", lambda hit: swaps.get(hit[0], hit[0]), light)
    # Matplotlib leaves a black fill unstated, so it is inherited from the root.
    return {"light": light, "dark": dark.replace("<svg ", f'<svg fill="{swaps["#000000"]}" ', 1)}


def _show(fig: Figure) -> None:
    from IPython.display import display

    display(fig)
    plt.close(fig)


def _store(key: str, data: dict[str, str], **extras: Any) -> None:
    if not re.fullmatch(r"\w[\w.-]*", key):
        raise ValueError(f"{key!r} may hold only letters, digits, dots, hyphens and underscores")
    if _BUILDING:
        from IPython.display import display

        metadata = {"scrapbook": {"name": key, "mime_prefix": _GLUE}, "bookkit": extras}
        display({_GLUE + kind: value for kind, value in data.items()}, raw=True, metadata=metadata)
