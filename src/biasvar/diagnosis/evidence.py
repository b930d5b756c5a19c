"""The evidence: a run reduced to the numbers that a verdict and its advice rest on."""

from dataclasses import dataclass
from typing import Any

from biasvar._engine.estimators import unfitted
from biasvar._engine.stopping import stops_early
from biasvar._engine.study import Study
from biasvar._printing import Display
from biasvar.diagnosis.calibration import EXACT, ONE_STANDARD_ERROR
from biasvar.diagnosis.choice import choose, winners
from biasvar.diagnosis.code import as_code
from biasvar.diagnosis.forecast import Forecast
from biasvar.diagnosis.outcome import Outcome
from biasvar.diagnosis.run import Run
from biasvar.diagnosis.stopping import WithStoppingSet
from biasvar.diagnosis.uncertainty import Comparison


@dataclass(frozen=True)
class Trial:
    """One remedy, tried on the same folds as the model.

    Attributes
    ----------
    name : str
        The change in a few words, such as "more regularization (alpha=30)".
    model : estimator
        The changed model, unfitted.
    code : str
        One line of Python, imports included, that turns `model` into the changed model.
    validation_error : float
        The changed model's error.
    gain : float
        How far the validation error fell. A negative gain is harm.
    low, high : float
        A 90% interval for the gain.
    """

    name: str
    model: Any
    code: str
    validation_error: float
    gain: float
    low: float
    high: float


@dataclass(frozen=True)
class Evidence:
    """All are errors, or differences of errors, whatever way `display` quotes them."""

    display: Display
    favours_common: bool  # the metric counts mistakes, whichever class they fall on
    examples: int
    error: float
    constant: float
    reference: float
    source: str | None  # the model that reached the reference; None for the user's target
    sure_room: float  # the room, less one standard error
    variance: float
    signal: bool  # some model beat the constant by more than luck
    beaten: bool  # and some trial beat the model
    trials: tuple[Trial, ...]
    remedy: Trial | None
    forecast: Forecast

    @property
    def room(self) -> float:
        return self.error - self.reference

    @property
    def exact(self) -> bool:
        return _is_rounding(self.error, self.constant)


def weigh(
    run: Run, study: Study, comparison: Comparison, target_error: float | None = None
) -> Evidence:
    """Set the model against its trials, the constant and the target."""
    own, outcomes, best, constant = run.own, list(run.outcomes), run.best, run.constant
    reference = best.errors if target_error is None else target_error
    passed = winners(outcomes, own.errors, comparison)
    trials = {outcome: _trial(outcome, own, comparison, study.in_time) for outcome in outcomes}
    constant_error, examples = comparison.mean(constant), len(study.data.y)
    chosen = None if _is_rounding(own.error, constant_error) else choose(passed, comparison)
    # With no errors seen, the next example might still have been the first.
    standard_error = comparison.standard_error(own.errors) or constant_error / examples
    return Evidence(
        display=study.metric.display,
        favours_common=study.metric.counts_mistakes and not study.metric.balanced,
        examples=examples,
        error=own.error,
        constant=constant_error,
        reference=best.error if target_error is None else float(target_error),
        source=best.name if target_error is None else None,
        sure_room=comparison.lower_bound(own.errors - reference, ONE_STANDARD_ERROR),
        variance=run.variance,
        signal=bool(winners([own, *outcomes], constant, comparison)),
        beaten=bool(passed),
        trials=tuple(trials.values()),
        remedy=trials[chosen] if chosen else None,
        forecast=Forecast(run.learning_curve, standard_error),
    )


def _trial(outcome: Outcome, own: Outcome, comparison: Comparison, in_time: bool) -> Trial:
    gains = own.errors - outcome.errors
    found = comparison.mean(gains), comparison.lower_bound(gains), -comparison.lower_bound(-gains)
    gain, low, high = (0.0 if _is_rounding(value, own.error) else value for value in found)
    model = outcome.model
    if stops_early(model) and not isinstance(model, WithStoppingSet):
        model = WithStoppingSet(model, in_time)
    code = as_code(model, own.model)
    return Trial(outcome.name, unfitted(model), code, outcome.error, gain, low, high)


def _is_rounding(value: float, beside: float) -> bool:
    return abs(value) <= EXACT * abs(beside)
