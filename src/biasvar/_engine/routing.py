"""Hands weights and groups to the estimators, scorers and splitters inside a model."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from inspect import signature
from typing import Any

from sklearn import config_context
from sklearn.base import is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    BaggingClassifier,
    BaggingRegressor,
)
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LinearRegression, LogisticRegressionCV
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import TargetEncoder
from sklearn.utils.metadata_routing import MetadataRequest, MetadataRouter, get_routing_for_object

from biasvar._engine.estimators import is_estimator, is_splitter, members, parts, stops_by_group
from biasvar._engine.examples import Examples
from biasvar._engine.failures import ModelError, model_errors
from biasvar._inputs import Estimator, is_native

# These draw their members' examples by weight, so the members need take none.
RESAMPLING = (AdaBoostRegressor, BaggingClassifier, BaggingRegressor)


def call(model: Estimator, method: str, examples: Examples, **arguments: Any) -> Any:
    """Call `fit` or `fit_transform`, with weights and groups for every part that takes them.

    The model is changed, so it must be a private copy.
    """
    if examples.weights is None and examples.groups is None:
        with model_errors():
            return getattr(model, method)(examples.X, examples.y, **arguments)
    inside = list(parts(_spelled_out(model)))
    weights = examples.weights if _uses_weights(model, inside) else None
    grouped = examples.groups is not None and (
        _ask_for_groups(inside)
        or (any(map(stops_by_group, inside)) and _can_route(inside, weights is not None))
    )
    with ExitStack() as stack:
        if weights is not None or grouped:
            nested = grouped or any(map(is_estimator, inside[:-1]))
            routed = nested and _can_route(inside, weights is not None)
            stack.enter_context(config_context(enable_metadata_routing=routed))
            for part in inside:
                if routed and type(part) is TargetEncoder:
                    part.__class__ = _RoutedEncoder
        if weights is not None:
            arguments["sample_weight"] = weights.copy()
            if routed:
                _ask_for_weights(inside)
        if grouped:
            arguments["groups"] = examples.groups
        with model_errors():
            return getattr(model, method)(examples.X, examples.y, **arguments)


def check_takes_weights(model: Estimator, unrouted: Estimator | None = None) -> None:
    """Refuse, by name, a predictor or a sampler that would ignore the weights."""
    if isinstance(model, TransformedTargetRegressor) and model.regressor is None:
        return None
    if isinstance(model, Pipeline):
        check_no_sampler([step for _, step in model.steps])
        return check_takes_weights(model[-1])
    inner = [] if isinstance(model, RESAMPLING) else list(members(model))
    predictors = [member for member in inner if hasattr(type(member), "predict")]
    if not _takes_weights(model) and not (predictors and _passes_on(model)):
        raise _unweighted(model)
    if unrouted is None and is_native(model):
        unrouted = next(filter(_stops_routing, parts(model)), None)
    for predictor in predictors:
        if unrouted is not None and isinstance(predictor, Pipeline):
            raise ModelError(
                f"Weights cannot reach a pipeline inside {type(model).__name__}, because "
                f"{type(unrouted).__name__} does not support scikit-learn's metadata routing. "
                "Put the pipeline's steps before the wrapper."
            )
        check_takes_weights(predictor, unrouted)


def check_groups_reach(steps: Sequence[Estimator]) -> None:
    """Refuse a splitter by group that follows a sampler, since groups could not follow."""
    for i, step in enumerate(steps):
        if hasattr(step, "fit_resample") and _splits_by_group(parts(steps[i + 1 :])):
            raise ModelError(
                f"{type(step).__name__} returns examples without groups, so a later step cannot "
                "split by group. Put the sampler inside the search."
            )


def check_no_sampler(steps: Sequence[Estimator]) -> None:
    """Refuse a step that changes the examples, since their weights could not follow."""
    for step in steps:
        if hasattr(step, "fit_resample"):
            raise _unweighted(step)


def _unweighted(part: Estimator) -> ModelError:
    return ModelError(f"{type(part).__name__} takes no sample_weight, so it cannot be weighted.")


def _spelled_out(model: Estimator) -> Estimator:
    """The model with its defaults named, since only a part that is named can ask for weights."""
    for part in parts(model):
        if isinstance(part, TransformedTargetRegressor) and part.regressor is None:
            part.regressor = LinearRegression()
        if isinstance(part, RFECV | LogisticRegressionCV) and part.scoring in (None, "warn"):
            part.scoring = "accuracy" if is_classifier(part) else "r2"
    return model


def _uses_weights(model: Estimator, inside: list[Any]) -> bool:
    return any(map(_takes_weights, inside)) and (_takes_weights(model) or _passes_on(model))


def _takes_weights(part: Any, method: str = "fit") -> bool:
    return hasattr(part, method) and "sample_weight" in signature(getattr(part, method)).parameters


def _passes_on(part: Any, method: str = "fit") -> bool:
    arguments = signature(getattr(part, method)).parameters.values()
    return any(argument.kind == argument.VAR_KEYWORD for argument in arguments)


def _stops_routing(part: Any) -> bool:
    """Whether the part takes weights, but has no way to ask for them."""
    asks = hasattr(part, "set_fit_request") or stops_by_group(part)
    return isinstance(part, AdaBoostClassifier | AdaBoostRegressor) or (
        _takes_weights(part) and not asks
    )


def _can_route(inside: list[Any], weighted: bool) -> bool:
    """Whether scikit-learn's routing reaches every part. If not, the older forwarding is used."""
    if weighted and any(map(_stops_routing, inside)):
        return False
    if not hasattr(model := inside[-1], "get_metadata_routing"):
        return False
    # AdaBoost declines with NotImplementedError.
    with (
        config_context(enable_metadata_routing=True),
        model_errors(),
        suppress(NotImplementedError),
    ):
        return isinstance(model.get_metadata_routing(), MetadataRouter)
    return False


