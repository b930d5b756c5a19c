"""The decision chart: from two errors and a reference to the remedies worth trying."""

import textwrap
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from biasvar.plot.axes import styled
from biasvar.plot.style import FAINT, GREEN, GREY, INK, ORANGE, PURPLE, WIDTH

# Each diagnosis: its question, its colour, and two groups of (heading, when, remedies).
BRANCHES = {
    "High bias": (
        "Is training error\nfar above\nthe reference?",
        PURPLE,
        [
            (
                "Loosen it",
                "if a smaller λ lowers training error",
                ["smaller λ, less dropout", "train for longer", "more rows, if λ stays fixed"],
            ),
            (
                "Make it richer",
                "if it does not",
                ["more features", "powers and products", "larger network, or boosting"],
            ),
        ],
    ),
    "High variance": (
        "Is validation error\nfar above\nthe reference?",
        ORANGE,
        [
            (
                "Hold it back",
                "cheap, but adds some bias",
                ["larger λ (L2 or L1)", "fewer features, simpler model", "early stopping, dropout"],
            ),
            (
                "Steady it",
                "costs data or time",
                ["more rows", "augmentation", "bagging, or a forest"],
            ),
        ],
    ),
}

START = "Measure training and validation error"
HINT = "Rule out leaks. Pick a reference: the noise floor, a goal or the best error seen."
AGAIN = "change one thing, then measure again"
STOP = "Stop here, or when no remedy helps. Then test, once."

# Positions are in inches from the top left corner.
HEIGHT = 3.86
SPINE, QUESTION_WIDTH = 0.72, 1.36
CARD_LEFT, CARD_RIGHT, CARD_HEIGHT = 1.84, 6.06, 1.2
CARD_TOPS = (0.72, 2.04)
RETURN = 6.23
NARROW = (3.3, 7.55)


@styled
def decision_chart(narrow: bool = False) -> Figure:
    """Draw the chart of what to try next. The narrow one suits a phone.

    Examples
    --------
    >>> figure = decision_chart()
    """
    width, height = NARROW if narrow else (WIDTH, HEIGHT)
    figure = plt.figure(figsize=(width, height), layout="none")
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    ax.set_axis_off()
    (_draw_narrow if narrow else _draw_wide)(ax)
    return figure


def _draw_wide(ax: Axes) -> None:
    left = SPINE - QUESTION_WIDTH / 2
    _box(ax, left, 0.04, CARD_RIGHT - left, 0.48, GREY, FAINT + "66")
    _text(ax, left + 0.12, 0.19, START, fontweight="bold")
    _text(ax, left + 0.12, 0.38, HINT, color=GREY, fontsize=8)
    above = 0.52
    for top, (name, (question, colour, groups)) in zip(CARD_TOPS, BRANCHES.items(), strict=True):
        middle = top + CARD_HEIGHT / 2
        _arrow(ax, (SPINE, above), (SPINE, middle - 0.34), "no" if top > CARD_TOPS[0] else "")
        _box(ax, left, middle - 0.34, QUESTION_WIDTH, 0.68, INK, "none")
        _text(ax, SPINE, middle, question, horizontalalignment="center", linespacing=1.1)
        _arrow(ax, (left + QUESTION_WIDTH, middle), (CARD_LEFT, middle), "yes")
        place = (CARD_LEFT, top, CARD_RIGHT - CARD_LEFT, CARD_HEIGHT)
        _card(ax, place, name, colour, groups, (2.0, 0))
        ax.plot([CARD_RIGHT, RETURN], [middle, middle], color=GREY, linewidth=0.9)
        above = middle + 0.34
    ax.plot([RETURN, RETURN], [middle, 0.28], color=GREY, linewidth=0.9)
    _arrow(ax, (RETURN, 0.28), (CARD_RIGHT, 0.28))
    _text(ax, RETURN + 0.02, (middle + 0.28) / 2, AGAIN, color=GREY, fontsize=7, rotation=270)
    _arrow(ax, (SPINE, above), (SPINE, 3.44), "no")
    _box(ax, left, 3.44, CARD_RIGHT - left, 0.36, GREEN, GREEN + "22")
    _text(ax, left + 0.12, 3.62, "Good fit", fontweight="bold", fontsize=9.5)
    _text(ax, left + 0.85, 3.62, STOP)


