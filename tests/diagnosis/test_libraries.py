"""Other libraries' models and frames, against the real packages."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from catboost import CatBoostRegressor
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as sampling_pipeline
from lightgbm import LGBMRegressor
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from xgboost import XGBClassifier, XGBRegressor

import biasvar as bv

HALVES = KFold(2, shuffle=True, random_state=0)
STRATA = StratifiedKFold(2, shuffle=True, random_state=0)
QUIET = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
RARE = make_classification(240, 4, weights=[0.85], flip_y=0.1, random_state=0)


def towns():
    rng = np.random.default_rng(0)
    a, b, town = *rng.normal(size=(2, 160)), rng.choice(["Ayr", "Bath", "Cork"], 160)
    y = a + np.sin(2 * b) + 2 * (town == "Bath") + 0.5 * rng.normal(size=160)
    return pd.DataFrame({"a": a, "b": b, "town": pd.Categorical(town)}), y


def remedies(diagnosis):
    return {trial.name.partition(" (")[0] for trial in diagnosis.trials}


@pytest.mark.parametrize(
    "model",
    [
        XGBRegressor(n_estimators=10, enable_categorical=True, n_jobs=1),
        LGBMRegressor(n_estimators=10, verbose=-1, n_jobs=1),
    ],
    ids=["xgboost", "lightgbm"],
)
def test_a_booster_on_native_categories(model, replay):
    diagnosis = bv.diagnose(model, *towns(), cv=HALVES)
    assert not diagnosis.skipped
    assert {"more capacity", "less capacity", "splines", "forest"} <= remedies(diagnosis)
    assert diagnosis.validation_curve.values.tolist() == [1, 3, 10, 30]
    replay(diagnosis, model, *towns(), HALVES)


@pytest.mark.parametrize(("ignored", "piped"), [(["tax"], False), ([3], True)])
def test_catboost_with_its_lists_of_columns(ignored, piped):
    X, y = towns()
    model = CatBoostRegressor(10, 0.3, cat_features=["town"], ignored_features=ignored, **QUIET)
    model = make_pipeline(FunctionTransformer(), model) if piped else model
    model.fit(X.assign(tax=y), y)  # CatBoost refuses changes to a fitted model
    diagnosis = bv.diagnose(model, X.assign(tax=y), y, cv=HALVES)
    assert not diagnosis.skipped
    assert {"more capacity", "less capacity", "splines"} <= remedies(diagnosis)
    assert diagnosis.reference_error > 0.25
    for trial in diagnosis.trials:
        names, errors = {"model": model}, []
        exec(trial.code, names)
        for train, held in HALVES.split(X):
            names["model"].fit(X.assign(tax=y).iloc[train], y[train])
            errors.append(bv.error(y[held], names["model"].predict(X.assign(tax=y).iloc[held])))
        assert np.mean(errors) == pytest.approx(trial.validation_error, rel=1e-5), trial.code


def test_a_booster_that_stops_early_is_diagnosed_whole(replay):
    booster = XGBClassifier(n_estimators=300, early_stopping_rounds=2, max_depth=2, n_jobs=1)
    model = make_pipeline(StandardScaler(), booster)
    diagnosis = bv.diagnose(model, *RARE, cv=STRATA, scoring="roc_auc")
    assert not diagnosis.skipped
    assert "fewer features" in remedies(diagnosis)
    (longer,) = (trial for trial in diagnosis.trials if "n_estimators=900" in trial.name)
    assert longer.gain == 0
    replay(diagnosis, model, *RARE, STRATA, "roc_auc", 1)


def test_columns_that_a_model_addresses_by_position_stay_in_place():
    X, y = towns()
    model = HistGradientBoostingRegressor(max_iter=5, categorical_features=[2])
    diagnosis = bv.diagnose(model, X.assign(town=X.town.cat.codes).to_numpy(), y, cv=HALVES)
    assert not diagnosis.skipped
    assert "fewer features" not in remedies(diagnosis)


@pytest.mark.parametrize("first", [[StandardScaler()], []])
def test_a_sampler_sees_only_training_examples(first, replay):
    model = sampling_pipeline(*first, SMOTE(k_neighbors=2, random_state=0), LogisticRegression())
    diagnosis = bv.diagnose(model, *RARE, cv=STRATA, scoring="balanced_accuracy")
    assert not diagnosis.skipped
    assert {"more regularization", "bagging", "forest"} <= remedies(diagnosis)
    replay(diagnosis, model, *RARE, STRATA, "balanced_accuracy", 1)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(
            make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough"), Ridge()
        ),
        HistGradientBoostingRegressor(max_iter=5),
        Ridge(),
    ],
    ids=["encoded", "native", "numbers"],
)
def test_a_polars_frame_gets_the_diagnosis_of_a_pandas_one(model):
    X, y = towns()
    X = X[["a", "b"]] if isinstance(model, Ridge) else X
    frame = pl.DataFrame({name: X[name].tolist() for name in X})
    frame = frame.with_columns(pl.col(pl.String).cast(pl.Categorical))
    ours, theirs = (bv.diagnose(model, data, pl.Series(y), cv=HALVES) for data in (frame, X))
    assert not ours.skipped
    pd.testing.assert_frame_equal(ours.to_frame(), theirs.to_frame())


class NeuralNet(RegressorMixin, BaseEstimator):
    """With skorch's manners: a class as a parameter, routed keywords, and a column of float32."""

    def __init__(self, module, optimizer=object, max_epochs=10, lr=0.05, **routed):
        self.module, self.optimizer, self.max_epochs, self.lr = module, optimizer, max_epochs, lr
        vars(self).update(routed)

    def get_params(self, deep=True):
        return {name: value for name, value in vars(self).items() if not name.endswith("_")}

    def set_params(self, **params):
        vars(self).update(params)
        return self

    def fit(self, X, y):
        X, decay = np.asarray(X), getattr(self, "optimizer__weight_decay", 0)
        self.weights_ = self.module(X.shape[1]).weights
        for _ in range(self.max_epochs):
            slope = X.T @ (X @ self.weights_ - y) / len(y)
            self.weights_ = (self.weights_ - self.lr * slope) / (1 + self.lr * decay)
        return self

    def predict(self, X):
        return (np.asarray(X) @ self.weights_).astype("float32")[:, None]


class Line:
    def __init__(self, width):
        self.weights = np.zeros(width)


def test_a_skorch_style_wrapper(replay):
    X, y = towns()
    X = X[["a", "b"]].to_numpy()
    assert "higher value" in remedies(bv.diagnose(NeuralNet(Line), X, y, cv=HALVES))
    known = type("NeuralNet", (NeuralNet,), {"__module__": "skorch.net"})
    diagnosis = bv.diagnose(known(Line), X, y, cv=HALVES)
    trials = {trial.name: trial for trial in diagnosis.trials}
    assert not diagnosis.skipped
    assert trials["more capacity (max_epochs=30)"].low > 0
    assert "more regularization" in remedies(diagnosis)
    replay(diagnosis, known(Line), X, y, HALVES)
