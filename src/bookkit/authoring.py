"""The calls that chapters make. They need only the library and a notebook to run in."""

import io
import os
import re
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.text import Text

from biasvar.plot import narrow as phone
from biasvar.plot import style

SEED = int(os.environ.get("BOOK_SEED", "0"))
_BUILDING = "BOOK_SEED" in os.environ

# MyST-NB keeps an output whose type has this prefix for the prose, and does not show it.
_GLUE = "application/papermill.record/"

# Text stands in 5.66 inches in the PDF, and in 343 px on a 375 px screen.
_PRINT_SCALE, _PHONE_PIXELS, _LEGIBLE_PIXELS = 5.66 / style.WIDTH, 343, 10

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


def figure(key: str, fig: Figure, *, narrow: int | Figure | None = None) -> None:
    """Store a figure for the `{glue:figure}` directive.

    On a phone its panels stack, in `narrow` columns if that is a number. A diagram that
    cannot be rearranged gives a second figure as `narrow`.
    """
    if not _BUILDING:
        if isinstance(narrow, Figure):
            plt.close(narrow)
        return _show(fig)
    files = _frame(key, fig, narrow)
    _store(key, {"image/svg+xml": files[f"{key}.svg"]}, files=files, frames=[key], start=0)


def explorer(
    key: str,
    draw: Callable[[Any], Figure],
    values: Iterable[Any],
    *,
    label: str,
    start: Any,
    stills: Iterable[Any] | None = None,
    format: str = "g",
    narrow: int | None = None,
) -> None:
    """Store `draw(value)` for every value, for `{glue:figure}` to show with a slider.

    The value `start` gives the first frame shown. The PDF prints the two or three values in
    `stills`: by default `start`, and the end of the slider that is farther from it.
    """
    values = list(values)
    ticks = [_formatted(value, format) for value in values]

    def position(value: Any) -> int:
        if _formatted(value, format) not in ticks:
            raise ValueError(f"{value!r} is not one of the values of {key!r}: {ticks}")
        return ticks.index(_formatted(value, format))

    first = position(start)
    far_end = values[0] if 2 * first >= len(values) - 1 else values[-1]
    printed = sorted(set(map(position, stills or [start, far_end])))
    if len(printed) > 3:
        raise ValueError(f"a page has room for three stills of {key!r} at most")
    if not _BUILDING:
        return _show(draw(values[first]))
    frames = [key if index == first else f"{key}.{index}" for index in range(len(values))]
    files: dict[str, str] = {}
    for stem, value in zip(frames, values, strict=True):
        files |= _frame(stem, draw(value), narrow)
    slider = {"start": first, "stills": printed, "label": label, "ticks": ticks}
    _store(key, {"image/svg+xml": files[f"{key}.svg"]}, files=files, frames=frames, **slider)


def attachment(name: str, text: str) -> None:
    """Publish a text file with the site, for the `{attachment}` role to link to."""
    _store(name, {"text/plain": name}, files={name: text})


def _formatted(value: Any, spec: str) -> str:
    """Format a value with a true minus sign, and none on a zero."""
    if isinstance(value, str):
        return value
    text = re.sub(r"^-(?=[0.]+%?$)", "", format(value, spec))
    return re.sub(r"^-", "−", text)


def _frame(stem: str, fig: Figure, narrow: int | Figure | None) -> dict[str, str]:
    """The figure's SVG files: wide and narrow, each for a light page and for a dark one."""
    size = fig.get_size_inches()
    fig.set_size_inches(*size * _PRINT_SCALE)  # so that its type prints at the size it was given
    drawn = {stem: _svg(fig)}
    fig.set_size_inches(*size)
    small = narrow if isinstance(narrow, Figure) else phone.narrow(fig, narrow)
    drawn[f"{stem}.narrow"] = _svg(small, bbox_inches="tight", pad_inches=0.02)
    _check_legible(stem, small, drawn[f"{stem}.narrow"])
    dark = {f"{name}.dark": _darkened(svg) for name, svg in drawn.items()}
    return {f"{name}.svg": svg for name, svg in (drawn | dark).items()}


def _svg(fig: Figure, **options: Any) -> str:
    buffer = io.StringIO()
    fig.savefig(buffer, format="svg", dpi=150, metadata={"Date": None, "Creator": None}, **options)
    plt.close(fig)
    return buffer.getvalue()


def _check_legible(stem: str, fig: Figure, svg: str) -> None:
    scale = _PHONE_PIXELS / float(re.findall(r'width="([\d.]+)pt"', svg)[0])
    sizes = [float(text.get_fontsize()) for text in fig.findobj(Text) if text.get_text()]
    if sizes and (pixels := scale * min(sizes)) < _LEGIBLE_PIXELS:
        raise ValueError(
            f"the labels of {stem!r} are {pixels:.1f} px on a phone, where {_LEGIBLE_PIXELS} "
            "are needed: shorten what sticks out, or give `narrow=`"
        )


def _darkened(svg: str) -> str:
    swaps = {"#000000": style.DARK[style.INK], **style.DARK}
    dark = re.sub(r"(?<=: )#[0-9a-f]{6}\b", lambda hit: swaps.get(hit[0], hit[0]), svg)
    # Matplotlib leaves a black fill unstated, so it is inherited from the root.
    return dark.replace("<svg ", f'<svg fill="{swaps["#000000"]}" ', 1)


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
