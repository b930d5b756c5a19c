"""Other libraries' models, and the user's own, in the command."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

import biasvar as bv
from biasvar._errors import InputError
from biasvar.table.options import BOOSTERS


@pytest.mark.parametrize("name", BOOSTERS)
@pytest.mark.parametrize("target", ["price", "dear"])
def test_boosters_by_name(houses, save, name, target, tmp_path, monkeypatch, capfd):
    pytest.importorskip(name)
    monkeypatch.chdir(tmp_path)
    path = save(houses.assign(dear=np.where(houses["price"] > 400, "dear", "usual")))
    table = bv.read_table(path, target, model=name)
    assert type(table.model[-1]).__module__.startswith(name)
    assert table.model.fit(table.X, table.y).score(table.X, table.y) > 0.8
    assert (capfd.readouterr().out, [*tmp_path.iterdir()]) == ("", [path])


def test_xgboost_gets_numbered_classes_with_the_rarer_as_positive(houses, save):
    pytest.importorskip("xgboost")
    labels = np.resize(["churn", "stay", "stay", "stay"], 80)
    table = bv.read_table(save(houses.assign(price=labels)), "price", model="xgboost")
    assert table.y.tolist() == [1, 0, 0, 0] * 20
    assert table.read(save(houses.assign(price="churn"), "test.csv")).y.tolist() == [1] * 80


def test_a_class_by_its_path_with_hyperparameters(houses, save):
    table = bv.read_table(save(houses), "price", model="sklearn.svm.SVR(C=10.5, kernel='poly')")
    assert (table.model[-1].C, table.model[-1].kernel) == (10.5, "poly")


def test_a_pipeline_from_a_file_follows_the_preprocessing(houses, save, tmp_path):
    pytest.importorskip("imblearn")
    (file := tmp_path / "my models.py").write_text(
        "from imblearn.over_sampling import SMOTE\n"
        "from imblearn.pipeline import make_pipeline\n"
        "from sklearn.linear_model import LogisticRegression\n"
        "def make(n=50): return make_pipeline(SMOTE(), LogisticRegression(max_iter=n))\n"
        "ready = make(60)\n"
    )
    for name, n in [("make", 50), ("ready", 60), ("make(n=70)", 70)]:
        table = bv.read_table(save(houses), "city", model=f"{file}:{name}")
        assert [*table.model.named_steps] == ["prepare", "smote", "logisticregression"]
        assert table.model.fit(table.X, table.y)[-1].max_iter == n


def test_a_model_that_picks_its_columns_gets_them_as_they_are(houses, save):
    own = make_pipeline(make_column_transformer(("passthrough", ["size"])), Ridge())
    assert bv.read_table(save(houses), "price", model=own).model is own


def test_native_categories_keep_their_codes_in_a_second_file(houses, save):
    pytest.importorskip("xgboost")
    model = "xgboost.XGBRegressor(enable_categorical=True, n_estimators=5)"
    table = bv.read_table(save(houses), "price", model=model)
    test = table.read(save(houses[:2].assign(city=["Ulm", "Aachen"]), "test.csv"))
    assert [*table.X["city"].cat.categories] == ["Bonn", "Köln", "Ulm"]
    assert test.X["city"].cat.codes.tolist() == [2, 3]
    assert table.model.fit(table.X, table.y).score(table.X, table.y) > 0.5


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("no_such_package.Model", "not installed"),
        ("sklearn.svm.Magic", "no model 'Magic'"),
        ("sklearn.svm.SVR(size=3)", "size"),
        ("sklearn.svm.SVR(C=1/3)", "plain values"),
        ("sklearn.preprocessing.StandardScaler", "no predict method"),
        ("absent.py:model", "no file absent.py"),
        ("models.py", "models.py:pipeline"),
    ],
)
def test_a_model_that_cannot_be_had(houses, save, model, message):
    with pytest.raises(InputError, match=message):
        bv.read_table(save(houses), "price", model=model)


@pytest.mark.parametrize(
    "model",
    [
        "catboost.CatBoostRegressor(cat_features=['city', 'zone'], iterations=30, "
        "learning_rate=0.3, verbose=0, allow_writing_files=False)",
        "xgboost.XGBRegressor(enable_categorical=True, n_estimators=10)",
        "sklearn.ensemble.HistGradientBoostingRegressor(categorical_features=[1, 2], "
        "min_samples_leaf=2, max_iter=20)",
    ],
    ids=["catboost", "xgboost", "sklearn"],
)
def test_native_categories_with_gaps_codes_and_dates(houses, save, model):
    pytest.importorskip(model.split(".")[0])
    houses.insert(2, "zone", np.resize([1, 2, 10], 80))
    houses["sold"] = pd.date_range("2024-01-01", periods=80)
    houses.loc[3, ["city", "sold"]] = None
    table = bv.read_table(save(houses), "price", model=model)
    fitted = table.fit()
    assert fitted.score(table.X, table.y) > 0.7
    test = table.read(save(houses[:5].assign(zone=[1, 2, 10, 1, None]), "test.csv"))
    assert fitted.predict(test.X)[:4] == pytest.approx(fitted.predict(table.X)[:4])


def test_the_default_model_suits_the_poisson_loss(save):
    x = np.linspace(-2, 2, 200)
    counts = np.random.default_rng(0).poisson(np.exp(2 + 1.5 * x))
    table = bv.read_table(save(pd.DataFrame({"x": x, "y": counts})), "y", loss="poisson")
    assert table.fit().predict(table.X) == pytest.approx(np.exp(2 + 1.5 * x), rel=0.25)


def test_fitting_a_sample_gives_a_rare_class_its_share_of_the_file(save):
    frame = pd.DataFrame({"x": np.arange(30_000) % 7, "y": np.arange(30_000) % 2500 == 0})
    table = bv.read_table(save(frame.astype(int)), "y", max_rows=600)
    assert table.y.sum() == 12
    assert table.fit().predict_proba(table.X)[:, 1].mean() == pytest.approx(12 / 30_000, rel=0.3)


def test_fitting_uses_the_weights_or_refuses(houses, save):
    table = bv.read_table(save(houses.assign(w=houses["size"] ** 4)), "price", weights="w")
    residuals = table.y - table.fit().predict(table.X)
    assert np.average(residuals, weights=table.sample_weight) == pytest.approx(0, abs=1e-6)
    with pytest.raises(InputError, match="takes no sample_weight"):
        table.fit(KNeighborsRegressor())
