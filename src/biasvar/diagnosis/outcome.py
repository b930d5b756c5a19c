"""A model's answers on the validation examples, and the score that ranks the families."""

from dataclasses import dataclass, replace

from biasvar._engine.metrics import LOSSES, Metric
from biasvar._engine.study import Study
from biasvar._inputs import Array, Estimator
from biasvar.diagnosis.remedies import Change
from biasvar.diagnosis.uncertainty import Comparison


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


def family_metric(study: Study) -> Metric:
    """The study's metric for what the families answer with: probabilities, if there are classes."""
    return study.metric if study.data.classes is None else study.metric.with_probabilities()


def guide(study: Study, comparison: Comparison, response: Array) -> float:
    """A family's error or, under a loss on labels, its Brier score, which luck moves far less."""
    metric, classes, held = study.metric, study.data.classes, comparison.held
    if classes is None or not metric.on_predictions or metric.per_row is None:
        return comparison.error(family_metric(study), response)
    brier = replace(LOSSES["brier"].over(classes), balanced=metric.balanced)
    return comparison.mean(brier.losses(held.y, response, held.weights))
