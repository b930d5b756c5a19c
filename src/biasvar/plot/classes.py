"""A two-class model on a plane: its probabilities and its decision boundary."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from biasvar._inputs import Estimator
from biasvar.plot.axes import label_y, named_like, new_axes, styled
from biasvar.plot.style import BLUE, INK, PROBABILITY, VERMILLION
from biasvar.worlds import World


@styled
def boundary(
    fitted: Estimator, X: Any, y: Any, world: World | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a classifier's probabilities and boundary over rows of two features.

    The first class is blue circles and the second vermillion triangles. A world's true boundary
    is dotted.

    Examples
    --------
    >>> import biasvar as bv
    >>> X, y = bv.worlds.wave().sample(50, rng=0)
    >>> ax = boundary(bv.GradientClassifier(l2=1).fit(X, y), X, y)
    """
    points, y = np.asarray(X, dtype=float), np.asarray(y)
    if points.shape[1:] != (2,) or len(fitted.classes_) != 2:
        raise ValueError("A boundary can be drawn only for two features and two classes.")
    ax, room = new_axes(ax), 0.03 * np.ptp(points, axis=0)
    sides = np.linspace(points.min(axis=0) - room, points.max(axis=0) + room, 120).T
    grid = np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, 2)
    names = getattr(X, "columns", None)
    chance = fitted.predict_proba(named_like(X, grid))[:, 1].reshape(120, 120)
    ax.contourf(*sides, chance, np.linspace(-1e-9, 1 + 1e-9, 8), cmap=PROBABILITY)
    ax.contour(*sides, chance, [0.5], colors=INK, linewidths=1.4)
    if world is not None:
        truth = world.expected(grid)[:, 1].reshape(120, 120)
        ax.contour(*sides, truth, [0.5], colors=INK, linewidths=1, linestyles=":")
    for label, marker, colour in zip(fitted.classes_, "o^", (BLUE, VERMILLION), strict=True):
        ax.plot(*points[y == label].T, marker, color=colour, markersize=3.5, markeredgewidth=0)
    across, up = ("$x_1$", "$x_2$") if names is None else map(str, names)
    ax.set_xlabel(across, parse_math=names is None)
    label_y(ax, up, parse_math=names is None)
    ax.locator_params(nbins=4)
    ax.set_box_aspect(1)
    return ax
