"""What the tables are written in: a kind of estimator, and a rule for each hyperparameter."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from math import comb, inf
from numbers import Real
from typing import Any, NamedTuple, TypeGuard

MAX_MONOMIALS = 500
PENALTY_FACTORS = (0.001, 0.01, 0.1, 0.3, 3, 10, 100, 1000)
FEW_FACTORS = (0.01, 0.1, 10, 100)  # for a model that is slow to fit
PENALTY = ("more regularization", "less regularization")
CAPACITY = ("less capacity", "more capacity")
SELECTION = ("fewer features", "more features")

Params = Mapping[str, Any]


class Shape(NamedTuple):
    """The size of the training set that an estimator is given."""

    rows: int
    width: int


@dataclass(frozen=True)
class Setting:
    """A hyperparameter, with values that make the model less flexible and more flexible."""

    param: str
    current: Any
    simpler: list[Any]
    richer: list[Any]
    names: tuple[str, str]  # of the two moves
    needs: Params = field(default_factory=dict)  # what must be set before `param` can be


Rule = Callable[[Params, Shape], Setting | None]


@dataclass(frozen=True)
class Kind:
    """What a diagnosis knows of one class of estimator. The main hyperparameter's rule leads."""

    rules: tuple[Rule, ...] = ()
    max_iter_is_rounds: bool = False  # and not a limit on the way to convergence
    by_column: tuple[str, ...] = ()  # parameters that name columns, which must then not move
    ignores: str | None = None  # the parameter that lists columns to leave out
    clones: bool = True  # scikit-learn's `clone` accepts it
    linear: bool = False
    unpenalized: bool = False
    tree: bool = False
    ensemble: bool = False
    # Steps.
    expands: bool = False  # adds capacity, so another family should not inherit it
    picks_columns: bool = False  # may leave out columns that the user chose
    keeps_columns: bool = False  # treats all columns alike, and returns each
    # Wrappers.
    holds: tuple[str, ...] | None = None  # the parameters with models that see the features
    grid: str | None = None  # the parameter that lists what a search tries
    transforms_target: bool = False


def penalty(param: str, factors: tuple[float, ...] = PENALTY_FACTORS) -> Rule:
    """A larger value is a larger penalty."""

    def rule(params: Params, shape: Shape) -> Setting | None:
        if not is_number(value := params.get(param)):
            return None
        values = _scaled(value, factors) if value else [0.001, 0.01, 0.1, 1, 10, 100]
        below, above = either_side(value, values)
        return Setting(param, value, above, below, PENALTY)

    return rule


def inverse_penalty(param: str, factors: tuple[float, ...] = PENALTY_FACTORS) -> Rule:
    """A smaller value is a larger penalty."""

    def rule(params: Params, shape: Shape) -> Setting | None:
        if not is_number(value := params.get(param)):
            return None
        values = _scaled(value, factors) if value < inf else [0.01, 0.1, 1, 10, 100]
        return Setting(param, value, *either_side(value, values), PENALTY)

    return rule


def capacity(
    param: str, near: Callable[[Any, Shape], Iterable[Any]], names: tuple[str, str] = CAPACITY
) -> Rule:
    """A larger value is a more flexible model. `near` gives the values to try from this one."""

    def rule(params: Params, shape: Shape) -> Setting | None:
        if not is_number(value := params.get(param)):
            return None
        return Setting(param, value, *either_side(value, near(value, shape)), names)

    return rule


def rounds(param: str) -> Rule:
    """Rounds of boosting, or epochs."""
    return capacity(param, lambda n, _: [max(1, n // 10), max(1, n // 3), 3 * n])


def depth(param: str, deeper: int) -> Rule:
    """The depth of an ensemble's trees. None, zero or less means no limit."""

    def rule(params: Params, shape: Shape) -> Setting | None:
        if param not in params:
            return None
        if (value := params[param]) is None or value < 1:
            return Setting(param, None, [4], [], CAPACITY)
        return capacity(param, lambda d, _: [max(1, d // 2), d + deeper])(params, shape)

    return rule


def degree(params: Params, shape: Shape) -> Setting | None:
    """The degree of a polynomial in all the features."""
    if not isinstance(now := params["degree"], int):
        return None
    near = {1, 2, 3, now - 2, now - 1, now + 1, now + 2, now + 4}
    allowed = [d for d in near if d > 0 and comb(shape.width + d, d) <= MAX_MONOMIALS]
    return Setting("degree", now, *either_side(now, allowed), CAPACITY)


def neighbours(params: Params, shape: Shape) -> Setting | None:
    """More neighbours make a smoother model."""
    if not is_number(k := params.get("n_neighbors")):
        return None
    counts = [n for n in (1, 3, 5, 10, 20, 40, k // 2, 2 * k) if 0 < n <= shape.rows // 2]
    below, above = either_side(k, counts)
    return Setting("n_neighbors", k, above, below, CAPACITY)


def layers(param: str) -> Rule:
    """The units in each hidden layer."""

    def rule(params: Params, shape: Shape) -> Setting | None:
        if isinstance(sizes := params.get(param), int):
            return capacity(param, lambda units, _: [max(1, units // 4), 4 * units])(params, shape)
        if not isinstance(sizes, tuple | list) or not sizes:
            return None
        narrow, wide = (tuple(max(1, int(k * units)) for units in sizes) for k in (0.25, 4))
        return Setting(param, sizes, [narrow], [wide], CAPACITY)

    return rule


def when(param: str, values: tuple[Any, ...], rule: Rule) -> Rule:
    """The rule, but only while another parameter has one of these values."""
    return lambda params, shape: rule(params, shape) if params.get(param) in values else None


def defaulted(make: Callable[[str], Rule], spellings: tuple[str, ...], default: Any) -> Rule:
    """The rule for whichever spelling is set, or else for the first, at the library's default."""

    def rule(params: Params, shape: Shape) -> Setting | None:
        if given := [name for name in spellings if params.get(name) is not None]:
            return make(given[-1])(params, shape)
        stated = {spellings[0]: default}
        return needing(stated, make(spellings[0])(stated, shape))

    return rule


def needing(needs: Params, setting: Setting | None) -> Setting | None:
    """The setting, to be tried with these other values."""
    return setting and replace(setting, needs=needs)


def either_side(current: float, values: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    """The distinct values below the current one, and those above it, in rising order."""
    ordered = sorted(set(values))
    return [v for v in ordered if v < current], [v for v in ordered if v > current]


def is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, Real) and not isinstance(value, bool)


def _scaled(value: float, factors: tuple[float, ...]) -> list[float]:
    return [float(f"{value * factor:.2g}") for factor in factors]


rbf_gamma = when("kernel", ("rbf",), capacity("gamma", lambda g, _: _scaled(g, (0.1, 0.3, 3))))
significance = capacity(
    "alpha", lambda p, _: [min(1.0, v) for v in _scaled(p, (0.02, 0.2, 4, 20))], SELECTION
)
