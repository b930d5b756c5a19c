"""What each remedy did to the terms of the error, on a world where they are known."""

from collections.abc import Collection, Mapping

import numpy as np
from matplotlib.axes import Axes

from biasvar.decomposition.result import Decomposition
from biasvar.plot.axes import new_axes, styled
from biasvar.plot.style import FAINT, GREY, INK, LOOKS

BARS = {
    "bias2": ("bias²", "bias"),
    "variance": ("variance", "variance"),
    "total": ("error", "total"),
}
SMALL = 5  # per cent: a smaller change in the error is not worth the effort


def outcome(before: Decomposition, after: Decomposition) -> str:
    """Whether a change "helps", "harms", is "wasted" (under 5% of the error) or is "unclear".

    Examples
    --------
    >>> import biasvar as bv
    >>> line, cubic = (bv.decompose(bv.Polynomial(d), bv.worlds.sine(), n=30) for d in (1, 3))
    >>> outcome(line, cubic), outcome(cubic, line), outcome(line, line)
    ('helps', 'harms', 'wasted')
    """
    change = after.change_from(before)
    if 100 * abs(change.total) < SMALL * before.total > 100 * change.total_se:
        return "wasted"
    if abs(change.total) <= 2 * change.total_se:
        return "unclear"
    return "helps" if change.total < 0 else "harms"


@styled
def changes(
    before: Decomposition,
    after: Mapping[str, Decomposition],
    ax: Axes | None = None,
    *,
    shaded: Collection[str] = (),
    limit: float = 100,
) -> Axes:
    """Draw each remedy's change in bias², variance and error, as a share of the error before.

    Whiskers are two standard errors of the paired difference. The bars are labelled, so
    ``ax.legend()`` names them.

    Parameters
    ----------
    before, after
        A decomposition of squared or Brier loss, and one for each named remedy, all made with
        the same `rounds`, `n_test` and `random_state`.
    shaded : collection of str
        The remedies to highlight.
    limit : float
        The axis runs this many per cent each way. An arrowhead marks a bar that goes further.

    Examples
    --------
    >>> import biasvar as bv
    >>> line, cubic = (bv.decompose(bv.Polynomial(d), bv.worlds.sine(), n=30) for d in (1, 3))
    >>> ax = changes(line, {"degree 3": cubic})
    """
    if any(result.values is not None for result in (before, *after.values())):
        raise ValueError("changes compares single decompositions, not sweeps.")
    differences = [result.change_from(before) for result in after.values()]
    ax, rows = new_axes(ax), np.arange(len(after))
    for offset, (term, (label, look)) in zip((-0.27, -0.05, 0.22), BARS.items(), strict=True):
        size, se = (
            np.array([100 * getattr(change, name) / before.total for change in differences])
            for name in (term, f"{term}_se")
        )
        y, colour = rows + offset, LOOKS[look]["color"]
        height = 0.28 if term == "total" else 0.18
        ax.barh(y, size.clip(-limit, limit), height, color=colour, label=label)
        inside = abs(size) <= limit
        low, high = (size - 2 * se)[inside], (size + 2 * se)[inside]
        ax.hlines(y[inside], low, high, color=INK, linewidth=0.8)
        for sign, head in ((1, ">"), (-1, "<")):
            beyond = y[sign * size > limit]
            ax.plot(np.full(len(beyond), sign * limit * 1.04), beyond, head, color=colour)
    for row, (name, result) in enumerate(after.items()):
        word, side = outcome(before, result), 1 if size[row] < 0 else -1
        share = f"{round(size[row]):+d}%".replace("-", "−").replace("+0", "0")
        ax.text(
            side * limit * 1.04,
            y[row] + 0.02,
            f"{word} {share}",
            color=INK if word in ("helps", "harms") else GREY,
            fontsize=7.5,
            fontweight="bold" if word == "helps" else "normal",
            horizontalalignment="right" if side > 0 else "left",
            verticalalignment="center",
        )
        if name in shaded:
            ax.axhspan(row - 0.47, row + 0.47, color=FAINT, alpha=0.45, linewidth=0, zorder=0)
    ax.axvline(0, color=GREY, linewidth=0.7)
    ax.set(xlim=(-1.1 * limit, 1.1 * limit), ylim=(len(after) - 0.5, -0.5))
    ax.set_xlabel("change, % of the error before")
    ax.set_yticks(rows, list(after), parse_math=False)
    ax.tick_params(axis="y", length=0, labelcolor=INK, labelsize=8.5)
    ax.spines["left"].set_visible(False)
    return ax
