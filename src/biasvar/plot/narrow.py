"""Lay a finished figure out again for a phone: panels stacked, long labels wrapped."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

WIDTH = 3.4  # inches
SMALLEST = 8  # points, which at that width make 11 px on a 375 px screen
_CHARACTER = 0.47 / 72  # a letter's mean width in inches, for each point of its size


def narrow(figure: Figure, columns: int | None = None) -> Figure:
    """Change the figure in place, and return it.

    Panels keep their reading order. By default, as many stand side by side as fit at about
    their present width.
    """
    panels = [ax for ax in figure.axes if ax.get_subplotspec()]
    width, height = figure.get_size_inches()
    if panels:
        height = _stack(figure, panels, columns)
    figure.set_size_inches(WIDTH, height if panels else height * WIDTH / width)
    if isinstance(engine := figure.get_layout_engine(), ConstrainedLayoutEngine):
        engine.set(h_pad=0.08)
    for legend in list(figure.legends):
        legend.remove()
        labels = [text.get_text() for text in legend.get_texts()]
        across = int(WIDTH // (0.5 + max(map(len, labels)) * SMALLEST * _CHARACTER)) or 1
        handles = filter(None, legend.legend_handles)
        figure.legend(list(handles), labels, loc="outside upper center", ncols=across)
    for text in figure.findobj(Text):
        text.set_fontsize(max(float(text.get_fontsize()), SMALLEST))
    return figure


def _stack(figure: Figure, panels: list[Axes], columns: int | None) -> float:
    """Move the panels to a narrower grid, and return the figure's new height."""
    width, height = figure.get_size_inches()
    specs: list[Any] = [ax.get_subplotspec() for ax in panels]
    across = specs[0].get_geometry()[1]
    columns = columns or int(np.clip(WIDTH / (width / across) + 0.35, 1, across))
    cells = sorted({spec.num1 for spec in specs})  # twin axes share a cell
    titled = {spec.num1 for ax, spec in zip(panels, specs, strict=True) if _title(ax)}
    if titled == set(range(across)) and columns == 1:  # each title heads a column of panels
        cells.sort(key=lambda cell: cell % across)
    ratios = specs[0].get_gridspec().get_height_ratios()
    heights = [height * ratios[cell // across] / sum(ratios) for cell in cells[::columns]]
    pictures = all(ax.images and not ax.axison for ax in panels)
    if pictures:
        heights = [tall * (WIDTH / columns) / (width / across) for tall in heights]
    elif columns == 1 and across > 1:
        heights = [max(0.85 * tall, min(tall, 2.0)) for tall in heights]
    grid = figure.add_gridspec(len(heights), columns, height_ratios=heights)
    for ax, spec in zip(panels, specs, strict=True):
        row, column = divmod(cells.index(spec.num1), columns)
        ax.set_subplotspec(grid[row, column])
        if column == 0 and ax.axison:
            _label_shared(ax, "y")
        if columns < across and ax.axison:
            _label_shared(ax, "x")
    for ax in panels:
        _wrap_labels(ax, WIDTH / columns)
    return sum(heights)


def _title(ax: Axes) -> str:
    return ax.get_title("left") or ax.get_title("center")


def _label_shared(ax: Axes, name: str) -> None:
    """Give a panel the ticks and the name of an axis that a neighbour showed for it."""
    others = getattr(ax, f"get_shared_{name}_axes")().get_siblings(ax)
    axis, side = getattr(ax, f"{name}axis"), {"x": "labelbottom", "y": "labelleft"}[name]
    if len(others) > 1:
        axis.set_tick_params(which="both", **{side: True})
        names = [getattr(other, f"get_{name}label")() for other in [ax, *others]]
        axis.label.set_text(next(filter(None, names), ""))


def _wrap_labels(ax: Axes, room: float) -> None:
    """Wrap what lies along or beside a panel, whose whole room is so many inches."""
    named = [label.get_text() for label in ax.get_yticklabels()]
    if any(" " in name for name in named):
        ax.set_yticks(ax.get_yticks(), [_wrapped(name, 0.4 * room, SMALLEST) for name in named])
        room -= min(0.4 * room, max(map(len, named)) * SMALLEST * _CHARACTER)
    elif ax.axison:
        room -= 0.4
    titles = [child for child in ax.get_children() if isinstance(child, Text)]
    for text in [ax.xaxis.label, *titles]:
        text.set_text(_wrapped(text.get_text(), room, float(text.get_fontsize())))


def _wrapped(words: str, room: float, size: float) -> str:
    length = int(room / (max(size, SMALLEST) * _CHARACTER))
    if "$" in words or max(map(len, words.split("\n"))) <= length:
        return words
    return textwrap.fill(words, length, break_long_words=False)
