"""Hands weights and groups to the estimators, scorers and splitters inside a model."""

from collections.abc import Iterator
from contextlib import ExitStack
from inspect import signature
from typing import Any

from sklearn import config_context, model_selection
from sklearn.metrics import get_scorer
from sklearn.utils.metadata_routing import MetadataRequest, MetadataRouter

from biasvar._engine.estimators import is_estimator, is_splitter, parts
from biasvar._engine.examples import Examples
from biasvar._engine.failures import ModelError, model_errors
from biasvar._inputs import Estimator


def call(model: Estimator, method: str, examples: Examples, **arguments: Any) -> Any:
    """Call `fit` or `fit_transform`, with weights and groups for every part that takes them.

    The model is changed, so it must be a private copy.
    """
    extras, inside = {}, [] if examples.weights is examples.groups is None else list(parts(model))
    if examples.weights is not None and any(map(_takes_weights, inside)):
        extras["sample_weight"] = examples.weights.copy()
    if examples.groups is not None and _ask_for_groups(inside):
        extras["groups"] = examples.groups
    with ExitStack() as stack:
        if extras and len(inside) > 1:
            routed = _can_route(inside, "sample_weight" in extras)
            stack.enter_context(config_context(enable_metadata_routing=routed))
            if routed and "sample_weight" in extras:
                _ask_for_weights(inside)
        with model_errors():
            return getattr(model, method)(examples.X, examples.y, **extras, **arguments)


def check_takes_weights(model: Estimator) -> None:
    """Refuse, by name, a predictor or a sampler that would ignore the weights."""
    if (part := next(_deaf_to_weights(model), None)) is not None:
        raise ModelError(f"{type(part).__name__} takes no sample_weight, so it cannot be weighted.")


def _deaf_to_weights(model: Estimator) -> Iterator[Estimator]:
    for part in filter(is_estimator, parts(model)):
        if hasattr(part, "fit_resample") and not hasattr(part, "steps"):
            yield part
        elif hasattr(part, "predict") and not _takes_weights(part):
            members = [inner for inner in parts(part) if inner is not part]
            if not any(hasattr(member, "predict") for member in members):
                yield part


def _takes_weights(part: Any, method: str = "fit") -> bool:
    return hasattr(part, method) and "sample_weight" in signature(getattr(part, method)).parameters


def _can_route(inside: list[Any], weighted: bool) -> bool:
    """Whether scikit-learn's routing reaches every part. If not, the older forwarding is used."""
    if weighted and any(_takes_weights(p) and not hasattr(p, "set_fit_request") for p in inside):
        return False
    try:
        with config_context(enable_metadata_routing=True):
            return hasattr(inside[-1], "get_metadata_routing") and isinstance(
                inside[-1].get_metadata_routing(), MetadataRouter
            )
    except NotImplementedError:  # AdaBoost
        return False


def _ask_for_weights(inside: list[Any]) -> None:
    for part in filter(is_estimator, inside):
        for method in ("fit", "score"):
            if hasattr(part, f"set_{method}_request") and _takes_weights(part, method):
                getattr(part, f"set_{method}_request")(sample_weight=True)
        if getattr(part, "scoring", None) is not None and hasattr(part, "cv"):
            part.scoring = _weighted(part.scoring)


def _weighted(scoring: Any) -> Any:
    if isinstance(scoring, list | tuple | set):
        scoring = {name: name for name in scoring}
    if isinstance(scoring, dict):
        return {name: _weighted(scorer) for name, scorer in scoring.items()}
    scorer = get_scorer(scoring)
    if not hasattr(scorer, "set_score_request"):
        return scorer
    return scorer.set_score_request(sample_weight=True)


def _ask_for_groups(inside: list[Any]) -> bool:
    """Whether any splitter uses groups. One of the caller's own is taken to, and made to ask."""
    for part in filter(is_estimator, inside):
        cv = getattr(part, "cv", None)
        if is_splitter(cv) and type(cv) is not getattr(model_selection, type(cv).__name__, None):
            part.cv = _GroupSplitter(cv)
    splitters = [part.cv for part in inside if is_splitter(getattr(part, "cv", None))]
    return any(cv.get_metadata_routing().consumes("split", ["groups"]) for cv in splitters)


class _GroupSplitter:
    def __init__(self, splitter: Any) -> None:
        self.split, self.get_n_splits = splitter.split, splitter.get_n_splits

    def get_metadata_routing(self) -> MetadataRequest:
        request = MetadataRequest(owner=self)
        request.split.add_request(param="groups", alias=True)
        return request
