"""The log of one training run."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from biasvar.plot.axes import footnote, label_lines, label_y, log_errors, new_axes, styled
from biasvar.plot.style import GREY, LOOKS

if TYPE_CHECKING:
    from biasvar.history.result import HistoryDiagnosis

MOST_POINTS = 300  # a longer training line is drawn as means, or its scatter would hide the rest


@styled
def history(result: "HistoryDiagnosis", ax: Axes | None = None) -> Axes:
    """Draw the metric that `diagnose_history` judged, with a ring on the epoch to keep.

    Examples
    --------
    >>> import biasvar as bv
    >>> log = {"loss": [0.9, 0.6, 0.4, 0.3], "val_loss": [1.0, 0.7, 0.8, 0.9]}
    >>> history(bv.diagnose_history(log)).get_xlabel()
    'epoch'
    """
    ax, metric = new_axes(ax), result.metrics[0]
    quote, drawn, notes = metric.display.quote, [], []
    for name, label in (("train", "training"), ("validation", "validation")):
        errors = getattr(metric, name)
        errors = errors[np.isfinite(errors)]
        x, y = errors.index.to_numpy(), quote(errors.to_numpy())
        if name == "train" and len(x) > max(MOST_POINTS, 2 * len(metric.validation)):
            x, y = (np.array([*map(np.mean, np.array_split(v, MOST_POINTS // 3))]) for v in (x, y))
            notes.append("training values are averaged")
        if len(x):
            ax.plot(x, y, label=label, marker="o" if len(x) < 10 else None, **LOOKS[name])
            drawn.extend(y)
    if result.target_error is not None:
        ax.axhline(quote(result.target_error), label="target", **LOOKS["noise"])
    if result.best is not None:
        ax.plot(result.best, quote(result.validation_error), **LOOKS["ring"])
        notes.insert(0, f"the ring marks {metric.unit} {result.best:.7g}")
    broken = [at for side in (metric.train, metric.validation) for at in side.index[np.isinf(side)]]
    if broken:
        ax.axvline(min(broken), color=GREY, linewidth=0.8)
        notes.append("the grey line marks NaN or infinity")
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    ax.set_xlabel(metric.unit)
    label_y(ax, metric.display.label)
    if drawn and not metric.display.rises and max(drawn) > 8 * np.median(drawn) and min(drawn) > 0:
        log_errors(ax)
    if notes:
        footnote(ax, "\n".join(notes))
    if drawn:
        label_lines(ax)
    return ax
