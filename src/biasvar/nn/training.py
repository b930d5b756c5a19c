"""Mini-batch descent on the penalized cost, and the rules that end it."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy import ndarray

from biasvar.nn.network import Network
from biasvar.nn.optimizers import SGD, Adam
from biasvar.nn.outputs import Output

CHUNK = 4096  # rows in one pass outside training, which bounds the memory used


class DivergenceError(ValueError):
    """Training drove the cost up instead of down."""


def take(X: Any, rows: ndarray) -> ndarray:
    """Some rows of an array or a sparse matrix, as an array."""
    return X.take(rows, axis=0) if isinstance(X, ndarray) else X[rows].toarray()


def outputs(network: Network, X: Any) -> ndarray:
    """The network's last Z for any number of rows."""
    m = X.shape[0]
    chunks = (np.arange(start, min(start + CHUNK, m)) for start in range(0, m, CHUNK))
    return np.concatenate([network.predict(take(X, rows)) for rows in chunks])


@dataclass(frozen=True)
class Penalty:
    """λ/m times the weights' absolute values, and λ/2m times their squares."""

    l1: float  # λ/m
    l2: float  # λ/m
    decay: float  # ηλ/m, in place of l2 when that is kept out of the gradient

    def cost(self, W: ndarray) -> float:
        cost = self.l2 / 2 * float(W @ W)
        return cost + self.l1 * float(np.abs(W).sum()) if self.l1 else cost

    def apply(self, W: ndarray, dW: ndarray) -> None:
        if self.l1:
            dW += self.l1 * np.sign(W)
        if self.l2:
            dW += self.l2 * W
        if self.decay:
            W *= 1 - self.decay


@dataclass
class Descent:
    """One network's descent on its training rows X and targets Y."""

    network: Network
    output: Output
    optimizer: SGD | Adam
    penalty: Penalty
    X: Any
    Y: ndarray
    batch_size: int
    rng: np.random.Generator

    def __post_init__(self) -> None:
        m = len(self.Y)
        # Batches of nearly equal size: a last batch of one or two rows would take a wild step.
        edges = np.linspace(0, m, math.ceil(m / self.batch_size) + 1).round().astype(int)
        self.batches = [slice(*edge) for edge in pairwise(edges.tolist())]
        self.sample = self.rng.permutation(m)[:CHUNK]
        intercepts = np.broadcast_to(self.network.dense[-1].b.T, self.Y.shape)
        self.start = max(self.sample_loss(), self.output.loss(intercepts, self.Y))

    def epoch(self) -> float:
        """Pass once over the rows in a new order; return the cost that the batches saw."""
        network, order = self.network, self.rng.permutation(len(self.Y))
        Y = np.asfortranarray(self.Y.take(order, axis=0))  # laid out like the outputs
        seen = np.empty_like(Y)
        for batch in self.batches:
            seen[batch] = Z = network.forward(take(self.X, order[batch]))
            dZ = self.output.predict(Z)
            dZ -= Y[batch]
            dZ *= 1 / len(dZ)
            network.backward(dZ)
            self.penalty.apply(network.weights, network.weight_gradient)
            self.optimizer.step(network.gradient)
        loss = self.output.loss(seen, Y)
        self.check(loss, allowed=1e6)  # a run may recover from a spike, but not from this
        return loss + self.penalty.cost(network.weights)

    def calibrate(self) -> None:
        """Make the network ready to predict with its present weights."""
        if self.network.normalizes:
            self.network.calibrate(take(self.X, self.sample))

    def error(self, X: Any, Y: ndarray) -> float:
        """Mean squared error or log loss, with no dropout and no penalty."""
        return self.output.error_per_loss * self.output.loss(outputs(self.network, X), Y)

    def sample_loss(self) -> float:
        """The loss on a few training rows, as a training step would see it."""
        rows = self.sample[:256]
        return self.output.loss(self.network.forward(take(self.X, rows)), self.Y[rows])

    def check(self, loss: float, allowed: float) -> None:
        """Raise unless `loss` is finite and within `allowed` times the untrained network's."""
        if not (math.isfinite(loss) and loss <= allowed * self.start + 1e-12):
            raise DivergenceError(
                f"Training diverged: the loss went from {self.start:.3g} to {loss:.3g}. Lower "
                f"learning_rate (now {self.optimizer.learning_rate:g}), and standardize the "
                "features and any numeric target. With SGD, a very large l2 can also cause this."
            )


class EarlyStopping:
    """Remember the best parameters, and say when patience runs out."""

    def __init__(self, parameters: ndarray, patience: int) -> None:
        self.parameters, self.patience = parameters, patience
        self.best, self.best_epoch = parameters.copy(), 0
        self.lowest = math.inf

    def should_stop(self, epoch: int, validation_error: float) -> bool:
        if validation_error < self.lowest:
            self.lowest, self.best_epoch = validation_error, epoch
            self.best[:] = self.parameters
        return epoch - self.best_epoch >= self.patience

    def restore(self) -> None:
        self.parameters[:] = self.best
