"""Checking and seeding a model's parameters, always on a copy."""

import copy
from collections.abc import Iterable, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

import numpy as np
from sklearn.base import clone

from biasvar._inputs import Array, Estimator


def check_sweep(model: Estimator, param: str | None, values: Any) -> list[Any]:
    """The values to try, once the model is known to accept them. [None] if nothing is swept."""
    if param is None:
        if values is not None:
            raise ValueError("values needs param, the name of the parameter that takes them.")
        _validate(model)
        return [None]
    params = model.get_params()
    if param not in params:
        nested = [name for name in params if name.endswith(f"__{param}")]
        near = nested or get_close_matches(str(param), params, n=1)
        hint = f"Did you mean {near[0]!r}?" if near else f"It has {', '.join(params)}."
        raise ValueError(f"{type(model).__name__} has no parameter {param!r}. {hint}")
    if isinstance(values, str) or not isinstance(values, Iterable) or not (values := list(values)):
        raise ValueError(f"values must list at least one value for {param}, not {values!r}.")
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    owner, _, name = param.rpartition("__")
    trial = copy.copy(params[owner] if owner else model)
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


def seeded(model: Estimator, seed: int) -> Estimator:
    """An unfitted copy of the model, with each unset `random_state` set."""
    model = clone(model)
    unset = [part for part in random_parts(model) if part.random_state is None]
    for offset, part in enumerate(unset):  # or the members of an ensemble could be identical
        part.random_state = seed + offset
    return model


def random_parts(model: Estimator) -> list[Estimator]:
    """The model and the estimators inside it, so far as they take a `random_state`."""
    params = model.get_params()
    owners = [name.rpartition("__") for name in params]
    parts = [params.get(owner, model) for owner, _, name in owners if name == "random_state"]
    return [part for part in parts if hasattr(part, "random_state")]


def _validate(model: Estimator) -> None:
    with suppress(AttributeError):  # not every estimator declares its constraints
        model._validate_params()
