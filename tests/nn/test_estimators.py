import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.utils.estimator_checks import parametrize_with_checks

from biasvar.models.logistic import logistic_penalty
from biasvar.nn import DivergenceError, NetworkClassifier, NetworkRegressor

QUICK = {"epochs": 30, "learning_rate": 0.01}
EVERYTHING = {"l1": 0.01, "l2": 0.1, "keep_prob": 0.9, "batch_norm": True, "patience": 10}
LINEAR = {"hidden": (), "optimizer": "sgd", "epochs": 1500, "batch_size": 1000}


def rows(m=60, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, 4)) + 0.5
    return X, 5 + X @ [1, -2, 0, 0.5] + rng.normal(size=m)


def classes(k, m=90):
    return make_classification(m, 5, n_informative=3, n_classes=k, random_state=0)


@parametrize_with_checks(
    [
        NetworkRegressor(),
        NetworkClassifier(),
        NetworkRegressor((8, 8), "tanh", **QUICK, **EVERYTHING),
        NetworkClassifier((8, 8), "tanh", **QUICK, **EVERYTHING),
    ]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("m", [20, 200])
@pytest.mark.parametrize("batches", [1, 4])
def test_l2_is_ridge_with_a_free_intercept_whatever_the_batch_size(m, batches):
    X, y = rows(m)
    model = NetworkRegressor(**LINEAR, l2=15, learning_rate=0.01 / batches)
    model.set_params(batch_size=m // batches).fit(X, y)
    assert_allclose(model.predict(X), Ridge(alpha=15).fit(X, y).predict(X), atol=0.02)


def test_l1_and_l2_together_are_the_elastic_net():
    X, y = rows()
    model = NetworkRegressor(**LINEAR, l1=12, l2=6, learning_rate=0.005)
    model.set_params(epochs=5000).fit(X, y)
    peer = ElasticNet(alpha=18 / 60, l1_ratio=12 / 18).fit(X, y)
    assert_allclose(model.network_.weights, peer.coef_, atol=0.01)


@pytest.mark.parametrize("k", [2, 3])
def test_a_classifier_without_hidden_layers_is_logistic_regression(k):
    X, y = classes(k)
    model = NetworkClassifier(**LINEAR, l2=4, learning_rate=0.2).fit(X, y)
    peer = LogisticRegression(**logistic_penalty(4), tol=1e-8).fit(X, y)
    assert_allclose(model.predict_proba(X), peer.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize(("optimizer", "same"), [("sgd", True), ("adam", False)])
def test_weight_decay_equals_l2_under_sgd_alone(optimizer, same):
    model = NetworkRegressor(l2=10, optimizer=optimizer, **QUICK)
    l2, decay = (clone(model).set_params(decouple=d).fit(*rows()) for d in (False, True))
    assert np.allclose(l2.network_.weights, decay.network_.weights, atol=1e-4) == same


def test_the_cost_is_half_the_squared_error_plus_the_penalties():
    X, y = rows()
    model = NetworkRegressor((5, 5), l1=2, l2=3, epochs=1, learning_rate=1e-9).fit(X, y)
    w = np.concatenate([layer.W.ravel() for layer in model.network_.dense])
    cost = mean_squared_error(y, model.predict(X)) / 2 + (2 * abs(w).sum() + 3 / 2 * w @ w) / 60
    assert model.history_["cost"] == pytest.approx([cost], rel=1e-5)
    assert model.history_["norm"] == pytest.approx([np.linalg.norm(w)], rel=1e-5)


@pytest.mark.parametrize("k", [2, 3])
def test_recorded_errors_leave_out_dropout_and_the_penalty(k):
    X, y = classes(k)
    model = NetworkClassifier(l2=5, keep_prob=0.5, batch_norm=True, epochs=5)
    for _ in model.staged_fit(X[:60], y[:60], X_val=X[60:], y_val=y[60:]):
        for name, part in [("train", slice(60)), ("validation", slice(60, None))]:
            expected = log_loss(y[part], model.predict_proba(X[part]))
            assert model.history_[name][-1] == pytest.approx(expected, rel=1e-4)
    assert len(model.history_["train"]) == 5


@pytest.mark.parametrize("batch_norm", [False, True])
def test_early_stopping_restores_the_best_epoch(batch_norm):
    (X, y), (X_val, y_val) = rows(30), rows(100, seed=1)
    model = NetworkRegressor(64, batch_norm=batch_norm, learning_rate=0.01, patience=10, epochs=900)
    errors = model.fit(X, y, X_val=X_val, y_val=y_val).history_["validation"]
    assert model.best_epoch_ == np.argmin(errors) + 1
    assert model.n_epochs_ == len(errors) == model.best_epoch_ + 10
    assert mean_squared_error(y_val, model.predict(X_val)) == pytest.approx(min(errors), rel=1e-4)
    # Validation rows only watch: a run of that length without them is the same model.
    short = clone(model).set_params(patience=None, epochs=model.best_epoch_).fit(X, y)
    assert_array_equal(short.predict(X_val), model.predict(X_val))


def test_held_out_rows_are_not_trained_on():
    rng = np.random.default_rng(0)
    model = NetworkRegressor(64, patience=200, learning_rate=0.01)
    history = model.fit(rng.normal(size=(100, 20)), rng.normal(size=100)).history_
    assert history["train"][-1] < 0.05 < 0.5 < history["validation"][-1]


def test_a_class_of_one_row_survives_the_hold_out():
    X, y = np.eye(3)[[0] * 10 + [1] * 10 + [2]], [0] * 10 + [1] * 10 + [2]
    model = NetworkClassifier(patience=200, validation_fraction=0.6, learning_rate=0.01).fit(X, y)
    assert model.predict(np.eye(3)).tolist() == [0, 1, 2]


def test_ordinary_forms_of_the_input_agree():
    X, y = rows(5000)  # more than one chunk of predictions
    model = NetworkRegressor(batch_norm=True, keep_prob=0.9, epochs=1)
    expected = model.fit(X, y).predict(X)
    for form in (sparse.coo_array(X), np.asfortranarray(X), X.tolist()):
        assert_allclose(model.fit(form, y).predict(form), expected)
    assert_allclose(model.fit(X, y + 1e9).predict(X) - 1e9, expected, atol=1e-3)
    assert not np.allclose(model.set_params(random_state=1).fit(X, y).predict(X), expected)


@pytest.mark.parametrize(
    ("settings", "scale"),
    [
        ({"optimizer": "sgd", "learning_rate": 10}, 1),
        ({"optimizer": "sgd", "learning_rate": 10, "patience": 3}, 1),
        ({"optimizer": "sgd", "learning_rate": 100, "epochs": 1, "batch_size": 60}, 1),
        ({"optimizer": "sgd", "l2": 1e7}, 1),
        ({"optimizer": "sgd"}, 1e4),
        ({"learning_rate": 1e4}, 1),
        ({}, 1e25),
    ],
)
def test_divergence_says_what_to_change_and_leaves_no_model(settings, scale):
    X, y = rows()
    model = NetworkRegressor(**settings)
    with pytest.raises(DivergenceError, match=r"Lower learning_rate.*standardize"):
        model.fit(X * scale, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_a_constant_target_is_not_divergence():
    X, _ = rows()
    assert_allclose(NetworkRegressor().fit(X, np.full(60, 7.0)).predict(X), 7, atol=0.1)


@pytest.mark.parametrize(
    "settings",
    [
        {"hidden": (8, 0)},
        {"hidden": "wide"},
        {"activation": "sigmoid"},
        {"optimizer": "lbfgs"},
        {"l1": -1},
        {"l2": np.nan},
        {"keep_prob": 0},
        {"keep_prob": 80},
        {"epochs": 2.5},
        {"learning_rate": 0},
        {"patience": 0},
        {"validation_fraction": 1},
        {"batch_norm": True, "batch_size": 1},
    ],
    ids=str,
)
def test_bad_settings_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        NetworkRegressor(**settings).fit(*rows())


def test_bad_rows_are_refused():
    X, y = classes(2)
    with pytest.raises(ValueError, match="one class"):
        NetworkClassifier().fit(X, 0 * y)
    with pytest.raises(ValueError, match="class 2 is not among"):
        NetworkClassifier().fit(X, y, X_val=X, y_val=y + 1)
    with pytest.raises(ValueError, match="both"):
        NetworkClassifier().fit(X, y, X_val=X)
    with pytest.raises(ValueError, match="Too few examples"):
        NetworkRegressor(patience=5).fit(X[:2], y[:2])
