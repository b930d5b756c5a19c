"""The remedies that keep the user's model: its settings, and steps around its last one."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from sklearn import ensemble, feature_selection
from sklearn.base import is_classifier
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import BaseDecisionTree

from biasvar._inputs import Estimator
from biasvar.diagnosis.preparation import Features
from biasvar.diagnosis.recipes import Recipe, call, last_step
from biasvar.diagnosis.settings import Setting, settings

MAX_SETTINGS = 4
MAX_BAGGED_ROWS = 5000  # beyond this, only trees are quick enough to fit many times


class Change(IntEnum):
    """How much a remedy asks of the user, least first."""

    SETTING = 0
    STEP = 1
    FAMILY = 2
    BLEND = 3


@dataclass(frozen=True)
class Sweep:
    """A remedy: steps to follow a preparation, with values to try for a parameter of one."""

    name: str
    change: Change
    steps: tuple[Recipe, ...]
    param: str | None = None
    values: tuple[Any, ...] = (None,)
    swept: int = -1  # the step that has the parameter


def model_settings(model: Estimator, features: Features, converged: bool) -> list[Setting]:
    """The settings of the model and of its parts, later parts first, by their full names."""
    parts = {"": model} | {
        f"{name}__": part for name, part in model.get_params().items() if hasattr(part, "fit")
    }
    found = [
        setting.within(prefix)
        for prefix, part in reversed(parts.items())
        if hasattr(part, "get_params") and not isinstance(part, type)
        for setting in settings(part, features.rows, features.width, features.balanced, converged)
        if setting.simpler or setting.richer
    ]
    return found[:MAX_SETTINGS]


def added_steps(model: Estimator, features: Features) -> Iterator[Sweep]:
    """Remedies around the model's last step, which receives these features."""
    last, classify = last_step(model), is_classifier(model)
    if not features.numeric:
        return
    if type(last.value) is LinearRegression:
        steps = (call(StandardScaler, with_mean=not features.sparse), call(Ridge))
        yield Sweep("more regularisation", Change.STEP, steps, "alpha", (0.01, 0.1, 1, 10, 100))
    kind = type(last.value)
    is_ensemble = any(word in kind.__module__ for word in ("ensemble", "xgboost", "lightgbm"))
    is_tree = isinstance(last.value, BaseDecisionTree)
    if features.complete and features.width > 1:
        score = feature_selection.f_classif if classify else feature_selection.f_regression
        counts = {min(features.width // 2, 100), min(max(1, features.width // 5), 10)}
        kept = (max(counts),) if is_ensemble else tuple(sorted(counts))
        steps = (call(feature_selection.SelectKBest, score), last)
        yield Sweep("fewer features", Change.STEP, steps, "k", kept, swept=0)
    # Trees find products by themselves, and a fit on them all is slow.
    if features.can_square and not (is_ensemble or is_tree or features.large):
        yield Sweep("polynomial features", Change.STEP, (*squares(), call(StandardScaler), last))
    if is_tree or (features.rows <= MAX_BAGGED_ROWS and not is_ensemble):
        bagging = ensemble.BaggingClassifier if classify else ensemble.BaggingRegressor
        share = min(0.5, round(MAX_BAGGED_ROWS / features.rows, 3))
        size = 25 if is_tree else 6
        bagged = call(bagging, last, size, max_samples=share, bootstrap=False, random_state=0)
        yield Sweep("bagging", Change.STEP, (bagged,))


def squares() -> tuple[Recipe, Recipe]:
    """Steps that add the squares and products of the scaled features."""
    return call(StandardScaler), call(PolynomialFeatures, 2, include_bias=False)
