"""Polynomial regression with the course's penalty, solved by QR so that no digit is wasted."""

from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations_with_replacement
from math import comb
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from biasvar._inputs import Array, check_amount, check_count, check_weights

EPSILON = np.finfo(float).eps
BLOCK_ROWS = 480
MOST_TERMS = 20_000


class Polynomial(RegressorMixin, BaseEstimator):
    """Least squares on the monomials of the features, with an optional penalty.

    Minimizes (1/2m) Σ (prediction - y)² + (λ/2m) Σ w² over m rows. The weights w belong to the
    monomials once standardized on the training rows (ddof=1); the intercept is free. With no
    penalty and too few rows to fix every weight, it takes the smallest weights that fit, on
    features mapped to [-1, 1].

    Parameters
    ----------
    degree : int
        The highest total power. Several features bring their products.
    penalty : float
        λ.

    Attributes
    ----------
    coef_, intercept_
        The polynomial in the units of X, in the order of `powers_`.
    weights_
        The weights of the standardized monomials, which the penalty acts on. With no penalty,
        the monomials are those of the mapped features.

    Examples
    --------
    >>> model = Polynomial(degree=2).fit([[0], [1], [2], [3]], [1, 2, 5, 10])
    >>> model.predict([[4]]).round(6)
    array([17.])
    """

    def __init__(self, degree: int = 1, penalty: float = 0.0) -> None:
        self.degree = degree
        self.penalty = penalty

    def _validate_params(self) -> None:
        check_count(self.degree, "degree", least=0)
        check_amount(self.penalty, "penalty")

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to X, of shape (examples, features), and y. A weight of 2 counts an example twice."""
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True)
        if sample_weight is not None:
            sample_weight = check_weights(sample_weight, len(y))
        X, y, sample_weight = with_weight(X, y, sample_weight)
        self.basis_ = Basis.fit(X, self.degree, centre=self.penalty == 0)
        R = factorize(self.basis_.expand(X), y, sample_weight)
        terms, penalties = len(self.basis_.terms), np.array([self.penalty])
        (self.solution_,), _ = solve(R, len(y), terms, penalties, sample_weight)
        spread = np.linalg.norm(R[1:, 1:-1], axis=0) / np.sqrt(_freedom(len(y), sample_weight) or 1)
        self.weights_ = self.solution_[1:] * spread
        return self

    def predict(self, X: Any) -> Array:
        """The polynomial's value at each row."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        return self.solution_ @ self.basis_.expand(X)

    @property
    def powers_(self) -> Array:
        return self.basis_.powers()[1:]

    @property
    def coef_(self) -> Array:
        return self.basis_.in_original_units(self.solution_)[1:]

    @property
    def intercept_(self) -> float:
        return float(self.basis_.in_original_units(self.solution_)[0])


@cache
def _terms(features: int, degree: int) -> tuple[tuple[int, ...], ...]:
    if comb(features + degree, degree) > MOST_TERMS:
        raise ValueError(
            f"Degree {degree} on {features} features makes {comb(features + degree, degree):,} "
            f"terms; the limit is {MOST_TERMS:,}. Lower the degree or use fewer features."
        )
    by_degree = (combinations_with_replacement(range(features), d) for d in range(degree + 1))
    return tuple(term for terms in by_degree for term in terms)


