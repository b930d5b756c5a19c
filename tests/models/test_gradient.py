"""Gradient descent against closed forms, scikit-learn and published results."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from biasvar import GradientClassifier, GradientRegressor
from biasvar.models.gradient import step
from biasvar.models.logistic import logistic_penalty

BOTH = [GradientRegressor, GradientClassifier]


def problem(kind, rows=60, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(1, 1, (rows, 5)) + rng.normal(size=(rows, 1))
    score = X @ [1, -1, 0.5, 0, 0]
    if kind is GradientClassifier:
        return X, (rng.random(rows) < expit(score)).astype(int)
    return X, score + rng.normal(3, 1, rows)


def printed_cost(kind, theta, X, y, l1=0, l2=0):
    """The objective as the book prints it, with the intercept first in theta."""
    m, w = len(y), theta[1:]
    z = X @ w + theta[0]
    if kind is GradientClassifier:
        error = -np.mean(y * np.log(expit(z)) + (1 - y) * np.log(expit(-z)))
    else:
        error = np.sum((z - y) ** 2) / (2 * m)
    return error + l1 / m * abs(w).sum() + l2 / (2 * m) * (w**2).sum()


def parameters(model):
    return np.append(model.intercept_, model.coef_)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("l2", [0, 0.1, 30])
def test_ridge_equals_its_closed_form_in_any_units(seed, l2):
    X, y = problem(GradientRegressor, seed=seed)
    X = (X + 50) * 10.0 ** np.random.default_rng(seed).integers(-3, 5, 5)
    centred = X - X.mean(axis=0)
    w = np.linalg.solve(centred.T @ centred + l2 * np.eye(5), centred.T @ y)
    found = GradientRegressor(l2=l2).fit(X, y).predict(X)
    np.testing.assert_allclose(found, centred @ w + y.mean(), atol=1e-5)


@pytest.mark.parametrize("rows", [4, 60])
@pytest.mark.parametrize(("l1", "l2"), [(3, 0), (15, 0), (5, 5)])
def test_l1_agrees_with_scikit_learn_and_its_zeros_are_exact(rows, l1, l2):
    X, y = problem(GradientRegressor, rows)
    peer = ElasticNet((l1 + l2) / rows, l1_ratio=l1 / (l1 + l2), tol=1e-12).fit(X, y)
    model = GradientRegressor(l1=l1, l2=l2).fit(X, y)
    np.testing.assert_allclose(parameters(model), parameters(peer), atol=1e-5)
    np.testing.assert_array_equal(model.coef_ == 0, peer.coef_ == 0)


def test_logistic_agrees_with_scikit_learn_on_unscaled_real_data():
    X, y = load_breast_cancer(return_X_y=True)
    peer = LogisticRegression(**logistic_penalty(2), solver="newton-cholesky", tol=1e-12).fit(X, y)
    model = GradientClassifier(l2=2).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X), peer.predict_proba(X), atol=1e-4)


@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.parametrize("rows", [20, 200])
@pytest.mark.parametrize("penalty", [{"l1": 1}, {"l2": 1}, {"l1": 1, "l2": 1}])
@pytest.mark.parametrize("rate", [None, 0.1])
def test_coefficients_minimise_the_printed_objective(kind, rows, penalty, rate):
    X, y = problem(kind, rows)
    model = kind(**penalty, learning_rate=rate).fit(X, y)
    theta = parameters(model)
    lowest = printed_cost(kind, theta, X, y, **penalty)
    assert model.costs_[-1] == pytest.approx(lowest)
    # The cost is convex and its kinks lie along the axes, so these nudges settle it.
    for nudge in 1e-4 * np.vstack([np.eye(6), -np.eye(6)]):
        assert printed_cost(kind, theta + nudge, X, y, **penalty) > lowest


@pytest.mark.parametrize("kind", BOTH)
def test_a_huge_penalty_leaves_only_the_intercept(kind):
    X, y = problem(kind)
    model = kind(l2=1e12).fit(X, y)
    found = model.predict_proba(X)[:, 1] if kind is GradientClassifier else model.predict(X)
    np.testing.assert_allclose(found, y.mean(), atol=1e-6)


def test_a_constant_column_gets_no_weight():
    X, y = problem(GradientRegressor)
    model = GradientRegressor().fit(np.column_stack([X, np.full(len(y), 0.1)]), y)
    assert model.coef_[-1] == 0
    np.testing.assert_allclose(model.coef_[:-1], Ridge(0).fit(X, y).coef_, atol=1e-6)


@pytest.mark.parametrize("kind", BOTH)
def test_textbook_descent_falls_at_every_step(kind):
    model = kind(l2=1, learning_rate=0.05, max_iter=50, tol=0).fit(*problem(kind))
    assert model.n_iter_ == 50
    assert (np.diff(model.costs_) < 0).all()


@pytest.mark.parametrize("kind", BOTH)
def test_divergence_and_unfinished_descent_are_reported(kind):
    with pytest.raises(ValueError, match=r"diverged.*Lower learning_rate=50"):
        kind(learning_rate=50).fit(*problem(kind))
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        kind(max_iter=2).fit(*problem(kind))


@pytest.mark.parametrize(
    "setting", [{"l1": -1}, {"l2": np.nan}, {"l2": "1"}, {"learning_rate": 0}, {"max_iter": 0}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        GradientRegressor(**setting).fit(*problem(GradientRegressor))


@pytest.mark.parametrize("kind", BOTH)
def test_scikit_learn_estimator_checks(kind):
    check_estimator(kind(l2=0.1), on_skip=None)


def oracle(shared, name):
    folder = shared / "oracles"
    return pd.read_csv(folder / f"{name}.csv"), json.loads((folder / f"{name}.json").read_text())


def test_the_course_exercise_on_microchips(shared):
    table, published = oracle(shared, "ng_ex2")
    X = PolynomialFeatures(6, include_bias=False).fit_transform(table[["test1", "test2"]])
    y = table["accepted"].to_numpy()
    for case in published["cost_and_gradient"]:
        theta, l2 = np.full(28, float(case["theta_all"])), case["lambda"]
        cost = printed_cost(GradientClassifier, theta, X, y, l2=l2)
        assert cost == pytest.approx(case["cost"], abs=case["cost_abs_tol"])
        w, b = step(theta[1:], theta[0], X, y, expit, rate=1, l1=0, l2=l2)
        gradient = (theta - np.append(b, w))[:5]
        assert gradient == pytest.approx(case["gradient_first5"], abs=case["gradient_abs_tol"])
    accuracy = published["train_accuracy"]
    found = 100 * GradientClassifier(l2=accuracy["lambda"]).fit(X, y).score(X, y)
    assert found == pytest.approx(accuracy["percent"], abs=accuracy["abs_tol"])


@pytest.mark.parametrize("method", ["least_squares", "ridge", "lasso"])
def test_the_prostate_table(shared, method):
    table, published = oracle(shared, "esl_prostate")
    features, row = table[published["features"]], published[method]
    X = ((features - features.mean()) / features.std()).to_numpy()
    y, train = table["lpsa"].to_numpy(), (table["train"] == "T").to_numpy()
    scale = np.ones(8)
    if method == "lasso":
        model = GradientRegressor(l1=row["alpha"] * train.sum())
        scale = StandardScaler().fit(X[train]).scale_
    else:
        model = GradientRegressor(l2=row.get("alpha", 0))
    model.fit(X[train] / scale, y[train])
    tolerance = row.get("with_fitted_intercept", row)["abs_tol"]
    assert model.coef_ / scale == pytest.approx(row["coef"], abs=tolerance)
    error = np.mean((model.predict(X[~train] / scale) - y[~train]) ** 2)
    assert error == pytest.approx(row["test_error"], abs=tolerance)
