import numpy as np
import pytest
from sklearn import metrics

import biasvar as bv


@pytest.mark.parametrize("seed", range(3))
def test_losses_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    y, guess = rng.normal(size=(2, 50))
    labels, votes = rng.choice(3, (2, 50), p=[0.6, 0.3, 0.1])
    odds = rng.dirichlet(np.ones(3), 50)
    for ours, theirs in [
        (bv.error(y, guess), metrics.mean_squared_error(y, guess)),
        (bv.error(y, guess, "half_squared"), metrics.mean_squared_error(y, guess) / 2),
        (bv.error(y, guess, "absolute"), metrics.mean_absolute_error(y, guess)),
        (bv.error(labels, votes, "zero_one"), metrics.zero_one_loss(labels, votes)),
        (bv.error(labels, votes, "balanced"), 1 - metrics.balanced_accuracy_score(labels, votes)),
        (bv.error(labels, odds, "log"), metrics.log_loss(labels, odds)),
        (bv.error(labels, odds, "brier"), metrics.brier_score_loss(labels, odds)),
        (bv.error(labels > 0, odds[:, 0], "log"), metrics.log_loss(labels > 0, odds[:, 0])),
    ]:
        assert ours == pytest.approx(theirs)


def test_unsigned_targets_do_not_wrap_around():
    assert bv.error(np.uint8([200]), np.uint8([100]), "absolute") == 100


def test_a_column_of_predictions_is_not_broadcast():
    with pytest.raises(ValueError, match="shape"):
        bv.error([1, 2], [[1], [2]])


def test_labels_under_a_loss_for_numbers_get_the_name_of_the_right_one():
    with pytest.raises(ValueError, match="zero_one"):
        bv.error(["ham", "spam"], ["ham", "ham"])
