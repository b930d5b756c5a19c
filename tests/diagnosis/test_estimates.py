from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import RepeatedKFold, TimeSeriesSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

import biasvar as bv
from biasvar._engine.study import Study
from biasvar.diagnosis.choice import winners
from biasvar.diagnosis.forecast import Forecast
from biasvar.diagnosis.problems import Problem, random_problem
from biasvar.diagnosis.textbook import textbook_rule
from biasvar.diagnosis.uncertainty import ByExample, HeldOut
from biasvar.diagnosis.variance import variance

N = 400
VALUES = np.random.default_rng(0).normal(size=N)
PLANE = bv.World(lambda X: X.sum(axis=1), bv.worlds.gaussian(10), noise_sd=1)


def sample(**options):
    return ByExample(HeldOut.of(Study.of(Ridge(), np.zeros((N, 1)), VALUES, **options)))


@pytest.mark.parametrize("cv", [5, RepeatedKFold(n_splits=5, n_repeats=3)])
def test_each_row_counts_once_however_often_it_is_scored(cv):
    rows = sample(cv=cv)
    assert rows.standard_error(VALUES[rows.held.rows]) == pytest.approx(stats.sem(VALUES))


def test_a_group_counts_once():
    groups = np.arange(N) % 20
    rows = sample(groups=groups)
    low, _ = stats.t.interval(0.9, 19, VALUES[:20].mean(), stats.sem(VALUES[:20]))
    assert rows.lower_bound(VALUES[groups][rows.held.rows]) == pytest.approx(low)


def test_one_wild_gain_does_not_hide_the_others_or_stand_in_for_them():
    wild = np.eye(N)[0] * 1e6
    assert sample().lower_bound(VALUES + 0.5 + wild) > 0
    assert sample().lower_bound(VALUES + wild) < 0


@pytest.mark.parametrize("draw", ["normal", "laplace"])
def test_the_lower_bound_is_too_high_about_one_time_in_twenty(draw):
    rows, gains = sample(), getattr(np.random.default_rng(2), draw)(size=(500, N))
    assert 0.02 < np.mean([rows.lower_bound(gain) > 0 for gain in gains]) < 0.09


def test_drift_widens_the_interval_in_time():
    rows = sample(cv=TimeSeriesSplit(4))
    drift = VALUES.cumsum()[rows.held.rows]
    assert rows.standard_error(drift) > 3 * stats.sem(drift)


def test_independent_trials_share_the_chance_and_identical_ones_do_not():
    gains = list(np.random.default_rng(1).normal(size=(10, N)))
    assert sample().chance_for_each(gains, 0.2) == pytest.approx(1 - 0.8**0.1, rel=0.15)
    assert sample().chance_for_each([VALUES] * 10, 0.2) == pytest.approx(0.2, rel=0.15)


def test_the_luckiest_of_many_useless_remedies_seldom_wins():
    rows, rng = sample(), np.random.default_rng(3)

    def any_winner():
        tried = 1 + rng.normal(size=(30, N))
        outcomes = [SimpleNamespace(errors=losses, error=rows.mean(losses)) for losses in tried]
        return bool(winners(outcomes, np.ones(N), rows))

    # Thirty separate tests at 5% would find a winner four times in five.
    assert np.mean([any_winner() for _ in range(40)]) < 0.45


@pytest.mark.parametrize("model", [LinearRegression(), KNeighborsRegressor(5)])
def test_the_variance_estimate_is_near_the_simulated_one(model):
    study = Study.of(model, *PLANE.sample(N, rng=0))
    truth = bv.decompose(model, PLANE, n=320, rounds=30).variance
    assert variance(model, study, study.over_values(model)) == pytest.approx(truth, rel=0.4)


@pytest.mark.parametrize("rows", [40, 100, 400])
def test_the_forecast_brackets_the_closed_form_for_least_squares(rows):
    def exact(n):
        return (1 + 1 / n) * (n - 2) / (n - 12)

    sizes = np.array([rows // 2, rows])
    forecast = Forecast(bv.Curve(sizes, 1 - 11 / sizes, exact(sizes)), standard_error=0)
    assert forecast(rows)[0] == pytest.approx(exact(rows))
    errors = []
    for n in (2 * rows, 4 * rows, 10 * rows):
        error, low, high = forecast(n)
        assert low < exact(n) < high
        assert error == pytest.approx(exact(n), rel=0.2)
        errors.append(error)
    assert errors == sorted(errors, reverse=True)


def test_a_problem_knows_the_true_error():
    X, y = PLANE.sample(100, rng=0)
    problem = Problem(PLANE, X, y, LinearRegression(), False, 0)
    fit = LinearRegression().fit(X, y)
    exact = 1 + fit.intercept_**2 + ((fit.coef_ - 1) ** 2).sum()
    assert problem.true_error(problem.model) == pytest.approx(exact, rel=0.02)
    for model, verdict in [(Ridge(1e4), "high bias"), (Ridge(), None)]:
        assert Problem(PLANE, X, y, model, False, 0).clear_verdict() == verdict


@pytest.mark.parametrize("seed", range(6))
def test_true_errors_agree_with_a_large_test_set(seed):
    problem = random_problem(seed, rows=(80, 80))
    X, y = problem.world.sample(10_000, rng=1)
    prediction = problem.model.fit(problem.X, problem.y).predict(X)
    measured = bv.error(y, prediction, "zero_one" if problem.classify else "squared")
    assert problem.true_error(problem.model) == pytest.approx(measured, rel=0.2)


def test_the_textbook_rule_follows_the_table():
    X, y = PLANE.sample(100, rng=0)
    assert textbook_rule(Ridge(1000), X, y).verdict == "high bias"
    assert textbook_rule(KNeighborsRegressor(1), X, y).recommended.n_neighbors > 1
    assert textbook_rule(DecisionTreeRegressor(), X, y).recommended.max_depth == 6
    assert textbook_rule(Ridge(), *PLANE.sample(1000, rng=0)) == ("good fit", None)
