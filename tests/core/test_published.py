"""Curves and decomposition against published values."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import BaggingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

import biasvar as bv


@pytest.fixture
def course(shared):
    table = pd.read_csv(shared / "oracles/ng_ex5.csv")
    rows = {name: np.flatnonzero(table["split"] == name) for name in ("train", "val", "test")}
    published = json.loads((shared / "oracles/ng_ex5.json").read_text())
    return table[["water_level"]], table["flow"], rows, published


@pytest.mark.parametrize("model", [bv.Polynomial(1), LinearRegression()])
def test_the_course_learning_curve(course, model):
    X, y, rows, published = course
    expected, cv = published["linear_learning_curve"], [(rows["train"], rows["val"])]
    curve = bv.learning_curve(
        model, X, y, sizes=expected["m"], order="first", cv=cv, loss="half_squared"
    )
    assert_allclose(curve.train[:, 0], expected["train_error"], atol=expected["abs_tol"])
    assert_allclose(curve.validation[:, 0], expected["val_error"], atol=expected["abs_tol"])


def test_the_course_penalty_curve_and_test_error(course):
    X, y, rows, published = course
    expected, train, test = published["degree8_lambda_curve"], rows["train"], rows["test"]
    curve = bv.validation_curve(
        bv.Polynomial(8),
        X,
        y,
        param="penalty",
        values=expected["lambda"],
        cv=[(train, rows["val"])],
        loss="half_squared",
    )
    assert_allclose(curve.train[:, 0], expected["train_error"], atol=expected["abs_tol"])
    assert_allclose(curve.validation[:, 0], expected["val_error"], atol=expected["abs_tol"])
    assert curve.best == expected["best_lambda"]
    chosen = bv.Polynomial(8, curve.best).fit(X.iloc[train], y[train])
    error = bv.error(y[test], chosen.predict(X.iloc[test]), "half_squared")
    assert error == pytest.approx(published["degree8_test_error"]["value"], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "model", "tolerance"),
    [
        ("tree", DecisionTreeRegressor(), "abs_tol"),
        ("bagging", BaggingRegressor(), "abs_tol_other_seed"),
    ],
)
def test_the_bagging_example(shared, name, model, tolerance):
    expected = json.loads((shared / "oracles/bagging.json").read_text())[name]
    test = pd.read_csv(shared / "oracles/bagging_test.csv")
    samples = (
        rows for _, rows in pd.read_csv(shared / "oracles/bagging_train.csv").groupby("sample")
    )

    class Replay(bv.World):
        def sample(self, n, rng=None):
            rows = next(samples)
            return rows[["x"]].to_numpy(), rows["y"].to_numpy()

    world = Replay(lambda X: test["f"], lambda n, rng: test[["x"]].to_numpy(), 0.1)
    result = bv.decompose(model, world, n=50, rounds=50, n_test=1000)
    # The published terms divide by the 50 rounds, where ours are unbiased.
    assert result.variance * 49 / 50 == pytest.approx(expected["variance"], abs=expected[tolerance])
    bias2 = result.bias2 + result.variance / 50
    assert bias2 == pytest.approx(expected["bias2"], abs=expected[tolerance])
