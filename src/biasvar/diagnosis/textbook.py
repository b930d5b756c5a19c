"""The textbook rule, for comparison: read the gap, then pick a remedy from the table."""

from typing import Any, NamedTuple

import numpy as np

from biasvar._engine.estimators import unfitted
from biasvar._engine.study import Study
from biasvar._inputs import Estimator, Matrix
from biasvar.diagnosis.anatomy import Anatomy, chain, changed
from biasvar.diagnosis.bootstrap import comparison_for
from biasvar.diagnosis.constant import constant_errors
from biasvar.diagnosis.features import Features
from biasvar.diagnosis.hyperparameters import model_settings, search_over
from biasvar.diagnosis.remedies import squares
from biasvar.diagnosis.settings import kind_of
from biasvar.diagnosis.verdict import Verdict

WIDE_GAP = 0.25  # as a share of the validation error
HIGH_TRAINING_ERROR = 0.25  # as a share of the constant predictor's


class Reading(NamedTuple):
    """A verdict, and the unfitted model to use instead, if any."""

    verdict: Verdict
    recommended: Any


def textbook_rule(model: Estimator, X: Matrix, y: Any, *, random_state: int = 0) -> Reading:
    """Diagnose from the training and validation errors alone, and try nothing.

    A wide gap is variance, and moves the main hyperparameter towards less capacity. A high
    training error is bias, and moves it towards more, or gives a linear model polynomial features.

    Examples
    --------
    >>> import biasvar as bv
    >>> textbook_rule(bv.Polynomial(1), *bv.worlds.sine().sample(200, rng=0)).verdict
    'high bias'
    """
    study = Study.of(model, X, y, random_state=random_state)
    scores, comparison = study.over_values(model), comparison_for(study)
    train, validation = np.mean(scores.train), np.mean(scores.validation)
    bias = train > HIGH_TRAINING_ERROR * comparison.mean(constant_errors(study, comparison))
    if validation - train > WIDE_GAP * validation:
        return Reading("both" if bias else "high variance", _moved(model, study, simpler=True))
    if bias:
        return Reading("high bias", _moved(model, study, simpler=False))
    return Reading("good fit", None)


def _moved(model: Estimator, study: Study, simpler: bool) -> Estimator | None:
    settings = model_settings(model, Features.of(study), converged=True)
    found = [setting for setting in settings if not search_over(model, setting.param)]
    degree = [setting for setting in found if setting.param.rpartition("__")[2] == "degree"]
    if not (simpler or degree) and kind_of(Anatomy.of(model).last).linear:
        return chain(*squares(), unfitted(model))
    for setting in found if simpler else [*degree, *found]:
        if values := setting.simpler if simpler else setting.richer:
            # The second nearest value makes a clear step: tenfold, for a penalty.
            rising = values[0] > (np.inf if setting.current is None else setting.current)
            value = values[:2][-1] if rising else values[-2:][0]
            return changed(model, {**setting.needs, setting.param: value})
    return None
