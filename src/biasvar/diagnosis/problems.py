"""Random problems whose truth is known, for scoring advice."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import ensemble, linear_model, neighbors, svm, tree
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from biasvar.decomposition import predictions
from biasvar.diagnosis.verdict import Verdict
from biasvar.models.logistic import logistic_penalty
from biasvar.worlds import World

TEST_ROWS = 1500
SHAPES = ("linear", "quadratic", "waves", "steps", "network", "bumps")
FAMILIES = ("linear", "polynomial", "neighbours", "tree", "forest", "boosting", "kernel")


@dataclass(frozen=True)
class Problem:
    """A world, one dataset drawn from it, and a model that someone might try first."""

    world: World
    X: np.ndarray
    y: np.ndarray
    model: Any
    classify: bool
    seed: int  # for the draws that measure the truth

    def true_error(self, model: Any) -> float:
        """The expected error on new examples of a model fitted to this dataset."""
        return float(self._errors(clone(model).fit(self.X, self.y).predict(self._test_rows)))

    def expected_error(self, n: int, rounds: int = 3) -> float:
        """The true error of this problem's model, averaged over fresh datasets of n examples."""
        return float(self._errors(self._fits(n, rounds)).mean())

    def clear_verdict(self, rounds: int = 11) -> Verdict | None:
        """The true verdict, or None if the case is not clear.

        It is clear when one term is three times the other and over 30% of the noise, or when the
        two together are under 8% of it. For a classifier, bias is the excess error of the fits'
        majority vote, and variance is what a single fit adds to that.
        """
        fits = self._fits(len(self.y), rounds)
        total, noise = self._errors(fits).mean(), self._errors(self.world.truth(self._test_rows))
        if self.classify:
            variance = total - self._errors(fits.mean(axis=0))
        else:
            variance = fits.var(axis=0, ddof=1).mean()
        bias = total - noise - variance
        if bias + variance < 0.08 * noise:
            return "good fit"
        if bias > max(3 * variance, 0.3 * noise):
            return "high bias"
        return "high variance" if variance > max(3 * bias, 0.3 * noise) else None

    @cached_property
    def _test_rows(self) -> np.ndarray:
        return self.world.inputs(TEST_ROWS, np.random.default_rng([self.seed, 1]))

    def _fits(self, n: int, rounds: int) -> np.ndarray:
        rows = self._test_rows
        return predictions(self.model, self.world, rows, n=n, rounds=rounds, random_state=self.seed)

    def _errors(self, prediction: np.ndarray) -> Any:
        """Computed from the truth, so no test labels add their noise."""
        truth = self.world.truth(self._test_rows)
        if self.classify:
            return np.where(prediction > 0.5, 1 - truth, truth).mean(axis=-1)
        return ((prediction - truth) ** 2).mean(axis=-1) + (self.world.noise_sd or 0) ** 2


def random_problem(seed: Any, rows: tuple[int, int] = (50, 2000)) -> Problem:
    """Draw a task, a truth, a noise level, a number of examples and a model, each independently.

    >>> problem = random_problem(0, rows=(60, 60))
    >>> len(problem.y)
    60
    """
    rng = np.random.default_rng(seed)
    classify = bool(rng.integers(2))
    shape, family = str(rng.choice(SHAPES)), str(rng.choice(FAMILIES))
    width = int(rng.choice([2, 3, 5, 8, 12, 20]))
    inputs = _random_inputs(width, rng)
    signal = _random_signal(shape, width, rng)
    sample = signal(inputs(2000, rng))
    centre, spread = sample.mean(), sample.std()
    noise_sd = _log_uniform(0.25, 1.0, rng)  # relative to the signal

    def truth(X: np.ndarray) -> np.ndarray:
        standard = (signal(X) - centre) / spread
        # Logistic noise of this scale resembles normal noise of that standard deviation.
        return expit(1.7 * standard / noise_sd) if classify else standard

    world = World(truth, inputs) if classify else World(truth, inputs, noise_sd)
    X, y = world.sample(round(_log_uniform(*rows, rng)), rng)
    model = _random_model(family, classify, width, rng)
    return Problem(world, X, y, model, classify, int(rng.integers(2**31)))


