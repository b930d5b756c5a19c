import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.datasets import load_diabetes, load_iris
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, PredefinedSplit, TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

import biasvar as bv
from biasvar._engine.study import Study
from biasvar.models.logistic import PENALTY_NAME

DIABETES, IRIS = load_diabetes(return_X_y=True), load_iris(return_X_y=True)
FOLDS = KFold(3, shuffle=True, random_state=0)


@pytest.mark.parametrize(
    ("model", "data", "param", "loss", "scoring", "offset"),
    [
        (Ridge(), DIABETES, "alpha", "squared", "neg_mean_squared_error", 0),
        (Ridge(), DIABETES, "alpha", "absolute", "neg_mean_absolute_error", 0),
        (SVC(), IRIS, "C", None, "accuracy", 1),
        (SVC(), IRIS, "C", "balanced", "balanced_accuracy", 1),
        (SVC(kernel="precomputed"), (IRIS[0] @ IRIS[0].T, IRIS[1]), "C", None, "accuracy", 1),
        (
            LogisticRegression(solver="newton-cholesky"),
            IRIS,
            PENALTY_NAME,
            "log",
            "neg_log_loss",
            0,
        ),
    ],
)
def test_both_curves_agree_with_scikit_learn(model, data, param, loss, scoring, offset):
    rng = np.random.default_rng(0)
    cv = [(rng.permutation(train), held) for train, held in FOLDS.split(data[0])]
    values, sizes = [0.01, 1, 10], [30, 90]
    ours = bv.validation_curve(model, *data, param=param, values=values, cv=cv, loss=loss)
    train, held = model_selection.validation_curve(
        model, *data, param_name=param, param_range=values, cv=cv, scoring=scoring
    )
    assert_allclose([ours.train, ours.validation], [offset - train, offset - held], atol=1e-9)
    assert ours.best == values[held.mean(axis=1).argmax()]
    ours = bv.learning_curve(model, *data, sizes=sizes, order="first", cv=cv, loss=loss)
    _, train, held = model_selection.learning_curve(
        model, *data, train_sizes=sizes, cv=cv, scoring=scoring
    )
    assert_allclose([ours.train, ours.validation], [offset - train, offset - held], atol=1e-9)


@pytest.mark.parametrize(
    ("model", "data"), [(KNeighborsClassifier(), IRIS), (Ridge(0.01), DIABETES)]
)
def test_sorted_rows_give_the_curve_of_shuffled_rows(model, data):
    X, y = data
    by_target, shuffled = y.argsort(), np.random.default_rng(0).permutation(len(y))
    a, b = (bv.learning_curve(model, X[r], y[r], sizes=[40, 120]) for r in (by_target, shuffled))
    fold_noise = np.hypot(a.validation.std(axis=1), b.validation.std(axis=1))
    assert (np.abs(a.validation_mean - b.validation_mean) < 2 * fold_noise).all()


def test_every_subset_holds_the_rare_class_or_is_skipped_with_a_reason():
    X, y = np.random.default_rng(0).normal(size=(200, 3)), np.arange(200) >= 190
    assert list(bv.learning_curve(LogisticRegression(), X, y, sizes=[2, 10]).values) == [2, 10]
    with pytest.warns(FitFailedWarning, match="size=10 failed.*every class"):
        curve = bv.learning_curve(
            KNeighborsClassifier(),
            X,
            y,
            sizes=[10, 133],
            order="first",
            cv=[(np.arange(67, 200), np.arange(67))],
        )
    assert list(curve.values) == [133]


def test_a_failed_size_is_named_and_left_out():
    with pytest.warns(FitFailedWarning, match="size=5 failed.*n_neighbors"):
        curve = bv.learning_curve(KNeighborsRegressor(15), *DIABETES, sizes=[5, 50], n_jobs=2)
    assert list(curve.values) == [50]
    assert "size=5" in str(curve)
    with pytest.raises(ValueError, match=r"No fit succeeded.*n_neighbors"):
        bv.learning_curve(KNeighborsRegressor(15), *DIABETES, sizes=[5])


class Spy(RegressorMixin, BaseEstimator):
    """Logs the rows it is fitted on, and predicts NaN once it has seen the row `poison`."""

    fitted_on = None

    def __init__(self, poison=-1):
        self.poison = poison

    def fit(self, X, y):
        self.rows_ = X[:, 0]
        Spy.fitted_on.append(self.rows_)
        return self

    def predict(self, X):
        return np.full(len(X), np.nan if self.poison in self.rows_ else 0)


@pytest.fixture
def fitted_on(monkeypatch):
    monkeypatch.setattr(Spy, "fitted_on", [])
    return Spy.fitted_on


def test_a_failure_on_some_splits_is_not_averaged_away(fitted_on):
    with pytest.warns(FitFailedWarning, match="poison=3 failed: it predicted NaN"):
        curve = bv.validation_curve(
            Spy(), np.arange(20), np.ones(20), param="poison", values=[3, -1]
        )
    assert list(curve.values) == [-1]


def test_training_sets_are_nested(fitted_on):
    bv.learning_curve(Spy(), np.arange(100), np.ones(100), sizes=[50, 10], cv=2)
    small, large, _, other = fitted_on
    assert (len(small), len(large)) == (10, 50)
    assert set(small) < set(large)
    assert not set(large) & set(other)


