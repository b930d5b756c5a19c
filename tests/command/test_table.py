"""What the command decides about a table, and that a flag overrides each decision."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

import biasvar as bv
from biasvar._engine.seeds import seeded
from biasvar._errors import InputError
from biasvar.table.options import MODELS


def read(path, target="price", **flags):
    return bv.read_table(path, target, **flags)


def said(table, topic):
    return " ".join(note for about, note in table.decisions if about == topic)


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
    table = read(save(houses.assign(price=values)), task=given)
    assert table.task == task
    assert said(table, "Task").startswith(task)


@pytest.mark.parametrize(
    ("flags", "task"),
    [
        ({"loss": "absolute"}, "regression"),
        ({"scoring": "r2"}, "regression"),
        ({"model": "sklearn.svm.SVR"}, "regression"),
        ({"loss": "balanced"}, "classification"),
        ({"scoring": "f1_macro"}, "classification"),
        ({"model": "sklearn.svm.SVC"}, "classification"),
    ],
)
def test_a_metric_or_a_model_settles_the_task(houses, save, flags, task):
    for values in ([1, 2, 3, 3] * 20, [100, 200, 500, 900] * 20):
        assert read(save(houses.assign(price=values)), **flags).task == task


@pytest.mark.parametrize("seed", range(2))
def test_counts_and_ratings_are_quantities_until_their_codes_are_shuffled(save, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(500, 3)), columns=[*"abc"])
    count = rng.poisson(np.exp(0.7 + 0.5 * X["a"])).clip(0, 10)
    rating = (1 + X["a"] ** 2 + X["b"].abs() + rng.normal(0, 0.3, 500)).round().clip(1, 5)
    for y in (count, rating):
        table = read(save(X.assign(price=y)))
        assert table.task == "regression"
        assert "order" in said(table, "Task")
    shuffled = rating.map({1: 2, 2: 5, 3: 1, 4: 4, 5: 3})
    assert read(save(X.assign(price=shuffled))).task == "classification"


@pytest.mark.parametrize("load", [datasets.load_digits, datasets.load_iris, datasets.load_wine])
def test_coded_classes_stay_classes(save, load):
    frame = load(as_frame=True).frame
    table = read(save(frame), "target")
    assert (table.task, table.y.tolist()) == ("classification", frame["target"].tolist())


def test_a_gap_can_have_an_effect_of_its_own(houses, save):
    garage = np.resize(["1", "2", "None"], 80)
    houses = houses.assign(garage=garage, price=np.resize([10.5, 20.5, 0.5], 80))
    table = read(save(houses))
    fitted = table.model.fit(table.X, table.y).predict(table.X)
    assert fitted == pytest.approx(houses["price"], abs=0.5)


@pytest.mark.parametrize("mark", [-999, -99, -1, 9999])
def test_a_spike_at_a_sentinel_draws_a_warning(houses, save, mark):
    path = save(houses.assign(age=[mark if i % 9 == 0 else 18 + i for i in range(80)]))
    with pytest.warns(UserWarning, match=f"'age' is {mark} in 9 examples.*--missing={mark}"):
        read(path)
    assert read(path, missing=mark).X["age"].isna().sum() == 9


@pytest.mark.parametrize("values", [[0, 1], np.linspace(-1200, 1200, 80).round()])
def test_a_sentinel_among_flags_or_within_a_wide_range(houses, save, values):
    x = np.where(np.arange(80) % 9 == 0, -999, np.resize(values, 80))
    with pytest.warns(UserWarning, match="'x' is -999 in 9 examples"):
        read(save(houses.assign(x=x)))


def test_real_values_are_no_sentinels(houses, save):
    frame = houses.assign(age=np.resize([20, 50, 80, 99], 80), vote=np.resize([-1, 0, 1, 2], 80))
    assert read(save(frame)).warnings == ()


def test_an_index_that_pandas_wrote_is_left_out(houses, tmp_path):
    houses.sample(60, random_state=0).to_csv(path := tmp_path / "once.csv")
    pd.read_csv(path).to_csv(again := tmp_path / "twice.csv")
    for table in (read(path), read(again)):
        assert list(table.X) == ["size", "city"]
        assert "row numbers" in said(table, "Dropped")
    assert list(read(path, keep="1").X) == ["1", "size", "city"]


@pytest.fixture
def fraud(save):
    rng = np.random.default_rng(0)
    y = np.where(np.arange(30_000) % 2500 == 7, "fraud", "fine")
    return save(pd.DataFrame({"x": rng.normal(size=len(y)).round(3), "price": y}))


def test_a_sample_keeps_a_rare_class_at_its_true_weight(fraud):
    table = read(fraud, max_rows=500)
    assert (len(table.y), (table.y == "fraud").sum(), table.available) == (500, 12, 30_000)
    assert np.average(table.y == "fraud", weights=table.sample_weight) == pytest.approx(12 / 30_000)
    with pytest.raises(InputError, match="needs a model that takes weights"):
        read(fraud, max_rows=100, model="neighbours")


def test_a_sample_that_was_not_asked_for_is_not_silent(fraud):
    with pytest.warns(UserWarning, match="20,000 of the file's 30,000"):
        read(fraud)


def test_a_sample_is_not_wasted_on_rows_without_a_target(save):
    price = pd.Series(np.arange(5000.0)).where(np.arange(5000) % 10 == 0)
    table = read(save(pd.DataFrame({"x": np.arange(5000) / 7, "price": price})), max_rows=300)
    assert (len(table.y), table.available, table.sample_weight) == (300, 500, None)
    assert "4,500 rows dropped" in said(table, "Rows")


def test_weights_follow_their_examples_and_are_no_feature(houses, save):
    houses = houses.assign(w=np.arange(80) / 10, day=np.arange(80)[::-1])
    table = read(save(houses), weights="W", time="day")
    assert list(table.X) == ["size", "city"]
    assert table.sample_weight.tolist() == houses["w"][::-1].tolist()


def test_only_rows_without_a_target_are_dropped(houses, save):
    houses.loc[:2, "price"], houses.loc[10:14, ["size", "city"]] = np.nan, np.nan
    table = read(save(houses))
    assert table.y.tolist() == houses["price"].dropna().tolist()
    assert said(table, "Rows") == "77 examples used; 3 rows dropped for having no target"
    assert "10 missing values" in said(table, "Features")


def test_dropped_columns_are_named_and_can_be_kept(houses, save):
    path = save(houses.assign(ref=[f"H{i}" for i in range(80)], land="DE", blank=None))
    table = read(path, drop=["CITY"])
    assert list(table.X) == ["size"]
    for reason in ["'city', as asked", "'ref', an identifier", "'land', which never", "'blank'"]:
        assert reason in said(table, "Dropped")
    assert list(read(path, keep=["ref", "land"]).X) == ["size", "city", "ref", "land"]


def test_numbers_among_words_are_never_text_in_silence(houses, save):
    path = save(houses.assign(ticket=[f"PC {i}" if i % 3 == 0 else i for i in range(80)]))
    assert "'ticket' mixes numbers with 'PC 0' on line 2" in said(read(path), "Values")
    assert read(path, numeric=["ticket"]).X["ticket"].count() == 53


def test_a_dropped_column_cannot_stop_the_run(houses, save):
    path = save(houses.assign(sold="01/02/2024"))
    with pytest.raises(InputError, match="day or the month"):
        read(path)
    assert list(read(path, drop=["sold"]).X) == ["size", "city"]


def test_time_splits_train_strictly_on_the_past(houses, save):
    houses["sold"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(80) % 13, unit="D")
    table = read(save(houses), time="sold")
    ordered = houses.loc[table.y.index]
    assert table.X["size"].tolist() == ordered["size"].tolist()
    assert len(table.cv) == 5
    for train, validation in table.cv:
        assert ordered["sold"].iloc[train].max() < ordered["sold"].iloc[validation].min()


def test_groups_are_not_a_feature(houses, save):
    table = read(save(houses), groups="city")
    assert (list(table.X), table.groups.tolist()) == (["size"], houses["city"].tolist())


def test_preparation_learns_from_the_training_rows_alone(houses, save):
    houses.loc[79, ["size", "city"]] = np.nan, "Kiel"
    table = read(save(houses))
    prepare = table.model["prepare"].fit(table.X[:40])
    seen = houses["size"][:40]
    expected = [(seen.median() - seen.mean()) / seen.std(ddof=0), 0, 0, 0]
    np.testing.assert_allclose(prepare.transform(table.X[79:])[0], expected)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("target", ["price", "city"])
def test_each_model_fits_numbers_dates_and_categories(houses, save, name, target):
    houses["sold"] = pd.date_range("2024-01-01", periods=80).where(houses.index > 0)
    table = read(save(houses), target, model=name)
    assert table.model.fit(table.X, table.y).predict(table.X).shape == (80,)


@pytest.mark.parametrize("name", MODELS)
def test_no_model_depends_on_the_units_of_the_target(houses, save, name):
    table = read(save(houses), model=name)
    model, X, y = seeded(table.model, 0), table.X, table.y / table.y.std()
    small, large = (model.fit(X, y * unit).predict(X) / unit for unit in (1, 2**17))
    assert small == pytest.approx(large, rel=1e-3)


@pytest.mark.parametrize(
    ("file", "target", "task", "rows", "numbers", "others"),
    [
        ("penguins.csv", "species", "classification", 344, 5, 2),
        ("penguins.csv", "body_mass_g", "regression", 342, 4, 3),
        ("penguins_raw.csv", "Body Mass (g)", "regression", 342, 6, 7),
        ("winequality-red.csv", "quality", "regression", 1599, 11, 0),
        ("concrete.csv", "strength", "regression", 1030, 8, 0),
        ("abalone.csv", "9", "regression", 4177, 7, 1),
        ("bike-day.csv", "cnt", "regression", 731, 14, 1),
        ("adult-first3000.csv", "15", "classification", 3000, 6, 8),
        ("mammography.csv", "7", "classification", 11183, 6, 0),
    ],
)
@pytest.mark.filterwarnings("ignore:The column '11' is 99999")  # the census's top code
def test_real_files(shared, file, target, task, rows, numbers, others):
    table = read(shared / "real-files" / file, target)
    assert (table.task, table.X.shape) == (task, (rows, numbers + others))
    assert table.X.select_dtypes("number").shape[1] == numbers
