"""`diagnose`: measure the model, try the remedies, and gather the findings."""

import warnings
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.exceptions import ConvergenceWarning

from biasvar._engine.metrics import RowLoss
from biasvar._engine.progress import progress
from biasvar._engine.splits import make_splits, usual_rows
from biasvar._engine.study import Scores, Study
from biasvar._inputs import Array, Estimator, Matrix, check_amount
from biasvar.curves import Curve
from biasvar.curves.observed import curve_over_sizes
from biasvar.diagnosis import pitfalls
from biasvar.diagnosis.choice import choose, winners
from biasvar.diagnosis.forecast import Forecast
from biasvar.diagnosis.recipes import Recipe
from biasvar.diagnosis.remedies import Change
from biasvar.diagnosis.result import Diagnosis, Trial
from biasvar.diagnosis.trials import Outcome, Trials
from biasvar.diagnosis.uncertainty import Sample
from biasvar.diagnosis.variance import variance
from biasvar.diagnosis.verdict import EXACT, Evidence, advise, judge

MIN_ROWS = 10
# On few rows the luck of one shuffle can pick the winner, and fits are cheap.
SMALL_TABLE, REPEATS = 300, 3
ONE_STANDARD_ERROR = 0.16  # the chance of so much luck
CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)


def diagnose(
    model: Estimator,
    X: Matrix,
    y: Any,
    *,
    target_error: float | None = None,
    cv: Any = 5,
    groups: Any = None,
    loss: str | RowLoss | None = None,
    n_jobs: int | None = None,
    random_state: int | None = 0,
) -> Diagnosis:
    """Say what limits a model on this table, and what to try next, by trying it.

    Every remedy is scored on the same folds as the model, and keeps a pipeline's preparation.
    The other parameters are those of `validation_curve`.

    Parameters
    ----------
    target_error : float, optional
        An error known to be within reach, in the same loss. The verdict is measured against
        it; without it, against the lowest error that any trial reached.
    cv : int, splitter or list of index pairs
        Under 300 rows, an integer makes that many folds three times over, each time reshuffled.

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
        model, X, y, cv=cv, groups=groups, loss=loss, n_jobs=n_jobs, random_state=random_state
    )
    _check(study, target_error)
    if isinstance(cv, Integral) and len(study.data.y) < SMALL_TABLE:
        again = [make_splits(cv, study.data, study.seed + 1000 * i) for i in range(1, REPEATS)]
        study = replace(study, splits=[s for splits in (study.splits, *again) for s in splits])
    model, sample = clone(model), Sample.of(study)
    base, converged = _measure(model, study)
    losses = np.concatenate(base.losses[0])
    error, standard_error = sample.mean(losses), sample.standard_error(losses)
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        # The model's own warnings have been raised; those of fits it did not ask for are not its.
        warnings.simplefilter("ignore")
        curve, spread = _learning_curve(model, study), variance(model, study, base)
        tried = Trials(model, study, sample, base, converged)
        tasks = tried.tasks()
        for task in progress(tasks, len(tasks), "trying remedies"):
            task()
        constant = constant_losses(study, sample)

    predictions = np.concatenate(base.predictions[0])
    itself = Outcome(
        "the model", Change.SETTING, Recipe(model, "model"), losses, error, predictions
    )
    # A trial can turn out to be the model itself, under another name.
    outcomes = [o for o in tried.outcomes if o.change < Change.FAMILY or not _same(o, itself)]
    outcomes.sort(key=lambda outcome: outcome.error)
    best = min([itself, *outcomes], key=lambda outcome: outcome.error)
    reference = best.error if target_error is None else float(target_error)
    passed = winners(outcomes, losses, sample)
    evidence = Evidence(
        error=error,
        constant=sample.mean(constant),
        room=error - reference,
        sure_room=sample.lower_bound(
            losses - (best.losses if target_error is None else reference), ONE_STANDARD_ERROR
        ),
        variance=spread,
        targeted=target_error is not None,
        signal=bool(winners([itself, *outcomes], constant, sample)),
        beaten=bool(passed),
    )
    trials = {outcome: _trial(outcome, itself, sample) for outcome in outcomes}
    chosen = None if evidence.exact else choose(passed, sample)
    remedy = trials[chosen] if chosen else None
    # With no errors seen, the next row might still have been the first.
    least = evidence.constant / len(study.data.y)
    forecast = Forecast(curve, standard_error or least)
    verdict, reason = judge(evidence)
    found = _pitfalls(study, sample, [itself, best], converged)
    return Diagnosis(
        verdict=verdict,
        reason=reason,
        advice=advise(evidence, remedy, forecast.fall(4 * len(study.data.y)), warned=bool(found)),
        model=model,
        loss=study.metric.name,
        rows=len(study.data.y),
        features=int(np.prod(study.data.X.shape[1:])),
        splits=len(study.splits),
        train_error=float(base.train.mean()),
        validation_error=error,
        constant_error=evidence.constant,
        reference_error=reference,
        reference=best.name if target_error is None else "your target",
        trials=tuple(trials.values()),
        remedy=remedy,
        learning_curve=curve,
        validation_curve=tried.curve,
        forecast=forecast,
        class_errors=_class_errors(study, sample, predictions),
        warnings=tuple(found),
        skipped=tuple(tried.skipped),
    )


def _measure(model: Estimator, study: Study) -> tuple[Scores, bool]:
    """The model's own scores, and whether every fit converged."""
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        base = study.over_values(model, keep=True)
    if base.failures:
        raise ValueError(f"The model could not be scored on every split. {base.failures[0]}")
    others = [w for w in raised if not issubclass(w.category, ConvergenceWarning)]
    for warning in others:
        warnings.warn(warning.message, stacklevel=3)
    return base, len(others) == len(raised)