def test_time_order_trains_on_the_latest_rows_before_validation(fitted_on):
    curve = bv.learning_curve(Spy(), np.arange(1100), np.ones(1100), cv=TimeSeriesSplit(10))
    assert curve.values[-1] == 600
    assert "5 of 10 splits" in curve.notes[0]
    expected = [
        np.arange(end - size, end) for end in range(600, 1100, 100) for size in curve.values
    ]
    for rows, wanted in zip(fitted_on, expected, strict=True):
        assert_array_equal(rows, wanted)


@pytest.mark.parametrize(
    "cv", [[(np.arange(80), np.arange(80, 100))], PredefinedSplit([-1] * 80 + [0] * 20)]
)
def test_a_hold_out_at_the_end_is_no_time_series(fitted_on, cv):
    bv.learning_curve(Spy(), np.arange(100), np.ones(100), sizes=[20], cv=cv)
    assert np.ptp(fitted_on[0]) > 40


def test_groups_stop_a_model_from_recognising_its_subjects():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(20), 10)
    X, y = rng.normal(size=(20, 5))[groups], rng.normal(size=20)[groups]
    model = KNeighborsRegressor(1)
    assert bv.learning_curve(model, X, y, sizes=[160]).validation.max() == 0
    assert bv.learning_curve(model, X, y, sizes=[160], groups=groups).validation.min() > 0.05


def test_selection_inside_a_pipeline_cannot_leak():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 5000)), rng.integers(2, size=100)
    model = make_pipeline(SelectKBest(k=20), LogisticRegression())
    curve = bv.validation_curve(
        model, X, y, param=f"logisticregression__{PENALTY_NAME}", values=[1]
    )
    assert 0.3 < curve.validation.mean() < 0.7
    assert curve.train.mean() < 0.1


def test_a_prepared_study_scores_like_the_pipeline():
    study, model = Study.of(Ridge(), *DIABETES), DecisionTreeRegressor(max_depth=2, random_state=0)
    whole = study.over_values(make_pipeline(SelectKBest(lambda X, y: y @ X, k=2), model), keep=True)
    prepared = study.prepared([SelectKBest(lambda X, y: y @ X, k=2)])
    assert_allclose(prepared.over_values(model).train, whole.train)
    assert_allclose(prepared.over_values(model, train=False).validation, whole.validation)
    assert_allclose([losses.mean() for losses in whole.losses[0]], whole.validation[0])


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_warning_in_a_fit_reaches_the_caller_once(n_jobs):
    with pytest.warns(ConvergenceWarning) as raised:
        bv.learning_curve(LogisticRegression(max_iter=1), *IRIS, sizes=[50, 100], n_jobs=n_jobs)
    assert len(raised) == 1


class Vandal(Ridge):
    def fit(self, X, y):
        X *= 2
        return super().fit(X, y)

    def predict(self, X):
        X *= 2
        return super().predict(X)


def test_an_earlier_fit_is_forgotten():
    def errors(model):
        by_size = bv.learning_curve(model, *DIABETES, sizes=[50], cv=2).validation
        return [*by_size.ravel(), bv.decompose_data(model, *DIABETES, rounds=4, cv=2).total]

    forest = RandomForestRegressor(2, warm_start=True, random_state=0)
    assert errors(forest) == errors(forest.fit(*DIABETES))


def test_the_callers_model_and_data_are_untouched():
    X, y = (array.copy() for array in DIABETES)
    for model, param in [
        (Ridge(copy_X=False, solver="lsqr"), "alpha"),
        (Vandal(), "alpha"),
        (make_pipeline(StandardScaler(copy=False), Ridge(solver="lsqr")), "ridge__alpha"),
    ]:
        before = pickle.dumps(model)
        curve = bv.validation_curve(model, X, y, param=param, values=[1, 1])
        bv.learning_curve(model, X, y, sizes=[50])
        bv.decompose_data(model, X, y, rounds=2)
        assert_array_equal(curve.validation[0], curve.validation[1])
        assert pickle.dumps(model) == before
    assert_array_equal(X, DIABETES[0])
    assert_array_equal(y, DIABETES[1])


def test_fresh_training_sets_give_the_known_errors_of_least_squares():
    world = bv.worlds.linear([1, 2, 3])
    curve = bv.world_curve(bv.Polynomial(), world, n=[20, 40], rounds=500)
    n = curve.values
    assert_allclose(curve.train_mean, 1 - 4 / n, rtol=0.05)
    assert_allclose(curve.validation_mean, (1 + 1 / n) * (1 + 3 / (n - 5)), rtol=0.05)


def test_values_need_not_be_numbers():
    curve = bv.validation_curve(
        DecisionTreeRegressor(), *DIABETES, param="max_depth", values=[None, 2]
    )
    assert curve.best == 2
    assert list(curve.to_frame()["max_depth"]) == [None, 2]


def test_a_curve_from_logged_errors_prints_its_text_as_text():
    curve = bv.Curve([(1, 2), (3, 4)], [2, 1], [3, 2.5], param="<b>")
    assert curve.best == (3, 4)
    assert "2.5" in repr(curve)
    assert "<b>" not in curve._repr_html_()
    with pytest.raises(ValueError, match="NaN"):
        bv.Curve([1, 2], [2, 1], [3, np.nan])
    with pytest.raises(ValueError, match="each of the 3 values"):
        bv.Curve([1, 2, 3], [2, 1], [3, 2])
