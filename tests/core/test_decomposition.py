import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binom
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline

import biasvar as bv

LINEAR = bv.worlds.linear([1, -2, 0.5], noise_sd=2)


def least_squares_variance(n):
    """Exact, for LINEAR's three Gaussian features and an intercept."""
    return 4 * (1 / n + (1 + 1 / n) * 3 / (n - 5))


def assert_near(result, term, truth):
    estimate, se = getattr(result, term), getattr(result, f"{term}_se")
    assert np.all(np.abs(estimate - truth) <= 4 * se + 1e-12)


def test_least_squares_matches_its_closed_form():
    result = bv.decompose(LinearRegression(), LINEAR, n=[20, 80], rounds=1000, n_test=2000)
    assert_near(result, "variance", least_squares_variance(result.values))
    assert_near(result, "bias2", 0)
    assert (result.variance_se < 0.05 * result.variance).all()
    assert_allclose(result.noise, 4)
    assert_allclose(result.bias2 + result.variance + result.noise, result.total)


def test_ridge_on_a_fixed_design_matches_its_closed_form():
    X, w = np.random.default_rng(0).normal(size=(30, 4)), np.array([1, 2, 0, -1])
    world, penalties = bv.World(lambda X: X @ w, lambda n, rng: X, 1.5), [1, 10, 100]
    model = Ridge(fit_intercept=False)
    result = bv.decompose(
        model, world, n=30, n_test=30, rounds=4000, param="alpha", values=penalties
    )
    hats = [X @ np.linalg.solve(X.T @ X + penalty * np.eye(4), X.T) for penalty in penalties]
    assert_allclose(result.variance, [1.5**2 * (H**2).sum() / 30 for H in hats], rtol=0.05)
    assert_allclose(result.bias2, [((H @ X @ w - X @ w) ** 2).mean() for H in hats], 0.03, 0.003)


def test_few_rounds_do_not_inflate_bias_and_standard_errors_are_honest():
    runs = [
        bv.decompose(LinearRegression(), LINEAR, n=40, rounds=20, random_state=s) for s in range(80)
    ]
    assert abs(np.mean([run.bias2 for run in runs])) < least_squares_variance(40) / 20 / 2
    actual = np.std([run.variance for run in runs])
    assert 0.7 < np.mean([run.variance_se for run in runs]) / actual < 1.4


def test_one_neighbour_has_almost_no_bias():
    result = bv.decompose(KNeighborsRegressor(1), bv.worlds.sine(1), n=100, rounds=60)
    assert abs(result.bias2) < 0.02
    assert result.variance == pytest.approx(1, rel=0.1)


def test_the_models_own_randomness_is_variance():
    class Dice(RegressorMixin, BaseEstimator):
        def __init__(self, random_state=0):
            self.random_state = random_state

        def fit(self, X, y):
            return self

        def predict(self, X):
            return np.full(len(X), np.random.default_rng(self.random_state).normal())

    assert bv.decompose(Dice(), LINEAR, n=2).variance == pytest.approx(1, rel=0.4)


def test_decompose_summarises_the_fits_that_predictions_returns():
    grid = np.linspace(-1, 1, 7)[:, None]
    sine = bv.worlds.sine()
    world = bv.World(sine.truth, lambda n, rng: grid if n == 7 else sine.inputs(n, rng), 0.3)
    fits = bv.predictions(bv.Polynomial(2), world, grid, n=15, rounds=33)
    result = bv.decompose(bv.Polynomial(2), world, n=15, rounds=33, n_test=7, loss="half_squared")
    assert result.variance == pytest.approx(fits.var(axis=0, ddof=1).mean() / 2)
    assert result.total == pytest.approx((((fits - world.truth(grid)) ** 2).mean() + 0.09) / 2)


def test_a_paired_change_is_more_precise_than_its_parts():
    before, after = (bv.decompose(Ridge(alpha), LINEAR, n=30) for alpha in (1, 2))
    change = after.change_from(before)
    assert change.variance == pytest.approx(after.variance - before.variance)
    assert change.variance_se < before.variance_se / 5
    with pytest.raises(ValueError, match="same loss, rounds"):
        after.change_from(bv.decompose(Ridge(), LINEAR, n=30, rounds=5))


