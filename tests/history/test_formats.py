"""Each library's log, written as its own code writes it."""

import csv
import gzip
import json
from types import SimpleNamespace

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from numpy.testing import assert_allclose
from sklearn.datasets import make_classification

import biasvar as bv

NAN = float("nan")


def write_csv(path, records, missing=""):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, sorted({key for r in records for key in r}), missing)
        writer.writeheader()
        writer.writerows(records)
    return path


def keras_lines(run):
    return [{"epoch": i, "learning_rate": 1e-3, **{k: run[k][i] for k in run}} for i in range(12)]


def lightning_lines(run):
    lines = []
    for epoch in range(12):
        step = 10 * epoch + 9
        lines += [
            {"lr-Adam": 1e-3, "step": step - 9},
            {"epoch": epoch, "step": step - 5, "train_loss_step": 2 * run["loss"][epoch]},
            {"step": epoch, "val_loss_step": 1 / (epoch + 1)},
            {"epoch": epoch, "step": step, "val_loss_epoch": run["val_loss"][epoch]},
            {"epoch": epoch, "step": step, "train_loss_epoch": run["loss"][epoch]},
        ]
    validated_again = {"epoch": 12, "step": 120, "val_loss_epoch": 0.39}
    return [*lines, validated_again, {"epoch": 12, "step": 120, "test_loss": 0.1}]


def trainer_lines(run):
    lines = []
    for i in range(12):
        at = {"epoch": (i + 1) / 2, "step": 100 * (i + 1)}
        halfway = {"epoch": at["epoch"] - 0.25, "step": at["step"] - 50}
        scores = {"eval_accuracy": run["val_accuracy"][i], "eval_loss": run["val_loss"][i]}
        lines += [
            {"loss": run["loss"][i] + 0.01, "grad_norm": 1.5, "learning_rate": 5e-5, **halfway},
            {"loss": run["loss"][i] - 0.01, "grad_norm": 1.2, "learning_rate": 4e-5, **at},
            {**scores, "eval_runtime": 2.5, "eval_samples_per_second": 80.1, **at},
        ]
    summary = {"train_loss": 0.26, "train_runtime": 99.0, "total_flos": 1e15, **at}
    return [*lines, summary, {"eval_loss": 0.39, "eval_accuracy": 0.7, **at}]


def every_form(lines, folder):
    frame = pd.DataFrame(lines)
    frame.to_csv(folder / "pandas.csv")
    frame.to_csv(folder / "german.csv", sep=";", decimal=",", index=False)
    text = "\n".join(map(json.dumps, lines))
    (folder / "lines.jsonl.gz").write_bytes(gzip.compress(text.encode()))
    (folder / "state.json").write_text(json.dumps({"log_history": lines}, indent=2), "utf-16")
    write_csv(folder / "metrics.csv", lines)
    return [lines, frame, frame.to_dict("list"), frame.to_dict("records"), *folder.iterdir()]


@pytest.mark.parametrize(
    ("write", "best"), [(keras_lines, 4), (lightning_lines, 4), (trainer_lines, 2.5)]
)
def test_every_form_of_a_log_gives_its_numbers(run, tmp_path, write, best):
    for log in every_form(write(run), tmp_path):
        found = bv.diagnose_history(log)
        assert (found.verdict, found.best, found.curve.best) == ("overfitting", best, best)
        assert_allclose(found.curve.validation_mean, run["val_loss"])
        assert_allclose(found.curve.train_mean, run["loss"])
        assert not found.warnings


@pytest.mark.parametrize("write", [keras_lines, lightning_lines, trainer_lines])
def test_every_form_shows_a_run_that_turned_to_nan(run, tmp_path, write):
    for name in ("loss", "val_loss"):
        run[name][8:] = [NAN] * 4
    lines = [line for line in write(run) if 0.39 not in line.values()]
    for log in every_form(lines, tmp_path):
        found = bv.diagnose_history(log)
        assert (found.verdict, found.validation_error) == ("diverged", pytest.approx(0.4))


def test_epochs_are_numbered_as_the_log_does_or_from_one(run):
    assert bv.diagnose_history(run).best == 5
    history = SimpleNamespace(history=run, epoch=list(range(12)))
    for log in (history, SimpleNamespace(history=history)):
        found = bv.diagnose_history(log)
        assert found.best == 4
        assert "epoch 4 (counting from 0)" in found.advice
    assert bv.diagnose_history(pd.DataFrame(run, pd.RangeIndex(21, 33, name="epoch"))).best == 25


def test_a_trainer_names_the_step_of_its_checkpoint(run):
    trainer = SimpleNamespace(state=SimpleNamespace(log_history=trainer_lines(run)))
    assert "epoch 2.5 (step 500)" in bv.diagnose_history(trainer).advice


