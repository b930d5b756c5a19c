"""Print a remedy as the Python that builds it from the user's `model`."""

import inspect
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from math import isfinite
from operator import methodcaller
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from biasvar._engine.estimators import is_estimator
from biasvar._inputs import Estimator
from biasvar.diagnosis.settings import kind_of, own_params, public
from biasvar.diagnosis.stopping import WithStoppingSet

LITERALS = (type(None), bool, int, float, str, slice, range)
NEVER_COPIED = (type, FunctionType, BuiltinFunctionType, np.ufunc)


def as_code(remedy: Estimator, model: Estimator) -> str:
    """One line, imports included, that rebinds `model` to the remedy.

    A part of the remedy that is a part of the model is referred to, and not spelled out.

    Examples
    --------
    >>> from sklearn.linear_model import Lasso, Ridge
    >>> as_code(Ridge(alpha=3), Lasso())
    'from sklearn.linear_model import Ridge; model = Ridge(alpha=3)'
    >>> as_code(Ridge(alpha=3), Ridge())
    'from sklearn.base import clone; model = clone(model).set_params(alpha=3)'
    """
    writer = _Writer(dict(references(model)))
    source = writer.remedy(remedy)
    names = defaultdict(list)
    for alias, (module, name) in sorted(writer.imports.items(), key=lambda item: item[1]):
        names[module].append(name if alias == name else f"{name} as {alias}")
    imports = [f"from {module} import {', '.join(listed)}" for module, listed in names.items()]
    return "; ".join([*imports, f"model = {source}"])


def references(thing: Any, path: str = "model") -> Iterator[tuple[str, Any]]:
    """Every object in a model but its literals and containers, with an expression for it."""
    if isinstance(thing, list | tuple | dict):
        for key, item in thing.items() if isinstance(thing, dict) else enumerate(thing):
            yield from references(item, f"{path}[{key!r}]")
        return
    if not isinstance(thing, LITERALS):
        yield path, thing
    if isinstance(thing, Pipeline):
        for i, (_, step) in enumerate(thing.steps):
            yield from references(step, f"{path}[{i if i < len(thing) - 1 else -1}]")
    elif is_estimator(thing):
        for name, value in vars(thing).items():
            if not name.startswith("_"):
                yield from references(value, f"{path}.{name}")


def same(one: Any, other: Any) -> bool:
    """Whether one value could be a copy of the other.

    No remedy alters an object such as a splitter or an array, so its type is enough.
    """
    if type(one) is not type(other):
        return False
    if is_estimator(one):
        return same(own_params(one), own_params(other))
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, LITERALS):
        return repr(one) == repr(other)  # so that NaN equals NaN
    return one is other or not isinstance(one, NEVER_COPIED)


