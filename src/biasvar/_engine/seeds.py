"""Seeds for whatever is random in a model, always set on a copy."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import Any

from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.preprocessing import TargetEncoder
from sklearn.utils.multiclass import type_of_target

from biasvar._engine.estimators import is_pipeline, parts, unfitted
from biasvar._inputs import Array, Estimator


def seeded(model: Estimator, seed: int) -> Estimator:
    """An unfitted copy of the model, with each unset `random_state` set."""
    model = unfitted(model)
    _seed(model, seed)
    return model


def random_parts(model: Estimator) -> list[Any]:
    """The estimators and splitters of a seeded model that take a `random_state`."""
    return [part for part in parts(model) if _takes_seed(part)]


def _seed(model: Estimator, seed: int) -> None:
    if is_pipeline(model):  # a step has the same seed in any pipeline, and on its own
        for _, step in model.steps:
            _seed(step, seed)
        return
    for part in parts(model):
        if isinstance(part, TargetEncoder) and isinstance(part.cv, int) and _shuffles_freely(part):
            part.cv = EncoderFolds(part.cv, part.target_type)
        if _draws_freely(getattr(part, "score_func", None)):  # a selector's mutual information
            part.score_func = partial(part.score_func, random_state=seed)
    unset = [part for part in random_parts(model) if part.random_state is None]
    for offset, part in enumerate(unset):  # or the members of an ensemble could be identical
        part.random_state = seed + offset


def _takes_seed(part: Any) -> bool:
    return hasattr(part, "random_state") and not isinstance(part.random_state, str)  # deprecated


def _draws_freely(function: Any) -> bool:
    seed = signature(function).parameters.get("random_state") if callable(function) else None
    return seed is not None and seed.default is None


def _shuffles_freely(encoder: TargetEncoder) -> bool:
    return getattr(encoder, "shuffle", True) is not False and not _takes_seed(encoder)


@dataclass
class EncoderFolds:
    """The folds that `TargetEncoder` makes from a number, but with a seed."""

    n_splits: int
    target_type: str
    random_state: int | None = None

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        target_type = type_of_target(y) if self.target_type == "auto" else self.target_type
        kind = KFold if target_type == "continuous" else StratifiedKFold
        return kind(self.n_splits, shuffle=True, random_state=self.random_state).split(X, y)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits
