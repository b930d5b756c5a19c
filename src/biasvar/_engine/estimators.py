"""What a model is made of, found without importing the library that it comes from."""

import copy
from collections.abc import Iterable, Iterator
from functools import cache
from inspect import signature
from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from biasvar._inputs import Estimator

PIPELINES = ("sklearn.pipeline.Pipeline", "imblearn.pipeline.Pipeline")
XGBOOST, LIGHTGBM = "xgboost.sklearn.XGBModel", "lightgbm.sklearn.LGBMModel"
CATBOOST = "catboost.core.CatBoost"


def lineage(part: Any) -> tuple[str, ...]:
    """The qualified names of an object's class and of those it inherits from, its own first."""
    kind: type = type(part)
    return _names(kind)


def is_pipeline(model: Estimator) -> bool:
    """Whether the model is known to do no more than run its steps in turn."""
    return lineage(model)[0] in PIPELINES


def is_estimator(part: Any) -> bool:
    return hasattr(part, "get_params") and not isinstance(part, type)


def is_splitter(part: Any) -> bool:
    return hasattr(part, "get_n_splits") and not isinstance(part, type)


def stops_by_group(part: Any) -> bool:
    """Whether the part is a booster that has been made to ask for groups, to stop early on."""
    return getattr(type(part), "_stops_by_group", False)


def hyperparameters(model: Estimator) -> frozenset[str]:
    """The names of the arguments of a model's constructor."""
    kind: type = type(model)
    return _arguments(kind)


def members(model: Any) -> Iterator[Any]:
    """The estimators and splitters that are a model's hyperparameters, or listed in them.

    A frozen estimator is left out, since it is never fitted and copies share it.
    """
    if is_estimator(model) and not isinstance(model, FrozenEstimator):
        # Attributes are far quicker to read than `get_params`.
        names = hyperparameters(model)
        yield from _among([value for name, value in vars(model).items() if name in names])


def parts(model: Any) -> Iterator[Any]:
    """Every estimator and splitter in a model, each after its own members."""
    for part in _among([model]):
        for member in members(part):
            yield from parts(member)
        yield part


def unfitted(model: Estimator) -> Estimator:
    """Like scikit-learn's `clone`, which refuses a CatBoost model that is given a list."""
    rebuilt: dict[int, Any] = {
        id(part): _Rebuilt(part) for part in parts(model) if CATBOOST in lineage(part)
    }
    return clone(copy.deepcopy(model, rebuilt) if rebuilt else model, safe=False)


class _Rebuilt:
    def __init__(self, model: Estimator) -> None:
        self.model = model

    def __sklearn_clone__(self) -> Estimator:
        return type(self.model)(**self.model.get_params())


def _among(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if value is None or isinstance(value, str | int | float | FrozenEstimator):
            continue
        if isinstance(value, list | tuple | dict):
            yield from _among(value.values() if isinstance(value, dict) else value)
        elif is_estimator(value) or is_splitter(value):
            yield value


@cache
def _arguments(kind: type) -> frozenset[str]:
    return frozenset(signature(kind).parameters)


@cache
def _names(kind: type) -> tuple[str, ...]:
    return tuple(f"{base.__module__}.{base.__qualname__}" for base in kind.__mro__)
