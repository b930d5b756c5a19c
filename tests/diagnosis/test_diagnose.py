import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import recall_score
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

import biasvar as bv
from biasvar import plot
from biasvar._errors import InputError
from biasvar.diagnosis import run

FOLDS = KFold(3, shuffle=True, random_state=0)
HALVES = KFold(2, shuffle=True, random_state=0)


def linear(n=300, width=3, noise=0.5):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, width))
    return X, X[:, :3].sum(axis=1) + noise * rng.normal(size=n)


def curved(n=200):
    X, y = linear(n)
    return X, y + 2 * np.sin(2 * X[:, 0]) + (X[:, 1] > 0) * X[:, 2]


def messy():
    X, y = curved(150)
    table = pd.DataFrame(X, columns=["a", "$b$", "c"])
    table.loc[::9, "a"] = np.nan
    table["town"] = pd.Categorical(np.random.default_rng(1).choice(["Ayr", "Bath"], len(y)))
    return table, y


def prepared(last):
    steps = make_column_transformer((OneHotEncoder(), ["town"]), remainder=SimpleImputer())
    return Pipeline([("prepare", steps), ("the model", last)])


CASES = {
    "table": lambda: (prepared(Ridge()), *messy()),
    "labels": lambda: (prepared(SVC()), messy()[0], np.where(messy()[1] > 0, "up", "down")),
    "raw table": lambda: (HistGradientBoostingRegressor(max_iter=5), *messy()),
    "expanded": lambda: (make_pipeline(PolynomialFeatures(3), LinearRegression()), *curved(90)),
    "sparse": lambda: (Ridge(), sparse.csr_matrix(curved(90)[0]), curved(90)[1]),
}


@pytest.mark.parametrize("case", CASES)
def test_each_printed_line_builds_a_model_with_the_reported_error(case, replay):
    model, X, y = CASES[case]()
    before = repr(model)
    diagnosis = bv.diagnose(model, X, y, cv=FOLDS)
    assert not diagnosis.skipped
    assert len(diagnosis.trials) >= 12
    scoring, top = ("accuracy", 1) if case == "labels" else ("neg_mean_squared_error", 0)
    replay(diagnosis, model, X, y, FOLDS, scoring, top)
    for trial in diagnosis.trials:
        names = {"model": model}
        exec(trial.code, names)
        assert repr(names["model"]) == repr(trial.model)
    assert repr(model) == before


@pytest.fixture(scope="module")
def underfit():
    return bv.diagnose(Ridge(), *curved(), cv=FOLDS)


def test_a_line_through_a_curve_has_high_bias(underfit):
    assert underfit.verdict == "high bias"
    assert underfit.remedy.low > 0
    assert underfit.recommended is underfit.remedy.model
    assert underfit.reference_error == min(t.validation_error for t in underfit.trials)
    assert underfit.constant_error == pytest.approx(curved()[1].var(), rel=0.05)
    assert underfit.warnings == ()


def test_a_diagnosis_prints_pickles_and_plots(underfit):
    text = str(pickle.loads(pickle.dumps(underfit)))
    assert text.startswith("Verdict: high bias")
    assert underfit.remedy.code in text
    assert list(underfit.forecasts) == [400, 800, 2000]
    assert list(underfit.to_frame().index) == [trial.name for trial in underfit.trials]
    figure = Figure()
    first, second, third = figure.subplots(3)
    plot.evidence(underfit, first)
    plot.forecast(underfit, second)
    labels = plot.remedies(underfit, third).get_yticklabels()
    figure.draw_without_rendering()
    assert labels[0].get_text().replace("\n", " ") == underfit.trials[0].name
    assert not any(label.get_parse_math() for label in labels)


def test_workers_do_not_change_the_answer(underfit):
    assert str(bv.diagnose(Ridge(), *curved(), cv=FOLDS, n_jobs=2)) == str(underfit)


def test_a_full_tree_on_noisy_rows_has_high_variance():
    assert bv.diagnose(DecisionTreeRegressor(), *linear(noise=2), cv=3).verdict == "high variance"


def test_the_right_model_is_left_alone():
    diagnosis = bv.diagnose(Ridge(), *linear(600), cv=3)
    assert (diagnosis.verdict, diagnosis.recommended) == ("good fit", None)
    assert "noise or missing features" in diagnosis.advice


def test_a_target_error_is_the_reference():
    assert bv.diagnose(Ridge(), *curved(), target_error=10, cv=HALVES).verdict == "good fit"
    missed = bv.diagnose(Ridge(), *linear(), target_error=0.01, cv=HALVES)
    assert (missed.verdict, missed.reference_error) == ("high bias", 0.01)


