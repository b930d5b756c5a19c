"""The networks as scikit-learn estimators."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy import ndarray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from biasvar.nn.network import Network, stack
from biasvar.nn.optimizers import OPTIMIZERS
from biasvar.nn.outputs import Linear, Output, Sigmoid, Softmax, one_hot
from biasvar.nn.settings import check_settings, generator, widths
from biasvar.nn.training import Descent, DivergenceError, EarlyStopping, Penalty, outputs


class _NetworkEstimator(BaseEstimator):
    """Everything but the meaning of the target."""

    _output: Output
    network_: Network

    def __init__(
        self,
        hidden: int | Sequence[int] = (32,),
        activation: str = "relu",
        l1: float = 0.0,
        l2: float = 0.0,
        keep_prob: float = 1.0,
        batch_norm: bool = False,
        epochs: int = 200,
        batch_size: int = 32,
        learning_rate: float = 1e-3,
        patience: int | None = None,
        random_state: Any = 0,
        *,
        optimizer: str = "adam",
        decouple: bool = False,
        validation_fraction: float = 0.2,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.l1 = l1
        self.l2 = l2
        self.keep_prob = keep_prob
        self.batch_norm = batch_norm
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.patience = patience
        self.random_state = random_state
        self.optimizer = optimizer
        self.decouple = decouple
        self.validation_fraction = validation_fraction

    def fit(self, X: Any, y: Any, *, X_val: Any = None, y_val: Any = None) -> Self:
        """Train from new random weights.

        X_val and y_val are validation rows, never trained on. Their error is recorded at
        every epoch, and `patience` watches them instead of holding out training rows.
        """
        for _ in self.staged_fit(X, y, X_val=X_val, y_val=y_val):
            pass
        return self

    def staged_fit(self, X: Any, y: Any, *, X_val: Any = None, y_val: Any = None) -> Iterator[int]:
        """Train as `fit` does, yielding each epoch's number with the model ready to predict."""
        check_settings(self.get_params())
        rng = generator(self.random_state)
        if hasattr(self, "network_"):
            del self.network_  # a failed refit must not leave the old model behind
        training, validation = self._rows(X, y, X_val, y_val, rng)
        descent = self._descent(*training, rng=rng)
        self.network_ = network = descent.network
        stopping = EarlyStopping(network.parameters, self.patience) if self.patience else None
        names = ("cost", "norm", "train", "validation") if validation else ("cost", "norm")
        history: dict[str, list[float]] = {name: [] for name in names}
        self.history_ = history
        try:
            for epoch in range(1, self.epochs + 1):
                with np.errstate(all="ignore"):  # overflow is reported as divergence
                    history["cost"].append(descent.epoch())
                    history["norm"].append(float(np.linalg.norm(network.weights)))
                    descent.calibrate()
                    if validation:
                        history["train"].append(descent.error(*training))
                        history["validation"].append(descent.error(*validation))
                self.n_epochs_ = self.best_epoch_ = epoch
                yield epoch
                if stopping and stopping.should_stop(epoch, history["validation"][-1]):
                    break
            with np.errstate(all="ignore"):
                if stopping:
                    stopping.restore()
                    descent.calibrate()
                    self.best_epoch_ = stopping.best_epoch
                descent.check(descent.sample_loss(), allowed=10)
        except DivergenceError:
            del self.network_  # a diverged model must not predict
            raise

    def _rows(self, X: Any, y: Any, X_val: Any, y_val: Any, rng: np.random.Generator) -> Any:
        """The training rows and any validation rows, each as (X, Y) in single precision."""
        if (X_val is None) != (y_val is None):
            raise ValueError("Give both X_val and y_val, or neither.")
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float32, order="C")
        strata = self._learn_target(y)
        Y = self._encode(y)
        if X_val is not None:
            X_val, y_val = validate_data(
                self, X_val, y_val, reset=False, accept_sparse="csr", dtype=np.float32
            )
            return (X, Y), (X_val, self._encode(y_val))
        if self.patience is None:
            return (X, Y), None
        held = _hold_out(strata, self.validation_fraction, rng)
        return (X[~held], Y[~held]), (X[held], Y[held])

    def _descent(self, X: Any, Y: ndarray, *, rng: np.random.Generator) -> Descent:
        m, sizes = len(Y), (X.shape[1], *widths(self.hidden), Y.shape[1])
        network = Network(stack(sizes, rng, self.activation, self.keep_prob, self.batch_norm))
        optimizer = OPTIMIZERS[self.optimizer](network.parameters, self.learning_rate)
        l1, l2 = float(self.l1) / m, float(self.l2) / m
        if self.decouple:
            penalty = Penalty(l1, l2=0.0, decay=optimizer.learning_rate * l2)
        else:
            penalty = Penalty(l1, l2, decay=0.0)
        with np.errstate(all="ignore"):
            return Descent(network, self._output, optimizer, penalty, X, Y, self.batch_size, rng)

    def _learn_target(self, y: ndarray) -> ndarray:
        """Choose the output, and return the strata within which to hold out rows."""
        raise NotImplementedError

    def _encode(self, y: ndarray) -> ndarray:
        raise NotImplementedError

    def _predict(self, X: Any) -> ndarray:
        check_is_fitted(self, "network_")
        # In double precision a row's prediction does not depend on the rows around it.
        X = validate_data(self, X, reset=False, accept_sparse="csr", dtype=np.float64)
        return self._output.predict(outputs(self.network_, X))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "network_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _hold_out(strata: ndarray, fraction: float, rng: np.random.Generator) -> ndarray:
    """Mark a random share of each stratum, always leaving it a row to train on."""
    held = np.zeros(len(strata), bool)
    for stratum in np.unique(strata):
        rows = rng.permutation(np.flatnonzero(strata == stratum))
        held[rows[: min(round(fraction * len(rows)), len(rows) - 1)]] = True
    if not held.any():
        raise ValueError(
            f"Too few examples (n_samples={len(strata)}) to hold out {fraction:.0%} for early "
            "stopping. Pass X_val and y_val, or set patience=None."
        )
    return held


