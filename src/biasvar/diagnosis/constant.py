"""The best prediction that ignores the features."""

from dataclasses import replace

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor

from biasvar._engine.study import Study
from biasvar._errors import InputError
from biasvar._inputs import Array
from biasvar.diagnosis.outcome import blends
from biasvar.diagnosis.uncertainty import Comparison


def constant_errors(study: Study, comparison: Comparison) -> Array:
    """Its errors, as the comparison takes them. It is learned from each training set."""
    blank = replace(study.data, X=np.zeros((len(study.data.y), 1)), pairwise=False)
    study, classes = replace(study, data=blank, n_jobs=1), blank.classes
    metric = study.metric
    if classes is None:
        scores = study.over_values(DummyRegressor(), "strategy", ["mean", "median"], keep=True)
    else:
        if not metric.on_predictions:
            study = study.with_probabilities()
        scores = study.over_values(DummyClassifier(), keep=True)
    responses = [
        np.concatenate(parts)
        for i, parts in enumerate(scores.predictions)
        if i not in scores.failures
    ]
    if classes is not None and metric.on_predictions and metric.per_row is None:
        # Under a metric such as F1, the commonest class can be the worst guess.
        responses += [np.full(len(comparison.held.y), label) for label in classes]
    if classes is not None and not blends(metric):  # or no decision either way
        responses.append(np.zeros((len(comparison.held.y), len(classes))))
    if not responses:
        raise InputError(f"A constant prediction could not be scored. {scores.failures[0]}")
    best = min(responses, key=lambda response: comparison.error(metric, response))
    return comparison.errors(metric, best)
