"""A model taken apart into its preparation and its last step, and steps put together again."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Self

from sklearn.linear_model import LinearRegression
from sklearn.model_selection import ParameterSampler
from sklearn.pipeline import Pipeline, make_pipeline, make_union

from biasvar._engine.estimators import is_estimator, unfitted
from biasvar._inputs import Estimator, is_native
from biasvar.diagnosis.code import same
from biasvar.diagnosis.settings import kind_of, own_params, parts_of
from biasvar.diagnosis.settings.rules import is_number

Steps = tuple[Estimator, ...]


@dataclass(frozen=True)
class Anatomy:
    """The steps between the features and the last step, through any pipelines and wrappers.

    Every other family of model keeps the `preparation`, and so sees only the columns that the
    model sees. The `expansion` starts at a step that adds capacity. A target transform counts as
    a step, which encloses all that follow it. `whole` says that `chain` of all three is the model
    again: it is not, once a search or another wrapper has been opened.
    """

    model: Estimator
    preparation: Steps
    expansion: Steps
    last: Estimator
    whole: bool

    @classmethod
    def of(cls, model: Estimator) -> Self:
        steps, last, whole = _opened(model)
        kinds = [kind_of(step) for step in steps]
        # What may choose the columns, or transforms the target, is kept wherever it stands.
        needed = [i + 1 for i, s in enumerate(steps) if kinds[i].transforms_target or _may_pick(s)]
        expanding = (i for i in range(max(needed, default=0), len(steps)) if kinds[i].expands)
        cut = next(expanding, len(steps))
        return cls(model, steps[:cut], steps[cut:], last, whole)

    @property
    def outer(self) -> Steps:
        """The start of the preparation, as far as it lies in the model's own pipeline."""
        own = _active(self.model.steps[:-1]) if isinstance(self.model, Pipeline) else ()
        return own[: len(self.preparation)]


def chain(*steps: Estimator) -> Estimator:
    """One estimator that runs the steps in turn. The steps are not copied."""
    for i, step in enumerate(steps[:-1]):
        if kind_of(step).transforms_target:
            enclosing = copy.copy(step).set_params(regressor=chain(*steps[i + 1 :]))
            return chain(*steps[:i], enclosing)
    if len(steps) == 1:
        return steps[0]
    if any(map(is_sampler, steps)):  # which only its own library's pipeline can run
        return import_module("imblearn.pipeline").make_pipeline(*steps)
    return make_pipeline(*steps)


def changed(model: Estimator, changes: Mapping[str, Any]) -> Estimator:
    """An unfitted copy with these parameters set."""
    model = unfitted(model)
    model.set_params(**changes)
    return model


def grids_of(model: Estimator) -> list[Mapping[str, Any]]:
    """What a search tries, in the form of a list of grids. Any other estimator has none."""
    name = kind_of(model).grid
    grid = own_params(model)[name] if name else []
    return [grid] if isinstance(grid, Mapping) else list(grid)


def is_sampler(step: Estimator) -> bool:
    return hasattr(step, "fit_resample")


def _opened(model: Estimator) -> tuple[Steps, Estimator, bool]:
    if isinstance(model, Pipeline):
        inner, last, whole = _opened(model.steps[-1][1])
        return (*_active(model.steps[:-1]), *inner), last, whole
    held = [_opened(member) for member in _members(model)]
    if kind_of(model).transforms_target:
        inner, last, whole = held[0] if held else ((), LinearRegression(), True)
        return (model, *inner), last, whole
    if len(held) == 1 and not all(map(_passes_all, held[0][0])):
        return *held[0][:2], False
    views = [_transformers(steps) for steps, *_ in held]
    if len(held) < 2 or any(all(map(_passes_all, view)) for view in views):
        return (), model, True
    distinct = [v for i, v in enumerate(views) if not any(same(v, other) for other in views[:i])]
    return (make_union(*(chain(*view) for view in distinct)),), model, False


def _members(model: Estimator) -> Iterator[Estimator]:
    """The models inside a wrapper that are given its features."""
    params, holds = own_params(model), kind_of(model).holds
    for name in params if holds is None else holds:
        items = params[name] if isinstance(params[name], list) else [params[name]]
        for item in items:
            member = item[-1] if isinstance(item, tuple) and item else item  # (name, model)
            if is_estimator(member) and hasattr(member, "predict"):
                yield _as_searched(member, grids_of(model))


def _as_searched(template: Estimator, grids: list[Mapping[str, Any]]) -> Estimator:
    """The template with one candidate's steps and columns, since a grid may replace either."""
    if not grids:
        return template
    (candidate,) = ParameterSampler(grids[0], 1, random_state=0)
    steps = _opened(template)[0]
    choosers = tuple(
        prefix
        for prefix, part in parts_of(template).items()
        if any(part is step for step in steps) and not _passes_all(part)
    )
    changes = {
        name: copy.deepcopy(value)
        for name, value in candidate.items()
        if is_estimator(value) or (f"{name}__".startswith(choosers) and not is_number(value))
    }
    return changed(template, changes) if changes else template


def _active(named: Sequence[tuple[str, Any]]) -> Steps:
    return tuple(step for _, step in named if step not in (None, "passthrough"))


def _transformers(steps: Steps) -> Steps:
    return tuple(s for s in steps if not (is_sampler(s) or kind_of(s).transforms_target))


def _may_pick(step: Estimator) -> bool:
    """Whether a step may leave out columns that the user chose, as any code of theirs could."""
    if not is_estimator(step):
        return True
    return any(
        kind_of(part).picks_columns
        or not (is_native(part) or kind_of(part).keeps_columns or is_sampler(part))
        for part in parts_of(step).values()
    )


def _passes_all(step: Estimator) -> bool:
    """Whether a step leaves the columns, the examples and the target as it finds them."""
    return kind_of(step).keeps_columns and not is_sampler(step)
