"""Simulated worlds, where the truth is known and fresh training sets cost nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from biasvar._inputs import Array, Matrix, as_table, check_amount, check_count

Inputs = Callable[[int, np.random.Generator], Matrix]


@dataclass(frozen=True)
class World:
    """A source of data with a known truth.

    Parameters
    ----------
    truth : function of X
        The mean target of each row. For classification, class probabilities: one column a
        class, or just the probability of class 1.
    inputs : function of (n, rng)
        Draws n rows of features.
    noise_sd : float or None
        The standard deviation of the Gaussian noise on the target. None for classification,
        where the noise comes from the probabilities.

    Examples
    --------
    >>> world = World(lambda X: 2 * X[:, 0], uniform(), noise_sd=0.1)
    >>> X, y = world.sample(5, rng=0)
    >>> X.shape, y.shape
    ((5, 1), (5,))
    """

    truth: Callable[[Matrix], Any]
    inputs: Inputs
    noise_sd: float | None = None

    def __post_init__(self) -> None:
        if self.noise_sd is not None:
            check_amount(self.noise_sd, "noise_sd")

    def expected(self, X: Matrix) -> Array:
        """The checked truth: shape (rows,) for regression, (rows, classes) for classification."""
        f = np.asarray(self.truth(X), dtype=float)
        if f.ndim == 2 and f.shape[1] == 1:
            f = f[:, 0]
        if f.shape[:1] != np.shape(X)[:1] or not np.isfinite(f).all():
            raise ValueError("The world's truth must give a finite value for each row of X.")
        if f.ndim == 1 and self.noise_sd is not None:
            return f
        if f.ndim == 1:
            f = np.column_stack([1 - f, f])
        if self.noise_sd or f.min() < 0 or not np.allclose(f.sum(axis=1), 1):
            raise ValueError(
                "A world for regression needs one true value a row and a noise_sd; one for "
                "classification needs class probabilities that sum to 1, and no noise_sd."
            )
        return f

    def sample(self, n: int, rng: np.random.Generator | int | None = None) -> tuple[Matrix, Array]:
        """Draw n rows and their noisy targets. `rng` is a generator or a seed."""
        n, rng = check_count(n, "n"), np.random.default_rng(rng)
        X = self.inputs(n, rng)
        f = self.expected(X)
        if len(f) != n:
            raise ValueError(f"The world's inputs gave {len(f)} rows when asked for {n}.")
        if f.ndim == 1:
            return as_table(X), f + rng.normal(0, self.noise_sd or 0, n)
        return as_table(X), (rng.random((n, 1)) >= f.cumsum(axis=1)[:, :-1]).sum(axis=1)


def uniform(features: int = 1, low: float = -1, high: float = 1) -> Inputs:
    """Inputs drawn independently and uniformly from a box."""
    return lambda n, rng: rng.uniform(low, high, (n, features))


def gaussian(features: int, correlation: float = 0) -> Inputs:
    """Standard normal inputs, each pair of features with the same correlation."""

    def draw(n: int, rng: np.random.Generator) -> Array:
        X = rng.standard_normal((n, features))
        if correlation:
            X = (1 - correlation) ** 0.5 * X + correlation**0.5 * rng.standard_normal((n, 1))
        return X

    return draw


def spread(n: int, rng: np.random.Generator) -> Array:
    """One feature on [-1, 1], with one row in each of n equal strips, in random order.

    Independent draws now and then leave an end bare, where a high-degree polynomial goes so
    far astray that one training set decides an average over thousands. These never do.
    """
    return (2 * (rng.permutation(n) + rng.random(n)) / n - 1)[:, None]


def sine(noise_sd: float = 0.3, inputs: Inputs = spread) -> World:
    """One period of a sine wave, sin(πx) on [-1, 1]."""
    return World(lambda X: np.sin(np.pi * X[:, 0]), inputs, noise_sd)


def polynomial(coef: Sequence[float], noise_sd: float = 0.3, inputs: Inputs = spread) -> World:
    """A polynomial in one feature; `coef[k]` multiplies x to the power k."""
    return World(np.polynomial.Polynomial(coef), inputs, noise_sd)


def linear(weights: Sequence[float], noise_sd: float = 1, correlation: float = 0) -> World:
    """A linear truth with no intercept, on standard normal features."""
    w = np.asarray(weights, dtype=float)
    return World(lambda X: X @ w, gaussian(len(w), correlation), noise_sd)


def friedman(features: int = 10, noise_sd: float = 1) -> World:
    """Friedman's first problem: five features matter, two of them through their product."""

    def truth(X: Array) -> Array:
        a, b, c, d, e = X[:, :5].T
        return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e

    return World(truth, uniform(check_count(features, "features", least=5), 0, 1), noise_sd)


def disc(sharpness: float = 8) -> World:
    """Two classes on a square: class 1 is likelier inside a circle, more so when sharper."""
    return World(lambda X: expit(sharpness * (0.6 - (X**2).sum(axis=1))), uniform(2))


def wave(sharpness: float = 6) -> World:
    """Two classes on a square: class 1 is likelier above a sine wave, more so when sharper."""
    return World(lambda X: expit(sharpness * (X[:, 1] - np.sin(np.pi * X[:, 0]) / 2)), uniform(2))
