"""A stack of layers whose parameters share one flat buffer."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import DTypeLike

from biasvar.nn.layers import BatchNorm, Dense, Dropout, Layer, ReLU, Tanh

ACTIVATIONS = {"relu": ReLU, "tanh": Tanh}


class Network:
    """Layers in order, the first of them dense. Data goes in and comes out one row a line.

    Every parameter is a view of `parameters`, and its gradient a view of `gradient`, so an
    optimiser updates the whole network in a few array operations. `weights` and
    `weight_gradient` are the leading part of each: the matrices W, which alone are penalized.
    """

    def __init__(self, layers: Sequence[Layer], dtype: DTypeLike = np.float32) -> None:
        self.layers = list(layers)
        self.dense = [layer for layer in layers if isinstance(layer, Dense)]
        self.normalizes = any(isinstance(layer, BatchNorm) for layer in layers)
        slots = [(layer, name) for layer in layers for name in layer.parameters]
        slots.sort(key=lambda slot: slot[1] != "W")
        values = [getattr(layer, name) for layer, name in slots]
        self.parameters = np.concatenate([value.ravel() for value in values], dtype=dtype)
        self.gradient = np.zeros_like(self.parameters)
        start = 0
        for (layer, name), value in zip(slots, values, strict=True):
            part = slice(start, start + value.size)
            setattr(layer, name, self.parameters[part].reshape(value.shape))
            setattr(layer, "d" + name, self.gradient[part].reshape(value.shape))
            start = part.stop
        n_weights = sum(layer.W.size for layer in self.dense)
        self.weights = self.parameters[:n_weights]
        self.weight_gradient = self.gradient[:n_weights]

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickled view becomes a separate array, so the copy has to pack its layers again.
        return Network, (self.layers, self.parameters.dtype)

    def predict(self, X: ndarray) -> ndarray:
        """The outputs with nothing dropped; each row's is independent of the others."""
        A = X.T
        for layer in self.layers:
            A = layer.predict(A)
        return A.T

    def forward(self, X: ndarray) -> ndarray:
        """The outputs for one training batch."""
        A = X.T
        for layer in self.layers:
            A = layer.forward(A)
        return A.T

    def backward(self, d_output: ndarray) -> ndarray:
        """Fill `gradient`, and return the derivative by the first layer's Z."""
        dZ = d_output.T
        for layer in self.layers[:0:-1]:
            dZ = layer.backward(dZ)
        self.dense[0].gradients(dZ)
        return dZ

    def input_gradient(self, d_output: ndarray) -> ndarray:
        """Go backward all the way to X, which ordinary training has no need of."""
        return self.backward(d_output).T @ self.dense[0].W

    def calibrate(self, X: ndarray) -> None:
        """Measure on X the statistics with which batch normalization will predict."""
        A = X.T
        for layer in self.layers:
            if isinstance(layer, BatchNorm):
                layer.calibrate(A)
            A = layer.predict(A)


def stack(
    sizes: Sequence[int],
    rng: np.random.Generator,
    activation: str = "relu",
    keep_prob: float = 1.0,
    batch_norm: bool = False,
) -> list[Layer]:
    """Randomly initialized layers, for `sizes` units from the input to the output."""

    def dense(inputs: int, units: int, spread: float = 1.0) -> Dense:
        sd = spread / np.sqrt(inputs)  # a sum's size then does not grow with its terms
        return Dense(rng.normal(0, sd, (units, inputs)), rng.uniform(-sd, sd, (units, 1)))

    layers: list[Layer] = []
    for inputs, units in pairwise(sizes[:-1]):
        layers.append(dense(inputs, units))
        if batch_norm:
            layers.append(BatchNorm(units))
        layers.append(ACTIVATIONS[activation]())
        if keep_prob < 1:
            layers.append(Dropout(float(keep_prob), rng))
    # Small output weights, so that an untrained network is nearly constant.
    return [*layers, dense(sizes[-2], sizes[-1], spread=0.5)]
