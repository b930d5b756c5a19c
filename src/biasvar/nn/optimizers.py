"""Rules that turn a gradient into a step, changing the parameters in place."""

import math

import numpy as np
from numpy import ndarray


class SGD:
    """A step against the gradient, in proportion to it."""

    def __init__(self, parameters: ndarray, learning_rate: float) -> None:
        self.parameters, self.learning_rate = parameters, float(learning_rate)

    def step(self, gradient: ndarray) -> None:
        self.parameters -= self.learning_rate * gradient


class Adam:
    """A step along the recent mean gradient, divided by its recent root mean square."""

    beta2, epsilon = 0.999, 1e-8

    def __init__(self, parameters: ndarray, learning_rate: float, beta1: float = 0.9) -> None:
        self.parameters, self.learning_rate = parameters, float(learning_rate)
        self.beta1 = beta1
        self.sum, self.sum_of_squares = np.zeros((2, parameters.size), parameters.dtype)
        self.steps = 0

    def step(self, gradient: ndarray) -> None:
        """Take one step, using `gradient` as scratch space."""
        self.steps += 1
        self.sum *= self.beta1
        self.sum += gradient
        self.sum_of_squares *= self.beta2
        self.sum_of_squares += np.square(gradient, out=gradient)
        # Decayed sums become means on division by their total weights. Applying those to the
        # scalars, not the arrays, saves four passes over the parameters.
        total = (1 - self.beta1**self.steps) / (1 - self.beta1)
        root_total = math.sqrt((1 - self.beta2**self.steps) / (1 - self.beta2))
        change = np.sqrt(self.sum_of_squares, out=gradient)
        change += self.epsilon * root_total
        np.divide(self.sum, change, out=change)
        change *= self.learning_rate * root_total / total
        self.parameters -= change
        if self.steps % 128 == 0:
            # What belongs to an unused unit decays into subnormal numbers, on which most
            # processors are many times slower.
            for array in (self.parameters, self.sum, self.sum_of_squares):
                array *= np.abs(array) > 1e-24


OPTIMIZERS: dict[str, type[SGD] | type[Adam]] = {"adam": Adam, "sgd": SGD}
