import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import parametrize_with_checks

import biasvar as bv

NIST_DEGREES = {"Norris": 1, "Pontius": 2, "Longley": 1, "Filip": 10, "Wampler1": 5, "Wampler2": 5}


@parametrize_with_checks([bv.Polynomial(), bv.Polynomial(2, penalty=0.1)])
def test_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", NIST_DEGREES)
def test_matches_nist_certified_values(shared, name):
    certified = json.loads((shared / "oracles/nist_strd.json").read_text())["datasets"][name]
    table = pd.read_csv(shared / "oracles" / certified["data"])
    X, y = table.drop(columns="y"), table["y"]
    model = bv.Polynomial(NIST_DEGREES[name]).fit(X, y)
    assert_allclose([model.intercept_, *model.coef_], certified["coef"], rtol=certified["rel_tol"])
    rss = ((model.predict(X) - y) ** 2).sum()
    assert_allclose(rss, certified["rss"], certified["rel_tol"], certified.get("zero_abs_tol", 0))


@pytest.mark.parametrize("seed", range(8))
def test_is_ridge_on_standardised_monomials(seed):
    rng = np.random.default_rng(seed)
    rows, features, degree = rng.choice([8, 60, 1500]), rng.integers(1, 4), rng.integers(1, 5)
    X, y = rng.normal(2, 1, (rows, features)), rng.normal(50, 1, rows)
    penalty = 10 ** rng.uniform(-2, 2)
    expand = PolynomialFeatures(degree, include_bias=False).fit(X)
    monomials = expand.transform(X)
    standard = (monomials - monomials.mean(axis=0)) / monomials.std(axis=0, ddof=1)
    ridge = Ridge(penalty).fit(standard, y)
    model = bv.Polynomial(degree, penalty).fit(X, y)
    assert_allclose(model.predict(X), ridge.predict(standard), rtol=1e-9)
    assert_allclose(model.weights_, ridge.coef_, atol=1e-8)
    assert_allclose(monomials @ model.coef_ + model.intercept_, model.predict(X), rtol=1e-9)
    assert (model.powers_ == expand.powers_).all()


def test_a_huge_penalty_leaves_only_the_intercept():
    X, y = bv.worlds.sine().sample(30, 0)
    assert_allclose(bv.Polynomial(6, 1e15).fit(X, y + 100).predict(X), y.mean() + 100)


def test_large_inputs_lose_no_accuracy():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(200, 600, (30, 1)), rng.normal(size=30)
    errors = []
    for degree in range(1, 10):
        fitted = bv.Polynomial(degree).fit(x, y).predict(x)
        assert_allclose(
            bv.Polynomial(degree).fit(x / 1000, y).predict(x / 1000), fitted, atol=1e-10
        )
        errors.append(bv.error(y, fitted))
    assert (np.diff(errors) <= 1e-12).all()


@pytest.mark.parametrize("penalty", [0, 1])
def test_a_constant_column_changes_nothing(penalty):
    X, y = bv.worlds.sine().sample(30, 0)
    padded = np.column_stack([X, np.full(30, 0.1)])
    model = bv.Polynomial(1, penalty)
    assert_allclose(model.fit(padded, y).predict(padded), model.fit(X, y).predict(X))


def test_too_few_rows_are_interpolated():
    X, y = bv.worlds.sine().sample(5, 0)
    assert_allclose(bv.Polynomial(9).fit(X, y).predict(X), y, atol=1e-9)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (bv.Polynomial(1.5), "degree"),
        (bv.Polynomial(1, -1), "penalty"),
        (bv.Polynomial(9), "terms"),
    ],
)
def test_bad_settings_name_their_cause(model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(np.eye(20), np.arange(20))
