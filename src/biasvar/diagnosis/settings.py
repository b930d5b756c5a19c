"""The settings that make a model simpler or richer, and the values to try for each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import comb
from numbers import Real
from typing import Any

import numpy as np

MAX_MONOMIALS = 500
PENALTY_FACTORS = (0.001, 0.01, 0.1, 0.3, 3, 10, 100, 1000)
PENALTIES_FROM_ZERO = (0.001, 0.01, 0.1, 1, 10, 100)
PENALTY = ("more regularisation", "less regularisation")
CAPACITY = ("less capacity", "more capacity")


@dataclass(frozen=True)
class Setting:
    """A parameter, with values that make the model simpler and values that make it richer."""

    param: str
    current: Any
    simpler: list[Any]
    richer: list[Any]
    names: tuple[str, str]  # of the move towards simpler, and towards richer

    def within(self, prefix: str) -> "Setting":
        """The same setting, named as the model that holds its step names it."""
        return replace(self, param=prefix + self.param)


def settings(
    estimator: Any, rows: int, width: int, balanced: bool = False, converged: bool = True
) -> Iterator[Setting]:
    """The known settings of one step, the main one first, for `rows` rows of `width` features."""
    params: Any = {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in estimator.get_params(deep=False).items()
    }
    kind = " ".join(cls.__name__ for cls in type(estimator).__mro__)
    boosted = "Boost" in kind or "XGB" in kind or "LGBM" in kind
    slow = any(word in kind for word in ("MLP", "Network", "LibSVM", "GaussianProcess"))
    factors = (0.01, 0.1, 10, 100) if slow else PENALTY_FACTORS

    if "Polynomial" in kind and isinstance(degree := params.get("degree"), int):
        degrees = {1, 2, 3, degree - 2, degree - 1, degree + 1, degree + 2, degree + 4}
        allowed = [d for d in degrees if d > 0 and comb(width + d, d) <= MAX_MONOMIALS]
        yield _capacity("degree", degree, allowed)
    for param in ("alpha", "penalty", "l2"):
        # In boosting, `alpha` is a quantile; beside a `C`, it is ignored.
        if _is_number(penalty := params.get(param)) and not (
            boosted or _is_number(params.get("C"))
        ):
            values = _scaled(penalty, factors) if penalty else list(PENALTIES_FROM_ZERO)
            below, above = _either_side(penalty, values)
            yield Setting(param, penalty, above, below, PENALTY)
    if _is_number(inverse := params.get("C")):  # a smaller C is a larger penalty
        values = _scaled(inverse, factors) if inverse < float("inf") else [0.01, 0.1, 1, 10, 100]
        yield Setting("C", inverse, *_either_side(inverse, values), PENALTY)
    if params.get("kernel") == "rbf" and _is_number(gamma := params.get("gamma")):
        yield _capacity("gamma", gamma, _scaled(gamma, (0.1, 0.3, 3)))
    if _is_number(k := params.get("n_neighbors")):
        counts = {1, 3, 5, 10, 20, 40, k // 2, 2 * k}
        below, above = _either_side(k, [count for count in counts if 0 < count <= rows // 2])
        yield Setting("n_neighbors", k, above, below, CAPACITY)
    if boosted:
        param = "max_iter" if "max_iter" in params else "n_estimators"
        if _is_number(size := params.get(param)):
            yield _capacity(param, size, [max(1, size // 10), max(1, size // 3), 3 * size])
    if "max_depth" in params:
        yield _depth(params["max_depth"], boosted, single="DecisionTree" in kind)
    for param in ("hidden", "hidden_layer_sizes"):
        if isinstance(layers := params.get(param), tuple | list) and layers:
            narrow, wide = (tuple(max(1, int(k * units)) for units in layers) for k in (0.25, 4))
            yield Setting(param, layers, [narrow], [wide], CAPACITY)
    if "SelectKBest" in kind and _is_number(k := params["k"]):
        counts = {max(1, k // 4), max(1, k // 2), min(2 * k, width)}
        yield Setting("k", k, *_either_side(k, list(counts)), ("fewer features", "more features"))
    if not (converged or boosted) and _is_number(limit := params.get("max_iter")) and limit > 0:
        yield Setting("max_iter", limit, [], [max(10 * limit, 1000)], ("", "more iterations"))
    if balanced and params.get("class_weight", "") is None:
        yield Setting("class_weight", None, [], ["balanced"], ("", "weigh classes equally"))


def _depth(depth: int | None, boosted: bool, single: bool) -> Setting:
    if depth is None or depth < 1:  # no limit
        return Setting("max_depth", depth, [2, 3, 4, 6, 9] if single else [4], [], CAPACITY)
    if single:
        return _capacity("max_depth", depth, [1, 2, 3, 4, 6, 9, 13])
    return _capacity("max_depth", depth, [max(1, depth // 2), depth + (2 if boosted else 6)])


def _capacity(param: str, current: Any, values: list[Any]) -> Setting:
    return Setting(param, current, *_either_side(current, values), CAPACITY)


def _either_side(current: float, values: list[Any]) -> tuple[list[Any], list[Any]]:
    ordered = sorted(set(values))
    return [v for v in ordered if v < current], [v for v in ordered if v > current]


def _scaled(value: float, factors: tuple[float, ...]) -> list[float]:
    return [float(f"{value * factor:.2g}") for factor in factors]


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