def test_steps_count_when_an_epoch_has_several_validations(run):
    lines = [line | {"epoch": line["step"] // 301} for line in trainer_lines(run)]
    found = bv.diagnose_history(lines)
    assert (found.best, found.curve.param) == (500, "step")


def test_keras_validating_every_other_epoch(run, tmp_path):
    thinned = {k: v[1::2] if k.startswith("val") else v for k, v in run.items()}
    lines = [
        {k: v for k, v in line.items() if line["epoch"] % 2 or not k.startswith("val")}
        for line in keras_lines(run)
    ]
    assert bv.diagnose_history(thinned).best == 6
    found = bv.diagnose_history(write_csv(tmp_path / "training.log", lines, "NA"))
    assert found.best == 5
    assert_allclose(found.curve.train_mean, run["loss"][1::2])


def test_a_column_may_say_which_lines_are_validation(run, tmp_path):
    lines = [
        {"epoch": i + 1, "phase": phase, "loss": run[name][i]}
        for i in range(12)
        for phase, name in (("train", "loss"), ("val", "val_loss"))
    ]
    for log in every_form(lines, tmp_path):
        assert_allclose(bv.diagnose_history(log).curve.validation_mean, run["val_loss"])


def test_a_resumed_run_replaces_what_it_repeats(run):
    lines = keras_lines(run)
    lost = [line | {"val_loss": 0.01} for line in lines[6:9]]
    found = bv.diagnose_history([*lines[:6], *lost, *lines[6:]])
    assert_allclose(found.curve.validation_mean, run["val_loss"])
    assert "goes back to epoch 6" in found.warnings[0]


def test_lines_out_of_order_are_sorted(run):
    found = bv.diagnose_history(keras_lines(run)[::-1])
    assert (found.verdict, found.best, found.warnings) == ("overfitting", 4, ())


@pytest.fixture(scope="module")
def sets():
    X, y = make_classification(300, flip_y=0.3, random_state=0)
    return [(X[:200], y[:200]), (X[200:], y[200:])]


@pytest.mark.parametrize("order", [1, -1])
def test_xgboost_with_its_sets_in_either_order(sets, order, capsys, tmp_path):
    model = xgboost.XGBClassifier(n_estimators=40, eval_metric=["auc", "logloss"], n_jobs=1)
    model.fit(*sets[0], eval_set=sets[::order])
    (tmp_path / "printed.txt").write_text(capsys.readouterr().out)
    held = model.evals_result()[f"validation_{int(order == 1)}"]
    best = np.argmin(held["logloss"])
    for log, first in ((model, 1), (model.evals_result(), 1), (tmp_path / "printed.txt", 0)):
        found = bv.diagnose_history(log)
        assert (found.verdict, found.best) == ("overfitting", best + first)
        assert f"first {best + 1} rounds" in found.advice
    found = bv.diagnose_history(model, validation="auc")
    assert found.best == np.argmax(held["auc"]) + 1
    assert_allclose(found.curve.validation_mean, 1 - np.array(held["auc"]))


def test_xgboost_cv_and_a_lone_validation_set(sets):
    data, log = xgboost.DMatrix(*sets[0]), {}
    table = xgboost.cv({"nthread": 1}, data, 15)
    assert bv.diagnose_history(table).best == table["test-rmse-mean"].argmin() + 1
    watched = [(xgboost.DMatrix(*sets[1]), "eval")]
    xgboost.train({"nthread": 1}, data, 15, evals=watched, evals_result=log, verbose_eval=False)
    found = bv.diagnose_history(log)
    assert (found.best, found.curve) == (np.argmin(log["eval"]["rmse"]) + 1, None)


def test_lightgbm_agrees_with_its_own_early_stopping(sets, capsys, tmp_path):
    data, log = [lightgbm.Dataset(*rows) for rows in sets], {}
    calls = [
        lightgbm.record_evaluation(log),
        lightgbm.log_evaluation(),
        lightgbm.early_stopping(30),
    ]
    settings = {"objective": "binary", "verbose": -1, "num_threads": 1}
    booster = lightgbm.train(settings, data[0], 200, data, callbacks=calls)
    (tmp_path / "printed.txt").write_text(capsys.readouterr().out)
    (tmp_path / "evals.json").write_text(json.dumps(log))
    for form in (log, *tmp_path.iterdir()):
        found = bv.diagnose_history(form)
        assert (found.verdict, found.best) == ("overfitting", booster.best_iteration)
        assert_allclose(found.curve.validation_mean, log["valid_1"]["binary_logloss"], atol=1e-5)
        assert not found.warnings


def test_lightgbm_cv_counts_in_rounds(sets):
    settings = {"objective": "binary", "verbose": -1, "num_threads": 1}
    log = lightgbm.cv(settings, lightgbm.Dataset(*sets[0]), 30, nfold=3, eval_train_metric=True)
    found = bv.diagnose_history(log)
    assert f"first {np.argmin(log['valid binary_logloss-mean']) + 1} rounds" in found.advice
    assert_allclose(found.curve.train_mean, log["train binary_logloss-mean"])


def test_our_networks(sets):
    (X, y), (X_val, y_val) = sets
    model = bv.NetworkClassifier(learning_rate=0.005, patience=20)
    model.fit(X, y, X_val=X_val, y_val=y_val)
    found = bv.diagnose_history(model)
    assert (found.verdict, found.best, found.warnings) == ("overfitting", model.best_epoch_, ())
    assert_allclose(found.curve.train_mean, model.history_["train"])
    found = bv.diagnose_history(bv.NetworkClassifier(epochs=5).fit(X, y))
    assert (found.verdict, found.best) == ("cannot tell", None)
    assert "Hold out a validation set" in found.advice


@pytest.mark.parametrize(
    ("log", "options", "cause"),
    [
        ({}, {}, "no numbers"),
        ([], {}, "no numbers"),
        ([0.3, 0.2], {}, "no training log in this list"),
        ("absent.csv", {}, "Cannot read absent.csv"),
        ({"a": [1, 2], "b": [2, 3]}, {}, "'a', 'b': name two"),
        ({"loss": [1, 2]}, {"validation": "auc"}, "no numbers named 'auc'"),
        ({"loss": [1] * 9, "val_loss": [1] * 6}, {}, "cannot be lined up"),
        ({"loss": [1] * 2, "val_loss": [1] * 6}, {}, "cannot be lined up"),
        ({"loss": [2, 1], "val_acc": [0, 1]}, {"train": "loss", "validation": "val_acc"}, "same"),
        ({"loss": [2, 1]}, {"target_error": -1}, "0 or more"),
    ],
)
def test_refusals_name_the_cause(log, options, cause):
    with pytest.raises(ValueError, match=cause):
        bv.diagnose_history(log, **options)
