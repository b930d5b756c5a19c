"""Axes in the house style, and labels that sit beside their lines."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import IdentityTransform

from biasvar._inputs import Array
from biasvar._printing import cell
from biasvar.curves import SIZE
from biasvar.plot import style

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
AXIS_NAMES = {"penalty": "penalty λ", "n": "training examples", SIZE: "training examples"}


def styled(draw: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Draw in the house style, leaving the caller's settings as they were."""

    @wraps(draw)
    def in_style(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with plt.rc_context(style.RC):
            return draw(*args, **kwargs)

    return in_style


def new_axes(ax: Axes | None) -> Axes:
    """The given axes, or those of a new figure."""
    return plt.subplots(figsize=(5.4, 3.0))[1] if ax is None else ax


def label_y(ax: Axes, text: str, parse_math: bool = False) -> None:
    """Name the y axis, unless it shares a neighbour's and shows no ticks."""
    if ax.yaxis.get_tick_params().get("labelleft", True):
        ax.set_ylabel(text, parse_math=parse_math)


def named_like(X: Any, grid: Array) -> Any:
    """A grid of points with X's column names, if it has any, for a model fitted to X."""
    return type(X)(grid, columns=X.columns) if hasattr(X, "columns") else grid


def place_values(ax: Axes, values: Array, param: str) -> Array:
    """Set up the x axis for a parameter's values, and return where each belongs.

    Values in roughly equal ratios get a log axis, with any zero one step to its left.
    """
    ax.set_xlabel(AXIS_NAMES.get(param, param), parse_math=False)
    if values.dtype == object or not np.isfinite(values).all():
        ax.set_xticks(range(len(values)), map(cell, values), parse_math=False)
        return np.arange(len(values))
    positive = np.unique(values[values > 0])
    steps = np.diff(positive)
    if (
        values.min() < 0
        or len(positive) < 3
        or positive[-1] < 8 * positive[0]
        or steps[-1] < 3 * steps[0]
    ):
        ax.xaxis.set_major_locator(
            MaxNLocator("auto", steps=[1, 2, 5, 10], integer=values.dtype.kind == "i")
        )
        return values
    ax.set_xscale("log")
    decades = np.log10(positive[-1] / positive[0])
    locator = LogLocator(
        subs=(1, 2, 5) if decades < 1.5 else (1, 3) if decades < 2.2 else (1,), numticks=6
    )
    ticks = [
        t
        for t in locator.tick_values(positive[0], positive[-1])
        if t / positive[0] >= 0.99 and t / positive[-1] <= 1.01
    ]
    names = [plain_number(tick) for tick in ticks]
    zero = positive[0] / 10 ** (decades / 6)
    if values.min() == 0:
        ticks, names = [zero, *ticks], ["0", *names]
    ax.set_xticks(ticks, names)
    ax.set_xticks([], minor=True)
    return np.where(values == 0, zero, values)


def plain_number(value: float, _position: int | None = None) -> str:
    """A tick's label: digits while they are few, and a power of ten beyond."""
    if 1e-3 <= value < 1e5:
        return f"{value:,.6g}"
    mantissa, _, power = f"{value:.0e}".partition("e")
    return ("" if mantissa == "1" else f"{mantissa}×") + f"$10^{{{int(power)}}}$"


def log_errors(ax: Axes) -> None:
    """Make the y axis logarithmic, with plain numbers for ticks."""
    ax.set_yscale("log", nonpositive="clip")
    low, high = ax.get_ylim()
    subs = (1, 2, 3, 5, 7) if high < 8 * low else (1, 3) if high < 300 * low else (1,)
    ax.yaxis.set_major_locator(LogLocator(subs=subs))
    ax.yaxis.set_major_formatter(FuncFormatter(plain_number))
    ax.yaxis.set_minor_formatter(NullFormatter())


class _LineLabel(Annotation):
    """Finds its height when drawn, so that it survives later changes to limits and layout."""

    lines: Sequence[Line2D]
    place: int

    def update_positions(self, renderer: RendererBase) -> None:
        ax: Any = self.axes
        ends = []
        for line in self.lines:
            points = np.asarray(line.get_xydata())
            ends.append(line.get_transform().transform(points[points[:, 0].argmax()])[1])
        gap = 1.25 * float(self.get_fontsize()) * ax.figure.dpi / 72
        heights = _spread(np.nan_to_num(ends), ax.bbox.y0 + gap / 2, ax.bbox.y1 - gap / 2, gap)
        self.xy = (1, (heights[self.place] - ax.bbox.y0) / ax.bbox.height)
        super().update_positions(renderer)


def _spread(wanted: Array, low: float, high: float, gap: float) -> Array:
    """The nearest heights, in the same order, that lie between the bounds and `gap` apart."""
    from scipy.optimize import isotonic_regression

    order, stack = wanted.argsort(kind="stable"), gap * np.arange(len(wanted))
    base = isotonic_regression(wanted[order].clip(low, high) - stack).x
    return (base.clip(low, high - stack[-1]) + stack)[order.argsort()]


def label_lines(ax: Axes, lines: Sequence[Line2D] | None = None) -> None:
    """Write each labelled line's name at its right end, in place of a legend.

    Call it again after adding a line: the earlier labels are replaced, and none overlap.
    """
    for old in [text for text in ax.texts if isinstance(text, _LineLabel)]:
        old.remove()
    if lines is None:
        lines = [line for line in ax.lines if not str(line.get_label()).startswith("_")]
    for place, line in enumerate(lines):
        label = _LineLabel(
            str(line.get_label()),
            (1, 0.5),
            xytext=(3, 0),
            xycoords="axes fraction",
            textcoords="offset points",
            color=line.get_color(),
            fontsize=8.5,
            verticalalignment="center",
            annotation_clip=False,
            clip_on=False,
            transform=IdentityTransform(),  # or the layout leaves no room beside a log axis
        )
        label.lines, label.place = lines, place
        ax.add_artist(label)


def footnote(ax: Axes, text: str) -> None:
    """Say what the bands are, in small type under the x axis's label."""
    ax.annotate(
        text,
        (0.5, 0),
        (0, -3),
        xycoords=ax.xaxis.label,
        textcoords="offset points",
        horizontalalignment="center",
        verticalalignment="top",
        fontsize=7.5,
        color=style.GREY,
        annotation_clip=False,
    )
