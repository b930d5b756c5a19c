import matplotlib.pyplot as plt
from matplotlib.text import Text

from biasvar import plot
from biasvar.plot.narrow import SMALLEST, WIDTH, narrow


def from_the_top(figure):
    figure.draw_without_rendering()
    return sorted(figure.axes, key=lambda ax: -ax.get_position().y0)


def test_panels_stack_in_order_each_with_the_axis_that_they_shared():
    figure, axes = plt.subplots(1, 3, figsize=(6.4, 2), sharey=True, layout="constrained")
    axes[0].set_ylabel("error", fontsize=5)
    assert from_the_top(narrow(figure)) == list(axes)
    assert len({ax.get_position().x0.round(6) for ax in axes}) == 1
    assert all(ax.get_ylabel() == "error" and ax.get_yticklabels() for ax in axes)
    assert min(text.get_fontsize() for text in figure.findobj(Text)) == SMALLEST


def test_panels_under_one_title_stay_together():
    figure, axes = plt.subplots(2, 2, figsize=(6.4, 4), layout="constrained")
    for ax in axes[0]:
        ax.set_title("A column")
    assert from_the_top(narrow(figure)) == list(axes.T.flat)


def test_long_labels_and_the_narrow_chart_stay_within_the_width():
    figure, ax = plt.subplots(figsize=(6.4, 3), layout="constrained")
    ax.barh(["a very long name for a remedy, with its hyperparameter and its value", "b"], [1, 2])
    for drawn in (narrow(figure), plot.decision_chart(narrow=True)):
        drawn.draw_without_rendering()
        assert drawn.get_tightbbox().width <= WIDTH
    assert ax.get_position().width > 0.4
