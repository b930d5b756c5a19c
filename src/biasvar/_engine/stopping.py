"""Early stopping for XGBoost, LightGBM and CatBoost, which expect to be handed a stopping set."""

from inspect import signature
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.metadata_routing import MetadataRequest

from biasvar._engine.estimators import CATBOOST, LIGHTGBM, XGBOOST, lineage, parts
from biasvar._engine.examples import Examples
from biasvar._engine.failures import ModelError, model_errors
from biasvar._engine.splits import nested_order
from biasvar._inputs import Data, Estimator, first_seen_codes

SHARE = 0.2  # of the training examples
SWITCHES = {
    XGBOOST: ("early_stopping_rounds",),
    LIGHTGBM: (
        "early_stopping_round",
        "early_stopping_rounds",
        "early_stopping",
        "n_iter_no_change",
    ),
    CATBOOST: ("early_stopping_rounds", "od_wait", "od_pval", "od_type", "use_best_model"),
}
LIBRARIES = ("xgboost", "lightgbm", "catboost")
STOPPING_CALLBACK = "xgboost.callback.EarlyStopping"


def stops_early(model: Estimator) -> bool:
    """Whether the model is, or holds, a booster that may need a stopping set."""
    return bool(stoppers(model))


def stoppers(model: Estimator) -> list[Estimator]:
    """The boosters in a model that are set to stop early, or that a search may set to."""
    inside = list(parts(model))
    boosters = [part for part in inside if _has_library_fit(part)]
    searched = {name for part in inside for name in _searched(part)} if boosters else set()
    return [b for b in boosters if _is_set_to_stop(b) or searched & {*_switches(b), "callbacks"}]


def needs_stopping_set(part: Estimator) -> bool:
    return _has_library_fit(part) and _is_set_to_stop(part)


def _switches(part: Any) -> list[str]:
    return [name for kind in lineage(part) for name in SWITCHES.get(kind, ())]


def _has_library_fit(part: Any) -> bool:
    """A booster's subclass with a `fit` of its own is taken to see to its stopping set."""
    return bool(_switches(part)) and part.fit.__module__.partition(".")[0] in LIBRARIES


def _searched(part: Any) -> list[str]:
    """The short names of the hyperparameters in a search's grids."""
    grids = getattr(part, "param_grid", None) or getattr(part, "param_distributions", None)
    grids = grids if isinstance(grids, list | tuple) else [grids]
    return [key.rpartition("__")[2] for grid in grids if isinstance(grid, dict) for key in grid]


def _is_set_to_stop(part: Estimator) -> bool:
    params = part.get_params()
    by_callback = any(STOPPING_CALLBACK in lineage(c) for c in params.get("callbacks") or ())
    return by_callback or any(params.get(name) not in (None, 0, -1) for name in _switches(part))


def hold_out(examples: Examples, classify: bool) -> tuple[Examples, Examples]:
    """Examples to fit, and a stopping set: the latest, or else whole groups or a fair sample."""
    y, count = np.ravel(examples.y), len(examples.y)
    held = np.zeros(count, dtype=bool)
    cut = count - max(1, round(SHARE * count))
    if examples.in_time:
        held[cut:] = True
    else:
        groups = None if examples.groups is None else first_seen_codes(examples.groups)
        groups = groups if groups is not None and groups.any() else None  # one cannot be split
        classes = np.unique(y) if classify and groups is None else None
        # Which examples a fit is given is already random, so this draw needs no seed of its own.
        rng = np.random.default_rng(0)
        order = nested_order(np.arange(count), Data(None, y, groups, classes), rng)
        held[order[cut:]] = True
        if groups is not None:
            held = np.isin(groups, groups[held]) & (groups != groups[order[0]])
    if classify:  # a booster cannot be scored on a class that it never saw
        held &= np.isin(y, y[~held])
    if held.all() or not held.any():
        raise ModelError(f"{count} examples are too few to spare a stopping set")
    return examples[np.flatnonzero(~held)], examples[np.flatnonzero(held)]


def stopping_arguments(booster: Estimator, kept: Examples, held: Examples) -> dict[str, Any]:
    """The arguments of `fit` that hand over a stopping set, in the booster's own spelling."""
    weights = None if held.weights is None else [held.weights]
    if XGBOOST in lineage(booster):
        return {"eval_set": [(held.X, held.y)], "sample_weight_eval_set": weights, "verbose": False}
    if LIGHTGBM in lineage(booster):
        from lightgbm import LGBMModel

        if "eval_X" not in signature(LGBMModel.fit).parameters:  # before LightGBM 4.7
            return {"eval_set": [(held.X, held.y)], "eval_sample_weight": weights}
        # It numbers the classes of y, and of an `eval_set`, but leaves `eval_y` as it is.
        y = np.searchsorted(np.unique(kept.y), held.y) if is_classifier(booster) else held.y
        return {"eval_X": (held.X,), "eval_y": (y,), "eval_sample_weight": weights}
    from catboost import Pool

    params = booster.get_params()
    columns = {
        key: params.get(key) for key in ("cat_features", "text_features", "embedding_features")
    }
    with model_errors():
        return {"eval_set": Pool(held.X, held.y, weight=held.weights, **columns)}


def let_stop_itself(booster: Estimator, in_time: bool, grouped: bool) -> None:
    """Make a booster, and its clones, hold out a stopping set when a meta-estimator fits it."""
    kind, by_group = type(booster), grouped and not in_time

    def fit(
        self: Estimator, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, **given: Any
    ) -> Estimator:
        # Its wrapper may have arguments of its own, such as a stopping set.
        if given or not _is_set_to_stop(self):
            return kind.fit(self, X, y, sample_weight=sample_weight, **given)
        if by_group and (groups is None or len(groups) != len(y)):
            raise ModelError(
                f"{kind.__name__} cannot hold out whole groups to stop early on, because a "
                "wrapper or a sampler before it does not pass groups on."
            )
        weights = None if sample_weight is None else np.asarray(sample_weight)
        examples = Examples(X, np.asarray(y), weights, groups, in_time)
        kept, held = hold_out(examples, is_classifier(self))
        arguments = stopping_arguments(self, kept, held)
        return kind.fit(self, kept.X, kept.y, sample_weight=kept.weights, **arguments)

    def get_metadata_routing(self: Estimator) -> MetadataRequest:
        request = MetadataRequest(owner=kind.__name__)
        request.fit.add_request(param="groups", alias=True)
        request.fit.add_request(param="sample_weight", alias=True)
        request.score.add_request(param="sample_weight", alias="sample_weight" in scored)
        return request

    scored = signature(kind.score).parameters
    asking = {"get_metadata_routing": get_metadata_routing, "_stops_by_group": True}
    booster.__class__ = type(kind.__name__, (kind,), {"fit": fit, **(asking if by_group else {})})
