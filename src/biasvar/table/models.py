"""The models that the command can diagnose, each behind the same preparation."""

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, neighbors, tree
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from biasvar.nn import NetworkClassifier, NetworkRegressor

MAX_CATEGORIES = 30  # the rarer ones share a column


def build_model(name: str, X: pd.DataFrame, classify: bool) -> Pipeline:
    """A pipeline, so that filling in, encoding and scaling are fitted inside each fold."""
    dates = [column for column in X if X[column].dtype.kind == "M"]
    numbers = [column for column in X if X[column].dtype.kind == "f"]
    categories = [column for column in X if column not in {*dates, *numbers}]
    fill = SimpleImputer(strategy="median", keep_empty_features=True)
    encode = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MAX_CATEGORIES, sparse_output=False
    )
    steps = [
        ("numbers", make_pipeline(fill, StandardScaler()), numbers),
        ("dates", make_pipeline(FunctionTransformer(_days), fill, StandardScaler()), dates),
        ("categories", encode, categories),
    ]
    prepare = ColumnTransformer([step for step in steps if step[2]])
    return Pipeline([("prepare", prepare), ("model", _estimator(name, classify))])


def _days(dates: pd.DataFrame) -> np.ndarray:
    return (dates.to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")


def _estimator(name: str, classify: bool) -> BaseEstimator:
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


def _unit_free(regressor: BaseEstimator) -> BaseEstimator:
    """Fit to a standardised target, where the target's units would otherwise change the fit."""
    return TransformedTargetRegressor(regressor, transformer=StandardScaler())