@dataclass(frozen=True)
class Basis:
    """Monomials of (x - shift) / scale, lowest degree first. A term lists its factors."""

    shift: Array
    scale: Array
    terms: tuple[tuple[int, ...], ...]

    @classmethod
    def fit(cls, X: Array, degree: int, centre: bool) -> Self:
        """Centring spans the same polynomials more accurately, but would change a penalty."""
        low, high = X.min(axis=0), X.max(axis=0)
        shift = (low + high) / 2 if centre else np.zeros_like(low)
        scale = np.maximum(high - shift, shift - low)
        return cls(shift, np.where(scale > 0, scale, 1), _terms(X.shape[1], degree))

    def expand(self, X: Array) -> Array:
        """The monomials, with shape (terms, rows)."""
        features = ((X - self.shift) / self.scale).T
        monomials = np.empty((len(self.terms), len(X)))
        monomials[0] = 1
        rows = dict(zip(self.terms, monomials, strict=True))
        for term in self.terms[1:]:
            np.multiply(rows[term[:-1]], features[term[-1]], out=rows[term])
        return monomials

    def powers(self) -> Array:
        """The power of each feature in each term."""
        return np.array([[term.count(j) for j in range(len(self.shift))] for term in self.terms])

    def in_original_units(self, weights: Array) -> Array:
        """Multiply out the shifts and scales, for the coefficients of the plain monomials."""
        total = dict.fromkeys(self.terms, 0.0)
        expansions: dict[tuple[int, ...], dict[tuple[int, ...], float]] = {(): {(): 1.0}}
        for term, weight in zip(self.terms, weights, strict=True):
            if term:
                j, product = term[-1], expansions.setdefault(term, {})
                for part, value in expansions[term[:-1]].items():
                    product[*part, j] = product.get((*part, j), 0) + value / self.scale[j]
                    product[part] = product.get(part, 0) - value * self.shift[j] / self.scale[j]
            for part, value in expansions[term].items():
                total[part] += weight * value
        return np.array(list(total.values()))


def with_weight(
    X: Array, y: Array, sample_weight: Array | None
) -> tuple[Array, Array, Array | None]:
    """The examples whose weight is above zero, since the others must not set the basis."""
    if sample_weight is None or sample_weight.all():
        return X, y, sample_weight
    return X[sample_weight > 0], y[sample_weight > 0], sample_weight[sample_weight > 0]


def _freedom(rows: int, sample_weight: Array | None) -> float:
    """The divisor of a variance: the number of examples less one, or the like for weights."""
    return rows - 1 if sample_weight is None else sample_weight.sum() - min(1, sample_weight.min())


def factorize(monomials: Array, y: Array, sample_weight: Array | None = None) -> Array:
    """R in the QR factorization of [monomials, y]: all that any degree or penalty needs."""
    if sample_weight is not None:
        monomials, y = monomials * np.sqrt(sample_weight), y * np.sqrt(sample_weight)
    # Blocks of rows fit in the cache, and their stacked factors have the same R as the whole.
    step = max(BLOCK_ROWS, 20 * len(monomials))
    blocks = (
        np.vstack([monomials[:, i : i + step], y[i : i + step]]) for i in range(0, len(y), step)
    )
    qr: Any = partial(np.linalg.qr, mode="r")
    factors = [qr(block.T) for block in blocks]
    return factors[0] if len(factors) == 1 else qr(np.vstack(factors))


def solve(
    R: Array, rows: int, terms: int, penalties: Array, sample_weight: Array | None = None
) -> tuple[Array, Array]:
    """For each penalty, the weights of the first `terms` monomials and the condition number."""
    weights, condition = np.zeros((len(penalties), terms)), np.ones(len(penalties))
    # The constant comes first, so the rows below it describe the centred monomials.
    centred, target = R[1:terms, 1:terms], R[1:terms, -1]
    if centred.size:
        spread = np.sqrt((centred**2).sum(axis=0))
        varies = spread > EPSILON * rows * np.abs(R[0, 1:terms])
        standardize = varies * np.sqrt(_freedom(rows, sample_weight)) / np.where(varies, spread, 1)
        U, s, Vt = np.linalg.svd(centred * standardize, full_matrices=False)
        keep = s > EPSILON * max(rows, terms) * s[0]
        shrink = keep * s / np.where(keep, s**2 + penalties[:, None], 1)
        weights[:, 1:] = (shrink * (target @ U)) @ Vt * standardize
        condition = s[0] * shrink.max(axis=1)
    weights[:, 0] = (R[0, -1] - weights[:, 1:] @ R[0, 1:terms]) / R[0, 0]
    return weights, condition
