"""Metrics: how a model's response is turned into an error, for which lower is better."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.special import xlogy

from biasvar._engine.failures import ModelError, model_errors
from biasvar._engine.responses import PREDICT, PROBABILITIES, Response
from biasvar._errors import InputError
from biasvar._inputs import Array, Data, Estimator
from biasvar._printing import Display

RowLoss = Callable[[Array, Array], Any]
SMALLEST_PROBABILITY = np.finfo(float).eps  # keeps the log loss finite


@dataclass(frozen=True, eq=False)
class Metric:
    """Call it with targets, a model's response and any weights, for the error.

    The response is what `predict` gives or, for any other `methods`, one column for each of
    `classes`. The error is the weighted mean of `per_row`, or failing that what `scorer` gives.
    Both see labels as they are, except that with columns `per_row` sees their numbers.
    """

    name: str  # as the caller spelled it
    display: Display
    per_row: RowLoss | None
    methods: tuple[str, ...] = PREDICT  # the first that a model has gives its response
    scorer: Any = None
    classes: Array | None = None
    for_classes: bool = False
    for_numbers: bool = False
    least_target: float = -np.inf
    zero_is_perfect: bool = True
    counts_mistakes: bool = False  # a loss of 1 for each wrong label
    balanced: bool = False  # every class has the same total weight
    square_share: float | None = None  # the loss is this multiple of a squared distance
    by_likeliest: bool = False  # it is given probabilities, and judges the likeliest class

    @property
    def on_predictions(self) -> bool:
        return self.methods == PREDICT and not self.by_likeliest

    @property
    def on_model(self) -> bool:
        """Whether the scorer is a function that must be handed the fitted model itself."""
        return not self.methods

    @property
    def response(self) -> Response:
        """What a fit must give for this metric."""
        if self.on_predictions or self.on_model:
            return Response(self.methods)
        return Response(PROBABILITIES if self.by_likeliest else self.methods, self.classes)

    def __call__(self, y: Array, response: Any, weights: Array | None = None) -> float:
        if self.per_row is None:
            return self.scorer(y, self._judged(response), weights)
        return weighted_mean(self.losses(y, response, weights), weights)

    def losses(self, y: Array, response: Array, weights: Array | None = None) -> Array:
        """The loss of each row. Their weighted mean is the error."""
        if self.per_row is None:
            raise TypeError(f"{self.name} is not a mean over examples.")
        if self.methods != PREDICT and self.classes is not None:
            y = np.searchsorted(self.classes, y)
        losses = np.asarray(self.per_row(y, self._judged(response)), dtype=float)
        if losses.shape != y.shape:
            raise InputError(
                f"The loss {self.name} must return one value for each example: it gave shape "
                f"{losses.shape} for {len(y)} examples."
            )
        return losses * _balancing(y, weights) if self.balanced else losses

    def over(self, classes: Array | None) -> Self:
        """The metric for a target with these classes, or for regression."""
        return replace(self, classes=classes)

    def with_probabilities(self) -> Self:
        """The same metric for classes, but worked out from their probabilities."""
        if self.methods == PREDICT:
            return replace(self, by_likeliest=True)
        return replace(self, methods=PROBABILITIES)

    def check_model(self, model: Estimator) -> None:
        """Refuse a model that cannot give the response."""
        methods = self.response.methods
        can_tell = methods and hasattr(model, "predict")  # not so for an unfitted stacking model
        if can_tell and not any(hasattr(model, method) for method in methods):
            raise ModelError(
                f"The {self.display.label} needs probabilities or scores from "
                f"{' or '.join(methods)}, which {type(model).__name__} does not give."
            )

    def check_target(self, model: Estimator, data: Data) -> None:
        """Refuse a target that the metric cannot judge."""
        label = self.display.label
        if self.for_classes and data.classes is None:
            name = type(model).__name__
            raise InputError(f"{self.name!r} is for classifiers, and {name} is not one.")
        if self.for_numbers and data.y.dtype.kind not in "biuf":
            raise InputError(f"The {label} needs numbers, but y holds class labels.")
        if self.for_numbers and data.y.min() < self.least_target:
            raise InputError(
                f"The {label} needs targets of at least {self.least_target:g}, but y holds "
                f"{data.y.min():g}."
            )

    def _judged(self, response: Any) -> Any:
        if self.by_likeliest and self.classes is not None:
            return self.classes[response.argmax(axis=1)]
        return response


def weighted_mean(losses: Array, weights: Array | None) -> float:
    if weights is None:
        return float(losses.sum() / len(losses))
    if not (total := weights.sum()):
        raise ModelError("every example to be scored has a weight of zero")
    return float(losses @ weights / total)


def _balancing(y: Array, weights: Array | None) -> Array:
    """For each row, the factor that gives its class an equal share of the weight."""
    codes = np.unique(y, return_inverse=True)[1]
    totals = np.bincount(codes, weights)
    share = totals.sum() / max(np.count_nonzero(totals), 1)
    return (share / np.where(totals > 0, totals, np.inf))[codes]


def _squared(y: Array, prediction: Array) -> Array:
    difference = np.subtract(prediction, y, dtype=float)
    return difference * difference


def _half_squared(y: Array, prediction: Array) -> Array:
    return _squared(y, prediction) / 2


def _absolute(y: Array, prediction: Array) -> Array:
    return np.abs(np.subtract(prediction, y, dtype=float))


def _poisson(y: Array, prediction: Array) -> Array:
    if prediction.min() <= 0:
        raise ModelError(
            f"the Poisson deviance needs predictions above zero, and one is {prediction.min():.3g}"
        )
    mean = prediction.astype(float)
    return 2 * (xlogy(y, y / mean) - y + mean)


def _wrong(y: Array, prediction: Array) -> Array:
    return prediction != y


def _log(y: Array, probabilities: Array) -> Array:
    chances = probabilities[np.arange(len(y)), y].astype(float)
    return -np.log(np.maximum(chances, SMALLEST_PROBABILITY))


def _brier(y: Array, probabilities: Array) -> Array:
    return _squared(np.eye(probabilities.shape[1])[y], probabilities).sum(axis=1)


def _callers_loss(loss: RowLoss, y: Array, prediction: Array) -> Any:
    with model_errors():
        return loss(y, prediction)


_on_numbers = partial(Metric, for_numbers=True)
_on_labels = partial(Metric, per_row=_wrong, for_classes=True, counts_mistakes=True)
_on_probabilities = partial(Metric, methods=PROBABILITIES, for_classes=True)
LOSSES = {
    metric.name: metric
    for metric in (
        _on_numbers("squared", Display("mean squared error"), _squared, square_share=1),
        _on_numbers(
            "half_squared", Display("half mean squared error"), _half_squared, square_share=0.5
        ),
        _on_numbers("absolute", Display("mean absolute error"), _absolute),
        _on_numbers("poisson", Display("mean Poisson deviance"), _poisson, least_target=0),
        _on_labels("zero_one", Display("0/1 error")),
        _on_labels("balanced", Display("balanced 0/1 error"), balanced=True),
        _on_probabilities("log", Display("log loss"), _log),
        _on_probabilities("brier", Display("Brier score"), _brier, square_share=1),
    )
}


def find_loss(loss: str | RowLoss) -> Metric:
    """The loss with this name, or one made from a function of `(y, prediction)`."""
    if callable(loss):
        name = getattr(loss, "__name__", "<lambda>").replace("<lambda>", "custom loss")
        return Metric(name, Display(name), partial(_callers_loss, loss))
    if not isinstance(loss, str) or loss not in LOSSES:
        raise InputError(
            f"Unknown loss {loss!r}. Choose from {', '.join(LOSSES)}, or pass a function of "
            "(y, prediction) that returns one loss for each example. A scorer goes in scoring=."
        )
    return LOSSES[loss]


def check_loss(loss: str | RowLoss | None, model: Estimator, data: Data) -> Metric:
    """The loss to use, once it is known to suit the model and the target."""
    if loss is None:
        loss = "squared" if data.classes is None else "zero_one"
    metric = find_loss(loss).over(data.classes)
    metric.check_target(model, data)
    metric.check_model(model)
    if callable(loss):
        with np.errstate(all="ignore"):
            metric.losses(data.y, data.y)  # one of the wrong shape fails here, before any fit
    return metric


def error(y: Any, prediction: Any, loss: str | RowLoss = "squared") -> float:
    """The mean loss of some predictions.

    Parameters
    ----------
    y : array of shape (rows,)
        The targets. For ``"log"`` and ``"brier"``, the class numbers 0, 1, ...
    prediction : array of shape (rows,) or (rows, classes)
        Predicted values or labels; for ``"log"`` and ``"brier"``, class probabilities.
    loss : str or function
        ``"squared"``, ``"half_squared"``, ``"absolute"``, ``"poisson"``, ``"zero_one"``,
        ``"balanced"``, ``"log"``, ``"brier"``, or a function of ``(y, prediction)`` giving one
        loss a row.

    Examples
    --------
    >>> error([1, 2], [1, 4])
    2.0
    >>> error(["ham", "spam"], ["ham", "ham"], "zero_one")
    0.5
    """
    found, y, prediction = find_loss(loss), np.asarray(y), np.asarray(prediction)
    if not found.on_predictions:
        if prediction.ndim == 1:  # the probability of class 1
            prediction = np.column_stack([1 - prediction, prediction])
        if not np.isin(y, np.arange(prediction.shape[1])).all():
            raise InputError(f"For the {found.name} loss, y must hold class numbers 0, 1, ...")
        y = y.astype(int)
    if y.dtype.kind not in "biuf" and found.for_numbers:
        raise InputError(f"The {found.name} loss needs numbers. For labels, pass loss='zero_one'.")
    if y.shape != prediction.shape[: None if found.on_predictions else 1]:
        raise InputError(f"y has shape {y.shape} but the prediction has {prediction.shape}.")
    return found(y, prediction)