@dataclass
class _Writer:
    """Writes expressions, and collects the imports that they need."""

    parts: dict[str, Any]  # of the user's model, by the expression for each
    imports: dict[str, tuple[str, str]] = field(default_factory=dict)  # (module, name) by alias

    def remedy(self, remedy: Estimator) -> str:
        if source := self.changed(remedy, "model"):
            return source
        if isinstance(remedy, WithStoppingSet):
            order = ", in_time=True" if remedy.in_time else ""
            return f"{self._imported(WithStoppingSet)}({self.remedy(remedy.model)}{order})"
        return self.expression(remedy)

    def expression(self, thing: Any) -> str:
        if isinstance(thing, np.generic):
            thing = thing.item()
        if isinstance(thing, float) and not isfinite(thing):
            return f"float('{thing}')"
        if isinstance(thing, LITERALS):
            return repr(thing)
        if isinstance(thing, dict):
            pairs = (f"{self.expression(k)}: {self.expression(v)}" for k, v in thing.items())
            return f"{{{', '.join(pairs)}}}"
        if isinstance(thing, list | tuple):
            items = ", ".join(map(self.expression, thing))
            return (
                f"[{items}]" if isinstance(thing, list) else f"({items}{',' * (len(thing) == 1)})"
            )
        if name := self._imported(thing):
            return name
        if path := next((path for path, part in self.parts.items() if part is thing), None):
            return path
        if is_estimator(thing) and not self._can_build(thing):
            changes = {path: _changes(part, thing) for path, part in self.parts.items()}
            if near := {path: len(found) for path, found in changes.items() if found is not None}:
                return str(self.changed(thing, min(near, key=near.__getitem__)))
        return self._built(thing)

    def changed(self, thing: Estimator, path: str) -> str | None:
        """The estimator as a copy of the part at `path` with parameters set, if it is one."""
        changes = _changes(self.parts[path], thing)
        if changes is None:
            return None
        return f"{self._copy(path)}.set_params({self._keywords(changes)})"

    def _copy(self, path: str) -> str:
        """`clone`, or its work spelled out for an estimator that it refuses."""
        part = self.parts[path]
        if not kind_of(part).clones:
            return f"{self._imported(type(part))}(**{path}.get_params())"
        if not isinstance(part, Pipeline) or kind_of(part[-1]).clones:
            return f"{self._imported(clone)}({path})"
        earlier, last = f"{self._imported(clone)}({path}.steps[:-1], safe=False)", part.steps[-1][0]
        steps = f"[*{earlier}, ({last!r}, {self._copy(f'{path}[-1]')})]"
        return f"{self._imported(type(part))}({steps})"

    def _can_build(self, estimator: Estimator) -> bool:
        """Whether it is made of scikit-learn's objects and the user's own, with no copy of one."""
        known = [*self.parts.values()]
        return all(
            any(part is other for other in known)
            or isinstance(part, (*NEVER_COPIED, np.generic, methodcaller))
            or type(part).__module__.partition(".")[0] in ("sklearn", "imblearn")
            for _, part in references(estimator)
        )

    def _built(self, thing: Any) -> str:
        if isinstance(thing, Pipeline):
            make = import_module(type(thing).__module__).make_pipeline
            steps = ", ".join(self.expression(step) for _, step in thing.steps)
            return f"{self._imported(make)}({steps})"
        if isinstance(thing, methodcaller):
            return f"{self._imported(methodcaller)}({thing.__reduce__()[1][0]!r})"
        arguments = {
            name: getattr(thing, name)
            for name, parameter in inspect.signature(type(thing)).parameters.items()
            if not same(getattr(thing, name), parameter.default)
        }
        return f"{self._imported(type(thing))}({self._keywords(arguments)})"

    def _keywords(self, arguments: Mapping[str, Any]) -> str:
        if all(name.isidentifier() for name in arguments):
            return ", ".join(f"{name}={self.expression(v)}" for name, v in arguments.items())
        return f"**{self.expression(dict(arguments))}"  # a step's name may hold spaces

    def _imported(self, thing: Any) -> str | None:
        """The name of a library's class or function, which is then imported."""
        if not isinstance(thing, type | FunctionType | BuiltinFunctionType):
            return None
        name = thing.__name__
        for module in (public(thing.__module__), thing.__module__):
            if module != "__main__" and getattr(sys.modules.get(module), name, None) is thing:
                taken = self.imports.get(name, (module, name)) != (module, name)
                alias = f"{module.partition('.')[0]}_{name}" if taken else name
                self.imports[alias] = module, name
                return alias
        return None


def _changes(old: Any, new: Any) -> dict[str, Any] | None:
    """What `set_params` needs to make the one estimator the other, or None if it cannot."""
    if not is_estimator(old) or type(old) is not type(new):
        return None
    before, after = own_params(old), own_params(new)
    if isinstance(old, Pipeline):
        if list(old.named_steps) != list(new.named_steps):
            return None
        before, after = before | dict(before.pop("steps")), after | dict(after.pop("steps"))
    changes: dict[str, Any] = {}
    for name, value in after.items():
        if name in before and same(before[name], value):
            continue
        inner = _changes(before.get(name), value)
        changes |= {name: value} if inner is None else {f"{name}__{k}": v for k, v in inner.items()}
    return changes
