"""The verdict on the evidence, its reason, and the advice."""

from typing import Literal

from biasvar._printing import quoted
from biasvar._printing import short_number as number
from biasvar.diagnosis.calibration import (
    DOMINANT,
    SEEN_ROOM,
    SMALL_VARIANCE,
    SURE_ROOM,
    WORTH_MORE_DATA,
)
from biasvar.diagnosis.evidence import Evidence

Verdict = Literal["high bias", "high variance", "both", "good fit", "cannot tell"]


def judge(e: Evidence) -> tuple[Verdict, str]:
    """The verdict and its reason."""
    error, reference, constant = (quoted(e.display, x) for x in (e.error, e.reference, e.constant))
    source = "the best that any trial reached" if e.source else "your target"
    against = f"{reference} for {source} and " if e.trials or not e.source else ""
    verdict, why = _against_trials(e) if e.source else _against_target(e)
    return verdict, (
        f"The validation {e.display.label} is {error}, against {against}{constant} for a "
        f"constant prediction. {why}"
    )


def advise(e: Evidence, warned: bool, available: int | None = None) -> str:
    """What to do next. `available` counts the examples of which those diagnosed are a sample."""
    caution = "Deal with the warnings first: they can change everything here. " if warned else ""
    if e.remedy:
        before, after = (quoted(e.display, x) for x in (e.error, e.remedy.validation_error))
        return (
            f"{caution}Remedy: {e.remedy.name}. On the same folds it "
            f"{'raised' if e.display.rises else 'lowered'} the {e.display.label} from {before} to "
            f"{after}. The best of many trials looks a little better than it is, so confirm it "
            "on a test set."
        )
    if e.exact:
        return (
            f"{caution}There is no error left to remove. Check that no feature gives the target "
            "away."
        )
    if not e.trials:
        return f"{caution}No remedy could be tried. {_on_more_data(e, available)}"
    return f"{caution}No remedy beat the noise in the validation error. " + _on_more_data(
        e,
        available,
        " What is left is noise or missing features, which this dataset cannot separate.",
    )


def _on_more_data(e: Evidence, available: int | None, otherwise: str = "") -> str:
    unused = available is not None and available > e.examples
    fall = e.forecast.fall(available if available and unused else 4 * e.examples)
    helps = e.signal and fall > WORTH_MORE_DATA
    effect = f"lower the error ({e.display.error_label})" if e.display.rises else "lower the error"
    if not unused:
        if helps:
            return f"More data should help: four times as much would {effect} by about {fall:.0%}."
        return f"More data is unlikely to help this model much.{otherwise}"
    used = f"This diagnosis used {e.examples:,} of your {available:,} examples"
    if helps:
        return f"{used}: training on them all would {effect} by about {fall:.0%}."
    return f"{used}. The rest are unlikely to help this model much, but may reveal a smaller gain."


def _against_target(e: Evidence) -> tuple[Verdict, str]:
    if e.room <= 0:
        return "good fit", "The model meets the target."
    if e.sure_room < 0:
        return "cannot tell", "The model misses the target by less than luck could explain."
    return _blame(e)


def _against_trials(e: Evidence) -> tuple[Verdict, str]:
    size = abs(e.error)
    if e.exact:
        return "good fit", "The model makes no error on the validation examples."
    if not e.trials:
        return "cannot tell", (
            "No trial could be run, so nothing shows what error is within reach: give a target "
            "error."
        )
    steady = e.variance < SMALL_VARIANCE * size
    if not e.signal and (steady or e.sure_room < e.room / 2):
        return "cannot tell", (
            "No model clearly beat the constant: either the features say little about the "
            "target, or there are too few examples to show what they say."
        )
    if steady and e.sure_room < SURE_ROOM * size and e.room < SEEN_ROOM * size:
        return "good fit", "No trial did much better, and fits on different training sets agree."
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
            "training set. The rest is an error that the model makes whichever examples it sees."
        )
    moves = (
        "Fits on different training sets disagree, which costs about "
        f"{number(min(e.variance, abs(e.error)))}"
    )
    if e.variance > DOMINANT * bias:
        return "high variance", f"{moves}: the model follows the noise in the examples it sees."
    return "both", f"{moves}, and about {number(bias)} more is an error that they all share."