def test_a_setting_is_preferred_to_an_equal_family():
    remedy = bv.diagnose(Ridge(alpha=1000), *linear(600), cv=3).remedy
    assert remedy.name.startswith("less regularization")
    assert remedy.model.alpha < 1000


@pytest.mark.filterwarnings("ignore:'C' was deprecated")
def test_more_regularization_raises_alpha_but_lowers_c(underfit):
    X, y = linear(100)
    logistic = bv.diagnose(LogisticRegression(C=1), X, y > 0, cv=HALVES, loss="log")
    assert logistic.skipped == ()
    ridge, logistic = (
        {t.name.split(" (")[0]: t.model for t in d.trials} for d in (underfit, logistic)
    )
    assert ridge["less regularization"].alpha < 1 < ridge["more regularization"].alpha
    assert logistic["less regularization"].C > 1 > logistic["more regularization"].C


def test_selecting_from_noise_finds_nothing():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 5000)), rng.integers(2, size=100)
    diagnosis = bv.diagnose(make_pipeline(SelectKBest(k=20), LogisticRegression()), X, y, cv=FOLDS)
    assert diagnosis.validation_error > 0.35
    assert diagnosis.reference_error > 0.3
    assert diagnosis.verdict == "cannot tell"


class Spy(TransformerMixin, BaseEstimator):
    """Drops the first column, a row number, and records which rows it was fitted on."""

    fitted_on = []  # noqa: RUF012

    def fit(self, X, y=None):
        self.fitted_on.append(set(X[:, 0]))
        self.is_fitted_ = True
        return self

    def transform(self, X):
        return X[:, 1:]


def test_no_step_is_fitted_on_validation_rows():
    X, y = linear(60)
    X = np.column_stack([np.arange(60), X])
    bv.diagnose(
        make_pipeline(Spy(), StandardScaler(), Ridge()), X, y, cv=[(range(40), range(40, 60))]
    )
    assert max(map(max, Spy.fitted_on)) == 39


def test_groups_stop_a_model_from_recognising_its_subjects():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(30), 8)
    X = rng.normal(size=(30, 3))[groups] + 0.01 * rng.normal(size=(240, 3))
    y = rng.normal(size=30)[groups] + 0.1 * rng.normal(size=240)
    assert bv.diagnose(Ridge(), X, y, cv=FOLDS).reference_error < 0.1
    grouped = bv.diagnose(Ridge(), X, y, cv=3, groups=groups)
    assert grouped.reference_error > 0.5 * grouped.constant_error
    assert grouped.warnings == ()
    assert grouped.splits == 9  # a small table is shuffled three times


def test_time_order_is_warned_of_until_the_split_respects_it():
    X, y = linear(200)
    y = y + np.sin(np.arange(200) / 15)
    assert "ordered in time" in bv.diagnose(Ridge(), X, y, cv=FOLDS).warnings[0]
    assert bv.diagnose(Ridge(), X, y, cv=TimeSeriesSplit(3)).warnings == ()


def test_noise_that_fades_with_time_is_no_reason_to_collect_rows():
    X, signal = linear(1200, noise=0)
    y = signal + np.random.default_rng(1).normal(0, np.linspace(2, 0.5, 1200))
    diagnosis = bv.diagnose(Ridge(), X, y, cv=TimeSeriesSplit(5))
    assert "More data is unlikely to help" in diagnosis.advice


def test_a_few_wild_rows_are_named_by_their_targets():
    X, y = linear(300)
    y[[7, 90]] = 40, -35
    (warning,) = bv.diagnose(Ridge(), X, y, cv=HALVES).warnings
    assert warning.startswith("Just 2 of the 300 examples")
    assert "targets 40, -35" in warning


def test_each_class_error_agrees_with_scikit_learn():
    X, y = linear(300, noise=2)
    labels = np.where(y > 2.5, "bad", "good")
    diagnosis = bv.diagnose(LogisticRegression(), X, labels, cv=HALVES)
    guess = cross_val_predict(LogisticRegression(), X, labels, cv=HALVES)
    missed = 1 - recall_score(labels, guess, average=None)
    assert diagnosis.class_errors == pytest.approx({"bad": missed[0], "good": missed[1]})
    assert "balanced loss" in diagnosis.class_note


def test_numpy_integers_are_settings_like_any_other():
    diagnosis = bv.diagnose(bv.Polynomial(np.int64(1)), *bv.worlds.sine().sample(100, 0), cv=HALVES)
    (trial,) = (t for t in diagnosis.trials if t.name.startswith("more capacity"))
    assert "np." not in trial.code


