"""Common metrics under hundreds of weightings at once, which makes a bootstrap cheap.

Each form takes weights of shape (examples, weightings), and gives scikit-learn's value for each
column, or NaN where there is none.
"""

from collections.abc import Callable
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np
from sklearn import metrics

from biasvar._engine.metrics import Metric
from biasvar._engine.responses import PREDICT
from biasvar._inputs import Array

Form = Callable[[Array, Array, Array], Array]  # of y, the response and the weights
AVERAGES = {"binary", "macro", "weighted"}


def reweighted(metric: Metric) -> Form | None:
    """The metric's errors for many weightings, if its function and every option are known."""
    scorer = metric.scorer
    make = _FORMS.get(scorer.function) if scorer else None
    if make is None or (form := make(metric, dict(scorer.options))) is None:
        return None

    def errors(y: Array, response: Array, weights: Array) -> Array:
        if metric.by_likeliest and metric.classes is not None:
            response = metric.classes[response.argmax(axis=1)]
        with np.errstate(divide="ignore", invalid="ignore"):
            values = form(y, response, weights)
        return values if scorer.top is None else scorer.top - values

    return errors


def rests_on_squares(metric: Metric) -> bool:
    """Whether the metric is a function of the mean squared error."""
    squared = (metrics.r2_score, metrics.root_mean_squared_error)
    return metric.scorer is not None and metric.scorer.function in squared


def _rmse(y: Array, prediction: Array, weights: Array) -> Array:
    return np.sqrt((y - prediction) ** 2 @ weights / weights.sum(axis=0))


def _r2(y: Array, prediction: Array, weights: Array) -> Array:
    centred = y - y.mean()
    squares = centred**2 @ weights
    spread = squares - (centred @ weights) ** 2 / weights.sum(axis=0)
    return np.where(spread > 1e-10 * squares, 1 - (y - prediction) ** 2 @ weights / spread, np.nan)


def _by_score(positive: Array, scores: Array, weights: Array) -> tuple[Array, Array]:
    """The weight of the positives and of the negatives at each distinct score, highest first."""
    order = np.argsort(scores)[::-1]
    starts = np.unique(-scores[order], return_index=True)[1]
    weights = weights[order]
    hits = np.add.reduceat(weights * positive[order, None], starts)
    return hits, np.add.reduceat(weights * ~positive[order, None], starts)


def _auc(positive: Array, scores: Array, weights: Array) -> Array:
    hits, others = _by_score(positive, scores, weights)
    ahead = (others * (hits.cumsum(axis=0) - hits / 2)).sum(axis=0)
    return ahead / hits.sum(axis=0) / others.sum(axis=0)


def _average_precision(positive: Array, scores: Array, weights: Array) -> Array:
    hits, others = _by_score(positive, scores, weights)
    precision = _ratio(hits.cumsum(axis=0), (hits + others).cumsum(axis=0))
    return (hits * precision).sum(axis=0) / hits.sum(axis=0)


def _ranking(form: Form, metric: Metric, options: dict[str, Any]) -> Form | None:
    """For two classes, or for each class against the rest or against each other one."""
    classes, column = metric.classes, metric.scorer.column
    average, scheme = options.pop("average", "macro"), options.pop("multi_class", None)
    options.pop("pos_label", None)  # which `column` already follows
    if options or classes is None or metric.methods == PREDICT:
        return None
    if column is not None:
        return lambda y, scores, w: form(y == classes[column], scores[:, column], w)
    if scheme not in ("ovr", "ovo") or average not in AVERAGES:
        return None
    every = list(range(len(classes)))
    if scheme == "ovo":
        contests = [(i, [i, j]) for i, j in permutations(every, 2)]
    else:
        contests = [(i, every) for i in every]

    def averaged(y: Array, scores: Array, weights: Array) -> Array:
        values, shares = [], []
        for i, among in contests:
            rows, positive = np.isin(y, classes[among]), y == classes[i]
            values.append(form(positive, scores[:, i], weights * rows[:, None]))
            shares.append((rows if scheme == "ovo" else positive) @ weights)
        mass = np.array(shares) if average == "weighted" else np.ones_like(values)
        return (np.array(values) * mass).sum(axis=0) / mass.sum(axis=0)

    return averaged


def _tallies(classes: Array, y: Array, labels: Array, weights: Array) -> tuple[Array, ...]:
    """For each class, the weight that was rightly given it, that has it, and that was given it."""
    actual, given = classes[:, None] == y, classes[:, None] == labels
    return (actual & given) @ weights, actual @ weights, given @ weights


def _f_score(beta: float | None, metric: Metric, options: dict[str, Any]) -> Form | None:
    """Precision is the F-score with β = 0, and recall the one with β = ∞."""
    classes, average = metric.classes, options.pop("average", "binary")
    positive, beta = options.pop("pos_label", 1), options.pop("beta", beta)
    if options.pop("zero_division", 0) != 0 or options or average not in AVERAGES:
        return None
    if classes is None or beta is None:
        return None
    on_precision = 1 / (1 + beta**2)

    def form(y: Array, labels: Array, weights: Array) -> Array:
        right, actual, given = _tallies(classes, y, labels, weights)
        values = _ratio(right, on_precision * given + (1 - on_precision) * actual)
        if average == "binary":
            return values[classes.tolist().index(positive)]
        shares = actual if average == "weighted" else actual + given > 0
        return (values * shares).sum(axis=0) / shares.sum(axis=0)

    return form


def _matthews(y: Array, labels: Array, weights: Array) -> Array:
    right, actual, given = _tallies(np.union1d(y, labels), y, labels, weights)
    total = actual.sum(axis=0)
    spreads = [(part * (total - part)).sum(axis=0) for part in (actual, given)]
    together = right.sum(axis=0) * total - (actual * given).sum(axis=0)
    return _ratio(together, np.sqrt(spreads[0] * spreads[1]))


def _ratio(top: Array, bottom: Array) -> Array:
    return np.where(bottom > 0, top / bottom, 0)


def _plain(form: Form, metric: Metric, options: dict[str, Any]) -> Form | None:
    return None if options else form


_FORMS: dict[Any, Callable[[Metric, dict[str, Any]], Form | None]] = {
    metrics.root_mean_squared_error: partial(_plain, _rmse),
    metrics.r2_score: partial(_plain, _r2),
    metrics.matthews_corrcoef: partial(_plain, _matthews),
    metrics.roc_auc_score: partial(_ranking, _auc),
    metrics.average_precision_score: partial(_ranking, _average_precision),
    metrics.precision_score: partial(_f_score, 0),
    metrics.f1_score: partial(_f_score, 1),
    metrics.fbeta_score: partial(_f_score, None),
    metrics.recall_score: partial(_f_score, np.inf),
}
