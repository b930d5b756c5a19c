"""The textbook rule, for comparison: read the gap, then pick a remedy from the table."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from biasvar._engine.study import Study
from biasvar._inputs import Estimator, Matrix
from biasvar.diagnosis.preparation import Features
from biasvar.diagnosis.procedure import constant_losses
from biasvar.diagnosis.remedies import model_settings, squares
from biasvar.diagnosis.result import Verdict
from biasvar.diagnosis.uncertainty import Sample

WIDE_GAP = 0.25  # as a share of the validation error
HIGH_TRAINING_ERROR = 0.25  # as a share of the constant predictor's


class Reading(NamedTuple):
    """A verdict, and the unfitted model to use instead, if any."""

    verdict: Verdict
    recommended: Any


def textbook_rule(model: Estimator, X: Matrix, y: Any, *, random_state: int = 0) -> Reading:
    """Diagnose from the training and validation errors alone, and try nothing.

    A wide gap is variance, and moves the model's main setting towards simpler. A high training
    error is bias, and moves it towards richer, or gives a linear model polynomial features.

    Examples
    --------
    >>> import biasvar as bv
    >>> textbook_rule(bv.Polynomial(1), *bv.worlds.sine().sample(200, rng=0)).verdict
    'high bias'
    """
    study = Study.of(model, X, y, random_state=random_state)
    scores, sample = study.over_values(model), Sample.of(study)
    train, validation = np.mean(scores.train), np.mean(scores.validation)
    bias = train > HIGH_TRAINING_ERROR * sample.mean(constant_losses(study, sample))
    if validation - train > WIDE_GAP * validation:
        return Reading("both" if bias else "high variance", _moved(model, study, simpler=True))
    if bias:
        return Reading("high bias", _moved(model, study, simpler=False))
    return Reading("good fit", None)


def _moved(model: Estimator, study: Study, simpler: bool) -> Estimator | None:
    found = model_settings(model, Features.of(study), converged=True)
    degree = [setting for setting in found if setting.param.endswith("degree")]
    last = model[-1] if hasattr(model, "steps") else model
    if not (simpler or degree) and "linear_model" in type(last).__module__:
        return make_pipeline(*(step.value for step in squares()), clone(model))
    for setting in found if simpler else [*degree, *found]:
        if values := setting.simpler if simpler else setting.richer:
            # The second nearest value makes a clear step: tenfold, for a penalty.
            rising = values[0] > (np.inf if setting.current is None else setting.current)
            value = values[:2][-1] if rising else values[-2:][0]
            return clone(model).set_params(**{setting.param: value})
    return None
