"""Errors, and their terms, against a parameter or the number of rows."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from biasvar._inputs import Array
from biasvar._printing import Display, cell
from biasvar.curves import SIZE, Curve
from biasvar.decomposition.result import LABELS, Decomposition
from biasvar.plot.axes import (
    footnote,
    label_lines,
    label_y,
    log_errors,
    new_axes,
    place_values,
    styled,
)
from biasvar.plot.style import INK, LOOKS, SKY

NAMES = LABELS | {"total": "error"}
TERM_LOOKS = LOOKS | {
    "bias2": LOOKS["bias"],
    "bias2_plus_noise": LOOKS["bias"],
    "bias_plus_noise": LOOKS["bias"],
    "harm": LOOKS["variance"],
    "help": {"color": SKY, "linestyle": (0, (2, 1))},
}


@styled
def curve(
    result: Curve,
    ax: Axes | None = None,
    *,
    floor: float | None = None,
    reference: float | None = None,
    mark: Any = "best",
    log: bool = False,
    band: str | None = "sd",
    over: str = "splits",
    labels: bool = True,
) -> Axes:
    """Draw the mean training and validation error, or a score such as AUC as it is quoted.

    Parameters
    ----------
    floor, reference : float, optional
        The noise floor, or an error that stands in for it, drawn as a dotted line. It is an
        error even where the curve shows a score.
    mark : a value, "best" or None
        The value to ring. A learning curve has no best to ring.
    log : bool
        Use a logarithmic error axis.
    band : {"sd", "quartiles", None}
        The spread across splits, which is not a confidence interval. With ``"quartiles"`` the
        lines are medians, for errors with a long tail.
    over : str
        What the curve's columns are, for the note that explains the bands.
    labels : bool
        Name the lines at their right ends.

    Examples
    --------
    >>> ax = curve(Curve([1, 2, 3], [0.9, 0.5, 0.2], [1.0, 0.7, 0.8], param="epoch"))
    >>> ax.get_xlabel()
    'epoch'
    """
    if band not in ("sd", "quartiles", None):
        raise ValueError(f"band must be 'sd', 'quartiles' or None, not {band!r}.")
    ax, count = new_axes(ax), result.train.shape[1]
    x = place_values(ax, result.values, result.param)
    lines, quote = [], result.display.quote
    for name, errors in (("train", result.train), ("validation", result.validation)):
        middle = errors.mean(axis=1)
        spread = errors.std(axis=1, ddof=1) if count > 1 else 0
        low, high = middle - spread, middle + spread
        if band == "quartiles":
            low, middle, high = np.quantile(errors, [0.25, 0.5, 0.75], axis=1)
        edges = (quote(low), quote(high)) if band and count > 1 else None
        _line(ax, x, quote(middle), edges, label=name.replace("train", "training"), **LOOKS[name])
        lines.append(middle)
    levels = {"noise floor": floor, "reference": reference}
    for name, level in levels.items():
        if level is not None:
            ax.axhline(quote(level), label=name, **LOOKS["noise"])
    ringed = _positions(result.values, mark, None if result.param == SIZE else middle)
    ax.plot(x[ringed], quote(middle[ringed]), **LOOKS["ring"])
    if band and count > 1:
        what = "mean ± 1 sd" if band == "sd" else "median and quartiles"
        footnote(ax, f"{what} over {count} {over}")
    drawn = np.append(lines, [level for level in levels.values() if level])
    _finish(ax, result.display, quote(drawn), log, labels)
    return ax


@styled
def decomposition(
    result: Decomposition,
    ax: Axes | None = None,
    *,
    mark: Any = None,
    log: bool = False,
    labels: bool = True,
    note: bool = True,
) -> Axes:
    """Draw the terms that add up to the error: lines for a sweep, and bars otherwise.

    `mark`, `log` and `labels` are as for `curve`. Bands and whiskers are two standard errors,
    which a note under the axis says unless `note` is false.

    Examples
    --------
    >>> import biasvar as bv
    >>> ax = decomposition(bv.decompose(bv.Polynomial(3), bv.worlds.sine(), n=[10, 30, 90]))
    """
    ax, terms = new_axes(ax), dict(result.terms)
    if "help" in terms:
        del terms["variance"]  # it enters the total as harm and help
    if result.values is None:
        means, errors = np.array([(t.mean[0], t.se[0]) for t in terms.values()]).T
        colours = [TERM_LOOKS[name]["color"] for name in terms]
        ax.barh(
            [NAMES[name] for name in terms], means, 0.6, xerr=2 * errors, color=colours, ecolor=INK
        )
        ax.yaxis.set_inverted(True)
        ax.set_xlabel(result.loss)
    else:
        x = place_values(ax, result.values, str(result.param))
        for name, term in terms.items():
            edges = None if name == "noise" else (term.mean - 2 * term.se, term.mean + 2 * term.se)
            _line(ax, x, term.mean, edges, label=NAMES[name], **TERM_LOOKS[name])
        total = terms["total"].mean
        ringed = _positions(result.values, mark, total)
        ax.plot(x[ringed], total[ringed], **LOOKS["ring"])
        means = np.array([term.mean for term in terms.values()])
        drawn = means.clip(total.min() / 300) if log else means
        _finish(ax, Display(result.loss), drawn, log, labels)
    if note:
        footnote(ax, f"± 2 standard errors, {result.rounds:,} training sets")
    return ax


def _line(ax: Axes, x: Array, y: Array, edges: tuple[Array, Array] | None, **look: Any) -> None:
    order = x.argsort()
    ax.plot(x[order], y[order], marker="o" if len(x) == 1 else None, **look)
    if edges is not None:
        low, high = (edge[order] for edge in edges)
        ax.fill_between(x[order], low, high, color=look["color"], alpha=0.15, linewidth=0)


def _positions(values: Array, mark: Any, errors: Array | None) -> list[int]:
    """Where to ring: nowhere, at the lowest of `errors`, or at the value that prints as `mark`."""
    if mark is None or (isinstance(mark, str) and mark == "best"):
        return [] if mark is None or errors is None else [int(errors.argmin())]
    exact = [i for i, value in enumerate(values.tolist()) if value == mark]
    found = exact or [i for i, value in enumerate(values.tolist()) if cell(value) == cell(mark)]
    if not found:
        raise ValueError(f"{mark!r} is not among the values, so it cannot be marked.")
    return found


def _finish(ax: Axes, display: Display, drawn: Array, log: bool, labels: bool) -> None:
    """Fit the y axis to the lines, not to the bands, and to any panel that shares it."""
    if log and not (drawn > 0).any():
        raise ValueError("No error is above zero, so the axis cannot be logarithmic.")
    if log:  # an exact fit's error is rounding, and would squash everything else
        low, high = max(drawn[drawn > 0].min(), np.median(drawn) / 1000) / 1.4, drawn.max() * 1.4
    elif display.rises:  # a score has no natural zero
        margin = 0.1 * np.ptp(drawn) or 0.05
        low, high = drawn.min() - margin, drawn.max() + margin
    else:
        low, high = min(0, drawn.min()), drawn.max() * 1.15 or 1
    if any(other.lines for other in ax.get_shared_y_axes().get_siblings(ax) if other is not ax):
        low, high = min(low, ax.get_ylim()[0]), max(high, ax.get_ylim()[1])
    ax.set_ylim(low, high)
    if log:
        log_errors(ax)
    label_y(ax, display.label)
    if labels:
        label_lines(ax)
