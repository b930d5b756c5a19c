"""Learning curves, bias-variance decomposition and diagnosis for scikit-learn models."""

from importlib import import_module
from typing import TYPE_CHECKING

# Each name is imported on first use, so that the command starts at once.
_HOMES = {
    "Curve": "curves",
    "Decomposition": "decomposition",
    "Diagnosis": "diagnosis",
    "GradientClassifier": "models.gradient",
    "GradientRegressor": "models.gradient",
    "HistoryDiagnosis": "history.result",
    "NetworkClassifier": "nn",
    "NetworkRegressor": "nn",
    "Polynomial": "models.polynomial",
    "Trial": "diagnosis",
    "World": "worlds",
    "decompose": "decomposition",
    "decompose_data": "decomposition",
    "diagnose": "diagnosis",
    "diagnose_history": "history.procedure",
    "error": "_engine.metrics",
    "learning_curve": "curves",
    "predictions": "decomposition",
    "read_table": "table.dataset",
    "split_rows": "_engine.splits",
    "validation_curve": "curves",
    "world_curve": "curves",
}
_MODULES = ("augment", "plot", "worlds")


if TYPE_CHECKING:
    from biasvar import augment as augment
    from biasvar import plot as plot
    from biasvar import worlds as worlds
    from biasvar._engine.metrics import error as error
    from biasvar._engine.splits import split_rows as split_rows
    from biasvar.curves import Curve as Curve
    from biasvar.curves import learning_curve as learning_curve
    from biasvar.curves import validation_curve as validation_curve
    from biasvar.curves import world_curve as world_curve
    from biasvar.decomposition import Decomposition as Decomposition
    from biasvar.decomposition import decompose as decompose
    from biasvar.decomposition import decompose_data as decompose_data
    from biasvar.decomposition import predictions as predictions
    from biasvar.diagnosis import Diagnosis as Diagnosis
    from biasvar.diagnosis import Trial as Trial
    from biasvar.diagnosis import diagnose as diagnose
    from biasvar.history.procedure import diagnose_history as diagnose_history
    from biasvar.history.result import HistoryDiagnosis as HistoryDiagnosis
    from biasvar.models.gradient import GradientClassifier as GradientClassifier
    from biasvar.models.gradient import GradientRegressor as GradientRegressor
    from biasvar.models.polynomial import Polynomial as Polynomial
    from biasvar.nn import NetworkClassifier as NetworkClassifier
    from biasvar.nn import NetworkRegressor as NetworkRegressor
    from biasvar.table.dataset import read_table as read_table
    from biasvar.worlds import World as World
else:  # hidden from type checkers, which would otherwise accept any name
    __all__ = [*_HOMES]

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return import_module(f"{__name__}.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*_HOMES, *_MODULES]
