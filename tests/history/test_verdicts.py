import json
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

import biasvar as bv

T = np.arange(1.0, 61)
SHAPES = {
    "overfitting": (1 / T, 1 / T + T / 200),
    "still improving": (T**-0.4, 0.1 + T**-0.4),
    "levelled off": (0.3 + np.exp(-T / 3), 0.4 + np.exp(-T / 3)),
    "diverged": (1 / T + 1.3 ** (T - 45), 1 / T + 1.3 ** (T - 44)),
}


def verdict(train, validation, name="loss"):
    return bv.diagnose_history({name: train, f"val_{name}": validation}).verdict


@pytest.mark.parametrize("expected", SHAPES)
def test_a_shape_keeps_its_verdict_under_slight_noise_and_any_scale(expected):
    rng = np.random.default_rng(0)
    for scale in 10.0 ** rng.integers(-6, 7, 10):
        noisy = scale * np.array(SHAPES[expected]) * rng.normal(1, 0.001, (2, 60))
        assert verdict(*noisy) == expected


@pytest.mark.parametrize("expected", ["overfitting", "still improving", "levelled off"])
@pytest.mark.parametrize(
    ("name", "top"),
    [("accuracy", 1), ("acc", 100), ("ndcg@5", 1), ("rougeL", 1), ("top1", 100), ("mystery", 1)],
)
def test_a_score_has_the_verdict_of_its_error(expected, name, top):
    assert verdict(*(top * (1 - errors / 2) for errors in SHAPES[expected]), name) == expected


def test_noise_alone_seldom_passes_for_a_trend():
    rng = np.random.default_rng(0)
    said = [verdict(*rng.normal(1, 0.1, (2, 40))) for _ in range(60)]
    assert said.count("cannot tell") >= 48


def test_slow_steady_progress_is_not_a_plateau():
    assert verdict(0.693 - T / 1e4, 0.694 - T / 1e4) == "still improving"
    assert verdict(4 * T**-0.05, 4.1 * T**-0.05) == "still improving"
    assert verdict(np.full(9, 0.693), np.full(9, 0.7)) == "levelled off"


def test_a_drift_down_far_above_the_best_is_still_overfitting():
    assert verdict(1 / T, np.interp(T, [1, 10, 25, 60], [1, 0.3, 0.8, 0.75])) == "overfitting"


def test_both_errors_rising_is_not_overfitting():
    errors = np.interp(T, [1, 20, 60], [1, 0.3, 0.6])
    assert verdict(errors, errors + 0.1) == "cannot tell"


def test_three_epochs_can_show_overfitting_and_two_cannot():
    assert verdict([0.5, 0.3, 0.15], [0.45, 0.38, 0.52]) == "overfitting"
    assert verdict([0.5, 0.3], [0.45, 0.5]) == "cannot tell"


def test_a_run_that_recovers_from_infinity_has_not_diverged():
    train, validation = SHAPES["still improving"]
    found = bv.diagnose_history({"loss": train, "val_loss": [np.inf, *validation[1:]]})
    assert (found.verdict, found.best) == ("still improving", 60)
    assert "infinite at epoch 1" in found.warnings[0]


def test_a_log_without_epochs_keeps_its_last_finite_value():
    found = bv.diagnose_history({name: [3, 2, 1, np.nan, np.nan] for name in ("loss", "val_loss")})
    assert (found.verdict, found.best) == ("diverged", 3)


def test_lines_that_alternate_without_epochs_are_paired(run):
    lines = [{name: run[name][i]} for i in range(12) for name in ("loss", "val_loss")]
    found = bv.diagnose_history(lines)
    assert found.best == 5
    assert_allclose(found.curve.train_mean, run["loss"])


def test_a_run_that_was_never_finite_has_diverged():
    found = bv.diagnose_history({"loss": [np.nan] * 3, "val_loss": [np.nan] * 3})
    assert (found.verdict, found.best) == ("diverged", None)


def test_a_score_that_outlasts_the_loss_is_pointed_out(run):
    run["val_accuracy"] = run["accuracy"]
    assert "--validation val_accuracy" in bv.diagnose_history(run).warnings[0]
    found = bv.diagnose_history(run, validation="val_accuracy")
    assert (found.verdict, found.best) == ("still improving", 12)


def test_columns_with_any_name_can_be_chosen(run):
    log = {"a": run["loss"], "b": run["val_loss"]}
    found = bv.diagnose_history(log, train="a", validation="b")
    assert_allclose(found.curve.train_mean, run["loss"])
    assert bv.diagnose_history(run, train="accuracy").best == 6


@pytest.mark.parametrize(
    ("target", "advice"), [(0.5, "meets your target"), (0.35, "more data"), (0.1, "larger network")]
)
def test_the_target_steers_the_advice(target, advice):
    log = dict(zip(("loss", "val_loss"), SHAPES["levelled off"], strict=True))
    found = bv.diagnose_history(log, target_error=target)
    assert advice in found.advice
    assert "variance" not in found.reason + found.advice


def test_any_numbers_give_text_json_and_a_figure():
    rng = np.random.default_rng(0)
    for _ in range(40):
        values = rng.choice([0, 0.5, 1, -2, 1e30, np.nan, np.inf], (2, rng.integers(1, 9)))
        name = rng.choice(["loss", "accuracy", "mystery"]).item()
        values[:, 0] = 1
        found = bv.diagnose_history({name: values[0], f"val_{name}": values[1]})
        assert found.verdict in str(found)
        assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["best"] == found.best
        plt.close(bv.plot.history(found).figure)


def test_the_figure_shows_a_score_as_logged_and_rings_its_best(run):
    ax = bv.plot.history(bv.diagnose_history(run, validation="val_accuracy"))
    train, validation, ring = ax.lines
    assert_allclose(train.get_ydata(), run["accuracy"])
    assert_allclose(validation.get_ydata(), run["val_accuracy"])
    assert_allclose(ring.get_xydata(), [[6, max(run["val_accuracy"])]])
    plt.close(ax.figure)


def test_plotting_loads_no_reader():
    code = "import sys, biasvar.plot; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"biasvar.history", "biasvar.table"} & set(loaded)
