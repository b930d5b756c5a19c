"""Learning curves, bias-variance decomposition and diagnosis for scikit-learn models."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that the command starts at once.
_HOMES = {
    "Curve": "curves",
    "Decomposition": "decomposition",
    "Diagnosis": "diagnosis",
    "GradientClassifier": "models.gradient",
    "GradientRegressor": "models.gradient",
    "NetworkClassifier": "nn",
    "NetworkRegressor": "nn",
    "Polynomial": "models.polynomial",
    "Trial": "diagnosis",
    "World": "worlds",
    "decompose": "decomposition",
    "decompose_data": "decomposition",
    "diagnose": "diagnosis",
    "error": "_engine.metrics",
    "learning_curve": "curves",
    "predictions": "decomposition",
    "split_rows": "_engine.splits",
    "validation_curve": "curves",
    "world_curve": "curves",
}
_MODULES = ("augment", "plot", "worlds")

__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*_HOMES, *_MODULES]
