"""One look for every figure: each meaning keeps one colour and one dash pattern."""

from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.colors import LinearSegmentedColormap

# The Okabe-Ito palette, which stays distinct under colour blindness, and four neutrals.
BLUE = "#0072b2"
VERMILLION = "#d55e00"
GREEN = "#009e73"
PURPLE = "#cc79a7"
ORANGE = "#e69f00"
SKY = "#56b4e9"
INK = "#222222"
GREY = "#6b6b6b"
FAINT = "#d9d9d9"
PAPER = "#ffffff"

# What each colour becomes on a dark page. Those not listed suit both.
DARK = {
    BLUE: "#4aa3e0",
    VERMILLION: "#f5833a",
    GREEN: "#2fc49b",
    SKY: "#5cc8ff",
    INK: "#e4e4e4",
    GREY: "#a3a9b0",
    FAINT: "#40464e",
    PAPER: "#14181e",
}

# Keyword arguments for `Axes.plot`, by meaning.
LOOKS: dict[str, dict[str, Any]] = {
    "train": {"color": BLUE, "linestyle": (0, (4, 2))},
    "validation": {"color": VERMILLION, "linestyle": "-"},
    "test": {"color": GREEN, "linestyle": "-."},
    "noise": {"color": INK, "linestyle": ":", "linewidth": 1.2},
    "bias": {"color": PURPLE, "linestyle": (0, (7, 2))},
    "variance": {"color": ORANGE, "linestyle": (0, (5, 1.5, 1, 1.5, 1, 1.5))},
    "total": {"color": GREEN, "linestyle": "-."},  # the expected test error
    "truth": {"color": INK, "linestyle": "-", "linewidth": 1.3},
    "fit": {"color": SKY, "linestyle": "-"},
    "ring": {"color": INK, "linestyle": "", "marker": "o", "markersize": 8, "fillstyle": "none"},
    "average": {"color": PURPLE, "linestyle": (0, (7, 2)), "linewidth": 2.0},
}

WIDTH = 6.4  # inches: the width of the text on a page

RC: dict[Any, Any] = {
    "figure.figsize": (WIDTH, 3.2),
    "figure.constrained_layout.use": True,
    "figure.facecolor": "none",
    "axes.facecolor": "none",
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.fontsize": 8.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "lines.linewidth": 1.7,
    "lines.markersize": 4,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "patch.edgecolor": INK,
    "grid.color": FAINT,
    "axes.prop_cycle": cycler(color=[BLUE, VERMILLION, GREEN, PURPLE, ORANGE, SKY]),
    "svg.hashsalt": "biasvar",  # the same figure gives the same file
}

# For maps of a class probability: blue at 0, clear at one half, vermillion at 1.
PROBABILITY = LinearSegmentedColormap.from_list(
    "probability",
    [(0, BLUE + "66"), (0.5, BLUE + "00"), (0.5, VERMILLION + "00"), (1, VERMILLION + "66")],
)


def use() -> None:
    """Make this style the default for every later figure."""
    mpl.rcParams.update(RC)