def test_an_unfinished_fit_is_warned_of_and_given_more_iterations():
    X, y = linear(100)
    diagnosis = bv.diagnose(LogisticRegression(max_iter=1), X * [1, 10, 100], y > 0, cv=HALVES)
    assert "did not converge" in diagnosis.warnings[0]
    assert any(trial.name.startswith("more iterations") for trial in diagnosis.trials)


def test_a_class_of_one_row_and_the_balanced_loss():
    X, y = linear(80)
    labels = np.where(y > 0, "up", "down").astype(object)
    labels[0] = "odd"
    diagnosis = bv.diagnose(LogisticRegression(), X, labels, cv=2, loss="balanced")
    assert "'odd' has 1" in diagnosis.warnings[0]
    assert any(trial.name.startswith("weigh classes") for trial in diagnosis.trials)


def test_an_exact_fit_gets_no_remedy():
    diagnosis = bv.diagnose(LinearRegression(), *linear(60, noise=0), cv=HALVES)
    assert (diagnosis.verdict, diagnosis.recommended) == ("good fit", None)


class NeedsThree(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.weight_ = np.mean(y * X[:, 2])
        return self

    def predict(self, X):
        return self.weight_ * X[:, 2]


class FirstWord(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.array([float(text.split()[0]) for text in X])


def test_a_remedy_that_fails_is_listed_and_not_scored():
    diagnosis = bv.diagnose(NeedsThree(), *linear(60), cv=HALVES, loss=lambda y, p: np.abs(y - p))
    assert diagnosis.skipped[0].startswith("fewer features: IndexError")
    assert not any(trial.name.startswith("fewer features") for trial in diagnosis.trials)


def test_with_no_trial_run_the_verdict_is_cannot_tell():
    X, y = linear(100)
    diagnosis = bv.diagnose(FirstWord(), np.array([f"{x:.1f} kg" for x in X[:, 0]]), y, cv=HALVES)
    assert (diagnosis.verdict, diagnosis.trials) == ("cannot tell", ())
    assert "No trial could be run" in diagnosis.reason
    assert "No remedy could be tried" in str(diagnosis)


@pytest.mark.parametrize("bug", [ValueError, KeyError])
def test_a_bug_of_ours_is_neither_a_skipped_trial_nor_bad_input(monkeypatch, bug):
    real = run.Study.over_values

    def broken(study, model, param=None, *args, **options):
        if param == "alpha":
            raise bug("ours")
        return real(study, model, param, *args, **options)

    monkeypatch.setattr(run.Study, "over_values", broken)
    with pytest.raises(bug, match="ours") as raised:
        bv.diagnose(Ridge(), *linear(60), cv=HALVES)
    assert not isinstance(raised.value, InputError)


def test_the_advice_on_a_sample_knows_how_many_examples_are_left(underfit):
    X, y = linear(160, width=25, noise=1)
    diagnosis = bv.diagnose(Ridge(), X, y + X[:, 3:].sum(axis=1), cv=HALVES)
    assert "four times as much" in diagnosis.advice
    advice = diagnosis.with_available(5000).advice
    assert "160 of your 5,000 examples" in advice
    assert f"{1 - diagnosis.forecast(5000)[0] / diagnosis.validation_error:.0%}" in advice
    assert "four times" not in advice
    assert diagnosis.with_available(160).advice == diagnosis.advice
    assert underfit.remedy.name in underfit.with_available(5000).advice


def test_one_hold_out_that_comes_last_is_no_time_series():
    X, y = linear(400)
    last, first = np.arange(300, 400), np.arange(100)
    ahead = bv.diagnose(Ridge(), X, y, cv=[(np.arange(300), last)])
    moved = np.roll(np.arange(400), 100)
    behind = bv.diagnose(Ridge(), X[moved], y[moved], cv=[(np.arange(100, 400), first)])
    assert str(ahead) == str(behind)


@pytest.mark.parametrize(
    ("model", "rows", "options", "message"),
    [
        (Ridge(), 6, {}, "at least 10 examples"),
        (Ridge(), 50, {"target_error": -1}, "target_error"),
        (Ridge(), 50, {"target_error": float("nan")}, "target_error"),
        (KNeighborsRegressor(100), 50, {}, "n_neighbors"),
    ],
)
def test_bad_input_is_refused_with_its_cause(model, rows, options, message):
    with pytest.raises(InputError, match=message):
        bv.diagnose(clone(model), *linear(rows), **options)
