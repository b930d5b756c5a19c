"""A linear model's least-squares problem, with its intercept and its weights taken out."""

import numpy as np

from biasvar._inputs import Array

MANY_ROWS = 1000


class Centred:
    """The examples less their weighted means, each then scaled by the root of its weight."""

    def __init__(self, X: Array, y: Array, weights: Array | None, intercept: bool) -> None:
        shares = np.ones(len(y)) if weights is None else weights
        self._X, self.total = X, shares.sum()
        self._roots = None if weights is None else np.sqrt(weights)
        self.x_mean, self.y_mean = np.zeros(X.shape[1]), 0.0
        if intercept:  # a product is several times as fast as X.sum(axis=0)
            self.x_mean, self.y_mean = shares @ X / self.total, shares @ y / self.total
        self.y = y - self.y_mean if self._roots is None else (y - self.y_mean) * self._roots

    def matrix(self) -> Array:
        X = self._X - self.x_mean
        if self._roots is not None:
            X *= self._roots[:, None]
        return X

    def products(self) -> tuple[Array, Array]:
        """XᵀX and Xᵀy."""
        if len(self.y) > MANY_ROWS and self._roots is None:
            # Centring afterwards spares a copy, if it cancels under a digit.
            shift = self.total * np.outer(self.x_mean, self.x_mean)
            gram = self._X.T @ self._X - shift
            if (shift.diagonal() <= 9 * gram.diagonal()).all():
                return gram, self.y @ self._X
        X = self.matrix()
        return X.T @ X, self.y @ X
