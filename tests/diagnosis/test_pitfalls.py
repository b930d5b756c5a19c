import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import datasets
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from biasvar._engine.study import Study
from biasvar.diagnosis.checks import Case, pitfalls
from biasvar.diagnosis.outcome import Outcome
from biasvar.diagnosis.remedies import Change
from biasvar.diagnosis.uncertainty import HeldOut

N = 300
SHUFFLED = KFold(5, shuffle=True, random_state=0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def table(rng):
    X = pd.DataFrame(rng.normal(size=(N, 3)), columns=["a", "b", "paid"])
    X["town"] = rng.choice(["Ayr", "Bath", None], N)
    X["born"] = pd.Timestamp("1990-01-01") + pd.to_timedelta(rng.integers(0, 9000, N), "D")
    X["age"] = rng.integers(18, 90, N)
    return X, (X.a + X.b + rng.normal(size=N)).to_numpy()


def found(X, y, classify=False, cv=SHUFFLED, groups=None, miss=None, **options):
    """The warnings for a model whose residuals, or whose losses if it classifies, are `miss`."""
    model = make_pipeline(LogisticRegression() if classify else Ridge())
    study = Study.of(model, X, y, cv=cv, groups=groups, **options)
    held = HeldOut.of(study)
    miss = (np.random.default_rng(1).normal(size=len(y)) if miss is None else miss)[held.rows]
    errors, response = (miss, held.y) if classify else (miss**2, held.y - miss)
    fit = Outcome("the model", Change.SETTING, model, errors.mean(), errors, response)
    return pitfalls(Case(study, held, fit, fit))


def test_a_clean_table_of_mixed_columns_gets_no_warning(table):
    X, y = table
    assert found(X, y) == []
    assert found(X, np.where(y > 0, "yes", "no"), classify=True) == []


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "diabetes"])
def test_the_bundled_data_sets_get_no_warning(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    classify = name != "diabetes"
    model = make_pipeline(StandardScaler(), LogisticRegression() if classify else Ridge())
    guess = cross_val_predict(model, X, y, cv=SHUFFLED)
    assert found(X, y, classify, miss=(guess != y) * 1.0 if classify else y - guess) == []


def test_durations_and_lists_are_checked_like_any_column(table):
    X, y = table
    X = X.assign(wait=pd.to_timedelta(X.age, "D"), tags=[["a"], ["a", "b"], []] * (N // 3))
    assert found(X, y) == []


def test_correlated_whole_numbers_repeat_innocently(rng):
    age = rng.integers(20, 65, 1000)
    X = pd.DataFrame({"age": age, "years_worked": age - rng.integers(18, 21, 1000)})
    assert found(X, rng.integers(2, size=1000), classify=True) == []


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, rng: y + 0.02 * rng.normal(size=N),
        lambda y, rng: -np.exp(y),
        lambda y, rng: np.where(rng.random(N) < 0.2, np.nan, 3 * y),
    ],
)
def test_a_disguised_copy_of_the_target_is_named(table, rng, leak):
    X, y = table
    (warning,) = found(X.assign(refund=leak(y, rng)), y)
    assert "'refund'" in warning
    assert "leaks" in warning


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, rng: np.where(y, "closed", "open"),
        lambda y, rng: y + 0.05 * rng.normal(size=N),
        lambda y, rng: np.where(y, rng.normal(size=N), np.nan),
    ],
)
def test_a_column_that_gives_the_class_away_is_named(table, rng, leak):
    X, y = table
    (warning,) = found(X.assign(status=leak(y > 0, rng)), y > 0, classify=True)
    assert "'status'" in warning


def test_a_sum_that_equals_the_target_is_named(table):
    X, y = table
    (warning,) = found(X.assign(rest=y - X.paid), y)
    assert "column 'paid' and column 'rest'" in warning


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csr_array])
def test_arrays_and_sparse_matrices_are_checked(rng, form):
    X, y = rng.normal(size=(N, 80)), rng.normal(size=N)
    assert found(form(X), y) == []
    X[:, 71] = y
    X[:30], y[:30] = X[30:60], y[30:60]
    leak, copies = found(form(X), y)
    assert "column 71" in leak
    assert copies.startswith("30 of the 300 examples are duplicates")


