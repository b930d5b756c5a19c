"""Estimators that carry the Python that builds them, so that the two cannot disagree."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline


@dataclass(frozen=True, eq=False)
class Recipe:
    """A value, an expression for it in terms of the variable `model`, and that one's imports.

    >>> from sklearn.linear_model import Ridge
    >>> call(Ridge, alpha=3).code
    'from sklearn.linear_model import Ridge; model = Ridge(alpha=3)'
    """

    value: Any
    source: str
    imports: frozenset[tuple[str, str]] = frozenset()

    @property
    def code(self) -> str:
        """One line that binds `model` to the value."""
        modules: dict[str, list[str]] = {}
        for module, name in sorted(self.imports):
            modules.setdefault(module, []).append(name)
        lines = [f"from {module} import {', '.join(names)}" for module, names in modules.items()]
        return "; ".join([*lines, f"model = {self.source}"])


def call(function: Any, *args: Any, **kwargs: Any) -> Recipe:
    """The recipe for a call, whose arguments may be recipes."""
    callee = _recipe(function)
    positional = [_recipe(arg) for arg in args]
    named = {key: _recipe(arg) for key, arg in kwargs.items()}
    value = callee.value(*(a.value for a in positional), **{k: a.value for k, a in named.items()})
    sources = [a.source for a in positional] + [f"{k}={a.source}" for k, a in named.items()]
    imports = callee.imports.union(*(a.imports for a in [*positional, *named.values()]))
    return Recipe(value, f"{callee.source}({', '.join(sources)})", imports)


def changed(recipe: Recipe, param: str, value: Any) -> Recipe:
    """The recipe for a copy of an estimator with one setting changed."""
    copy = call(clone, recipe)
    method = Recipe(copy.value.set_params, f"{copy.source}.set_params", copy.imports)
    if param.isidentifier():
        return call(method, **{param: value})
    source = f"{method.source}(**{ {param: value}!r})"  # a step's name may hold spaces
    return Recipe(method.value(**{param: value}), source, method.imports)


def with_keyword(recipe: Recipe, param: str, value: Any) -> Recipe:
    """The recipe for the same call to an estimator's class, with one more argument."""
    opening = recipe.source.removesuffix(")")
    source = f"{opening}{'' if opening.endswith('(') else ', '}{param}={value!r})"
    return Recipe(clone(recipe.value).set_params(**{param: value}), source, recipe.imports)


def chain(*steps: Recipe) -> Recipe:
    """The recipe for steps run one after another."""
    return call(make_pipeline, *steps) if len(steps) > 1 else steps[0]


def first_steps(model: Any, count: int) -> tuple[Recipe, ...]:
    """The first `count` steps of the user's pipeline as one recipe, or nothing for none."""
    return (Recipe(model[:count], f"model[:{count}]"),) if count else ()


def last_step(model: Any) -> Recipe:
    """The step of the user's model that predicts."""
    return Recipe(model[-1], "model[-1]") if isinstance(model, Pipeline) else Recipe(model, "model")


def _recipe(thing: Any) -> Recipe:
    if isinstance(thing, Recipe):
        return thing
    if isinstance(thing, list | tuple):
        parts = [_recipe(part) for part in thing]
        inside = ", ".join(part.source for part in parts)
        source = (
            f"[{inside}]" if isinstance(thing, list) else f"({inside}{',' * (len(parts) == 1)})"
        )
        imports = frozenset().union(*(part.imports for part in parts))
        return Recipe(type(thing)(part.value for part in parts), source, imports)
    if callable(thing):
        public_module = thing.__module__.split("._")[0]
        return Recipe(thing, thing.__name__, frozenset({(public_module, thing.__name__)}))
    return Recipe(thing, repr(thing))
