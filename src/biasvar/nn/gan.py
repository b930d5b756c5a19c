"""A small generative adversarial network, from the same layers as the estimators."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy import ndarray
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from biasvar.nn.layers import Tanh
from biasvar.nn.network import Network, stack
from biasvar.nn.optimizers import Adam
from biasvar.nn.outputs import one_hot
from biasvar.nn.settings import check_settings, generator, widths


class GAN(BaseEstimator):
    """Learn to invent rows of a given class.

    A generator turns noise and a class into a row. A critic, told the class, learns to tell
    those rows from real ones, and the generator learns to fool it. Invented values stay
    within each column's range, and usually vary less than the real ones.

    Parameters
    ----------
    hidden : int or sequence of int
        The hidden widths of both networks.
    noise : int
        How many random numbers a row is made from.
    steps : int
        How many batches each network learns from.
    batch_size : int
    learning_rate : float
    random_state : int, RandomState or None

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 2)) + np.repeat([[-3], [3]], 50, axis=0)
    >>> gan = GAN(steps=500).fit(X, ["low"] * 50 + ["high"] * 50)
    >>> np.sign(gan.sample(["low", "high"]))
    array([[-1., -1.],
           [ 1.,  1.]])
    """

    def __init__(
        self,
        hidden: int | Sequence[int] = (128,),
        *,
        noise: int = 16,
        steps: int = 4000,
        batch_size: int = 64,
        learning_rate: float = 2e-3,
        random_state: Any = 0,
    ) -> None:
        self.hidden = hidden
        self.noise = noise
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the rows X, whose classes are y."""
        check_settings(self.get_params())
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        self.low_, self.range_ = X.min(axis=0), np.ptp(X, axis=0)
        scaled = 2 * (X - self.low_) / np.where(self.range_ > 0, self.range_, 1) - 1
        labels, rng = one_hot(y, self.classes_), generator(self.random_state)
        real = np.hstack([scaled, labels], dtype=np.float32)
        p, k, hidden = X.shape[1], len(self.classes_), widths(self.hidden)
        self.generator_ = Network([*stack((self.noise + k, *hidden, p), rng), Tanh()])
        self._compete(Network(stack((p + k, *hidden, 1), rng)), real, p, rng)
        return self

    def _compete(self, critic: Network, real: ndarray, p: int, rng: np.random.Generator) -> None:
        maker, size = self.generator_, self.batch_size
        train_critic = Adam(critic.parameters, self.learning_rate, beta1=0.5)
        train_maker = Adam(maker.parameters, self.learning_rate, beta1=0.5)
        is_real = np.repeat(np.array([[1], [0]], np.float32), size, axis=0)
        average = maker.parameters.copy()
        for step in range(self.steps):
            batch = real[rng.integers(len(real), size=size)]
            fake = batch.copy()  # keeps the labels
            fake[:, :p] = maker.forward(self._seeds(batch[:, p:], rng))

            # The critic learns to answer 1 for real rows and 0 for fakes.
            belief = expit(critic.forward(np.vstack([batch, fake])))
            critic.backward((belief - is_real) / size)
            train_critic.step(critic.gradient)

            # The generator learns to make it answer 1 for fakes.
            belief = expit(critic.forward(fake))
            maker.backward(critic.input_gradient((belief - 1) / size)[:, :p])
            train_maker.step(maker.gradient)
            # The two circle each other, so the recent average beats the last position.
            average += (maker.parameters - average) * (10 / (step + 10))
        maker.parameters[:] = average

    def sample(self, y: Any, random_state: Any = 0) -> ndarray:
        """Invent one row for each class in y."""
        check_is_fitted(self, "generator_")
        seeds = self._seeds(one_hot(np.asarray(y), self.classes_), generator(random_state))
        return self.low_ + self.range_ * (self.generator_.predict(seeds) + 1) / 2

    def _seeds(self, labels: ndarray, rng: np.random.Generator) -> ndarray:
        return np.hstack([rng.standard_normal((len(labels), self.noise), np.float32), labels])
