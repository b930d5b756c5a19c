"""Other libraries' models, and the user's own, in the command."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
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
