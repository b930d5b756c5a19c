"""The settings that the networks accept, checked before any training."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from biasvar._inputs import is_amount, is_count
from biasvar.nn.network import ACTIVATIONS
from biasvar.nn.optimizers import OPTIMIZERS

_COUNT = (is_count, "a whole number of at least 1")
_PENALTY = (is_amount, "a number of at least 0")
_FLAG = (lambda v: isinstance(v, bool | np.bool_), "True or False")

RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "hidden": (lambda v: all(map(is_count, widths(v))), "layer widths, such as (32, 32)"),
    "activation": (lambda v: v in list(ACTIVATIONS), " or ".join(map(repr, ACTIVATIONS))),
    "optimizer": (lambda v: v in list(OPTIMIZERS), " or ".join(map(repr, OPTIMIZERS))),
    "l1": _PENALTY,
    "l2": _PENALTY,
    "keep_prob": (lambda v: is_amount(v) and 0 < v <= 1, "above 0 and at most 1"),
    "batch_norm": _FLAG,
    "decouple": _FLAG,
    "epochs": _COUNT,
    "steps": _COUNT,
    "noise": _COUNT,
    "batch_size": _COUNT,
    "learning_rate": (lambda v: is_amount(v) and v > 0, "a number above 0"),
    "patience": (lambda v: v is None or is_count(v), "None or a whole number of at least 1"),
    "validation_fraction": (lambda v: is_amount(v) and 0 < v < 1, "between 0 and 1"),
}


def check_settings(settings: Mapping[str, Any]) -> None:
    """Refuse the first setting that breaks its rule."""
    for name, (allows, wanted) in RULES.items():
        if name in settings and not allows(settings[name]):
            raise ValueError(f"{name} must be {wanted}, not {settings[name]!r}.")
    if settings.get("batch_norm") and settings["batch_size"] == 1:
        raise ValueError("batch_norm needs a batch_size of at least 2.")


def widths(hidden: Any) -> tuple[int, ...]:
    """The hidden layers' widths, where a single number means one layer."""
    return tuple(hidden) if np.iterable(hidden) else (hidden,)


def generator(random_state: Any) -> np.random.Generator:
    """A NumPy generator from anything that scikit-learn takes as a random_state."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
