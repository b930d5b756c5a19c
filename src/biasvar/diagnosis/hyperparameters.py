"""The hyperparameters of a whole model that are worth moving, by their full names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from biasvar._inputs import Estimator
from biasvar.diagnosis.anatomy import grids_of
from biasvar.diagnosis.features import Features
from biasvar.diagnosis.settings import kind_of, own_params, parts_of
from biasvar.diagnosis.settings.rules import Params, Rule, Setting, Shape, is_number

MAX_SETTINGS = 4


@dataclass(frozen=True)
class Search:
    """A search inside a model, which overrides whatever its template holds."""

    param: str  # the full name of its grid
    template: str  # the prefix of its template's parameters
    grids: list[Mapping[str, Any]]

    def tries(self, param: str) -> list[Any]:
        """Every value that it gives the parameter. None stands for values that are not listed."""
        found: list[Any] = []
        for grid in self.grids:
            for key, values in grid.items():
                if param == self.template + key and not hasattr(values, "rvs"):
                    found += list(values)
                elif f"{param}__".startswith(f"{self.template}{key}__"):
                    found.append(None)
        return [value.item() if isinstance(value, np.generic) else value for value in found]

    def pinned(self, param: str, value: Any) -> Any:
        """The grid with this as the parameter's only value."""
        key = param.removeprefix(self.template)
        grids = [{**grid, key: [value]} for grid in self.grids]
        return grids if len(grids) > 1 else grids[0]


def model_settings(model: Estimator, features: Features, converged: bool) -> list[Setting]:
    """The settings of the model and of its parts, later parts first."""
    shape, found = Shape(features.rows, features.width), list[Setting]()
    for prefix, part in reversed(parts_of(model).items()):
        rules = [
            *kind_of(part).rules,
            *([] if converged or not has_iteration_limit(part) else [_more_iterations]),
            *([_class_weights] if features.balanced else []),
        ]
        for rule in rules:
            setting = _in_model(rule, own_params(part), shape, prefix, model)
            if setting and (setting.simpler or setting.richer):
                found.append(setting)
    return found[:MAX_SETTINGS]


def search_over(model: Estimator, param: str) -> Search | None:
    """The search inside the model that sets this parameter, if one does."""
    return next((search for search in _searches(model) if search.tries(param)), None)


def has_iteration_limit(estimator: Estimator) -> bool:
    """Whether the estimator has a `max_iter` that can cut a fit short."""
    limit = own_params(estimator).get("max_iter")
    return not kind_of(estimator).max_iter_is_rounds and is_number(limit) and limit > 0


def _searches(model: Estimator) -> Iterator[Search]:
    for prefix, part in parts_of(model).items():
        if name := kind_of(part).grid:
            yield Search(prefix + name, f"{prefix}estimator__", grids_of(part))


def _in_model(
    rule: Rule, params: Params, shape: Shape, prefix: str, model: Estimator
) -> Setting | None:
    """A part's setting. Where a search tunes it, only values beyond the grid's ends are new."""
    if (setting := rule(params, shape)) is None:
        return None
    name, param = setting.param, prefix + setting.param
    needs = {prefix + key: value for key, value in setting.needs.items()}
    if (search := search_over(model, param)) is None:
        return replace(setting, param=param, needs=needs)
    tried = search.tries(param)
    if not all(map(is_number, tried)):
        return None
    low, high = min(tried), max(tried)
    ends = [rule({**params, name: end}, shape) or setting for end in (low, high)]

    def beyond(at_low: list[Any], at_high: list[Any]) -> list[Any]:
        """The two values nearest to the grid, since each costs a whole search."""
        numbers = [list(filter(is_number, side)) for side in (at_low, at_high)]
        return [v for v in numbers[0] if v < low][-2:] + [v for v in numbers[1] if v > high][:2]

    simpler, richer = beyond(*(e.simpler for e in ends)), beyond(*(e.richer for e in ends))
    return Setting(param, None, simpler, richer, setting.names, needs)


def _more_iterations(params: Params, shape: Shape) -> Setting:
    limit = params["max_iter"]
    return Setting("max_iter", limit, [], [max(10 * limit, 1000)], ("", "more iterations"))


def _class_weights(params: Params, shape: Shape) -> Setting | None:
    if params.get("class_weight", "") is not None:
        return None
    return Setting("class_weight", None, [], ["balanced"], ("", "weigh classes equally"))
