"""How a network's last Z becomes a prediction, and what a wrong one costs.

Z and the targets Y have one line per row. For all three kinds the derivative of a row's loss
by its Z is `predict(Z) - Y`.
"""

import numpy as np
from numpy import ndarray
from scipy.special import expit


class Linear:
    """A number, with half the squared error as its loss."""

    error_per_loss = 2.0  # errors are reported as plain mean squared error

    def predict(self, Z: ndarray) -> ndarray:
        return Z

    def loss(self, Z: ndarray, Y: ndarray) -> float:
        return float(np.square(Z - Y).sum(dtype=float)) / (2 * len(Y))


class Sigmoid:
    """The probability of the second of two classes, with log loss."""

    error_per_loss = 1.0

    def predict(self, Z: ndarray) -> ndarray:
        return expit(Z)

    def loss(self, Z: ndarray, Y: ndarray) -> float:
        losses = np.maximum(Z, 0) - Y * Z + np.log1p(np.exp(-np.abs(Z)))
        return float(losses.sum(dtype=float)) / len(Y)


class Softmax:
    """A probability for each class, with log loss."""

    error_per_loss = 1.0

    def predict(self, Z: ndarray) -> ndarray:
        odds = np.exp(Z - np.maximum.reduce(Z, axis=1, keepdims=True))
        odds /= np.add.reduce(odds, axis=1, keepdims=True)
        return odds

    def loss(self, Z: ndarray, Y: ndarray) -> float:
        Z = Z - Z.max(axis=1, keepdims=True)
        losses = np.log(np.exp(Z).sum(axis=1)) - (Y * Z).sum(axis=1)
        return float(losses.sum(dtype=float)) / len(Y)


Output = Linear | Sigmoid | Softmax


def one_hot(y: ndarray, classes: ndarray) -> ndarray:
    """Targets with a column for each class, and a 1 in the row's own."""
    Y = y[:, None] == classes
    if not (known := Y.any(axis=1)).all():
        raise ValueError(f"The class {y[~known][0]} is not among the training examples.")
    return Y.astype(np.float32)
