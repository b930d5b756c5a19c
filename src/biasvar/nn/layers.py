"""The layers of a network, each with its derivative beside it.

Between layers, an array has one line per unit and one column per row of data, so that a
dense layer is Z = W A + b. The book prints these classes: keep them within 80 columns.
"""

from functools import lru_cache

import numpy as np
from numpy import ndarray


class Layer:
    """One step of a network.

    `forward` is the training pass, and remembers what `backward` needs. `backward` takes the
    cost's derivative by the output and returns it by the input. `predict` remembers nothing.
    Any of them may overwrite its argument, except in `Dense`, which comes first and last.
    A parameter `W` has its gradient in `dW`.
    """

    parameters: tuple[str, ...] = ()

    def predict(self, A: ndarray) -> ndarray:
        raise NotImplementedError

    def forward(self, A: ndarray) -> ndarray:
        raise NotImplementedError

    def backward(self, dZ: ndarray) -> ndarray:
        raise NotImplementedError


class Dense(Layer):
    """Every unit takes a weighted sum of every input."""

    parameters = ("W", "b")

    def __init__(self, W: ndarray, b: ndarray) -> None:
        self.W, self.dW = W, np.zeros_like(W)  # (units, inputs)
        self.b, self.db = b, np.zeros_like(b)  # (units, 1)

    def predict(self, A: ndarray) -> ndarray:
        Z = self.W.dot(A)
        Z += self.b
        return Z

    def forward(self, A: ndarray) -> ndarray:
        self.A = A
        return self.predict(A)

    def gradients(self, dZ: ndarray) -> None:
        dZ.dot(self.A.T, out=self.dW)
        ones = _full((dZ.shape[1], 1), 1, dZ.dtype)
        dZ.dot(ones, out=self.db)  # sums over the batch

    def backward(self, dZ: ndarray) -> ndarray:
        self.gradients(dZ)
        return self.W.T.dot(dZ)


class ReLU(Layer):
    """Negative values become zero."""

    def predict(self, Z: ndarray) -> ndarray:
        return np.maximum(Z, 0, out=Z)

    def forward(self, Z: ndarray) -> ndarray:
        self.active = Z > 0
        # NumPy compares two arrays several times faster than an array and a number.
        return np.maximum(Z, _full(Z.shape, 0, Z.dtype), out=Z)

    def backward(self, dA: ndarray) -> ndarray:
        dA *= self.active
        return dA


class Tanh(Layer):
    """Values are squashed to between -1 and 1."""

    def predict(self, Z: ndarray) -> ndarray:
        return np.tanh(Z, out=Z)

    def forward(self, Z: ndarray) -> ndarray:
        self.A = self.predict(Z)
        return self.A

    def backward(self, dA: ndarray) -> ndarray:
        dA *= 1 - self.A * self.A
        return dA


class Dropout(Layer):
    """Inverted dropout: silence units at random, and scale up the rest."""

    def __init__(self, keep_prob: float, rng: np.random.Generator) -> None:
        self.keep_prob, self.rng = keep_prob, rng

    def predict(self, A: ndarray) -> ndarray:
        return A  # nothing is dropped, and nothing needs rescaling

    def forward(self, A: ndarray) -> ndarray:
        kept = self.rng.random(A.shape, A.dtype) < self.keep_prob
        self.mask = kept.astype(A.dtype) / self.keep_prob
        return A * self.mask

    def backward(self, dA: ndarray) -> ndarray:
        return dA * self.mask


class BatchNorm(Layer):
    """Standardize each unit over the batch, then scale and shift it."""

    parameters = ("scale", "shift")

    def __init__(self, units: int) -> None:
        self.scale, self.dscale = np.ones((2, units, 1))
        self.shift, self.dshift = np.zeros((2, units, 1))

    def calibrate(self, Z: ndarray) -> None:
        """Fix the statistics that predictions use."""
        self.mean, self.sd = _mean_and_sd(Z)

    def predict(self, Z: ndarray) -> ndarray:
        return self.scale * (Z - self.mean) / self.sd + self.shift

    def forward(self, Z: ndarray) -> ndarray:
        mean, self.batch_sd = _mean_and_sd(Z)
        self.N = (Z - mean) / self.batch_sd
        return self.scale * self.N + self.shift

    def backward(self, dA: ndarray) -> ndarray:
        self.dshift[:, 0] = dA.sum(axis=1)
        self.dscale[:, 0] = np.vecdot(dA, self.N)
        dA -= (self.dshift + self.dscale * self.N) / dA.shape[1]
        return dA * (self.scale / self.batch_sd)


def _mean_and_sd(Z: ndarray) -> tuple[ndarray, ndarray]:
    mean = Z.sum(axis=1, keepdims=True) / Z.shape[1]
    centred = Z - mean
    variance = np.vecdot(centred, centred)[:, None] / Z.shape[1]
    return mean, np.sqrt(variance + 1e-5)  # a constant unit must not divide by zero


@lru_cache(maxsize=16)
def _full(shape: tuple[int, ...], value: float, dtype: np.dtype) -> ndarray:
    return np.full(shape, value, dtype)
