"""Figures for a diagnosis: its evidence, its remedies and its forecast."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from biasvar.plot.axes import AXIS_NAMES, footnote, label_lines, new_axes, styled
from biasvar.plot.errors import curve
from biasvar.plot.style import FAINT, GREEN, GREY, INK, LOOKS, WIDTH

if TYPE_CHECKING:
    from biasvar.diagnosis import Diagnosis


@styled
def evidence(diagnosis: Diagnosis, ax: Axes | None = None) -> Axes:
    """Draw the model's learning curve between the reference and the constant's error.

    Examples
    --------
    >>> import biasvar as bv
    >>> diagnosis = bv.diagnose(bv.Polynomial(1), *bv.worlds.sine().sample(300, rng=0))
    >>> evidence(diagnosis).get_ylabel()
    'mean squared error'
    """
    ax = curve(diagnosis.learning_curve, ax, reference=diagnosis.reference_error, labels=False)
    _mark_sizes(ax, diagnosis.learning_curve.values.tolist())
    display = diagnosis.learning_curve.display
    # A distant constant, or the wild errors of the smallest training sets, would flatten the rest.
    constant, highest = (
        diagnosis.constant_error,
        max(diagnosis.validation_error, diagnosis.reference_error),
    )
    if constant < 6 * highest:
        ax.axhline(display.quote(constant), label="constant", color=GREY, linewidth=0.8)
        highest = max(highest, constant)
    if highest > 0 and diagnosis.reference_error >= 0:
        worst = np.clip(
            1.03 * display.quote(ax.dataLim.intervaly).max(), 1.05 * highest, 3 * highest
        )
        ax.set_ylim(*sorted(map(display.quote, (-0.02 * worst, worst))))
    label_lines(ax)
    return ax


@styled
def remedies(diagnosis: Diagnosis, ax: Axes | None = None, *, top: int = 12) -> Axes:
    """Draw the gains of the `top` trials with their intervals; the recommended one is green."""
    trials = [t for i, t in enumerate(diagnosis.trials) if i < top or t is diagnosis.remedy]
    if ax is None:
        ax = plt.subplots(figsize=(WIDTH, 0.9 + 0.27 * max(len(trials), 2)))[1]
    for place, trial in enumerate(trials):
        chosen = trial is diagnosis.remedy
        colour = GREEN if chosen else INK if trial.low > 0 else GREY
        ax.plot([trial.low, trial.high], [place, place], color=colour, linewidth=1.3)
        ax.plot(trial.gain, place, "D" if chosen else "o", color=colour, markersize=4 + chosen)
    ax.axvline(0, **LOOKS["noise"])
    names = [textwrap.fill(trial.name, 48) for trial in trials]
    ax.set_yticks(range(len(trials)), names, parse_math=False, color=INK, linespacing=0.95)
    ax.set_ylim(max(len(trials), 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y", color=FAINT, linewidth=0.4)
    ax.set_axisbelow(True)
    ax.spines["left"].set_visible(False)
    left = max(min([0, *(trial.low for trial in trials)]), -abs(diagnosis.validation_error))
    right = max([0, *(trial.high for trial in trials)])
    if right > left:
        ax.set_xlim(left - 0.04 * (right - left), right + 0.04 * (right - left))
    beyond = [place for place, trial in enumerate(trials) if trial.gain < left]
    ax.plot([0.01] * len(beyond), beyond, "<", color=GREY, transform=ax.get_yaxis_transform())
    display = diagnosis.learning_curve.display
    ax.set_xlabel(f"{'rise' if display.rises else 'fall'} in {display.label}", parse_math=False)
    starred = "; the diamond is recommended" if diagnosis.remedy else ""
    footnote(ax, f"Bars: 90% intervals{starred}")
    return ax


@styled
def forecast(diagnosis: Diagnosis, ax: Axes | None = None) -> Axes:
    """Draw the measured validation error, continued to ten times the examples with its interval."""
    ax, measured, ahead = new_axes(ax), diagnosis.learning_curve, diagnosis.forecasts
    sizes = np.geomspace(measured.values[-1], max(ahead), 30).round().astype(int)
    quote, colour = measured.display.quote, LOOKS["validation"]["color"]
    error, low, high = np.transpose([diagnosis.forecast(n) for n in sizes])
    ax.plot(measured.values, quote(measured.validation_mean), marker="o", **LOOKS["validation"])
    ax.fill_between(sizes, quote(low), quote(high), color=colour, alpha=0.15, linewidth=0)
    ax.plot(sizes, quote(error), color=colour, linestyle=(0, (1, 1.5)), label="forecast")
    marked = [quote(expected) for expected, *_ in ahead.values()]
    ax.plot(list(ahead), marked, "o", color=colour, fillstyle="none")
    ax.axhline(quote(diagnosis.reference_error), label="reference", **LOOKS["noise"])
    _mark_sizes(ax, [*measured.values.tolist(), *ahead])
    if low.min() >= 0 and high.max() > 0:
        worst = min(1.1 * max(map(quote, ax.get_ylim())), 3 * high.max())
        ax.set_ylim(*sorted(map(quote, (0, worst))))
    ax.set_xlabel(AXIS_NAMES[measured.param])
    ax.set_ylabel(measured.display.label, parse_math=False)
    label_lines(ax)
    footnote(ax, "Filled points: measured. Band: 90% interval")
    return ax


def _mark_sizes(ax: Axes, sizes: list[int]) -> None:
    ax.set_xscale("log")
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.set_xticks([], minor=True)
