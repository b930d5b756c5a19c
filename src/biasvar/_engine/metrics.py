"""Losses: one number a row, lower is better, and never with a penalty."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from biasvar._inputs import Array, Data, Estimator

RowLoss = Callable[[Array, Array], Any]
SMALLEST_PROBABILITY = np.finfo(float).eps  # keeps the log loss finite


@dataclass(frozen=True)
class Loss:
    """A loss by name. One that needs probabilities is given y as their column numbers."""

    name: str
    label: str
    per_row: RowLoss
    needs_probabilities: bool = False
    for_classes: bool = False

    def __call__(self, y: Array, prediction: Array, classes: Array | None = None) -> Array:
        """The loss of each row; `classes` names the columns of predicted probabilities."""
        if self.needs_probabilities and classes is not None:
            y = np.searchsorted(classes, y)
        losses = np.asarray(self.per_row(y, prediction), dtype=float)
        if losses.shape != y.shape:
            raise ValueError(
                f"The loss {self.name} must return one value a row: it gave shape "
                f"{losses.shape} for {len(y)} rows."
            )
        return losses


def _squared(y: Array, prediction: Array) -> Array:
    difference = np.subtract(prediction, y, dtype=float)
    return difference * difference


def _half_squared(y: Array, prediction: Array) -> Array:
    return _squared(y, prediction) / 2


def _absolute(y: Array, prediction: Array) -> Array:
    return np.abs(np.subtract(prediction, y, dtype=float))


def _zero_one(y: Array, prediction: Array) -> Array:
    return prediction != y


def _balanced(y: Array, prediction: Array) -> Array:
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    return (prediction != y) * (len(y) / len(counts) / counts)[codes]


def _log(y: Array, probabilities: Array) -> Array:
    return -np.log(np.maximum(probabilities[np.arange(len(y)), y], SMALLEST_PROBABILITY))


def _brier(y: Array, probabilities: Array) -> Array:
    return _squared(np.eye(probabilities.shape[1])[y], probabilities).sum(axis=1)


LOSSES = {
    loss.name: loss
    for loss in (
        Loss("squared", "mean squared error", _squared),
        Loss("half_squared", "half mean squared error", _half_squared),
        Loss("absolute", "mean absolute error", _absolute),
        Loss("zero_one", "0/1 error", _zero_one, for_classes=True),
        Loss("balanced", "balanced 0/1 error", _balanced, for_classes=True),
        Loss("log", "log loss", _log, needs_probabilities=True, for_classes=True),
        Loss("brier", "Brier score", _brier, needs_probabilities=True, for_classes=True),
    )
}


def find_loss(loss: str | RowLoss) -> Loss:
    """The loss with this name, or one made from a function of `(y, prediction)`."""
    if isinstance(loss, Loss):
        return loss
    if callable(loss):
        name = getattr(loss, "__name__", "<lambda>").replace("<lambda>", "custom loss")
        return Loss(name, name, loss)
    if loss not in LOSSES:
        raise ValueError(
            f"Unknown loss {loss!r}. Choose from {', '.join(LOSSES)}, or pass a function of "
            "(y, prediction) that returns one loss a row."
        )
    return LOSSES[loss]


def check_loss(loss: str | RowLoss | None, model: Estimator, data: Data) -> Loss:
    """The loss to use, once it is known to suit the model and the target."""
    classify = data.classes is not None
    if loss is None:
        return LOSSES["zero_one" if classify else "squared"]
    found, name = find_loss(loss), type(model).__name__
    if found.name not in LOSSES or found is not LOSSES[found.name]:
        if not found.needs_probabilities:
            with np.errstate(all="ignore"):
                found(data.y, data.y)  # a function of the wrong shape fails here, before any fit
    elif found.for_classes and not classify:
        raise ValueError(f"The {found.name} loss is for classifiers, and {name} is not one.")
    elif not found.for_classes and data.y.dtype.kind not in "iuf":
        raise ValueError(f"The {found.name} loss needs numbers, but y holds class labels.")
    if found.needs_probabilities and not hasattr(model, "predict_proba"):
        raise ValueError(f"The {found.name} loss needs probabilities, which {name} does not give.")
    return found


def error(y: Any, prediction: Any, loss: str | RowLoss = "squared") -> float:
    """The mean loss of some predictions.

    Parameters
    ----------
    y : array of shape (rows,)
        The targets. For ``"log"`` and ``"brier"``, the class numbers 0, 1, ...
    prediction : array of shape (rows,) or (rows, classes)
        Predicted values or labels; for ``"log"`` and ``"brier"``, class probabilities.
    loss : str or function
        ``"squared"``, ``"half_squared"``, ``"absolute"``, ``"zero_one"``, ``"balanced"``,
        ``"log"``, ``"brier"``, or a function of ``(y, prediction)`` giving one loss a row.

    Examples
    --------
    >>> error([1, 2], [1, 4])
    2.0
    >>> error(["ham", "spam"], ["ham", "ham"], "zero_one")
    0.5
    """
    found, y, prediction = find_loss(loss), np.asarray(y), np.asarray(prediction)
    if found.needs_probabilities:
        if prediction.ndim == 1:  # the probability of class 1
            prediction = np.column_stack([1 - prediction, prediction])
        if not np.isin(y, np.arange(prediction.shape[1])).all():
            raise ValueError(f"For the {found.name} loss, y must hold class numbers 0, 1, ...")
        y = y.astype(int)
    if y.dtype.kind not in "biuf" and found.name in ("squared", "half_squared", "absolute"):
        raise ValueError(f"The {found.name} loss needs numbers. For labels, pass loss='zero_one'.")
    if y.shape != prediction.shape[: 1 if found.needs_probabilities else None]:
        raise ValueError(f"y has shape {y.shape} but the prediction has {prediction.shape}.")
    return float(found(y, prediction).mean())
