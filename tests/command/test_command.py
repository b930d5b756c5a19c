"""The command from the outside: its output, its refusals and the files it leaves."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn import config_context
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, cross_val_score

import biasvar as bv
from biasvar._engine import metrics
from biasvar.cli import LOSSES, main


@pytest.fixture
def run(capsys):
    def run(path, *flags, target="price"):
        status = main(["diagnose", str(path), "--target", target, *map(str, flags)])
        return status, *capsys.readouterr()

    return run


def test_text_gives_the_decisions_and_then_the_verdict(run, houses, save, tmp_path):
    status, out, err = run(save(houses), "--report", tmp_path / "report.html")
    assert (status, err) == (0, "")
    assert out.index("regression of 'price'") < out.index("Ridge()") < out.index("high bias")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["houses.csv", "report.html"]


def test_json_is_one_object_that_agrees_with_scikit_learn(run, houses, save):
    # With one row in each fold, the splits are the same however they are shuffled.
    houses = houses[:20]
    status, out, _ = run(save(houses), "--json", "--folds", 20, "--loss", "absolute")
    result = json.loads(out)
    X, y = houses[["size", "city"]], houses["price"]
    model = bv.read_table(save(houses), "price").model
    scores = cross_val_score(model, X, y, cv=KFold(20), scoring="neg_mean_absolute_error")
    assert (status, result["rows"], result["features"], result["warnings"]) == (0, 20, 2, [])
    assert result["validation_error"] == pytest.approx(-np.mean(scores))


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        (lambda t: t.rename(columns={"price": "prices"}), [], "did you mean 'prices'?"),
        (lambda t: t, ["--drop", "sise"], "did you mean 'size'?"),
        (lambda t: t[:8], [], "Too few examples: 8"),
        (lambda t: t[:0], [], "no rows of data"),
        (lambda t: t.assign(price="high"), [], "only one class"),
        (lambda t: t[["price"]], [], "No column is left"),
        (lambda t: t, ["--time", "city"], "needs dates or numbers"),
        (lambda t: t, ["--groups", "price"], "is the target"),
        (lambda t: t, ["--groups", "city"], "groups"),
        (lambda t: t, ["--loss", "zero_one"], "zero_one"),
        (lambda t: t, ["--model", "magic"], "is none of linear"),
        (lambda t: t, ["--scoring", "roc_aux"], "Did you mean 'roc_auc'?"),
        (lambda t: t, ["--scoring", "r2", "--loss", "squared"], "not both"),
        (lambda t: t, ["--weights", "size"], "zero or more, but 'size' has '-0.92' on line 3"),
        (lambda t: t, ["--weights", "city"], "needs numbers"),
        (
            lambda t: t.assign(w=2),
            ["--weights", "w", "--model", "neighbours"],
            "KNeighborsRegressor",
        ),
        (lambda t: t, ["--model", "sklearn.svm.SVR(C=-1)"], "'C' parameter"),
        (lambda t: t, ["--folds", "1"], "2 or more"),
        (lambda t: t, ["--jobs", "0"], "jobs"),
        (lambda t: t, ["--target-error", "nan"], "0 or more"),
        (lambda t: t, ["--encoding", "ascii"], "is not ascii text"),
        (lambda t: t, ["--report", "no/such/folder.html"], "folder is missing"),
        (lambda t: t, ["--report", "."], "not a file"),
    ],
)
def test_bad_input_exits_2_with_one_line(run, houses, save, change, flags, message):
    status, out, err = run(save(change(houses)), "--json", *flags)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("absent.csv", None, "No such file"),
        ("empty.csv", b"", "is empty"),
        ("picture.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text file"),
        ("broken.xlsx", b"PK\x03\x04 cut short", "Cannot unpack"),
        ("broken.xls", b"\xd0\xcf\x11\xe0 cut short", "as a workbook"),
        ("broken.csv.gz", b"\x1f\x8b\x08 cut short", "Cannot unpack"),
        ("table.feather", b"ARROW1\0\0", "Feather"),
    ],
)
def test_unreadable_files(run, tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    status, _, err = run(tmp_path / name)
    assert (status, err.count("\n")) == (2, 1)
    assert message in err


def test_a_scorer_and_weights_give_scikit_learns_number(run, houses, save, tmp_path):
    rng = np.random.default_rng(1)
    sold = np.where(houses["size"] + rng.normal(size=80) > 0, "yes", "no")
    path = save(houses.assign(sold=sold, w=rng.uniform(0.1, 3, 80), day=range(80)))
    flags = ["--scoring", "roc_auc", "--weights", "w", "--time", "day", "--folds", 3, "--json"]
    result = json.loads(run(path, *flags, "--report", tmp_path / "r.html", target="sold")[1])
    table, scores = bv.read_table(path, "sold", weights="w", time="day", folds=3), []
    X, y, w = table.X, table.y, table.sample_weight.to_numpy()
    for train, held in table.cv:
        with config_context(enable_metadata_routing=True):
            table.model["prepare"].transformers[0][1][-1].set_fit_request(sample_weight=True)
            table.model[-1].set_fit_request(sample_weight=True)
            table.model.fit(X.iloc[train], y.iloc[train], sample_weight=w[train])
        margins = table.model.decision_function(X.iloc[held])
        scores.append(roc_auc_score(y.iloc[held], margins, sample_weight=w[held]))
    assert (result["metric"], result["higher_is_better"]) == ("AUC", True)
    assert result["validation_score"] == pytest.approx(np.mean(scores))
    assert result["validation_error"] == pytest.approx(1 - np.mean(scores))
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert f"Validation AUC</dt><dd>{np.mean(scores):.3g}<" in page


def test_the_advice_knows_of_the_unread_rows_and_of_the_readers_doubts(run, houses, save):
    long = houses.assign(age=[-999, *range(20, 29)] * 8).sample(800, replace=True, random_state=0)
    result = json.loads(run(save(long), "--json", "--max-rows", 40)[1])
    assert (result["rows"], result["available"]) == (40, 800)
    assert "--max-rows 800" in result["advice"]
    assert "four times" not in result["advice"]
    assert "--missing=-999" in result["warnings"][0]


def test_a_model_that_prints_does_not_spoil_the_json(run, houses, save):
    pytest.importorskip("lightgbm")
    model = "lightgbm.LGBMRegressor(n_estimators=5, verbose=1)"
    _, out, err = run(save(houses[:30]), "--json", "--folds", 2, "--model", model)
    assert json.loads(out)["model"].startswith("LGBMRegressor")
    assert "[LightGBM]" in err


def test_a_bug_is_not_reported_as_bad_input(run, houses, save, monkeypatch):
    monkeypatch.setattr("biasvar.table.features.feature_notes", lambda X: int("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        run(save(houses))


def test_the_report_never_overwrites_the_table(run, houses, save, tmp_path):
    before = (path := save(houses)).read_bytes()
    (link := tmp_path / "link.html").symlink_to(path)
    assert [run(path, "--report", name)[0] for name in (path, link)] == [2, 2]
    assert path.read_bytes() == before


def test_an_interrupted_write_leaves_the_old_report(run, houses, save, tmp_path, monkeypatch):
    def write_half(self, text, **_):
        self.write_bytes(text[:100].encode())
        raise KeyboardInterrupt

    (report := tmp_path / "report.html").write_text("old")
    monkeypatch.setattr(Path, "write_text", write_half)
    status, _, err = run(save(houses[:20]), "--report", report)
    assert (status, err.strip(), report.read_text()) == (130, "biasvar: interrupted.", "old")
    assert len(list(tmp_path.iterdir())) == 2


def test_the_command_offers_the_losses_of_the_library():
    assert set(LOSSES) == set(metrics.LOSSES)


def test_a_misspelt_column_is_refused_before_the_heavy_imports(houses, save):
    script = "import sys, biasvar.cli as c; print(c.main(), {'sklearn', 'pandas'} & {*sys.modules})"
    command = [sys.executable, "-c", script, "diagnose", save(houses), "--target", "prise"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "2 set()\n"


def test_the_manual_turns_the_advice_into_a_better_model(run, houses, save, monkeypatch):
    result = json.loads(run(path := save(houses), "--json")[1])
    manual = (Path(__file__).parents[2] / "docs/command.md").read_text(encoding="utf-8")
    example = manual.split("```python")[1].split("```")[0]
    monkeypatch.chdir(path.parent)
    houses.assign(city=houses["city"][0]).to_csv("test.csv", index=False)
    scope = {}
    exec(example.replace("# Paste the recommended code here.", result["remedy"]["code"]), scope)
    fitted = scope["model"].predict(scope["table"].X)
    assert bv.error(houses["price"], fitted) < result["train_error"] / 5
