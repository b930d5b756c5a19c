"""Turn the measurements into a verdict, its reason, and advice."""

from dataclasses import dataclass

from biasvar._printing import short_number as number
from biasvar.diagnosis.result import Trial, Verdict

# As shares of the validation error; all were tuned on simulated problems.
SURE_ROOM = 0.09  # a good fit has less room for improvement than this, beyond doubt
SEEN_ROOM = 0.2  # and less than this on the face of it
SMALL_VARIANCE = 0.12
WORTH_MORE_ROWS = 0.05
DOMINANT = 1.2  # how many times the other a term must be, to be named alone
EXACT = 1e-12  # an error this small, as a share of the constant's, is rounding


@dataclass(frozen=True)
class Evidence:
    """What a verdict rests on. `room` is the validation error less the reference."""

    error: float
    constant: float
    room: float
    sure_room: float  # less one standard error
    variance: float
    targeted: bool  # the reference is the user's target
    signal: bool  # some model beat the constant by more than luck
    beaten: bool  # and some trial beat the model

    @property
    def exact(self) -> bool:
        return abs(self.error) <= EXACT * abs(self.constant)


def judge(e: Evidence) -> tuple[Verdict, str]:
    """The verdict and its reason."""
    source = "your target" if e.targeted else "the best that any trial reached"
    errors = (
        f"The validation error is {number(e.error)}, against {number(e.error - e.room)} for "
        f"{source} and {number(e.constant)} for a constant prediction."
    )
    verdict, why = _against_target(e) if e.targeted else _against_trials(e)
    return verdict, f"{errors} {why}"


def advise(e: Evidence, remedy: Trial | None, fall: float, warned: bool) -> str:
    """What to do next. `fall` is the share of the error that four times the rows would remove."""
    caution = "Deal with the warnings first: they can change everything here. " if warned else ""
    return caution + _next_step(e, remedy, fall)


def _next_step(e: Evidence, remedy: Trial | None, fall: float) -> str:
    if remedy:
        return (
            f"Remedy: {remedy.name}. On the same folds it lowered the error from "
            f"{number(e.error)} to {number(remedy.validation_error)}. The best of "
            "many trials looks a little better than it is, so confirm it on a test set."
        )
    if e.exact:
        return "There is no error left to remove. Check that no feature gives the target away."
    nothing = "No remedy beat the noise in the validation error."
    if e.signal and fall > WORTH_MORE_ROWS:
        return (
            f"{nothing} More rows should help: four times as many would lower the error by "
            f"about {fall:.0%}."
        )
    return (
        f"{nothing} More rows are unlikely to help this model much. What is left is noise or "
        "missing features, which this table cannot separate."
    )


def _against_target(e: Evidence) -> tuple[Verdict, str]:
    if e.room <= 0:
        return "good fit", "The model meets the target."
    if e.sure_room < 0:
        return "cannot tell", "The model misses the target by less than luck could explain."
    return _blame(e)


def _against_trials(e: Evidence) -> tuple[Verdict, str]:
    size = abs(e.error)
    if e.exact:
        return "good fit", "The model predicts the validation rows exactly."
    steady = e.variance < SMALL_VARIANCE * size
    if not e.signal and (steady or e.sure_room < e.room / 2):
        return "cannot tell", (
            "No model clearly beat the constant: either the features say little about the "
            "target, or there are too few rows to show what they say."
        )
    if steady and e.sure_room < SURE_ROOM * size and e.room < SEEN_ROOM * size:
        return "good fit", "No trial did much better, and fits on different rows agree."
    verdict, why = _blame(e)
    # Variance is measured directly, but bias only through a trial that does better.
    if (steady or verdict != "high variance") and not e.beaten and e.sure_room < e.room / 2:
        return "cannot tell", "A trial did better, but by no more than luck could explain."
    return verdict, why


def _blame(e: Evidence) -> tuple[Verdict, str]:
    bias = e.room - e.variance
    if bias > DOMINANT * e.variance:
        return "high bias", (
            f"Only about {number(e.variance)} of the difference comes from the luck of the "
            "training rows. The rest is a miss that the model makes whichever rows it sees."
        )
    moves = (
        "Fits on different training rows disagree, which costs about "
        f"{number(min(e.variance, abs(e.error)))}"
    )
    if e.variance > DOMINANT * bias:
        return "high variance", f"{moves}: the model follows the noise in the rows it sees."
    return "both", f"{moves}, and about {number(bias)} more is a miss that they all share."
