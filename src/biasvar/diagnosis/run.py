"""The run: score the model, and then every candidate of a plan, on the same splits."""

import warnings
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from biasvar._engine.caught import caught_warnings
from biasvar._engine.failures import ModelError
from biasvar._engine.parameters import as_values
from biasvar._engine.progress import progress
from biasvar._engine.splits import usual_rows
from biasvar._engine.study import Scores, Study
from biasvar._inputs import Array, Estimator
from biasvar.curves import Curve
from biasvar.curves.observed import curve_over_sizes
from biasvar.diagnosis.blend import Member, blend
from biasvar.diagnosis.constant import constant_errors
from biasvar.diagnosis.outcome import Outcome, guide
from biasvar.diagnosis.plan import Plan, Sweep
from biasvar.diagnosis.remedies import Change
from biasvar.diagnosis.uncertainty import Comparison
from biasvar.diagnosis.variance import variance

CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)  # of the training examples


@dataclass(frozen=True)
class Baseline:
    """The model's own scores, and what its fits said if they did not converge."""

    model: Estimator
    scores: Scores
    unconverged: tuple[str, ...]


@dataclass(frozen=True)
class Run:
    """Everything that was fitted. `outcomes` has the best of each remedy, lowest error first."""

    own: Outcome
    outcomes: tuple[Outcome, ...]
    skipped: tuple[str, ...]
    constant: Array  # its errors
    variance: float
    learning_curve: Curve
    validation_curve: Curve | None

    @property
    def best(self) -> Outcome:
        return min([self.own, *self.outcomes], key=lambda outcome: outcome.error)


class _Swept(NamedTuple):
    outcomes: list[Outcome]
    members: list[Member]
    skipped: list[str]
    curve: Curve | None


def measure(model: Estimator, study: Study) -> Baseline:
    """Score the model itself. Its warnings reach the caller, but for those on convergence."""
    with caught_warnings() as raised:
        scores = study.over_values(model, keep=True)
    if scores.failures:
        raise ModelError(f"The model could not be scored on every split. {scores.failures[0]}")
    unconverged = []
    for category, message in raised:
        if issubclass(category, ConvergenceWarning):
            unconverged.append(message)
        else:
            warnings.warn(message, category, stacklevel=3)
    return Baseline(model, scores, tuple(unconverged))


def run_plan(plan: Plan, baseline: Baseline, study: Study, comparison: Comparison) -> Run:
    """Score each sweep and a blend of the families, and the model on fewer examples."""
    model, response = baseline.model, np.concatenate(baseline.scores.predictions[0])
    errors = comparison.errors(study.metric, response)
    own = Outcome("the model", Change.SETTING, model, comparison.mean(errors), errors, response)
    swept, curve, threads = list[_Swept](), None, ThreadpoolController()
    for sweep in progress(plan.sweeps, len(plan.sweeps), "trying remedies"):
        through = baseline if curve is None and sweep.current is not None else None
        # On matrices this narrow, NumPy's and SciPy's thread pools only get in each other's way.
        with threads.limit(limits=1 if sweep.change is Change.FAMILY else None, user_api="blas"):
            swept.append(_run_sweep(sweep, study, comparison, through))
        curve = curve or swept[-1].curve
    outcomes = [outcome for part in swept for outcome in part.outcomes]
    outcomes += blend([member for part in swept for member in part.members], study, comparison)
    most = usual_rows(study.splits, study.in_time)
    sizes = [max(int(share * most), min(5, most)) for share in CURVE_SHARES]
    return Run(
        own=own,
        outcomes=tuple(sorted((o for o in outcomes if _is_new(o, own)), key=lambda o: o.error)),
        skipped=(*plan.skipped, *(reason for part in swept for reason in part.skipped)),
        constant=constant_errors(study, comparison),
        variance=variance(model, study, baseline.scores),
        learning_curve=curve_over_sizes(study, model, sizes),
        validation_curve=curve,
    )


def _run_sweep(
    sweep: Sweep, study: Study, comparison: Comparison, through: Baseline | None
) -> _Swept:
    """With a baseline, training errors are measured too, for a curve that passes through it."""
    candidates, metric, family = sweep.candidates, sweep.study.metric, sweep.change is Change.FAMILY
    scores, found = _scores(sweep, train=through is not None), _Swept([], [], [], None)
    for remedy, rivals in groupby(range(len(candidates)), lambda i: candidates[i].remedy):
        places = list(rivals)
        responses = {
            i: np.concatenate(scores.predictions[i]) for i in places if i not in scores.failures
        }
        if not responses:
            found.skipped.append(f"{remedy}: {scores.failures[places[0]]}")
            continue
        ranks = {
            i: guide(study, comparison, response) if family else comparison.error(metric, response)
            for i, response in responses.items()
        }
        i = min(ranks, key=ranks.__getitem__)
        best, response, rank = candidates[i], responses[i], ranks[i] if family else None
        errors = comparison.errors(metric, response)
        error = comparison.mean(errors)
        found.outcomes.append(
            Outcome(best.name, sweep.change, best.model, error, errors, response, rank)
        )
        if family:
            found.members.append(Member(remedy, sweep.shared, best.steps, response))
    if through and found.outcomes:
        return found._replace(curve=_curve(sweep, scores, through.scores))
    return found


def _is_new(outcome: Outcome, own: Outcome) -> bool:
    """Another family can turn out to be the model itself, under another name."""
    return (
        outcome.change < Change.FAMILY
        or outcome.response.shape != own.response.shape
        or not np.allclose(outcome.errors, own.errors, rtol=1e-6, atol=0)
    )


def _scores(sweep: Sweep, train: bool) -> Scores:
    values = [candidate.value for candidate in sweep.candidates] if sweep.param else None
    try:
        return sweep.study.over_values(sweep.rest, sweep.param, values, train=train, keep=True)
    except ModelError as refusal:  # of the weights, the metric or a value
        reasons = dict.fromkeys(range(len(sweep.candidates)), str(refusal))
        return Scores(np.empty(0), np.empty(0), reasons)


def _curve(sweep: Sweep, scores: Scores, own: Scores) -> Curve:
    values = as_values([sweep.current, *(candidate.value for candidate in sweep.candidates)])
    good = [i for i in np.argsort(values) if i - 1 not in scores.failures]
    return Curve.of_errors(
        values[good],
        np.vstack([own.train, scores.train])[good],
        np.vstack([own.validation, scores.validation])[good],
        str(sweep.param).rpartition("__")[2],
        sweep.study.metric.display,
    )
