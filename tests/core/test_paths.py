"""Every fast path against clone-and-refit, on friendly and unfriendly data."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble
from sklearn.base import clone, is_classifier
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler, TargetEncoder
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import has_fit_parameter
from xgboost import XGBClassifier, XGBRegressor

import biasvar as bv
from biasvar._engine import paths
from biasvar._engine.examples import Examples
from biasvar._engine.paths.job import Job
from biasvar._engine.responses import PROBABILITIES, Response

KINDS = ("plain", "wide", "collinear", "badly scaled", "far from zero", "tied", "float32")


def make_job(kind, seed, model, probabilities=False, weighted=False):
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    X = rng.normal(size=(80, 70 if kind == "wide" else 4))
    y = X[:, 0] + X[:, 1] ** 2 + rng.normal(size=80)
    if kind == "collinear":
        X[:, 3] = X[:, 0] - X[:, 1] + rng.choice([0, 1e-9, 1e-5]) * X[:, 3]
    elif kind == "badly scaled":
        X *= [1e6, 1, 1e-5, 1e2]
    elif kind == "far from zero":
        X += 1e5
    elif kind == "tied":
        X = X.round().astype(int)
    elif kind == "float32":
        X = X.astype(np.float32)
    if is_classifier(model):
        y = np.array(["c", "a", "d"])[np.digitize(y, [0.3, 1.5])]
    # One class, "b", is never seen in training.
    response = Response(PROBABILITIES, np.array(list("abcd"))) if probabilities else Response()
    weights = rng.choice([0, 0.3, 1, 4], 50, p=[0.1, 0.3, 0.3, 0.3]) if weighted else None
    return Job(Examples(X[30:], y[30:], weights), X, response)


def refit(model, job):
    """The answer of scikit-learn alone."""
    weights = {} if job.train.weights is None else {"sample_weight": job.train.weights}
    if isinstance(model, Pipeline) and weights:
        steps = [name for name, step in model.steps if has_fit_parameter(step, "sample_weight")]
        weights = {f"{name}__sample_weight": job.train.weights for name in steps}
    fitted = clone(model).fit(job.X, job.y, **weights)
    if job.response.classes is None:
        return fitted.predict(job.X_eval)
    return np.insert(fitted.predict_proba(job.X_eval), 1, 0, axis=1)


def assert_same(ours, theirs):
    if theirs.dtype.kind == "U":
        assert_array_equal(ours, theirs)
    else:
        assert_allclose(ours, theirs, rtol=1e-6, atol=1e-6)


def assert_path_is_exact(model, param, values, job):
    with warnings.catch_warnings(action="ignore"):  # scikit-learn's, on ill-conditioned data
        for value, ours in zip(values, paths.over_values(model, param, values, job), strict=True):
            assert_same(ours, refit(clone(model).set_params(**{param: value}), job))


def pick(rng, **choices):
    return {name: options[rng.integers(len(options))] for name, options in choices.items()}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(6))
def test_ridge_over_its_penalty(kind, seed):
    settings = pick(
        np.random.default_rng(seed),
        fit_intercept=[True, True, False],
        solver=["auto", "cholesky", "svd", "lsqr"],
    )
    model = Ridge(positive=True) if seed == 5 else Ridge(**settings)
    assert_path_is_exact(
        model, "alpha", [10, 0, 1e-8, 0.01, 1e6], make_job(kind, seed, model, weighted=seed % 2)
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("model", [Ridge(), Ridge(fit_intercept=False), Ridge(solver="lsqr")])
@pytest.mark.parametrize("alphas", [[3, 0.01], [1, 0]])
def test_ridge_on_many_training_sets(kind, model, alphas):
    X_eval = make_job(kind, 0, model).X_eval
    jobs = [replace(make_job(kind, seed, model), X_eval=X_eval) for seed in range(12)]
    with warnings.catch_warnings(action="ignore"):
        for job, fits in zip(
            jobs, paths.over_jobs(model, "alpha", alphas, iter(jobs)), strict=True
        ):
            for alpha, ours in zip(alphas, fits, strict=True):
                assert_same(ours, refit(clone(model).set_params(alpha=alpha), job))


@pytest.mark.parametrize("kind", KINDS)
def test_ridge_on_many_rows(monkeypatch, kind):
    monkeypatch.setattr(paths.centred, "MANY_ROWS", 10)
    monkeypatch.setattr(paths.ridge, "BLOCK", 200)
    assert_path_is_exact(Ridge(), "alpha", [10, 0, 1e-8, 0.01, 1e6], make_job(kind, 0, Ridge()))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "model",
    [
        Ridge(),
        Ridge(1e-4, fit_intercept=False),
        Ridge(0),
        LinearRegression(),
        LinearRegression(fit_intercept=False),
        LinearRegression(tol=0.5),
        LinearRegression(positive=True),
        make_pipeline(StandardScaler(), Ridge()),
        bv.Polynomial(2, 0.1),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_linear_models_over_their_rows(kind, model, weighted):
    job, sizes = make_job(kind, 0, model, weighted=weighted), [2, 4, 5, 20, 50]
    with warnings.catch_warnings(action="ignore"):
        for size, ours in zip(sizes, paths.over_sizes(model, sizes, job), strict=True):
            assert_same(ours, refit(model, Job(job.train[:size], job.X_eval[: 30 + size])))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("penalty", [0, 0.5])
@pytest.mark.parametrize("weighted", [False, True])
def test_polynomials_over_degree_and_penalty(kind, penalty, weighted):
    model = bv.Polynomial(2, penalty)
    job = make_job(kind, 0, model, weighted=weighted)
    assert_path_is_exact(model, "degree", [2, 0, 1] if kind == "wide" else [3, 0, 1, 2, 4], job)
    assert_path_is_exact(model, "penalty", [1, 0, 0.001], job)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(8))
def test_neighbours_over_k(kind, seed):
    model = (KNeighborsClassifier if seed % 2 else KNeighborsRegressor)(
        **pick(
            np.random.default_rng(seed),
            weights=["uniform", "distance"],
            algorithm=["auto", "brute", "kd_tree", "ball_tree"],
            p=[1, 2],
        )
    )
    job = make_job(kind, seed, model, probabilities=seed % 4 == 3)
    assert_path_is_exact(model, "n_neighbors", [4, 1, 2, 9, 30, 50], job)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(8))
def test_the_lasso_over_its_penalty(kind, seed):
    settings = pick(
        np.random.default_rng(seed),
        fit_intercept=[True, True, False],
        positive=[False, False, True],
        tol=[1e-4, 1e-2, 1e-10],
        max_iter=[1000, 3],
    )
    model = Lasso(**settings) if seed < 6 else ElasticNet(l1_ratio=0.3, **settings)
    job = make_job(kind, seed, model, weighted=seed % 2)
    assert_path_is_exact(model, "alpha", [0.3, 0, 1e-4, 0.01, 100], job)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(12))
def test_polynomial_features_over_their_degree(kind, seed):
    rng = np.random.default_rng(seed)
    expansion = pick(rng, include_bias=[True, False], interaction_only=[False, False, True])
    intercept = pick(rng, fit_intercept=[True, True, False])
    last = [LinearRegression(**intercept), LinearRegression(tol=1e-9), Ridge(0.01, **intercept)]
    scaler = [[], [], [StandardScaler()], [MinMaxScaler()]][seed % 4]
    model = make_pipeline(PolynomialFeatures(**expansion), *scaler, last[seed % 3])
    job = make_job(kind, seed, model, weighted=seed >= 6)
    degrees = [2, 1] if kind == "wide" else [3, 1, 2, 4]
    assert_path_is_exact(model, "polynomialfeatures__degree", degrees, job)


def test_high_degrees_drop_the_directions_that_scikit_learn_drops():
    X, y = bv.worlds.sine().sample(80, 0)
    model = make_pipeline(PolynomialFeatures(), LinearRegression())
    job = Job(Examples(3 * X[30:], y[30:]), 3 * X)
    assert_path_is_exact(model, "polynomialfeatures__degree", range(1, 21), job)


LIGHT = {"min_child_samples": 3, "verbose": -1, "n_jobs": 1}
BOOSTERS = [
    XGBRegressor(subsample=0.7, colsample_bytree=0.6, n_jobs=1),
    XGBRegressor(objective="count:poisson", n_jobs=1),
    XGBRegressor(objective="reg:absoluteerror", n_jobs=1),
    XGBClassifier(subsample=0.8, n_jobs=1),
    LGBMRegressor(subsample=0.7, subsample_freq=2, colsample_bytree=0.6, **LIGHT),
    LGBMRegressor(objective="poisson", **LIGHT),
    LGBMRegressor(objective="mae", **LIGHT),
    LGBMRegressor(min_split_gain=5, learning_rate=0.5, **LIGHT),  # runs out of splits
    LGBMRegressor(verbose=-1, min_child_samples=99, n_jobs=1),  # never makes one
    LGBMClassifier(class_weight="balanced", **LIGHT),
]
NOT_PREFIXES = [
    LGBMRegressor(min_split_gain=5, subsample=0.5, subsample_freq=1, learning_rate=0.5, **LIGHT),
    XGBRegressor(booster="dart", rate_drop=0.5, n_jobs=1),
    XGBRegressor(num_parallel_tree=2, subsample=0.5, n_jobs=1),
    LGBMRegressor(boosting_type="dart", drop_rate=0.9, **LIGHT),
    LGBMRegressor(num_iterations=3, **LIGHT),
    LGBMRegressor(reg_sqrt=True, **LIGHT),
]


@pytest.mark.parametrize("model", BOOSTERS + NOT_PREFIXES)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_boosters_over_their_rounds(model, classes, weighted):
    job, rounds = make_job("plain", classes, Ridge(), weighted=weighted), [9, 1, 2, 4, 30, 4]
    y = np.digitize(job.y, [0.3, 1.5][: classes - 1]) if is_classifier(model) else np.abs(job.y)
    job = replace(job, train=replace(job.train, y=y))
    assert_path_is_exact(model, "n_estimators", rounds, job)
    if is_classifier(model):
        job = replace(
            job, response=Response(PROBABILITIES, np.array([0, 0.5, 1, 2][: classes + 1]))
        )
        assert_path_is_exact(model, "n_estimators", rounds, job)


ENSEMBLES = [
    ensemble.RandomForestRegressor(max_features=0.5, max_samples=0.7),
    ensemble.RandomForestClassifier(class_weight="balanced_subsample"),
    ensemble.ExtraTreesRegressor(min_samples_leaf=3),
    ensemble.ExtraTreesClassifier(bootstrap=True),
    ensemble.BaggingRegressor(Ridge(), max_features=0.7),
    ensemble.BaggingClassifier(KNeighborsClassifier(1), max_samples=4, bootstrap_features=True),
    ensemble.GradientBoostingRegressor(subsample=0.6, loss="huber"),
    ensemble.GradientBoostingRegressor(n_iter_no_change=1, tol=10),
    ensemble.GradientBoostingClassifier(max_features=2),
    ensemble.AdaBoostRegressor(),
    ensemble.AdaBoostClassifier(DecisionTreeClassifier(max_depth=2)),
    ensemble.HistGradientBoostingRegressor(min_samples_leaf=3, max_features=0.5),
    ensemble.HistGradientBoostingClassifier(min_samples_leaf=3, early_stopping=True),
]


@pytest.mark.parametrize("kind", KINDS[:4])
@pytest.mark.parametrize("model", ENSEMBLES)
def test_ensembles_over_their_size(kind, model):
    model = clone(model).set_params(random_state=0)
    param = "max_iter" if "Hist" in type(model).__name__ else "n_estimators"
    probabilities = is_classifier(model) and kind in ("wide", "collinear")
    job = make_job(kind, 0, model, probabilities, weighted=kind in ("collinear", "badly scaled"))
    assert_path_is_exact(model, param, [4, 1, 2], job)


def test_forests_take_sparse_and_missing_values():
    model = ensemble.RandomForestRegressor(random_state=0)
    job = make_job("plain", 0, model)
    for form in (sparse.csr_array, lambda X: np.where(X > 1, np.nan, X)):
        assert_path_is_exact(
            model, "n_estimators", [1, 3], Job(Examples(form(job.X), job.y), form(job.X_eval))
        )


@pytest.mark.parametrize(
    ("param", "values"),
    [
        ("ridge__alpha", [0.1, 10]),
        ("polynomialfeatures__degree", [1, 3]),
        ("standardscaler", ["passthrough", StandardScaler(with_std=False)]),
        ("ridge", [Ridge(3), KNeighborsRegressor()]),
    ],
)
def test_pipelines_over_any_step(param, values):
    # TargetEncoder treats training rows differently from the same rows seen later.
    encoder = TargetEncoder(cv=KFold(3))
    model = make_pipeline(encoder, PolynomialFeatures(), StandardScaler(), Ridge())
    assert_path_is_exact(model, param, values, make_job("tied", 0, model))


def test_a_subclass_is_refitted():
    class Shifted(Ridge):
        def predict(self, X):
            return super().predict(X) + 1

    assert_path_is_exact(Shifted(), "alpha", [1, 2], make_job("plain", 0, Ridge()))


@pytest.mark.parametrize(
    ("model", "param"),
    [
        (Ridge(), "alpha"),
        (make_pipeline(StandardScaler(), Ridge()), "ridge__alpha"),
        (Lasso(), "alpha"),
        (bv.Polynomial(), "degree"),
        *(
            (make_pipeline(PolynomialFeatures(), *rest), "polynomialfeatures__degree")
            for rest in (
                [LinearRegression()],
                [LinearRegression(tol=0)],
                [StandardScaler(), Ridge()],
            )
        ),
        *((booster, "n_estimators") for booster in BOOSTERS),
        (KNeighborsRegressor(), "n_neighbors"),
        (KNeighborsClassifier(weights="distance"), "n_neighbors"),
        *((m, "max_iter" if "Hist" in type(m).__name__ else "n_estimators") for m in ENSEMBLES),
    ],
)
def test_fast_paths_are_taken_on_ordinary_data(monkeypatch, model, param):
    monkeypatch.setattr(paths, "refit", lambda *_: pytest.fail("the general path was used"))
    job = make_job("plain", 0, model)
    job = replace(job, train=replace(job.train, y=np.unique(job.y, return_inverse=True)[1]))
    assert len(list(paths.over_values(model, param, [1, 2, 3], job))) == 3
    if param.endswith("alpha") and not isinstance(model, Lasso):
        assert len(list(paths.over_sizes(model, [10, 50], job))) == 2


def test_small_ridge_jobs_are_solved_together(monkeypatch):
    monkeypatch.setattr(paths, "over_values", lambda *_: pytest.fail("they were solved singly"))
    assert bv.decompose(Ridge(), bv.worlds.linear([1, 2]), n=20, rounds=40).variance > 0


@pytest.mark.parametrize("function", ["over_values", "over_sizes", "over_jobs"])
def test_a_bug_in_a_fast_path_is_not_hidden(monkeypatch, function):
    def bug(*_):
        raise ValueError("our bug")

    monkeypatch.setattr(paths.ridge, function, bug)
    world = bv.worlds.linear([1, 2])
    X, y = world.sample(30, 0)
    run = {
        "over_values": lambda: bv.validation_curve(Ridge(), X, y, param="alpha", values=[1]),
        "over_sizes": lambda: bv.learning_curve(Ridge(), X, y),
        "over_jobs": lambda: bv.decompose(Ridge(), world, n=20),
    }
    with pytest.raises(ValueError, match=r"^our bug$"):
        run[function]()


@pytest.mark.parametrize(
    ("model", "param"),
    [
        (Ridge(), "alpha"),
        (Lasso(), "alpha"),
        (make_pipeline(PolynomialFeatures(), Ridge()), "polynomialfeatures__degree"),
        (bv.Polynomial(), "degree"),
        (KNeighborsRegressor(), "n_neighbors"),
        (ensemble.RandomForestRegressor(), "n_estimators"),
    ],
)
def test_a_hyperparameter_that_a_path_does_not_know_makes_it_step_aside(monkeypatch, model, param):
    assert paths.has_fast_path(model, param)
    known = paths.job.hyperparameters
    monkeypatch.setattr(paths.job, "hyperparameters", lambda part: known(part) | {"novelty"})
    assert not paths.has_fast_path(model, param)


@pytest.mark.skipif(
    "categorical_features" not in ensemble.RandomForestRegressor().get_params(),
    reason="forests take categories from scikit-learn 1.10",
)
def test_forests_with_native_categories():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(1, 4, 80), rng.normal(size=80)])
    y = np.array([0, 5, -5, 9])[X[:, 0].astype(int)] + rng.normal(size=80)
    model = ensemble.RandomForestRegressor(categorical_features=[0], random_state=0)
    assert_path_is_exact(model, "n_estimators", [1, 3], Job(Examples(X[30:], y[30:]), X))
