"""The fits themselves: on one training set, on many, and as darts on a board."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from biasvar._inputs import Array, Estimator
from biasvar.decomposition import predictions
from biasvar.plot.axes import label_lines, label_y, named_like, new_axes, styled
from biasvar.plot.style import BLUE, FAINT, GREY, INK, LOOKS, PURPLE, SKY, WIDTH
from biasvar.worlds import World


@styled
def fit(
    fitted: Estimator, X: Array, y: Array, world: World | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a fitted model of one feature over its training rows, and the truth if it is known.

    Examples
    --------
    >>> import biasvar as bv
    >>> X, y = bv.worlds.sine().sample(20, rng=0)
    >>> ax = fit(bv.Polynomial(3).fit(X, y), X, y)
    """
    ax, grid = new_axes(ax), _grid(X)
    if world is not None:
        ax.plot(grid, world.expected(grid), label="truth", **LOOKS["truth"])
    ax.plot(grid, fitted.predict(named_like(X, grid)), label="fit", color=SKY, linewidth=2.2)
    ax.plot(X, y, "o", color=BLUE, markersize=3.5, markeredgewidth=0)
    _frame(ax, np.asarray(y), margin=0.25)
    return ax


@styled
def fits(
    model: Estimator,
    world: World,
    ax: Axes | None = None,
    *,
    n: int,
    rounds: int = 200,
    shown: int = 20,
    labels: bool = True,
    random_state: int = 0,
) -> Axes:
    """Draw a model's fits to `shown` training sets, the average of `rounds`, and the truth.

    Examples
    --------
    >>> import biasvar as bv
    >>> ax = fits(bv.Polynomial(1), bv.worlds.sine(), n=20)
    """
    ax, grid = new_axes(ax), _grid(world.inputs(1000, np.random.default_rng(random_state)))
    curves = predictions(model, world, grid, n=n, rounds=rounds, random_state=random_state)
    ax.plot(grid, curves[:shown].T, linewidth=0.7, alpha=0.6, **LOOKS["fit"])
    ax.plot(grid, world.expected(grid), label="truth", **LOOKS["truth"])
    ax.plot(grid, curves.mean(axis=0), label="average fit", **LOOKS["average"])
    _frame(ax, world.expected(grid), margin=0.5)
    if labels:
        label_lines(ax)
    return ax


@styled
def dartboard(misses: Array, ax: Axes | None = None, *, radius: float | None = None) -> Axes:
    """Draw one dart a fit. `misses`, of shape (fits, 2), is prediction minus truth at two rows.

    The bullseye is the truth, and the cross is the average fit.

    Examples
    --------
    >>> ax = dartboard(np.array([[0.1, 0.2], [0.3, -0.1]]))
    """
    misses = np.asarray(misses)
    if misses.ndim != 2 or misses.shape[1] != 2:
        raise ValueError(f"misses must have shape (fits, 2), not {misses.shape}.")
    ax, radius = new_axes(ax), radius or _reach(misses)
    for share in (1, 2 / 3, 1 / 3):
        ax.add_patch(
            Circle((0, 0), radius * share, facecolor=FAINT + "44", edgecolor=GREY, linewidth=0.5)
        )
    ax.plot(*misses.T, "o", color=SKY, markersize=3, markeredgecolor=BLUE, markeredgewidth=0.3)
    ax.plot(0, 0, "o", color=INK, markersize=4)
    ax.plot(
        *misses.mean(axis=0),
        "X",
        color=PURPLE,
        markersize=8,
        markeredgecolor=INK,
        markeredgewidth=0.5,
    )
    limits = (-1.05 * radius, 1.05 * radius)
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    ax.set_axis_off()
    return ax


@styled
def dartboards(boards: Mapping[str, Array], *, radius: float | None = None) -> Figure:
    """Draw a titled dartboard for each array of misses, side by side and to one scale.

    Examples
    --------
    >>> figure = dartboards({"steady": np.full((5, 2), 0.5), "wild": np.eye(2)})
    """
    size = (WIDTH, min(WIDTH / len(boards), 2.4) + 0.6)
    figure, axes = plt.subplots(1, len(boards), figsize=size, squeeze=False)
    radius = radius or max(map(_reach, boards.values()))
    for ax, (title, misses) in zip(axes[0], boards.items(), strict=True):
        dartboard(misses, ax, radius=radius).set_title(title, loc="center", parse_math=False)
    return figure


def _reach(misses: Array) -> float:
    return 1.05 * float(np.linalg.norm(misses, axis=1).max()) or 1


def _grid(X: Array) -> Array:
    X = np.asarray(X)
    if X.ndim == 2 and X.shape[1] != 1:
        raise ValueError(f"Fits can be drawn for one feature, not {X.shape[1]}.")
    return np.linspace(X.min(), X.max(), 160)[:, None]


def _frame(ax: Axes, y: Array, margin: float) -> None:
    """Keep the view on the data, however far a fit strays."""
    room = margin * np.ptp(y) or 1
    ax.set(xlabel="$x$", ylim=(y.min() - room, y.max() + room))
    ax.locator_params(nbins=5)
    label_y(ax, "$y$", parse_math=True)
