"""Get the estimator that `--model` names, from another package or from the user's own file."""

import ast
import re
import runpy
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from biasvar._errors import InputError
from biasvar.table.options import BOOSTERS, MODELS

REFERENCE = re.compile(r"(?P<home>[^(]+|.+\.py)[.:](?P<name>\w+)(?P<call>\(.*\))?", re.DOTALL)


def load(reference: str) -> Any:
    """The object at "package.Name" or "file.py:name", called if it is a class or a function.

    >>> load("sklearn.svm.SVR(C=10, kernel='linear')")
    SVR(C=10, kernel='linear')
    """
    if not (parts := REFERENCE.fullmatch(reference.strip())) or reference.endswith(".py"):
        raise InputError(
            f"--model {reference!r} is none of {', '.join([*MODELS, *BOOSTERS])}, nor a class "
            "such as sklearn.svm.SVR, nor a name in a file such as models.py:pipeline."
        )
    home, name = parts["home"], parts["name"]
    found = _run(home).get(name) if home.endswith(".py") else getattr(_import(home), name, None)
    if found is None:
        raise InputError(f"There is no model {name!r} in {home}.")
    if hasattr(found, "fit") and not isinstance(found, type) and not parts["call"]:
        return found
    keywords = _keywords(parts["call"] or "()")
    try:
        return found(**keywords)
    except TypeError as error:
        raise InputError(f"Cannot make the model {reference}: {error}.") from error


def _import(module: str) -> Any:
    if not all(part.isidentifier() for part in module.split(".")):
        raise InputError(f"{module!r} is neither a module nor a .py file, so it holds no model.")
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f"The model needs {module}, which is not installed ({error}).") from error


def _run(file: str) -> dict[str, Any]:
    """The names that a file defines. As a script can, it may import its neighbours."""
    if not Path(file).is_file():
        raise InputError(f"There is no file {file} to take the model from.")
    sys.path.append(str(Path(file).resolve().parent))
    return runpy.run_path(file)


def _keywords(brackets: str) -> dict[str, Any]:
    refusal = InputError(
        f"--model takes hyperparameters as name=value with plain values, not {brackets}: "
        "define any other model in a file, and pass file.py:name."
    )
    try:
        call = ast.parse(f"model{brackets}", mode="eval").body
        if not isinstance(call, ast.Call) or call.args or not isinstance(call.func, ast.Name):
            raise refusal
        return {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
    except (SyntaxError, ValueError):
        raise refusal from None
