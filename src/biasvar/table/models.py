"""The model that the command diagnoses: an estimator, behind the preprocessing that it needs."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from sklearn import ensemble, linear_model, neighbors, tree
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from biasvar._engine.estimators import CATBOOST, XGBOOST, is_estimator, is_pipeline, lineage, parts
from biasvar._engine.failures import ModelError
from biasvar._engine.preprocessing import preprocessor
from biasvar._engine.routing import check_takes_weights
from biasvar._errors import InputError
from biasvar._inputs import Estimator, check_model
from biasvar.nn import NetworkClassifier, NetworkRegressor
from biasvar.table.loading import load
from biasvar.table.options import BOOSTERS, MODELS, Options

# A newer XGBoost takes categories by default; by name, each booster gets the same preprocessing.
ARGUMENTS = {
    "xgboost": "(enable_categorical=False)",
    "lightgbm": "(verbose=-1)",
    "catboost": "(verbose=0, allow_writing_files=False)",
}
NATIVE_CATEGORIES = ("cat_features", "categorical_feature", "categorical_features")


def own_model(model: Any) -> Estimator | None:
    """The user's own estimator, or None for a name that serves either task."""
    if isinstance(model, str):
        if model in (*MODELS, *BOOSTERS):
            return None
        model = load(model)
    try:
        check_model(model)
    except TypeError as refusal:
        raise InputError(str(refusal)) from None
    return model


def named_model(options: Options, classify: bool) -> Estimator:
    """The estimator for one of `MODELS` or `BOOSTERS`, at its default hyperparameters."""
    name = options.model
    poisson = options.loss == "poisson" or options.scoring == "neg_mean_poisson_deviance"
    if name == "linear" and poisson and not classify:
        # Ridge may predict below zero. This penalty is on the mean loss, so 1 would be heavy.
        return linear_model.PoissonRegressor(alpha=1e-3, solver="newton-cholesky")
    if name in BOOSTERS:
        kind = "Classifier" if classify else "Regressor"
        return load(f"{name}.{BOOSTERS[name]}{kind}{ARGUMENTS[name]}")
    regressor, classifier = {
        "linear": (linear_model.Ridge(), linear_model.LogisticRegression(max_iter=1000)),
        "lasso": (
            _unit_free(linear_model.Lasso(0.01, max_iter=10_000)),
            linear_model.LogisticRegression(l1_ratio=1, solver="saga", max_iter=1000, tol=1e-3),
        ),
        "neighbours": (neighbors.KNeighborsRegressor(), neighbors.KNeighborsClassifier()),
        "tree": (tree.DecisionTreeRegressor(), tree.DecisionTreeClassifier()),
        "forest": (ensemble.RandomForestRegressor(), ensemble.RandomForestClassifier()),
        "boosting": (
            ensemble.HistGradientBoostingRegressor(),
            ensemble.HistGradientBoostingClassifier(),
        ),
        "network": (_unit_free(NetworkRegressor()), NetworkClassifier()),
    }[name]
    return classifier if classify else regressor


def selects_columns(model: Estimator) -> bool:
    """Whether the model has preprocessing of its own that picks columns."""
    return any(isinstance(part, ColumnTransformer) for part in parts(model))


def takes_categories(model: Estimator) -> bool:
    """Whether the model has been told to take categories as they are."""
    return any(
        value is True if key == "enable_categorical" else _lists_categories(key, value)
        for key, value in _hyperparameters(model)
    )


def named_categories(model: Estimator, names: list[str]) -> list[str]:
    """The features that the model is told are categories, by name, position or mask."""
    named: list[str | int] = []
    for key, value in _hyperparameters(model):
        if _lists_categories(key, value):
            mask = all(isinstance(item, bool) for item in value)
            named += [i for i, item in enumerate(value) if item] if mask else value
    return [name for i, name in enumerate(names) if name in named or i in named]


def needs_gaps_named(model: Estimator) -> bool:
    """Whether the model refuses a missing value among categories."""
    return any(CATBOOST in lineage(part) for part in parts(model))


def takes_weights(model: Estimator) -> bool:
    """Whether the model can be fitted with weights."""
    try:
        check_takes_weights(model)
    except ModelError:
        return False
    return True


def numbered_classes(model: Estimator, y: pd.Series) -> list[Any]:
    """The classes in the order of 0, 1, ..., if the model takes no other labels.

    Of two, the positive class is last: that labelled 1, or else the rarer.
    """
    classes = sorted(y.unique().tolist())
    if classes == [*range(len(classes))] or not any(XGBOOST in lineage(p) for p in parts(model)):
        return []
    if len(classes) == 2:
        classes.sort(key=lambda label: (label == 1, -(y == label).sum()))
    return classes


def with_preprocessing(model: Estimator, X: pd.DataFrame, n_classes: int) -> Estimator:
    """The model behind whatever it needs, in a pipeline so that it is fitted inside each fold."""
    native = takes_categories(model)
    if selects_columns(model) or (native and X.select_dtypes("datetime").empty):
        return model
    step = FunctionTransformer(dates_as_days) if native else preprocessor(X, n_classes, scale=True)
    prepare = ("prepare", step)
    if is_pipeline(model) and "prepare" not in model.named_steps:
        return type(model)([prepare, *model.steps])
    return Pipeline([prepare, ("model", model)])


def dates_as_days(X: pd.DataFrame) -> pd.DataFrame:
    """The frame with each date as days since 1970, and all else as it is."""
    dates = X.select_dtypes("datetime").items()
    return X.assign(**{name: (d - pd.Timestamp(0)) / pd.Timedelta(days=1) for name, d in dates})


def describe(model: Estimator) -> str:
    """The estimator on one line. XGBoost would list dozens of hyperparameters that are unset."""
    if XGBOOST not in lineage(model):
        return " ".join(repr(model).split())
    usual = {key: repr(value) for key, value in type(model)().get_params().items()}
    given = [f"{k}={v!r}" for k, v in model.get_params().items() if repr(v) != usual.get(k)]
    return f"{type(model).__name__}({', '.join(given)})"


def _hyperparameters(model: Estimator) -> Iterator[tuple[str, Any]]:
    for part in filter(is_estimator, parts(model)):
        yield from part.get_params(deep=False).items()


def _lists_categories(key: str, value: Any) -> bool:
    return key in NATIVE_CATEGORIES and isinstance(value, list | tuple)


def _unit_free(regressor: Estimator) -> Estimator:
    """Fit to a standardized target, where the target's units would otherwise change the fit."""
    return TransformedTargetRegressor(regressor, transformer=StandardScaler())
