"""A model's answers on the validation examples, and the score that ranks the families."""

from dataclasses import dataclass, replace

from sklearn.metrics import average_precision_score, roc_auc_score

from biasvar._engine.metrics import LOSSES, Metric
from biasvar._engine.responses import DECISIONS
from biasvar._engine.study import Study
from biasvar._inputs import Array, Estimator
from biasvar.diagnosis.remedies import Change
from biasvar.diagnosis.uncertainty import Comparison

RANKINGS = (roc_auc_score, average_precision_score)


@dataclass(frozen=True, eq=False)
class Outcome:
    """One model's error, its `errors` as a comparison takes them, and its responses."""

    name: str
    change: Change
    model: Estimator
    error: float
    errors: Array
    response: Array
    guide: float | None = None  # of another family, or a blend


def blends(metric: Metric) -> bool:
    """Whether class probabilities, which can be averaged, score as a family's own answers would.

    They do not where the metric reads more of a decision function than the order of its values.
    """
    if metric.classes is None or metric.methods[0] != DECISIONS[0]:
        return True
    return len(metric.classes) == 2 and metric.scorer.function in RANKINGS


def for_families(study: Study) -> Study:
    """The study, asking for class probabilities wherever they will do."""
    return study.with_probabilities() if blends(study.metric) else study


def guide(study: Study, comparison: Comparison, response: Array) -> float:
    """A family's error or, under a loss on labels, its Brier score, which luck moves far less."""
    metric, classes, held = study.metric, study.data.classes, comparison.held
    if classes is None or not metric.on_predictions or metric.per_row is None:
        return comparison.error(for_families(study).metric, response)
    brier = replace(LOSSES["brier"].over(classes), balanced=metric.balanced)
    return comparison.mean(brier.losses(held.y, response, held.weights))