def test_duplicates_matter_only_when_a_split_parts_them(table):
    X, y = table
    rows = np.random.default_rng(0).permutation(np.tile(np.arange(N), 2))
    X, y = X.drop(columns="born").iloc[rows], y[rows]
    assert any("duplicates" in warning for warning in found(X, y))
    assert found(X, y, cv=GroupKFold(5), groups=rows) == []


def test_a_few_categories_repeat_innocently(rng):
    X = pd.get_dummies(pd.DataFrame(rng.choice(list("abcdef"), (N, 3))))
    assert found(X, rng.integers(2, size=N), classify=True) == []


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("row", np.arange(N)),
        ("number", np.random.default_rng(0).permutation(N) + 5000.0),
        ("code", [f"K-{i * 7}" for i in range(N)]),
        ("patient_id", np.arange(N) % 40),
    ],
)
def test_identifiers_are_named(table, name, values):
    X, y = table
    (warning,) = found(X.assign(**{name: values}), y)
    assert f"'{name}' looks like an identifier" in warning


def test_whole_number_prices_are_no_identifier(table, rng):
    X, y = table
    assert found(X.assign(price=rng.integers(10**5, 10**6, N)), y) == []


def test_errors_that_drift_are_flagged_unless_the_split_respects_time(table, rng):
    X, y = table
    drift = rng.normal(size=N).cumsum()
    (warning,) = found(X, y, miss=drift)
    assert "ordered in time" in warning
    assert found(X, y, miss=drift, cv=TimeSeriesSplit(5)) == []


@pytest.mark.parametrize("form", [lambda day: day, lambda day: day.astype(str)])
def test_a_date_column_reveals_time_in_shuffled_rows(table, rng, form):
    X, y = table
    order = rng.permutation(N)
    X["day"] = form(pd.date_range("2020-01-01", periods=N)[order])
    (warning,) = found(X, y + 3 * np.sin(order / 20))
    assert "'day'" in warning


def test_rows_sorted_by_class_are_not_time(rng):
    y = np.repeat([0, 1, 2], N // 3)
    wrong = rng.random(N) < np.array([0.0, 0.1, 0.6])[y]
    assert found(rng.normal(size=(N, 2)), y, classify=True, miss=wrong * 1.0) == []


def test_rare_classes(rng):
    X, y = rng.normal(size=(2600, 2)), np.repeat(["ham", "spam"], [2550, 50])
    for counting in ({}, {"scoring": "accuracy"}):
        assert "'spam' has 50" in found(X, y, True, **counting)[0]
    for fair in ({"loss": "balanced"}, {"sample_weight": np.where(y == "spam", 50, 1)}):
        assert found(X, y, True, **fair) == []
    assert found(X, np.arange(2600) % 26, True) == []


def test_a_polars_frame_is_checked_by_its_column_names(table):
    X, y = table
    frame = pl.DataFrame(
        {"a": X.a.to_numpy(), "refund": 2 * y, "code": [f"K{i}" for i in range(N)]}
    )
    leak, code = found(frame, y)
    assert "'refund' alone" in leak
    assert "'code' looks like an identifier" in code


def test_columns_that_share_a_name_are_each_checked(table):
    X, y = table
    (warning,) = found(pd.concat([X, pd.Series(y - X.paid, name="a")], axis=1), y)
    assert "column 'paid' and column 'a'" in warning


def test_a_hold_out_of_the_last_examples_does_not_excuse_shuffled_dates(table, rng):
    X, y = table
    order = rng.permutation(N)
    X["day"] = pd.date_range("2020-01-01", periods=N)[order]
    (warning,) = found(X, y + 3 * np.sin(order / 20), cv=[(range(200), range(200, N))])
    assert "'day'" in warning
