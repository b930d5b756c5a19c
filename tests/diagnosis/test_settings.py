"""Each hyperparameter means what its library says."""

import warnings
from importlib import import_module

import numpy as np
import pytest
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from scipy import stats
from sklearn import ensemble, feature_selection, linear_model, naive_bayes, neighbors, svm, tree
from sklearn.base import BaseEstimator, is_classifier
from sklearn.datasets import make_friedman1
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, RandomizedSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from xgboost import XGBRegressor, XGBRFRegressor

import biasvar as bv
from biasvar._engine.study import Study
from biasvar.diagnosis.anatomy import changed
from biasvar.diagnosis.features import Features
from biasvar.diagnosis.hyperparameters import model_settings
from biasvar.diagnosis.settings import KINDS, public

X, Y = make_friedman1(200, 12, noise=2, random_state=0)
HALVES = KFold(2, shuffle=True, random_state=0)
# scikit-learn 1.10 has no `penalty`.
UNPENALIZED = {"penalty": None} if hasattr(LogisticRegression(), "penalty") else {"alpha": 0}
QUIET = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}


def xgboost_forest(**params):
    with warnings.catch_warnings(action="ignore"):  # which later releases deprecate
        return XGBRFRegressor(**params)


def settings(model):
    return model_settings(model, Features.of(Study.of(Ridge(), X, Y)), converged=True)


def test_every_key_names_a_real_class():
    def descendants(cls):
        return {cls}.union(*map(descendants, type.__subclasses__(cls)))

    keys = [key for key in KINDS if key.partition(".")[0] != "skorch"]  # which needs PyTorch
    for key in keys:
        import_module(key.rpartition(".")[0])
    real = {f"{public(str(cls.__module__))}.{cls.__name__}" for cls in descendants(object)}
    assert set(keys) <= real


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model",
    [
        Ridge(),
        linear_model.Lasso(0.1),
        linear_model.PoissonRegressor(),
        linear_model.SGDRegressor(penalty=None, random_state=0),
        LogisticRegression(),
        LogisticRegression(**UNPENALIZED),
        naive_bayes.MultinomialNB(),
        svm.SVR(gamma=0.1),
        svm.LinearSVR(random_state=0),
        KernelRidge(kernel="rbf", gamma=0.1),
        neighbors.KNeighborsRegressor(),
        tree.DecisionTreeRegressor(max_depth=3),
        ensemble.GradientBoostingRegressor(n_estimators=10),
        ensemble.HistGradientBoostingRegressor(max_iter=10, max_depth=2),
        *(
            make_pipeline(select(feature_selection.f_regression), linear_model.LinearRegression())
            for select in (feature_selection.SelectFpr, feature_selection.SelectKBest)
        ),
        XGBRegressor(learning_rate=0.02, n_jobs=1),
        XGBRegressor(booster="gblinear", reg_lambda=0.1, n_jobs=1),
        xgboost_forest(n_estimators=5, n_jobs=1),
        LGBMRegressor(num_round=10, max_depth=2, verbose=-1, n_jobs=1),
        CatBoostRegressor(num_trees=10, max_depth=2, learning_rate=0.1, **QUIET),
        bv.GradientRegressor(l2=1),
    ],
    ids=lambda model: type(model).__name__,
)
def test_less_flexible_values_fit_the_training_set_worse(model):
    y = np.median(Y) < Y if is_classifier(model) else Y

    def error(setting, value):
        fit = changed(model, {**setting.needs, setting.param: value}).fit(X, y)
        guess = fit.predict_proba(X)[:, 1] if is_classifier(model) else fit.predict(X)
        return np.mean((guess - y) ** 2)

    assert settings(model)
    for setting in settings(model):
        own = error(setting, setting.current)
        simpler, richer = (
            [error(setting, v) for v in vs] for vs in (setting.simpler, setting.richer)
        )
        assert not simpler or max(simpler) > own * (1 + 1e-6), setting
        assert not richer or min(richer) < own * (1 - 1e-6), setting


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (XGBRegressor(), {"n_estimators": 100, "max_depth": 6}),
        (xgboost_forest(), {"max_depth": 6}),
        (LGBMRegressor(), {"n_estimators": 100, "max_depth": None}),
        (CatBoostRegressor(), {"iterations": 1000, "depth": 6}),
        (ensemble.GradientBoostingRegressor(), {"n_estimators": 100, "max_depth": 3}),
        (svm.SVR(kernel="linear", gamma=1), {"C": 1}),
        (linear_model.LogisticRegressionCV(), {}),
    ],
)
def test_only_what_takes_effect_is_moved_and_from_the_librarys_default(model, expected):
    assert {setting.param: setting.current for setting in settings(model)} == expected


def test_a_name_that_merely_resembles_a_known_one_claims_nothing():
    class PolynomialBooster(BaseEstimator):
        def __init__(self, alpha=0.5, degree=2, n_estimators=10):
            self.alpha, self.degree, self.n_estimators = alpha, degree, n_estimators

    class Mine(Ridge):
        pass

    (unknown,), (inherited,) = settings(PolynomialBooster()), settings(Mine())
    assert (unknown.param, unknown.names) == ("alpha", ("higher value", "lower value"))
    assert inherited.names == ("more regularization", "less regularization")


def test_a_search_is_tried_beyond_the_ends_of_its_grid(replay):
    search = GridSearchCV(Ridge(), {"alpha": [300, 1000], "fit_intercept": [True]}, cv=2)
    diagnosis = bv.diagnose(search, X, Y, cv=HALVES)
    trials = {trial.name.partition(" (")[0]: trial for trial in diagnosis.trials}
    assert trials["less regularization"].model.param_grid["alpha"] < [300]
    assert trials["less regularization"].gain > 0 > trials["more regularization"].gain
    assert diagnosis.validation_curve is None
    replay(diagnosis, search, X, Y, HALVES)


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        (RandomizedSearchCV(svm.SVR(gamma=1), {"C": stats.loguniform(1, 9)}), ["estimator__gamma"]),
        (GridSearchCV(Pipeline([("last", Ridge())]), {"last": [svm.SVR()]}), []),
        (GridSearchCV(tree.DecisionTreeRegressor(), [{"max_depth": [2, None]}]), []),
    ],
)
def test_what_a_search_would_override_is_left_alone(search, expected):
    assert [setting.param for setting in settings(search)] == expected


def test_a_model_with_no_max_iter_is_not_told_to_raise_it():
    process = GaussianProcessRegressor(RBF(1, (0.9, 1.1)) + WhiteKernel(), normalize_y=True)
    (warning,) = bv.diagnose(process, X[:40, :5], Y[:40], cv=HALVES).warnings
    assert "max_iter" not in warning
    assert "length_scale" in warning
