"""The figures of remedies and classifiers draw the numbers that they are given."""

import numpy as np
import pandas as pd
import pytest

import biasvar as bv
from biasvar import plot

WORLD = bv.worlds.sine()


def test_bars_are_percentages_of_the_error_before_and_stop_at_the_limit():
    line, cubic = (bv.decompose(bv.Polynomial(d), WORLD, n=30) for d in (1, 3))
    ax = plot.changes(line, {"richer": cubic})
    bias2, variance, error = (bars[0].get_width() for bars in ax.containers)
    assert error == pytest.approx(100 * (cubic.total / line.total - 1))
    assert bias2 + variance == pytest.approx(error)
    ax = plot.changes(cubic, {"simpler": line}, limit=50)
    assert ax.containers[2][0].get_width() == 50
    assert ax.texts[0].get_text() == f"harms {line.total / cubic.total - 1:+.0%}"


def test_a_change_within_its_noise_is_unclear():
    before, after = (
        bv.decompose(bv.Polynomial(d), bv.worlds.sine(1), n=12, rounds=3, n_test=3) for d in (2, 3)
    )
    assert plot.outcome(before, after) == "unclear"


def test_a_sweep_is_refused():
    sweep = bv.decompose(bv.Polynomial(), WORLD, n=[10, 20])
    with pytest.raises(ValueError, match="not sweeps"):
        plot.changes(sweep, {"again": sweep})


def test_the_charts_words_stay_on_the_page_and_apart():
    figure = plot.decision_chart()
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts if text.get_text()]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)


def test_the_boundary_lies_where_the_classes_are_equally_likely():
    X, y = bv.worlds.wave().sample(80, rng=0)
    X, y = pd.DataFrame(X, columns=["$a$", "b"]), np.array(["ham", "spam"])[y]
    model = bv.GradientClassifier(l2=1).fit(X, y)
    ax = plot.boundary(model, X, y)
    points = ax.collections[1].get_paths()[0].vertices
    np.testing.assert_allclose(points @ model.coef_ + model.intercept_, 0, atol=1e-3)
    assert len(ax.lines[1].get_xdata()) == (y == "spam").sum()
    with pytest.raises(ValueError, match="two features"):
        plot.boundary(model, np.ones((80, 3)), y)
