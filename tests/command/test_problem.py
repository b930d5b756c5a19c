"""What the command decides about a table, and that a flag overrides each decision."""

import numpy as np
import pandas as pd
import pytest

from biasvar._engine.seeds import seeded
from biasvar.table.layout import read_table
from biasvar.table.options import MODELS, Options, TableError
from biasvar.table.problem import pose


def posed(path, target="price", **flags):
    options = Options(target, **flags)
    return pose(read_table(path, options), options)


def said(problem, topic):
    return " ".join(note for about, note in problem.decisions if about == topic)


@pytest.mark.parametrize(
    ("values", "given", "task"),
    [
        (range(1000, 81000, 1000), None, "regression"),
        ([100, 200, 500, 900] * 20, None, "regression"),
        ([0.5, 1.5, 2.5, 3] * 20, None, "regression"),
        ([1, 2, 3, 3] * 20, None, "classification"),
        ([0, 100] * 40, None, "classification"),
        (["+", "-"] * 40, None, "classification"),
        ([1, 2, 3, 3] * 20, "regression", "regression"),
        ([100, 200, 500, 900] * 20, "classification", "classification"),
    ],
)
def test_task(houses, save, values, given, task):
    problem = posed(save(houses.assign(price=values)), task=given)
    assert problem.task == task
    assert said(problem, "Task").startswith(task)


def test_only_rows_without_a_target_are_dropped(houses, save):
    houses.loc[:2, "price"], houses.loc[10:14, ["size", "city"]] = np.nan, np.nan
    problem = posed(save(houses))
    assert problem.y.tolist() == houses["price"].dropna().tolist()
    assert said(problem, "Rows") == "77 used; 3 dropped for having no target"
    assert "10 missing values" in said(problem, "Features")


def test_dropped_columns_are_named_and_can_be_kept(houses, save):
    path = save(houses.assign(ref=[f"H{i}" for i in range(80)], land="DE", blank=None))
    problem = posed(path, drop=["CITY"])
    assert list(problem.X) == ["size"]
    for reason in ["'city', as asked", "'ref', an identifier", "'land', which never", "'blank'"]:
        assert reason in said(problem, "Dropped")
    assert list(posed(path, keep=["ref", "land"]).X) == ["size", "city", "ref", "land"]


def test_numbers_among_words_are_never_text_in_silence(houses, save):
    path = save(houses.assign(ticket=[f"PC {i}" if i % 3 == 0 else i for i in range(80)]))
    assert "'ticket' mixes numbers with 'PC 0' on line 2" in said(posed(path), "Values")
    assert posed(path, numeric=["ticket"]).X["ticket"].count() == 53


def test_a_dropped_column_cannot_stop_the_run(houses, save):
    path = save(houses.assign(sold="01/02/2024"))
    with pytest.raises(TableError, match="day or the month"):
        posed(path)
    assert list(posed(path, drop=["sold"]).X) == ["size", "city"]


def test_time_splits_train_strictly_on_the_past(houses, save):
    houses["sold"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(80) % 13, unit="D")
    problem = posed(save(houses), time="sold")
    ordered = houses.loc[problem.y.index]
    assert problem.X["size"].tolist() == ordered["size"].tolist()
    assert len(problem.cv) == 5
    for train, validation in problem.cv:
        assert ordered["sold"].iloc[train].max() < ordered["sold"].iloc[validation].min()


def test_groups_are_not_a_feature(houses, save):
    problem = posed(save(houses), groups="city")
    assert (list(problem.X), problem.groups.tolist()) == (["size"], houses["city"].tolist())


def test_preparation_learns_from_the_training_rows_alone(houses, save):
    houses.loc[79, ["size", "city"]] = np.nan, "Kiel"
    problem = posed(save(houses))
    prepare = problem.model["prepare"].fit(problem.X[:40])
    seen = houses["size"][:40]
    expected = [(seen.median() - seen.mean()) / seen.std(ddof=0), 0, 0, 0]
    np.testing.assert_allclose(prepare.transform(problem.X[79:])[0], expected)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("target", ["price", "city"])
def test_each_model_fits_numbers_dates_and_categories(houses, save, name, target):
    houses["sold"] = pd.date_range("2024-01-01", periods=80).where(houses.index > 0)
    problem = posed(save(houses), target, model=name)
    assert problem.model.fit(problem.X, problem.y).predict(problem.X).shape == (80,)


@pytest.mark.parametrize("name", MODELS)
def test_no_model_depends_on_the_units_of_the_target(houses, save, name):
    problem = posed(save(houses), model=name)
    model, X, y = seeded(problem.model, 0), problem.X, problem.y / problem.y.std()
    small, large = (model.fit(X, y * unit).predict(X) / unit for unit in (1, 2**17))
    assert small == pytest.approx(large, rel=1e-3)


@pytest.mark.parametrize(
    ("file", "target", "task", "rows", "numbers", "others"),
    [
        ("penguins.csv", "species", "classification", 344, 5, 2),
        ("penguins.csv", "body_mass_g", "regression", 342, 4, 3),
        ("penguins_raw.csv", "Body Mass (g)", "regression", 342, 6, 7),
        ("winequality-red.csv", "quality", "classification", 1599, 11, 0),
        ("concrete.csv", "strength", "regression", 1030, 8, 0),
        ("abalone.csv", "9", "regression", 4177, 7, 1),
        ("bike-day.csv", "cnt", "regression", 731, 14, 1),
        ("adult-first3000.csv", "15", "classification", 3000, 6, 8),
        ("mammography.csv", "7", "classification", 11183, 6, 0),
    ],
)
def test_real_files(shared, file, target, task, rows, numbers, others):
    problem = posed(shared / "real-files" / file, target)
    assert (problem.task, problem.X.shape) == (task, (rows, numbers + others))
    assert problem.X.select_dtypes("number").shape[1] == numbers
