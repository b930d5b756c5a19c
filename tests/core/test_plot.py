import itertools

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import biasvar as bv
from biasvar import plot


def drawn(ax):
    ax.figure.canvas.draw()
    return {line.get_label(): line for line in ax.lines}, [text.get_text() for text in ax.texts]


def test_a_curve_names_its_loss_and_bands_and_leaves_the_settings_alone():
    X, y = bv.worlds.sine().sample(40, 0)
    penalties, settings = [0, 0.01, 0.1, 1, 10], dict(mpl.rcParams)
    curve = bv.validation_curve(
        bv.Polynomial(8), X, y, param="penalty", values=penalties, loss="absolute"
    )
    ax = plot.curve(curve)
    lines, texts = drawn(ax)
    assert_allclose(lines["validation"].get_ydata(), curve.validation.mean(axis=1))
    assert_allclose(lines["training"].get_ydata(), curve.train.mean(axis=1))
    assert ax.get_ylabel() == "mean absolute error"
    assert "mean ± 1 sd over 5 splits" in texts
    assert (ax.get_xscale(), ax.get_xticklabels()[0].get_text()) == ("log", "0")
    assert mpl.rcParams["font.size"] == settings["font.size"]


def test_labels_of_lines_that_meet_do_not_overlap():
    ax = plot.curve(bv.Curve([1, 2], [1, 0.5], [2, 0.5]), floor=0.5)
    ax.set_ylim(0, 9)
    drawn(ax)
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) == 3
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


@pytest.mark.parametrize("log", [False, True])
def test_labels_stay_inside_the_figure(log):
    ax = plot.curve(bv.Curve([1, 2], [1, 0.5], [2, 0.5]), floor=0.5, log=log)
    drawn(ax)
    assert max(text.get_window_extent().x1 for text in ax.texts) <= ax.figure.bbox.x1


def test_values_and_names_are_shown_as_text():
    ax = plot.curve(bv.Curve([None, "$a^^b$"], [1, 2], [2, 3], param="$^^$", loss="$__$"))
    drawn(ax)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["None", "$a^^b$"]


def test_a_decomposition_draws_the_terms_that_it_has():
    world, sweep = bv.worlds.sine(), {"param": "degree", "values": [1, 3, 5]}
    result = bv.decompose(bv.Polynomial(), world, n=20, rounds=20, **sweep)
    lines, _ = drawn(plot.decomposition(result, log=True, mark=3))
    assert_allclose(lines["bias²"].get_ydata(), result.bias2)
    ax = plot.decomposition(bv.decompose_data(bv.Polynomial(), *world.sample(100, 0)))
    drawn(ax)
    assert [t.get_text() for t in ax.get_yticklabels()] == ["bias² + noise", "variance", "error"]


def test_fits_draws_the_average_of_the_fits():
    world = bv.worlds.polynomial([1, 2])
    lines, _ = drawn(plot.fits(bv.Polynomial(1), world, n=30))
    assert_allclose(lines["average fit"].get_ydata(), lines["truth"].get_ydata(), atol=0.05)


def test_dartboards_share_a_scale_that_holds_every_dart():
    near, far = plot.dartboards({"near": np.eye(2), "far": 5 * np.eye(2)}).axes
    assert near.get_xlim() == far.get_xlim()
    assert far.get_xlim()[1] > 5
    with pytest.raises(ValueError, match="shape"):
        plot.dartboard(np.eye(3))


def test_rings_go_to_the_best_value_or_to_one_that_prints_alike():
    def ringed(ax):
        return next(line for line in ax.lines if line.get_marker() == "o").get_xdata().tolist()

    world = bv.worlds.sine()
    terms = bv.decompose(bv.Polynomial(), world, n=20, param="degree", values=[1, 3, 9])
    assert terms.best == 3
    assert ringed(plot.decomposition(terms, mark="best")) == [3]
    values = np.linspace(0, 1, 11)
    assert ringed(plot.curve(bv.Curve(values, values, values), mark=0.3)) == [values[3]]
    with pytest.raises(ValueError, match="logarithmic"):
        plot.curve(bv.Curve([1, 2], [0, 0], [0, 0]), log=True)


def test_models_fitted_to_named_columns_are_drawn():
    X, y = bv.worlds.sine().sample(20, 0)
    table = pd.DataFrame(X, columns=["dose"])
    lines, _ = drawn(plot.fit(bv.Polynomial(1).fit(table, y), table, y))
    assert_allclose(np.polyfit(*lines["fit"].get_xydata().T, 1), np.polyfit(X[:, 0], y, 1))
    X, y = bv.worlds.wave().sample(40, 0)
    table = pd.DataFrame(X, columns=["a", "b"])
    fitted = bv.GradientClassifier(l2=1).fit(table, y)
    assert plot.boundary(fitted, table, y, bv.worlds.wave()).get_ylabel() == "b"
