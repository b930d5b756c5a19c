"""Pick the remedy to recommend, if any."""

from biasvar._inputs import Array
from biasvar.diagnosis.calibration import EQUAL, FALSE_ALARMS, LEVEL, SMALLEST_GAIN
from biasvar.diagnosis.outcome import Outcome
from biasvar.diagnosis.uncertainty import Comparison


def winners(outcomes: list[Outcome], errors: Array, comparison: Comparison) -> list[Outcome]:
    """The outcomes that beat these errors by more than the luckiest of so many would."""
    if not outcomes:
        return []
    chance = comparison.chance_for_each([errors - o.errors for o in outcomes], FALSE_ALARMS)
    chance, error = min(chance, (1 - LEVEL) / 2), comparison.mean(errors)
    return [
        o
        for o in outcomes
        if error - o.error > SMALLEST_GAIN * abs(error)
        and comparison.lower_bound(errors - o.errors, chance) > 0
    ]


def choose(passed: list[Outcome], comparison: Comparison) -> Outcome | None:
    """The smallest change that is as good as the best."""
    if not passed:
        return None
    lowest = min(passed, key=lambda o: o.error)
    close = [
        o
        for o in passed
        if o.guide is not None
        and o.error - lowest.error <= comparison.standard_error(o.errors - lowest.errors)
    ]
    best = min(close, key=lambda o: o.guide or 0, default=lowest)

    def equals_best(outcome: Outcome) -> bool:
        if outcome.guide is None or best.guide is None:
            return outcome.error <= best.error + EQUAL * abs(best.error)
        return outcome.guide <= best.guide + EQUAL * abs(best.guide)

    return min(filter(equals_best, passed), key=lambda o: (o.change, o.error))
