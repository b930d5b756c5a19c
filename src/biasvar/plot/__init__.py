"""A figure for each kind of result, in one style. Each function takes an `ax` to draw on."""

from biasvar.plot.axes import footnote, label_lines, log_errors, place_values
from biasvar.plot.chart import decision_chart
from biasvar.plot.classes import boundary
from biasvar.plot.diagnosis import evidence, forecast, remedies
from biasvar.plot.effects import changes, outcome
from biasvar.plot.errors import curve, decomposition
from biasvar.plot.fitted import dartboard, dartboards, fit, fits
from biasvar.plot.training import history

__all__ = [
    "boundary",
    "changes",
    "curve",
    "dartboard",
    "dartboards",
    "decision_chart",
    "decomposition",
    "evidence",
    "fit",
    "fits",
    "footnote",
    "forecast",
    "history",
    "label_lines",
    "log_errors",
    "outcome",
    "place_values",
    "remedies",
]
