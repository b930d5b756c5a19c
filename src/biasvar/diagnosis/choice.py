"""Pick the remedy to recommend, if any."""

from biasvar._inputs import Array
from biasvar.diagnosis.trials import Outcome
from biasvar.diagnosis.uncertainty import LEVEL, Sample

# The chance that the luckiest trial would pass, were every one exactly as good as the model.
FALSE_ALARMS = 0.2
SMALLEST_GAIN = 0.02  # as a share of the error; less is not worth a change
EQUAL = 0.03  # remedies whose errors are this close, as a share, are equals


def winners(outcomes: list[Outcome], losses: Array, sample: Sample) -> list[Outcome]:
    """The outcomes that beat these losses by more than the luckiest of so many would."""
    if not outcomes:
        return []
    chance = sample.chance_for_each([losses - o.losses for o in outcomes], FALSE_ALARMS)
    chance, error = min(chance, (1 - LEVEL) / 2), sample.mean(losses)
    return [
        o
        for o in outcomes
        if error - o.error > SMALLEST_GAIN * abs(error)
        and sample.lower_bound(losses - o.losses, chance) > 0
    ]


def choose(passed: list[Outcome], sample: Sample) -> Outcome | None:
    """The smallest change that is as good as the best."""
    if not passed:
        return None
    lowest = min(passed, key=lambda o: o.error)
    close = [
        o
        for o in passed
        if o.guide is not None
        and o.error - lowest.error <= sample.standard_error(o.losses - lowest.losses)
    ]
    best = min(close, key=lambda o: o.guide or 0, default=lowest)

    def equals_best(outcome: Outcome) -> bool:
        if outcome.guide is None or best.guide is None:
            return outcome.error <= best.error + EQUAL * abs(best.error)
        return outcome.guide <= best.guide + EQUAL * abs(best.guide)

    return min(filter(equals_best, passed), key=lambda o: (o.change, o.error))