def test_zero_one_loss_matches_the_binomial_for_a_majority_vote():
    coin = bv.World(lambda X: np.full(len(X), 0.7), bv.worlds.uniform())
    result = bv.decompose(DummyClassifier(), coin, n=5, rounds=400, n_test=2)
    wrong_way = binom.cdf(2, 5, 0.7)
    assert (result.bias, result.help, result.noise) == pytest.approx((0, 0, 0.3))
    assert_near(result, "variance", wrong_way)
    assert_near(result, "total", 0.3 + 0.4 * wrong_way)


@pytest.mark.parametrize("seed", range(3))
def test_the_identities_hold_for_several_classes(seed):
    def truth(X):
        odds = np.exp(3 * X)
        return odds / odds.sum(axis=1, keepdims=True)

    world, model = bv.World(truth, bv.worlds.uniform(3)), KNeighborsClassifier(9)
    r = bv.decompose(model, world, n=25, rounds=10, random_state=seed)
    assert min(r.bias, r.harm, r.help) > 0
    assert r.total == pytest.approx(r.noise + r.bias + r.harm - r.help)
    assert r.identity == "total = bias + harm + noise − help"
    r = bv.decompose(model, world, n=25, rounds=10, loss="brier", random_state=seed)
    assert r.total == pytest.approx(r.noise + r.bias2 + r.variance)
    X, y = world.sample(20_000, seed)
    assert r.noise == pytest.approx(bv.error(y, truth(X), "brier"), abs=0.04)
    r = bv.decompose_data(model, X[:200], y[:200], rounds=20)
    assert r.total == pytest.approx(r.bias_plus_noise + r.harm - r.help)
    assert r.variance >= r.harm + r.help


def test_real_data_gives_an_unbiased_variance_and_keeps_bias_with_noise():
    runs = [
        bv.decompose_data(LinearRegression(), *LINEAR.sample(100, s), n=40, rounds=10)
        for s in range(60)
    ]
    assert np.mean([run.variance for run in runs]) == pytest.approx(
        least_squares_variance(40), rel=0.15
    )
    assert np.mean([run.bias2_plus_noise for run in runs]) == pytest.approx(4, rel=0.1)
    result = pickle.loads(pickle.dumps(runs[0]))
    assert result.total == pytest.approx(result.bias2_plus_noise + result.variance)
    assert "bias² + noise" in repr(result)
    with pytest.raises(AttributeError, match="bias2_plus_noise"):
        _ = result.bias2


def test_subsets_of_real_data_share_no_group():
    groups = np.repeat(np.arange(400), 10)
    y = np.random.default_rng(0).normal(size=400)[groups]
    result = bv.decompose_data(DummyRegressor(), groups, y, n=50, groups=groups)
    assert result.variance == pytest.approx(y.var() / 5, rel=0.3)  # five groups, not fifty rows


def test_a_world_may_give_named_columns():
    def inputs(n, rng):
        return pd.DataFrame(LINEAR.inputs(n, rng), columns=list("abc"))

    model = make_pipeline(make_column_transformer(("passthrough", list("cab"))), Ridge())
    named = bv.decompose(model, bv.World(LINEAR.truth, inputs, 2), n=20, rounds=5)
    assert named.total == pytest.approx(bv.decompose(Ridge(), LINEAR, n=20, rounds=5).total)


def test_memory_does_not_grow_with_rounds():
    def peak(rounds):
        tracemalloc.start()
        bv.decompose(Ridge(), LINEAR, n=10, rounds=rounds, n_test=2000)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(1000) < 1.1 * peak(40)


@pytest.mark.parametrize(
    ("model", "world", "options", "cause"),
    [
        (KNeighborsRegressor(15), LINEAR, {}, "failed on a training set.*n_neighbors"),
        (LogisticRegression(), LINEAR, {}, "gives probabilities"),
        (Ridge(), bv.worlds.disc(), {}, "noise_sd"),
        (Ridge(), LINEAR, {"loss": "absolute"}, "built-in loss 'squared'"),
        (Ridge(), LINEAR, {"rounds": 1}, "rounds"),
        (Ridge(), bv.World(lambda X: 1.0, LINEAR.inputs, 1), {}, "each row"),
        (Ridge(), bv.World(LINEAR.truth, LINEAR.inputs), {}, "probabilities"),
    ],
)
def test_trouble_names_its_cause(model, world, options, cause):
    with pytest.raises(ValueError, match=cause):
        bv.decompose(model, world, n=10, **options)