def _check(study: Study, target_error: Any) -> None:
    y = study.data.y
    if target_error is not None:
        check_amount(target_error, "target_error")
    if len(y) < MIN_ROWS:
        raise ValueError(f"A diagnosis needs at least {MIN_ROWS} rows, and there are {len(y)}.")
    if (y == y[0]).all():
        raise ValueError(f"The target is {y[0]} in every row, so there is nothing to predict.")


def _learning_curve(model: Estimator, study: Study) -> Curve:
    most = usual_rows(study.splits, study.in_time)
    sizes = [max(int(share * most), min(5, most)) for share in CURVE_SHARES]
    return curve_over_sizes(study, model, sizes)


def constant_losses(study: Study, sample: Sample) -> Array:
    """The loss on each row of the best prediction that ignores the features."""
    blank = replace(study.data, X=np.zeros((len(study.data.y), 1)), pairwise=False)
    study = replace(study, data=blank, n_jobs=1)
    if blank.classes is None:
        scores = study.over_values(DummyRegressor(), "strategy", ["mean", "median"], keep=True)
    else:
        scores = study.over_values(DummyClassifier(), keep=True)
    return min((np.concatenate(losses) for losses in scores.losses), key=sample.mean)


def _same(one: Outcome, other: Outcome) -> bool:
    return one.predictions.shape == other.predictions.shape and bool(
        np.allclose(one.losses, other.losses, rtol=1e-6, atol=0)
    )


def _trial(outcome: Outcome, itself: Outcome, sample: Sample) -> Trial:
    gains, recipe = itself.losses - outcome.losses, outcome.recipe
    gain, low, high = sample.mean(gains), sample.lower_bound(gains), -sample.lower_bound(-gains)
    gain, low, high = (0.0 if abs(x) < EXACT * abs(itself.error) else x for x in (gain, low, high))
    return Trial(outcome.name, clone(recipe.value), recipe.code, outcome.error, gain, low, high)


def _class_errors(study: Study, sample: Sample, predictions: Array) -> dict[str, float]:
    if study.data.classes is None or not study.metric.on_predictions:
        return {}
    y = study.data.y[sample.rows]
    shares = pd.Series(predictions != y).groupby(y).mean().sort_values(ascending=False)
    return {str(label): float(share) for label, share in shares.items()}


def _pitfalls(study: Study, sample: Sample, fits: list[Outcome], converged: bool) -> list[str]:
    data, classify = study.data, study.data.classes is not None
    misses = np.full((len(fits), len(data.y)), np.nan)
    for miss, fit in zip(misses, fits, strict=True):
        miss[sample.rows] = fit.losses if classify else data.y[sample.rows] - fit.predictions
    X = np.zeros((len(data.y), 1)) if data.pairwise else data.X
    found = [
        *pitfalls.column_pitfalls(X, data.y, classify, grouped=data.groups is not None),
        *pitfalls.duplicate_rows(data.X, data.y, study.splits),
        *pitfalls.time_order(X, data.y, classify, study.splits, list(misses)),
        *(
            pitfalls.rare_classes(
                data.y, study.metric.counts_mistakes and not study.metric.balanced
            )
            if classify
            else []
        ),
        *([] if classify else pitfalls.wild_rows(data.y, sample.rows, [f.losses for f in fits])),
    ]
    return found if converged else [*found, pitfalls.NOT_CONVERGED]
