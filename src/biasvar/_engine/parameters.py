"""Checks on a model's hyperparameters and on the values to try for one of them."""

import copy
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from inspect import signature
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from biasvar._engine.estimators import is_estimator
from biasvar._engine.failures import ModelError
from biasvar._errors import InputError
from biasvar._inputs import Array, Estimator


def check_sweep(model: Estimator, param: str | None, values: Any) -> list[Any]:
    """The values to try, once the model is known to accept them. [None] if nothing is swept."""
    if param is None:
        if values is not None:
            raise InputError("values needs param, the name of the hyperparameter that takes them.")
        _validate(model)
        return [None]
    owner, name = _owner(model, param)
    if isinstance(values, str) or not isinstance(values, Iterable) or not (values := list(values)):
        raise InputError(f"values must list at least one value for {param}, not {values!r}.")
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    trial = copy.copy(owner)
    # Numbers of one type are allowed over an interval, so its ends speak for them all.
    numbers = {type(value) for value in values} in ({int}, {float})
    for value in (np.min(values).item(), np.max(values).item()) if numbers else values:
        setattr(trial, name, value)
        _validate(trial)
    return values


def as_values(values: Sequence[Any] | Array) -> Array:
    """A flat array of the values: numeric if they all are numbers, else the objects as given."""
    if all(isinstance(v, int | float | np.number) and not isinstance(v, bool) for v in values):
        return np.array(values)
    return np.fromiter(values, dtype=object, count=len(values))


def describe(param: str | None, value: Any) -> str:
    """A setting as it reads in a message, such as `alpha=0.1`."""
    return "the model" if param is None else f"{param}={value!r}"


def _owner(model: Estimator, param: str) -> tuple[Estimator, str]:
    """The estimator that a hyperparameter belongs to, and its name there."""
    params = model.get_params()
    path, _, name = str(param).rpartition("__")
    owner = params.get(path) if path else model
    if is_estimator(owner):  # CatBoost lists only the hyperparameters that were set
        if param in params or _takes(type(owner), name):
            return owner, name
    elif param in params or (isinstance(owner, type) and _takes(owner, name)):
        # In skorch, `module__units` belongs to the net, which hands it to the class in `module`.
        path, _, prefix = path.rpartition("__")
        return params.get(path, model), f"{prefix}__{name}"
    nested = [known for known in params if known.endswith(f"__{param}")]
    near = nested or get_close_matches(str(param), params, n=1)
    hint = f"Did you mean {near[0]!r}?" if near else f"It has {', '.join(params) or 'none set'}."
    raise ModelError(f"{type(model).__name__} has no hyperparameter {param!r}. {hint}")


def _takes(kind: type, name: str) -> bool:
    argument = signature(kind).parameters.get(name)
    return argument is not None and argument.kind != argument.VAR_KEYWORD


def _validate(model: Estimator) -> None:
    check = getattr(type(model), "_validate_params", None)
    # scikit-learn's own check, which every estimator inherits, needs declared constraints.
    declared = check is not BaseEstimator._validate_params or hasattr(
        model, "_parameter_constraints"
    )
    if check is not None and declared:
        try:
            model._validate_params()
        except ValueError as refusal:
            raise ModelError(str(refusal)) from None
