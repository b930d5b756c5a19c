import io
import json
import sys

import numpy as np
import pandas as pd
import pytest

import biasvar as bv
from biasvar.cli import main


@pytest.fixture
def command(capsys):
    return lambda *words: (main([*map(str, words)]), *capsys.readouterr())


@pytest.fixture
def log(run, tmp_path):
    table = pd.DataFrame(run).assign(learning_rate=0.001)
    table.rename_axis("epoch").to_csv(tmp_path / "log.csv")
    return tmp_path / "log.csv"


def test_text_and_json_say_what_the_library_does(command, log, run):
    assert command("history", log) == (0, f"{bv.diagnose_history(log)}\n", "")
    status, out, _ = command("history", log, "--json", "--validation", "accuracy")
    found = json.loads(out)
    assert (status, found["best"], found["higher_is_better"]) == (0, 5, True)
    assert found["validation_score"] == pytest.approx(max(run["val_accuracy"]))
    assert found["validation_error"] == pytest.approx(1 - max(run["val_accuracy"]))


def test_standard_input_may_be_a_table_or_json(command, log, run, monkeypatch):
    for data in (log.read_bytes(), json.dumps(run).encode()):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        assert command("history", "-")[1].startswith("Verdict: overfitting")


def test_the_report_keeps_names_as_text_and_spares_the_log(command, run, tmp_path):
    name, path, report = "<i>$loss$", tmp_path / "<b>.json", tmp_path / "report.html"
    path.write_text(json.dumps({name: run["loss"], f"val_{name}": run["val_loss"]}))
    assert command("history", path, "--report", report)[0] == 0
    page = report.read_text(encoding="utf-8")
    assert "<h1>Overfitting</h1>" in page
    assert "val_&lt;i&gt;$loss$" in page
    assert "<i>" not in page
    assert "<b>" not in page
    assert "would overwrite" in command("history", path, "--report", path)[2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "is empty"), ('{"loss": [1, ', "as JSON"), ("a,b\n1,2\n3,4\n", "--validation")],
)
def test_a_bad_file_gets_one_line(command, tmp_path, text, cause):
    (tmp_path / "log").write_text(text)
    status, out, err = command("history", tmp_path / "log")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("flags", [[], ["--target", "val_loss"], ["--target", "price"]])
def test_diagnose_points_a_log_here(command, log, run, tmp_path, flags):
    pd.DataFrame(run).to_csv(tmp_path / "indexed.csv")
    (tmp_path / "history.json").write_text(json.dumps(run))
    (tmp_path / "printed.txt").write_text(
        "[0]\tvalidation_0-rmse:0.5\n[1]\tvalidation_0-rmse:0.4\n"
    )
    for path in tmp_path.iterdir():
        status, _, err = command("diagnose", path, *flags)
        assert status == 2
        assert f"biasvar history {path}" in err


def test_diagnose_takes_a_table_of_many_runs_for_a_dataset(command, tmp_path):
    rng = np.random.default_rng(0)
    runs = {"epochs": rng.integers(5, 50, 30), "lr": rng.random(30), "val_loss": rng.random(30)}
    pd.DataFrame(runs).to_csv(tmp_path / "runs.csv", index=False)
    assert command("diagnose", tmp_path / "runs.csv", "--target", "val_loss")[0] == 0
    assert "--target" in command("diagnose", tmp_path / "runs.csv")[2]
