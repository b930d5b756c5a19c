"""The decision chart: from two errors and a reference to the remedies worth trying."""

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

# Positions are in inches from the top left corner.
HEIGHT = 3.86
SPINE, QUESTION_WIDTH = 0.72, 1.36
CARD_LEFT, CARD_RIGHT, CARD_HEIGHT = 1.84, 6.06, 1.2
CARD_TOPS = (0.72, 2.04)
RETURN = 6.23


@styled
def decision_chart() -> Figure:
    """Draw the chart of what to try next.

    Examples
    --------
    >>> figure = decision_chart()
    """
    figure = plt.figure(figsize=(WIDTH, HEIGHT), layout="none")
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(HEIGHT, 0))
    ax.set_axis_off()
    left = SPINE - QUESTION_WIDTH / 2
    _box(ax, left, 0.04, CARD_RIGHT - left, 0.48, GREY, FAINT + "66")
    _text(ax, left + 0.12, 0.19, "Measure training and validation error", fontweight="bold")
    hint = "Rule out leaks. Pick a reference: the noise floor, a goal or the best error seen."
    _text(ax, left + 0.12, 0.38, hint, color=GREY, fontsize=8)
    above = 0.52
    for top, (name, (question, colour, groups)) in zip(CARD_TOPS, BRANCHES.items(), strict=True):
        middle = top + CARD_HEIGHT / 2
        _arrow(ax, (SPINE, above), (SPINE, middle - 0.34), "no" if top > CARD_TOPS[0] else "")
        _box(ax, left, middle - 0.34, QUESTION_WIDTH, 0.68, INK, "none")
        _text(ax, SPINE, middle, question, horizontalalignment="center", linespacing=1.3)
        _arrow(ax, (left + QUESTION_WIDTH, middle), (CARD_LEFT, middle), "yes")
        _card(ax, top, name, colour, groups)
        ax.plot([CARD_RIGHT, RETURN], [middle, middle], color=GREY, linewidth=0.9)
        above = middle + 0.34
    ax.plot([RETURN, RETURN], [middle, 0.28], color=GREY, linewidth=0.9)
    _arrow(ax, (RETURN, 0.28), (CARD_RIGHT, 0.28))
    again = "change one thing, then measure again"
    _text(ax, RETURN + 0.02, (middle + 0.28) / 2, again, color=GREY, fontsize=7, rotation=270)
    _arrow(ax, (SPINE, above), (SPINE, 3.44), "no")
    _box(ax, left, 3.44, CARD_RIGHT - left, 0.36, GREEN, GREEN + "22")
    _text(ax, left + 0.12, 3.62, "Good fit", fontweight="bold", fontsize=9.5)
    _text(ax, left + 0.85, 3.62, "Stop here, or when no remedy helps. Then test, once.")
    return figure


def _card(ax: Axes, top: float, name: str, colour: str, groups: list[Any]) -> None:
    width = CARD_RIGHT - CARD_LEFT
    _box(ax, CARD_LEFT, top, width, CARD_HEIGHT, colour, colour + "1c")
    _box(ax, CARD_LEFT, top, 0.3, CARD_HEIGHT, colour, colour + "66")
    centred = {"horizontalalignment": "center", "rotation": 90}
    _text(ax, CARD_LEFT + 0.16, top + CARD_HEIGHT / 2, name, fontweight="bold", **centred)
    for x, (heading, when, remedies) in zip((0.42, 2.42), groups, strict=True):
        _text(ax, CARD_LEFT + x, top + 0.17, heading, fontweight="bold")
        _text(ax, CARD_LEFT + x, top + 0.34, when, color=GREY, fontsize=7.5)
        for line, remedy in enumerate(remedies):
            y = top + 0.6 + 0.205 * line
            ax.plot(CARD_LEFT + x + 0.03, y, "o", color=colour, markersize=3)
            _text(ax, CARD_LEFT + x + 0.12, y, remedy, fontsize=8)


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
