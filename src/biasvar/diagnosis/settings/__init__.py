"""What each estimator's parameters mean: a table for each library, keyed by class name.

A key is the class's public module and its name, so nothing optional is imported. The first
class along an estimator's MRO that has an entry speaks for it.
"""

from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

from biasvar._engine.estimators import is_estimator, lineage
from biasvar._inputs import Estimator
from biasvar.diagnosis.settings import catboost, lightgbm, own, scikit_learn, skorch, xgboost
from biasvar.diagnosis.settings.rules import Kind
from biasvar.diagnosis.settings.unknown import UNKNOWN

KINDS = {
    name: kind
    for library in (scikit_learn, xgboost, lightgbm, catboost, skorch, own)
    for name, kind in library.KINDS.items()
}


def kind_of(estimator: Estimator) -> Kind:
    """The entry for this estimator's class, or for its nearest ancestor that has one."""
    paths = (name.rpartition(".") for name in lineage(estimator))
    names = (f"{public(module)}.{name}" for module, _, name in paths)
    return next((KINDS[name] for name in names if name in KINDS), UNKNOWN)


def public(module: str) -> str:
    """A module's name, less the private parts that libraries rename."""
    return module.partition("._")[0]


def own_params(estimator: Estimator) -> dict[str, Any]:
    """The estimator's own parameters, with NumPy's numbers as Python's."""
    return {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in estimator.get_params(deep=False).items()
    }


def parts_of(model: Estimator) -> dict[str, Estimator]:
    """The model and every estimator that it fits, by the prefix of their parameters' full names."""
    params = {f"{name}__": value for name, value in model.get_params().items()}
    found = {"": model} | {k: v for k, v in params.items() if is_estimator(v) and hasattr(v, "fit")}
    frozen = tuple(prefix for prefix, part in found.items() if isinstance(part, FrozenEstimator))
    return {k: part for k, part in found.items() if k in frozen or not k.startswith(frozen)}