def _ask_for_weights(inside: list[Any]) -> None:
    for part in filter(is_estimator, inside):
        for request in ("set_fit_request", "set_score_request"):
            if _takes_weights(part, request):
                getattr(part, request)(sample_weight=True)
        if hasattr(part, "scoring") and hasattr(part, "cv"):
            part.scoring = _weighted(part.scoring)


def _weighted(scoring: Any) -> Any:
    if isinstance(scoring, list | tuple | set):
        scoring = {name: name for name in scoring}
    if isinstance(scoring, dict):
        return {name: _weighted(scorer) for name, scorer in scoring.items()}
    scorer = get_scorer(scoring) if scoring in get_scorer_names() else scoring
    if not hasattr(scorer, "_score_func"):  # not from `make_scorer`
        return scorer
    takes = _takes_weights(scorer, "_score_func") or _passes_on(scorer, "_score_func")
    return scorer.set_score_request(sample_weight=takes)


def _ask_for_groups(inside: list[Any]) -> bool:
    """Whether any splitter uses groups. One of the caller's own is taken to, and made to ask."""
    for part in filter(is_estimator, inside):
        cv = getattr(part, "cv", None)
        if is_splitter(cv) and not is_native(cv):
            part.cv = _GroupSplitter(cv)
    return _splits_by_group(inside)


def _splits_by_group(inside: Iterable[Any]) -> bool:
    splitters = [part.cv for part in inside if is_splitter(getattr(part, "cv", None))]
    return any(get_routing_for_object(cv).consumes("split", ["groups"]) for cv in splitters)


class _RoutedEncoder(TargetEncoder):
    """Under routing, scikit-learn 1.9's encoder fails unless it is given groups."""

    def fit_transform(self, X: Any, y: Any, **params: Any) -> Any:
        with config_context(enable_metadata_routing=bool(params)):
            return super().fit_transform(X, y, **params)


class _GroupSplitter:
    def __init__(self, splitter: Any) -> None:
        self.split, self.get_n_splits = splitter.split, splitter.get_n_splits

    def get_metadata_routing(self) -> MetadataRequest:
        request = MetadataRequest(owner=self)
        request.split.add_request(param="groups", alias=True)
        return request
