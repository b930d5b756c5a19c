"""`diagnose`: plan the trials, run them, weigh the evidence, and give the verdict."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context

from biasvar._engine.caught import caught_warnings
from biasvar._engine.estimators import unfitted
from biasvar._engine.metrics import RowLoss
from biasvar._engine.splits import make_splits
from biasvar._engine.study import Study
from biasvar._errors import InputError
from biasvar._inputs import Array, Estimator, Matrix, check_amount
from biasvar.diagnosis.bootstrap import comparison_for
from biasvar.diagnosis.calibration import REPEATS, SMALL_DATASET
from biasvar.diagnosis.checks import Case, pitfalls
from biasvar.diagnosis.evidence import weigh
from biasvar.diagnosis.plan import make_plan
from biasvar.diagnosis.result import Diagnosis
from biasvar.diagnosis.run import measure, run_plan
from biasvar.diagnosis.uncertainty import HeldOut
from biasvar.diagnosis.verdict import advise, judge

MIN_EXAMPLES = 10


def diagnose(
    model: Estimator,
    X: Matrix,
    y: Any,
    *,
    target_error: float | None = None,
    cv: Any = 5,
    groups: Any = None,
    loss: str | RowLoss | None = None,
    scoring: Any = None,
    sample_weight: Any = None,
    n_jobs: int | None = None,
    random_state: int | None = 0,
) -> Diagnosis:
    """Say what limits a model on this dataset, and what to try next, by trying it.

    Every remedy is scored on the same folds as the model, and keeps a pipeline's preparation.
    The other parameters are those of `validation_curve`.

    Parameters
    ----------
    target_error : float, optional
        An error known to be within reach, in the same metric: 0.1 for an AUC of 0.9. The
        verdict is measured against it; without it, against the lowest error of any trial.
    cv : int, splitter or list of index pairs
        Under 300 examples, an integer makes that many folds three times over, reshuffled.
    scoring : str or scorer, optional
        A negated loss, or a score whose best is 1.
    sample_weight : array, optional
        A trial that takes no weights is skipped.

    Examples
    --------
    >>> import biasvar as bv
    >>> X, y = bv.worlds.sine().sample(300, rng=0)
    >>> diagnosis = diagnose(bv.Polynomial(1), X, y)
    >>> diagnosis.verdict
    'high bias'
    >>> diagnosis.remedy.code
    'from sklearn.base import clone; model = clone(model).set_params(degree=5)'
    """
    study = Study.of(
        model,
        X,
        y,
        cv=cv,
        groups=groups,
        loss=loss,
        scoring=scoring,
        sample_weight=sample_weight,
        n_jobs=n_jobs,
        random_state=random_state,
    )
    _check(study, target_error)
    if isinstance(cv, Integral) and len(study.data.y) < SMALL_DATASET:
        again = [make_splits(cv, study.data, study.seed + 1000 * i) for i in range(1, REPEATS)]
        study = replace(study, splits=[s for splits in (study.splits, *again) for s in splits])
    model, comparison = unfitted(model), comparison_for(study)
    baseline = measure(model, study)
    # The model's own warnings have been raised; those of fits it did not ask for are not its.
    with caught_warnings(), config_context(skip_parameter_validation=True):
        plan = make_plan(model, study, converged=not baseline.unconverged)
        run = run_plan(plan, baseline, study, comparison)
        evidence = weigh(run, study, comparison, target_error)
    verdict, reason = judge(evidence)
    found = pitfalls(Case(study, comparison.held, run.own, run.best, baseline.unconverged))
    return Diagnosis(
        verdict=verdict,
        reason=reason,
        advice=advise(evidence, warned=bool(found)),
        model=model,
        loss=study.metric.name,
        rows=evidence.examples,
        features=int(np.prod(study.data.X.shape[1:])),
        splits=len(study.splits),
        train_error=float(baseline.scores.train.mean()),
        validation_error=evidence.error,
        constant_error=evidence.constant,
        reference_error=evidence.reference,
        reference=evidence.source or "your target",
        trials=evidence.trials,
        remedy=evidence.remedy,
        learning_curve=run.learning_curve,
        validation_curve=run.validation_curve,
        forecast=evidence.forecast,
        class_errors=_class_errors(study, comparison.held, run.own.response),
        warnings=tuple(found),
        skipped=run.skipped,
        _evidence=evidence,
    )


def _check(study: Study, target_error: Any) -> None:
    y, metric = study.data.y, study.metric
    if not metric.zero_is_perfect:
        raise InputError(
            f"A diagnosis needs to know the best value of {metric.display.label}. Pass a negated "
            "loss, as make_scorer(loss, greater_is_better=False) makes, or a score whose best is 1."
        )
    if target_error is not None:
        check_amount(target_error, "target_error")
    if len(y) < MIN_EXAMPLES:
        raise InputError(
            f"A diagnosis needs at least {MIN_EXAMPLES} examples, and there are {len(y)}."
        )
    if (y == y[0]).all():
        raise InputError(f"The target is {y[0]} in every example, so there is nothing to predict.")


def _class_errors(study: Study, held: HeldOut, labels: Array) -> dict[str, float]:
    if study.data.classes is None or not study.metric.on_predictions:
        return {}
    weights = np.ones(len(labels)) if held.weights is None else held.weights
    sums = (
        pd.DataFrame({"all": weights, "wrong": weights * (labels != held.y)}).groupby(held.y).sum()
    )
    shares = (sums["wrong"] / sums["all"]).dropna().sort_values(ascending=False)
    return {str(label): float(share) for label, share in shares.items()}
