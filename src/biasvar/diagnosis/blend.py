"""An average of families, chosen from their validation responses. Nothing is refitted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sklearn.ensemble import VotingClassifier, VotingRegressor

from biasvar._engine.study import Study
from biasvar._inputs import Array
from biasvar.diagnosis.anatomy import Steps, chain
from biasvar.diagnosis.calibration import BLEND_SIZE
from biasvar.diagnosis.outcome import Outcome, blends, for_families, guide
from biasvar.diagnosis.remedies import Change
from biasvar.diagnosis.uncertainty import Comparison


@dataclass(frozen=True, eq=False)
class Member:
    """A family at its best: the steps that all families share, its own, and its responses."""

    name: str
    shared: Steps
    steps: Steps
    response: Array


def blend(members: Sequence[Member], study: Study, comparison: Comparison) -> Iterator[Outcome]:
    """Add, one at a time, the family that most improves the average. One alone is no blend."""
    picks: Counter[Member] = Counter()
    total: Any = 0
    if not (members and blends(study.metric)):
        return
    for size in range(1, BLEND_SIZE + 1):
        guides = {m: guide(study, comparison, (total + m.response) / size) for m in members}
        best = min(guides, key=guides.__getitem__)
        picks[best] += 1
        total = total + best.response
    if len(picks) < 2:
        return
    named, weights = [(m.name, chain(*m.steps)) for m in picks], list(picks.values())
    if study.data.classes is None:
        voting = VotingRegressor(named, weights=weights)
    else:
        voting = VotingClassifier(named, voting="soft", weights=weights)
    name, average = f"blend ({' + '.join(m.name for m in picks)})", total / BLEND_SIZE
    errors, model = (
        comparison.errors(for_families(study).metric, average),
        chain(*best.shared, voting),
    )
    yield Outcome(name, Change.BLEND, model, comparison.mean(errors), errors, average, guides[best])