def _draw_narrow(ax: Axes) -> None:
    left, right, spine, indent = 0.03, NARROW[0] - 0.03, 0.2, 0.55
    _box(ax, left, 0.03, right - left, 0.62, GREY, FAINT + "66")
    _text(ax, left + 0.1, 0.18, START, fontweight="bold")
    _text(ax, left + 0.1, 0.44, textwrap.fill(HINT, 48), color=GREY, fontsize=8)
    above, word = 0.65, ""
    for top, (name, (question, colour, groups)) in zip((0.85, 3.8), BRANCHES.items(), strict=True):
        _arrow(ax, (spine, above), (spine, top), word)
        _box(ax, left, top, right - left, 0.32, INK, "none")
        _text(ax, left + 0.1, top + 0.16, question.replace("\n", " "))
        above, word = top + 0.32, "no"
        _arrow(ax, (1.9, above), (1.9, above + 0.28), "yes")
        _card(ax, (indent, above + 0.28, right - indent, 2.2), name, colour, groups, (0, 1.02))
    _arrow(ax, (spine, above), (spine, 6.75), word)
    _box(ax, left, 6.75, right - left, 0.5, GREEN, GREEN + "22")
    _text(ax, left + 0.1, 6.9, "Good fit", fontweight="bold", fontsize=9.5)
    _text(ax, left + 0.1, 7.1, STOP)
    _text(ax, left, 7.42, f"Until then: {AGAIN}.", color=GREY, fontsize=8)


def _card(
    ax: Axes,
    place: tuple[float, float, float, float],
    name: str,
    colour: str,
    groups: list[Any],
    step: tuple[float, float],  # from one group to the next
) -> None:
    left, top, _, height = place
    _box(ax, *place, colour, colour + "1c")
    _box(ax, left, top, 0.3, height, colour, colour + "66")
    centred = {"horizontalalignment": "center", "rotation": 90}
    _text(ax, left + 0.16, top + height / 2, name, fontweight="bold", **centred)
    for index, (heading, when, remedies) in enumerate(groups):
        x, y = left + 0.42 + index * step[0], top + index * step[1]
        _text(ax, x, y + 0.17, heading, fontweight="bold")
        _text(ax, x, y + 0.34, when, color=GREY, fontsize=7.5)
        for line, remedy in enumerate(remedies):
            ax.plot(x + 0.03, y + 0.56 + 0.2 * line, "o", color=colour, markersize=3)
            _text(ax, x + 0.12, y + 0.56 + 0.2 * line, remedy, fontsize=8)


def _box(ax: Axes, x: float, y: float, width: float, height: float, edge: str, fill: str) -> None:
    corners = "round,pad=0,rounding_size=0.07"
    ax.add_patch(FancyBboxPatch((x, y), width, height, corners, ec=edge, fc=fill, linewidth=0.9))


def _text(ax: Axes, x: float, y: float, text: str, **look: Any) -> None:
    ax.text(x, y, text, **{"fontsize": 8.5, "verticalalignment": "center", **look})


def _arrow(ax: Axes, start: tuple[float, float], end: tuple[float, float], word: str = "") -> None:
    look = {"arrowstyle": "-|>", "color": GREY, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", end, start, arrowprops=look)
    if word:
        across = start[1] == end[1]
        x, y = (start[0] + 0.08, start[1] - 0.1) if across else (start[0] + 0.06, start[1] + 0.17)
        _text(ax, x, y, word, fontsize=8, fontstyle="italic")