class NetworkRegressor(RegressorMixin, _NetworkEstimator):
    """A fully connected network that predicts a number.

    It minimizes half the mean squared error, plus l2/2m times the squared weights, plus l1/m
    times their absolute values, where m counts the rows trained on. Intercepts are free.
    Standardize the features, and a target whose spread is far from 1.

    Parameters
    ----------
    hidden : int or sequence of int
        The width of each hidden layer. With none, the model is linear.
    activation : "relu" or "tanh"
    l1, l2 : float
        The penalties' λ.
    keep_prob : float
        The chance that dropout keeps a hidden unit. Inputs are never dropped.
    batch_norm : bool
        Normalize each hidden layer before its activation. Predictions use the statistics of
        the training rows (of 4,096 of them, if there are more).
    epochs : int
        The most passes to make over the rows.
    batch_size : int
        The most rows in a step.
    learning_rate : float
    patience : int or None
        Stop after this many epochs without a lower validation error, and restore the best
        weights.
    random_state : int, RandomState or None
        Seeds the initial weights, the batches, dropout and the held-out rows.
    optimizer : "adam" or "sgd"
    decouple : bool
        Apply l2 as weight decay, outside the gradient. With Adam this is AdamW.
    validation_fraction : float
        The share of rows that `patience` holds out, unless `fit` is given validation rows.

    Attributes
    ----------
    network_ : Network
        The layers; `network_.dense[0].W` is the first weight matrix, one line per unit.
    history_ : dict of lists, one value an epoch
        "cost" is the penalized cost as the batches saw it, and "norm" the Frobenius norm of
        all the weights. Given validation rows or `patience`, "train" and "validation" are the
        mean squared errors, without dropout or penalty.
    n_epochs_, best_epoch_ : int
        How many epochs ran, and the one whose weights were kept.

    Raises
    ------
    DivergenceError
        From `fit`, if the loss explodes or ends over ten times the untrained network's.

    Examples
    --------
    >>> X = np.linspace(-2, 2, 100)[:, None]
    >>> model = NetworkRegressor(learning_rate=0.01).fit(X, X[:, 0] ** 2)
    >>> model.predict([[1.0]]).round(1)
    array([1.])
    """

    _output = Linear()

    def _learn_target(self, y: ndarray) -> ndarray:
        # Centring costs nothing, since the intercept is free, and spares it a long walk.
        self.target_mean_ = float(np.asarray(y, float).mean())
        return np.zeros(len(y))

    def _encode(self, y: ndarray) -> ndarray:
        return (np.asarray(y, float) - self.target_mean_).astype(np.float32)[:, None]

    def predict(self, X: Any) -> ndarray:
        """The predicted number for each row."""
        return self._predict(X)[:, 0] + self.target_mean_


class NetworkClassifier(ClassifierMixin, _NetworkEstimator):
    """A fully connected network that predicts a class.

    It has the parameters and attributes of `NetworkRegressor`, with log loss as both its cost
    and its recorded error. Two classes share one sigmoid output; more get a softmax.

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "mixed", "mixed", "same"]
    >>> NetworkClassifier(learning_rate=0.01).fit(X, y).predict([[1, 0], [1, 1]]).tolist()
    ['mixed', 'same']
    """

    def _learn_target(self, y: ndarray) -> ndarray:
        check_classification_targets(y)
        self.classes_, strata = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"y has only one class, {self.classes_[0]}; at least two are needed.")
        self._output = Sigmoid() if len(self.classes_) == 2 else Softmax()
        return strata

    def _encode(self, y: ndarray) -> ndarray:
        Y = one_hot(y, self.classes_)
        return Y[:, 1:] if len(self.classes_) == 2 else Y

    def predict_proba(self, X: Any) -> ndarray:
        """Each row's probability of each of `classes_`."""
        P = self._predict(X)
        return np.hstack([1 - P, P]) if len(self.classes_) == 2 else P

    def predict(self, X: Any) -> ndarray:
        """The most probable class for each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
