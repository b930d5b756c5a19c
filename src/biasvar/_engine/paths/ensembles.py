"""Forests, bagging and boosting over their size: a smaller one is a prefix of the largest."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.utils.validation import validate_data

from biasvar._engine.paths.job import Job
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


def applies(model: Estimator, param: str | None) -> bool:
    if type(model) in HISTOGRAM:
        return param == "max_iter"
    if type(model) is ensemble.BaggingClassifier and model.estimator is not None:
        return param == "n_estimators" and hasattr(model.estimator, "predict_proba")
    return param == "n_estimators" and type(model) in FORESTS + BAGGING + BOOSTING


def over_values(
    model: Estimator, param: str | None, values: Sequence[Any], job: Job
) -> Iterator[Array | None]:
    fitted = job.fit(model, param, max(values))
    if isinstance(model, FORESTS + BAGGING):
        stages = _running_means(fitted, job)
    elif job.classes is None:
        stages = fitted.staged_predict(job.X_eval)
    else:
        stages = fitted.staged_predict_proba(job.X_eval)
    kept = {}
    for size, stage in enumerate(stages, 1):
        if size in values:
            kept[size] = stage.copy()
    for size in values:
        prediction = kept.get(size, stage)  # boosting that stopped early stays at its last stage
        yield job.answer(prediction, fitted.classes_) if prediction.ndim == 2 else prediction


def _running_means(fitted: Estimator, job: Job) -> Iterator[Array]:
    """The mean prediction of the first member, of the first two, and so on."""
    forest, classify = isinstance(fitted, FORESTS), is_classifier(fitted)
    X = validate_data(
        fitted,
        job.X_eval,
        reset=False,
        accept_sparse="csr",
        dtype=np.float32 if forest else None,
        ensure_all_finite=False,
    )
    # A tree's own check is slow, and matters only for finding missing values.
    options = (
        {"check_input": not isinstance(X, np.ndarray) or not np.isfinite(X).all()} if forest else {}
    )
    total = np.zeros((X.shape[0], len(fitted.classes_)) if classify else X.shape[0])
    for count, member in enumerate(fitted.estimators_, 1):
        seen = X if forest else take(X, fitted.estimators_features_[count - 1], axis=1)
        if classify:
            total[:, member.classes_.astype(int)] += member.predict_proba(seen, **options)
        else:
            total += member.predict(seen, **options)
        yield total / count
