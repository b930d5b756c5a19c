"""Imported by each kernel before its chapter's first cell."""

import warnings
from typing import Any

import matplotlib
from IPython import get_ipython
from matplotlib_inline.config import InlineBackend

from bookkit import fonts

fonts.use_in_figures()
matplotlib.rcParams["svg.hashsalt"] = "bookkit"  # the same figure gives the same file
_inline: Any = InlineBackend.instance(parent=get_ipython())
_inline.figure_formats = {"svg"}
_inline.print_figure_kwargs = {"bbox_inches": "tight", "metadata": {"Date": None, "Creator": None}}
warnings.simplefilter("default")