def _random_inputs(width: int, rng: np.random.Generator) -> Callable[..., np.ndarray]:
    uniform, correlation = rng.integers(2), rng.choice([0.0, 0.0, 0.5])

    def inputs(n: int, rng: np.random.Generator) -> np.ndarray:
        size = (n, width + 1)
        Z = rng.uniform(-(3**0.5), 3**0.5, size) if uniform else rng.normal(size=size)
        return (1 - correlation) ** 0.5 * Z[:, 1:] + correlation**0.5 * Z[:, :1]

    return inputs


def _random_signal(shape: str, width: int, rng: np.random.Generator) -> Callable[..., np.ndarray]:
    """A function of the first few features; the others are irrelevant."""
    k = int(rng.integers(2, min(width, 20 if shape == "linear" else 6) + 1))
    w, shift = rng.normal(size=(2, k))
    square, mix = rng.normal(size=(k, k)), rng.normal(size=(k, 6))
    heights, pace = rng.normal(size=6), rng.uniform(1, 2.5, k)

    def steps(Z: np.ndarray) -> np.ndarray:
        above = shift / 2 < Z
        return above @ w + (above & np.roll(above, 1, axis=1)) @ square[0]

    shapes = {
        "linear": lambda Z: Z @ w,
        "quadratic": lambda Z: Z @ w + ((Z @ square) * Z).sum(axis=1) / k**0.5 / 2,
        "waves": lambda Z: np.sin(pace * Z + shift) @ w,
        "steps": steps,
        "network": lambda Z: np.tanh(1.5 * Z @ mix / k**0.5 + heights[::-1]) @ heights,
        "bumps": lambda Z: np.exp(-((Z[:, :, None] - mix) ** 2).mean(axis=1)) @ heights,
    }
    return lambda X: shapes[shape](X[:, :k])


def _random_model(family: str, classify: bool, width: int, rng: np.random.Generator) -> Any:
    penalty = float(f"{_log_uniform(0.01, 300, rng):.1g}")
    depth = [1, 2, 4, 8, None][rng.integers(5)]
    steps: list[Any] = [StandardScaler()]
    if family == "polynomial":
        highest = {2: 8, 3: 5, 5: 3}.get(width, 2)
        steps.insert(0, PolynomialFeatures(int(rng.integers(2, highest + 1)), include_bias=False))
    if family in ("linear", "polynomial"):
        logistic = linear_model.LogisticRegression(**logistic_penalty(penalty), max_iter=1000)
        return make_pipeline(*steps, logistic if classify else linear_model.Ridge(alpha=penalty))
    if family == "kernel":
        gamma = float(f"{_log_uniform(0.1, 10, rng) / width:.1g}")
        kernel = (svm.SVC if classify else svm.SVR)(C=10.0 ** int(rng.integers(-1, 2)), gamma=gamma)
        return make_pipeline(*steps, kernel)
    suffix = "Classifier" if classify else "Regressor"
    if family == "neighbours":
        k = int(rng.choice([1, 2, 5, 12, 25]))
        return make_pipeline(*steps, getattr(neighbors, f"KNeighbors{suffix}")(n_neighbors=k))
    if family == "tree":
        return getattr(tree, f"DecisionTree{suffix}")(max_depth=depth, random_state=0)
    if family == "forest":
        forest = getattr(ensemble, f"RandomForest{suffix}")
        return forest(20, max_depth=depth, max_features="sqrt", random_state=0)
    return getattr(ensemble, f"HistGradientBoosting{suffix}")(
        max_iter=int(rng.choice([5, 20, 60])),
        learning_rate=float(rng.choice([0.05, 0.1, 0.5])),
        max_depth=int(rng.choice([1, 3, 5])),
        min_samples_leaf=5,
        random_state=0,
    )


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
