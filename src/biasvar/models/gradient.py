"""Penalized linear and logistic regression, fitted by one shared gradient step."""

import warnings
from collections.abc import Callable
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from biasvar._inputs import Array, check_amount, check_count

Link = Callable[[Array], Array]


def step(
    w: Array, b: float, X: Array, y: Array, link: Link, rate: float, l1: Any, l2: Any
) -> tuple[Array, float]:
    """One step down the cost. `link` is the identity, or the sigmoid for logistic regression.

    Examples
    --------
    >>> step(np.ones(1), 0.0, np.zeros((2, 1)), np.zeros(2), expit, rate=0.1, l1=0, l2=2)[0]
    array([0.9])
    """
    m = len(y)
    miss = link(X @ w + b) - y
    w = w * (1 - rate * l2 / m) - rate * (miss @ X) / m  # decay, then descend
    w = w - w.clip(-rate * l1 / m, rate * l1 / m)  # L1 pulls, but stops at zero
    b = b - rate * miss.sum() / m  # the intercept is free
    return w, b


class _Descent(BaseEstimator):
    """The descent. A subclass gives the link, the link's steepest slope and the loss."""

    _link: Link
    _slope: float
    _loss: Callable[[Array, Array], Array]

    def __init__(
        self,
        l1: float = 0.0,
        l2: float = 0.0,
        learning_rate: float | None = None,
        max_iter: int = 100_000,
        tol: float = 1e-8,
    ) -> None:
        self.l1 = l1
        self.l2 = l2
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.tol = tol

    def _validate_params(self) -> None:
        check_count(self.max_iter, "max_iter")
        for name in ("l1", "l2", "tol"):
            check_amount(getattr(self, name), name)
        rate = self.learning_rate
        if rate is not None and not (isinstance(rate, Real) and 0 < float(rate) < np.inf):
            raise ValueError(f"learning_rate must be None or a positive number, not {rate!r}.")

    def _fit(self, X: Array, y: Array) -> Self:
        if self.learning_rate is not None:
            self.coef_, self.intercept_ = self._descend(X, y, self.learning_rate, self.l1, self.l2)
            return self
        # The same cost, in units where it curves alike along every weight.
        m, centre = len(y), X.mean(axis=0)
        X = (X - centre) * (np.ptp(X, axis=0) > 0)
        scale = np.sqrt(X.var(axis=0) + self.l2 / (m * self._slope))
        scale[scale == 0] = 1
        X /= scale
        l1, l2 = self.l1 / scale, self.l2 / scale**2
        curvature = self._slope * max(float(np.linalg.norm(X, 2)) ** 2 / m, 1) + l2.max() / m
        w, b = self._descend(X, y, 1 / curvature, l1, l2)
        self.coef_ = w / scale
        self.intercept_ = float(b - centre @ self.coef_)
        return self

    def _descend(self, X: Array, y: Array, rate: float, l1: Any, l2: Any) -> tuple[Array, float]:
        def cost(w: Array, b: float) -> float:
            penalty = (l1 * abs(w) + l2 * w**2 / 2).sum()
            return (self._loss(X @ w + b, y).sum() + penalty) / len(y)

        plain = self.learning_rate is not None
        here = start = np.zeros(X.shape[1] + 1)  # the weights, then the intercept
        costs, run = [cost(here[:-1], 0)], 0
        enough = self.tol * rate * (y.std() or 1)
        for _ in range(self.max_iter):
            w, b = step(start[:-1], start[-1], X, y, self._link, rate, l1, l2)
            costs.append(cost(w, b))
            if plain and not costs[-1] <= costs[0] * (1 + 1e-9):
                raise ValueError(
                    f"Gradient descent diverged: the cost went from {costs[0]:.3g} to "
                    f"{costs[-1]:.3g}. Lower learning_rate={rate:g}, or leave it as None."
                )
            before, here = here, np.append(w, b)
            if abs(here - start).max() <= enough:
                break
            # Nesterov's momentum, dropped whenever it points uphill.
            run = 0 if plain or (here - start) @ (here - before) < 0 else run + 1
            start = here + run / (run + 3) * (here - before)
        else:
            if self.tol:
                warnings.warn(
                    f"Gradient descent had not settled after {self.max_iter:,} steps. Raise "
                    "max_iter or l2" + (", or leave learning_rate as None." if plain else "."),
                    ConvergenceWarning,
                    stacklevel=4,
                )
        self.costs_, self.n_iter_ = np.array(costs), len(costs) - 1
        return w, float(b)

    def _score(self, X: Any) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, dtype=float, reset=False) @ self.coef_ + self.intercept_


class GradientRegressor(RegressorMixin, _Descent):
    """Linear regression by gradient descent: ridge with `l2`, and the lasso with `l1`.

    Minimizes (1/2m) Σ (prediction - y)² + (l1/m) Σ |w| + (l2/2m) Σ w² over m rows. The intercept
    is free. The penalties act on the weights in the features' own units, so scale those first.

    Parameters
    ----------
    l1, l2 : float
        Each penalty's λ. L1 sets weights to exactly zero.
    learning_rate : float, optional
        A number gives textbook descent from zero, and a ValueError if it diverges. The default
        takes a safe step from the cost's curvature and adds momentum; the minimum is the same.
    max_iter, tol
        Stop once the gradient is below `tol` times the target's standard deviation, and warn if
        `max_iter` steps come first. ``tol=0`` asks for all the steps, with no warning.

    Attributes
    ----------
    coef_, intercept_
        The weights w, and b.
    costs_
        The cost, with its penalty, at the start and after each of the `n_iter_` steps.

    Examples
    --------
    >>> X, y = [[-1, 1], [0, -2], [1, 1]], [-3, 0.1, 3]
    >>> GradientRegressor(l1=1).fit(X, y).coef_.round(3)
    array([2.5, 0. ])
    """

    _slope = 1.0
    _link = staticmethod(lambda z: z)
    _loss = staticmethod(lambda z, y: (z - y) ** 2 / 2)

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to rows X, of shape (rows, features), and targets y."""
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True)
        return self._fit(X, y.astype(float))

    def predict(self, X: Any) -> Array:
        """The predicted target of each row."""
        return self._score(X)


class GradientClassifier(ClassifierMixin, _Descent):
    """Logistic regression for two classes, by gradient descent.

    Minimizes the mean log loss + (l1/m) Σ |w| + (l2/2m) Σ w² over m rows. The parameters and
    attributes are those of `GradientRegressor`.

    Examples
    --------
    >>> model = GradientClassifier(l2=1).fit([[0], [1], [2], [3]], ["no", "no", "yes", "yes"])
    >>> model.predict_proba([[1.5], [3]]).round(2)
    array([[0.5 , 0.5 ],
           [0.19, 0.81]])
    """

    _slope = 0.25
    _link = staticmethod(expit)
    _loss = staticmethod(lambda z, y: np.logaddexp(0, z) - y * z)

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to rows X, of shape (rows, features), and labels y."""
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) != 2:
            raise ValueError(
                f"Only binary classification is supported. y has {len(classes)} class(es); "
                "for more than two, wrap the model in scikit-learn's OneVsRestClassifier."
            )
        self.classes_ = classes
        return self._fit(X, codes.astype(float))

    def decision_function(self, X: Any) -> Array:
        """The log-odds of the second class at each row."""
        return self._score(X)

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class, with shape (rows, 2)."""
        return expit(np.outer(self._score(X), [-1, 1]))

    def predict(self, X: Any) -> Array:
        """The likelier class of each row."""
        second = self._score(X) > 0
        return self.classes_[second.astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
