"""Forests, bagging and boosting over their size: a smaller one is a prefix of the largest."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.utils.validation import validate_data

from biasvar._engine.failures import model_errors
from biasvar._engine.paths.job import Job, knows
from biasvar._engine.responses import DECISIONS
from biasvar._inputs import Array, Estimator, take

FORESTS = (
    ensemble.RandomForestRegressor,
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesRegressor,
    ensemble.ExtraTreesClassifier,
)
BAGGING = (ensemble.BaggingRegressor, ensemble.BaggingClassifier)
BOOSTING = (
    ensemble.GradientBoostingRegressor,
    ensemble.GradientBoostingClassifier,
    ensemble.AdaBoostRegressor,
    ensemble.AdaBoostClassifier,
)
HISTOGRAM = (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier)
KNOWN = """
    alpha bootstrap bootstrap_features categorical_features ccp_alpha class_weight criterion
    early_stopping estimator init interaction_cst l2_regularization learning_rate loss max_bins
    max_depth max_features max_iter max_leaf_nodes max_samples min_impurity_decrease
    min_samples_leaf min_samples_split min_weight_fraction_leaf monotonic_cst n_estimators
    n_iter_no_change n_jobs oob_score quantile random_state scoring subsample tol
    validation_fraction verbose warm_start
"""


def applies(model: Estimator, param: str | None) -> bool:
    if type(model) not in FORESTS + BAGGING + BOOSTING + HISTOGRAM or not knows(model, KNOWN):
        return False
    if type(model) is ensemble.BaggingClassifier and model.estimator is not None:
        return param == "n_estimators" and hasattr(model.estimator, "predict_proba")
    return param == ("max_iter" if type(model) in HISTOGRAM else "n_estimators")


def over_values(
    model: Estimator, param: str | None, values: Sequence[Any], job: Job
) -> Iterator[Array | None]:
    method, response = job.response.method(model), job.response
    averages = isinstance(model, FORESTS + BAGGING)
    if not method or (averages and method == DECISIONS):
        return
    fitted = job.fit(model, param, max(values))
    stages = _running_means(fitted, job) if averages else _stages(fitted, method[0], job)
    kept = {}
    for size, stage in enumerate(stages, 1):
        if size in values:
            kept[size] = stage.copy()
    for size in values:
        output = kept.get(size, stage)  # boosting that stopped early stays at its last stage
        if method == DECISIONS:
            yield response.from_decisions(output, fitted.classes_)
        else:
            yield (
                response.from_probabilities(output, fitted.classes_) if output.ndim == 2 else output
            )


def _stages(fitted: Estimator, method: str, job: Job) -> Iterator[Array]:
    staged = getattr(fitted, f"staged_{method}")
    with model_errors():
        yield from staged(job.X_eval)


def _running_means(fitted: Estimator, job: Job) -> Iterator[Array]:
    """The mean prediction of the first member, of the first two, and so on."""
    forest, classify = isinstance(fitted, FORESTS), is_classifier(fitted)
    with model_errors():
        if forest:  # its own check, which also encodes categories for the trees
            X, options = fitted._validate_X_predict(job.X_eval), {"check_input": False}
        else:
            checks = {"accept_sparse": "csr", "dtype": None, "ensure_all_finite": False}
            X, options = validate_data(fitted, job.X_eval, reset=False, **checks), {}
    total = np.zeros((X.shape[0], len(fitted.classes_)) if classify else X.shape[0])
    for count, member in enumerate(fitted.estimators_, 1):
        seen = X if forest else take(X, fitted.estimators_features_[count - 1], axis=1)
        with model_errors():
            output = (member.predict_proba if classify else member.predict)(seen, **options)
        if classify:
            total[:, member.classes_.astype(int)] += output
        else:
            total += output
        yield total / count
