"""A metric from any of scikit-learn's scorers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from inspect import signature
from typing import Any

import numpy as np
from sklearn import metrics

from biasvar._engine.caught import caught_warnings
from biasvar._engine.failures import ModelError, model_errors
from biasvar._engine.metrics import LOSSES, Metric
from biasvar._engine.responses import PREDICT, PROBABILITIES, Response, Unasked
from biasvar._errors import InputError
from biasvar._inputs import Array, Data, Estimator
from biasvar._printing import Display

Scoring = str | Callable[..., Any]
MADE_SCORER = type(metrics.get_scorer("r2"))  # what `make_scorer` returns
LABELS = {
    metrics.accuracy_score: "accuracy",
    metrics.average_precision_score: "average precision",
    metrics.balanced_accuracy_score: "balanced accuracy",
    metrics.brier_score_loss: "Brier score",
    metrics.explained_variance_score: "explained variance",
    metrics.f1_score: "F1",
    metrics.matthews_corrcoef: "Matthews correlation",
    metrics.mean_poisson_deviance: "mean Poisson deviance",
    metrics.precision_score: "precision",
    metrics.r2_score: "R²",
    metrics.recall_score: "recall",
    metrics.roc_auc_score: "AUC",
    metrics.root_mean_squared_error: "RMSE",
    metrics.root_mean_squared_log_error: "RMSLE",
}


@dataclass(frozen=True, eq=False)
class Scorer:
    """Turns `function(y, response, **options)` into an error: as it is, or taken from `top`.

    With two classes the function sees only the positive one's `column` of the response.
    """

    function: Callable[..., Any]
    options: dict[str, Any]
    column: int | None
    top: float | None

    def __call__(self, y: Array, response: Any, weights: Array | None = None) -> float:
        if self.column is not None:
            response = response[:, self.column]
        given = (response.fitted, response.X, y) if isinstance(response, Unasked) else (y, response)
        options = self.options if weights is None else self.options | {"sample_weight": weights}
        with model_errors():
            value = float(self.function(*given, **options))
        return value if self.top is None else self.top - value


def check_scoring(scoring: Scoring, model: Estimator, data: Data) -> Metric:
    """The metric to use, once it is known to suit the model, the target and the weights."""
    found = _find(scoring)
    if isinstance(found, MADE_SCORER):
        metric = _from_scorer(found, model, data)
    else:
        name = _name(found)
        scorer = Scorer(found, {}, None, 0)
        metric = Metric(name, Display(name, 0), None, (), scorer, zero_is_perfect=False)
    if isinstance(scoring, str):
        metric = replace(metric, name=scoring)
    if data.weights is not None and not _takes_weights(metric.scorer.function):
        raise InputError(f"The scorer {metric.name} takes no sample_weight.")
    metric.check_target(model, data)
    return metric


def _find(scoring: Scoring) -> Any:
    if isinstance(scoring, str) and scoring not in (names := metrics.get_scorer_names()):
        near = get_close_matches(scoring, names, n=1) or get_close_matches(f"neg_{scoring}", names)
        hint = f"Did you mean {near[0]!r}?" if near else "See sklearn.metrics.get_scorer_names()."
        raise InputError(f"Unknown scoring {scoring!r}. {hint}")
    if not isinstance(scoring, str) and not callable(scoring):
        raise TypeError(f"scoring must be one scorer or its name, not {scoring!r}.")
    return metrics.check_scoring(scoring=scoring)


def _from_scorer(made: Any, model: Estimator, data: Data) -> Metric:
    function, options, methods = made._score_func, dict(made._kwargs), made._response_method
    methods = (methods,) if isinstance(methods, str) else tuple(methods)
    if Response(methods).method(model) == PREDICT:
        methods = PREDICT
    label = LABELS.get(function) or _name(function).replace("_", " ")
    if options.get("average") in ("macro", "micro", "weighted"):
        label = f"{options['average']} {label}"
    column, classes = None, data.classes
    needs_two = function is metrics.roc_auc_score and "multi_class" not in options
    if needs_two and classes is not None and len(classes) > 2:
        raise InputError(
            f"'roc_auc' is for two classes, and y has {len(classes)}. "
            "Use 'roc_auc_ovr' or 'roc_auc_ovo'."
        )
    if classes is not None and len(classes) == 2:
        positive = made._get_pos_label()
        if "pos_label" not in options and positive not in (None, *classes.tolist()):
            positive = min(classes.tolist()[::-1], key=lambda c: np.count_nonzero(data.y == c))
            options["pos_label"], label = positive, f"{label} for {positive}"
        elif positive not in (None, *classes.tolist()):
            raise InputError(f"pos_label={positive!r} is not a class of y: {classes.tolist()}.")
        if methods != PREDICT:
            column = 1 if positive is None else classes.tolist().index(positive)
    scorer = Scorer(function, options, column, None if made._sign < 0 else 0)
    metric = Metric(_name(function), Display(label), None, methods, scorer, classes)
    metric = replace(metric, for_classes=methods != PREDICT)
    metric.check_target(model, data)
    metric.check_model(model)
    twin = None if options else PER_ROW.get((function, made._sign, methods))
    if made._sign > 0:
        best_is_one = twin is not None or _best_is_one(metric, data)
        scorer = replace(scorer, top=1 if best_is_one else 0)
        metric = replace(metric, zero_is_perfect=best_is_one)
    return replace(
        twin or metric,
        name=metric.name,
        display=Display(label, scorer.top),
        scorer=scorer,
        classes=classes,
    )


def _best_is_one(metric: Metric, data: Data) -> bool:
    """Whether perfect answers score 1, and answers with a few mistakes score no more."""
    y, classes = data.y, data.classes
    if classes is None:
        y = np.where(y == 0, np.finfo(np.float32).tiny, y)  # a deviance allows no zero
        spoiled = np.array([y.argmin(), y.argmax()])
    else:
        spoiled = np.unique(y, return_index=True)[1]
    nearly = y.copy()
    nearly[spoiled] = y[np.roll(spoiled, 1)]
    answers = [a if metric.on_predictions else 1.0 * (a[:, None] == classes) for a in (y, nearly)]
    try:
        with caught_warnings():
            perfect, flawed = (-metric(data.y, answer) for answer in answers)
    except ModelError as refusal:
        raise InputError(f"The {metric.display.label} cannot score this y. {refusal}") from None
    return bool(np.isclose(perfect, 1)) and not flawed > perfect


def _name(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", "<lambda>").replace("<lambda>", "custom score")


def _takes_weights(function: Callable[..., Any]) -> bool:
    arguments = signature(function).parameters
    return "sample_weight" in arguments or any(a.kind == a.VAR_KEYWORD for a in arguments.values())


def _relative(y: Array, prediction: Array) -> Array:
    return LOSSES["absolute"].losses(y, prediction) / np.maximum(np.abs(y), np.finfo(float).eps)


def _clipped_log(y: Array, probabilities: Array) -> Array:
    """scikit-learn keeps a probability as far from zero as its type's precision."""
    chances = probabilities[np.arange(len(y)), y]
    if probabilities.shape[1] == 2:
        chances = np.where(y == 1, probabilities[:, 1], 1 - probabilities[:, 1])
    return -np.log(np.maximum(chances, np.finfo(chances.dtype).eps), dtype=float)


def _scaled_brier(y: Array, probabilities: Array) -> Array:
    """scikit-learn halves the Brier score of two classes."""
    return LOSSES["brier"].losses(y, probabilities) / (2 if probabilities.shape[1] == 2 else 1)


# The scorers that are a mean over examples, by their function, sign and response.
PER_ROW: dict[Any, Metric] = {
    (metrics.mean_squared_error, -1, PREDICT): LOSSES["squared"],
    (metrics.mean_absolute_error, -1, PREDICT): LOSSES["absolute"],
    (metrics.mean_absolute_percentage_error, -1, PREDICT): replace(
        LOSSES["absolute"], per_row=_relative
    ),
    (metrics.mean_poisson_deviance, -1, PREDICT): LOSSES["poisson"],
    (metrics.accuracy_score, 1, PREDICT): LOSSES["zero_one"],
    (metrics.balanced_accuracy_score, 1, PREDICT): LOSSES["balanced"],
    (metrics.log_loss, -1, PROBABILITIES): replace(LOSSES["log"], per_row=_clipped_log),
    (metrics.brier_score_loss, -1, PROBABILITIES): replace(
        LOSSES["brier"], per_row=_scaled_brier, square_share=None
    ),
}
