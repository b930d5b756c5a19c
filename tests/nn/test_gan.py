import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from biasvar.nn import GAN

CENTRES = {"ham": [10, -3, 7], "spam": [14, 2, 7]}
Y = np.repeat(list(CENTRES), 300)
X = np.repeat(list(CENTRES.values()), 300, axis=0) + np.random.default_rng(0).normal(
    0, [1, 1, 0], (600, 3)
)


@pytest.fixture(scope="module")
def gan():
    return GAN(32, steps=3000).fit(X, Y)


@pytest.mark.parametrize("label", CENTRES)
def test_it_learns_each_class_centre_without_collapsing_to_it(gan, label):
    rows = gan.sample([label] * 2000)
    assert_allclose(rows.mean(axis=0), CENTRES[label], atol=0.4)
    spread = rows.std(axis=0)[:2]  # 1 in the real rows; a GAN's is usually smaller
    assert np.all((spread > 0.2) & (spread < 1.3))


def test_samples_are_seeded_and_stay_in_range(gan):
    rows = gan.sample(Y, random_state=1)
    assert_array_equal(rows, gan.sample(Y, random_state=1))
    assert not np.allclose(rows, gan.sample(Y, random_state=2))
    assert np.all((X.min(axis=0) <= rows) & (rows <= X.max(axis=0)))


def test_an_unknown_class_is_refused(gan):
    with pytest.raises(ValueError, match="eggs"):
        gan.sample(["eggs"])
