"""A remedy sees only the columns that the model sees, and keeps its target transform."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin, clone
from sklearn.compose import (
    ColumnTransformer,
    TransformedTargetRegressor,
    make_column_selector,
    make_column_transformer,
)
from sklearn.ensemble import ExtraTreesRegressor, StackingRegressor, VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, RandomizedSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    PolynomialFeatures,
    StandardScaler,
    TargetEncoder,
)
from sklearn.random_projection import GaussianRandomProjection
from sklearn.tree import DecisionTreeRegressor

import biasvar as bv
from biasvar.diagnosis.anatomy import Anatomy

HALVES = KFold(2, shuffle=True, random_state=0)
NOISE = 0.3


def houses():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(120, 2)), columns=["area", "age"])
    y = np.exp(0.4 * X.area + 0.3 * np.abs(X.age) + NOISE * rng.normal(size=120)).to_numpy()
    return X.assign(tax=y)[["tax", "area", "age"]], y


def honest(last=None):
    keep = make_column_transformer((StandardScaler(), ["area", "age"]))
    return make_pipeline(keep, Ridge() if last is None else last)


def logged(model):
    return TransformedTargetRegressor(model, func=lambda y: np.log(y), inverse_func=np.exp)


class Holder(RegressorMixin, BaseEstimator):
    def __init__(self, inner):
        self.inner = inner

    def fit(self, X, y):
        self.inner_ = clone(self.inner).fit(X, y)
        return self

    def predict(self, X):
        return self.inner_.predict(X)


def by_search():
    """The template passes every column on, and the grid takes the leak out."""
    parts = [("tax", "passthrough", ["tax"]), ("rest", "passthrough", make_column_selector("^a"))]
    template = Pipeline([("pick", ColumnTransformer(parts)), ("ridge", Ridge())])
    return GridSearchCV(template, {"pick__tax": ["drop"]}, cv=2)


def own_step():
    class Without(TransformerMixin, BaseEstimator):
        def __init__(self, column=None):
            self.column = column

        def fit(self, X, y=None):
            self.kept_ = [name for name in X if name != self.column]
            return self

        def transform(self, X):
            return X[self.kept_]

    return GridSearchCV(make_pipeline(Without(), Ridge()), {"without__column": ["tax"]}, cv=2)


MODELS = {
    "target transform": lambda: logged(honest()),
    "target transform last": lambda: honest(logged(Ridge())),
    "search": lambda: GridSearchCV(honest(), {"ridge__alpha": np.array([0.1, 10])}, cv=2),
    "both": lambda: GridSearchCV(logged(honest()), {"regressor__ridge__alpha": [1, 10]}, cv=2),
    "grid that drops": by_search,
    "grid over one's own step": own_step,
    "grid of steps": lambda: RandomizedSearchCV(
        Pipeline([("pick", "passthrough"), ("ridge", Ridge())]),
        {"pick": [FunctionTransformer(lambda X: X.drop(columns="tax"))]},
        n_iter=1,
        cv=2,
    ),
    "inner pipeline": lambda: make_pipeline(FunctionTransformer(), honest()),
    "after an expansion": lambda: make_pipeline(
        PolynomialFeatures(1, include_bias=False),
        make_column_transformer(("passthrough", [1, 2])),
        Ridge(),
    ),
    "function after an expansion": lambda: make_pipeline(
        PolynomialFeatures(2).set_output(transform="pandas"),
        FunctionTransformer(lambda X: X[[name for name in X if "tax" not in name]]),
        Ridge(),
    ),
    "pipeline after an expansion": lambda: make_pipeline(
        PolynomialFeatures(1, include_bias=False),
        make_pipeline(make_column_transformer(("passthrough", [1, 2]))),
        Ridge(),
    ),
    "voting": lambda: VotingRegressor(
        [("a", honest()), ("b", honest(DecisionTreeRegressor(max_depth=2, random_state=0)))]
    ),
    "stacking": lambda: StackingRegressor([("a", honest())], Ridge(), cv=2),
    "one's own wrapper": lambda: Holder(honest()),
}


@pytest.mark.parametrize("name", MODELS)
def test_no_remedy_uses_a_column_that_the_model_leaves_out(name, replay):
    model, (X, y) = MODELS[name](), houses()
    diagnosis = bv.diagnose(model, X, y, cv=HALVES)
    assert not diagnosis.skipped
    assert len(diagnosis.trials) >= 8
    assert diagnosis.reference_error > NOISE**2
    # With the leak blanked out, each remedy must do just what it promised.
    replay(diagnosis, model, X.assign(tax=0.0), y, HALVES)


@pytest.mark.parametrize("name", ["target transform", "target transform last", "both"])
def test_every_remedy_keeps_the_target_transform(name):
    X, y = houses()
    for trial in bv.diagnose(MODELS[name](), X, y, cv=HALVES).trials:
        with pytest.raises(ValueError, match="NaN"), np.errstate(invalid="ignore"):
            trial.model.fit(X, -y)  # which has no logarithm


def test_a_wrapper_that_sees_every_column_is_one_last_step():
    scaled = make_pipeline(StandardScaler(), Ridge())
    for model in (GridSearchCV(scaled, {}), VotingRegressor([("a", honest()), ("b", scaled)])):
        assert Anatomy.of(model) == Anatomy(model, (), (), model, True)


def test_a_frozen_model_has_no_hyperparameters_to_move():
    X, y = houses()
    diagnosis = bv.diagnose(FrozenEstimator(honest().fit(X, y)), X, y, cv=HALVES)
    assert diagnosis.validation_curve is None
    assert diagnosis.reference_error > NOISE**2


@pytest.mark.parametrize("wrap", [lambda model: model, TransformedTargetRegressor])
def test_the_luck_of_a_seed_is_no_gain(wrap):
    X, y = houses()
    # No tree on 60 examples is 100 deep, so these trials are the model again.
    forest = ExtraTreesRegressor(2, max_depth=200)
    model = wrap(make_pipeline(GaussianRandomProjection(2), forest))
    trials = bv.diagnose(model, X, y, cv=HALVES).trials
    assert [trial.gain for trial in trials if "max_depth" in trial.name] == [0, 0]


def test_inner_shuffling_gives_one_answer():
    X, y = houses()
    X = (X[["area", "age"]] * 2).round().astype(str)
    search = GridSearchCV(Ridge(), {"alpha": [1, 3]}, cv=KFold(2, shuffle=True))
    model = make_pipeline(TargetEncoder(), search)
    assert str(bv.diagnose(model, X, y, cv=HALVES)) == str(bv.diagnose(model, X, y, cv=HALVES))
