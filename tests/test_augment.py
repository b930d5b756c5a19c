import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from sklearn.datasets import load_digits
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.neighbors import KNeighborsClassifier

from biasvar.augment import Augmented, crop, distort, warp
from biasvar.nn import NetworkClassifier


@pytest.fixture(params=[(4, 7, 9), (2, 6, 5, 3)], ids=["grey", "colour"])
def images(request):
    return np.random.default_rng(0).random(request.param)


def test_flip_and_half_turn_match_numpy(images):
    assert_allclose(warp(images), images)
    assert_allclose(warp(images, flip=True), images[:, :, ::-1])
    assert_allclose(warp(images, rotation=180), images[:, ::-1, ::-1])


def test_rotation_and_shift_match_scipy(images):
    linear = {"order": 1, "mode": "nearest"}
    turned = ndimage.rotate(images, 25, axes=(1, 2), reshape=False, **linear)
    assert_allclose(warp(images, rotation=25), turned)
    moved = ndimage.shift(images, (0, 1.5, -2, 0)[: images.ndim], **linear)
    assert_allclose(warp(images, down=1.5, right=-2), moved)


def test_zoom_magnifies_about_the_centre():
    assert_allclose(warp([[[0, 1, 2, 3, 4]]], zoom=2), [[[1, 1.5, 2, 2.5, 3]]])


def test_crop_matches_slicing_then_resizing(images):
    window = images[:, 1:4, 2:5]
    resized = ndimage.zoom(window, np.divide(images.shape, window.shape), order=1)
    assert_allclose(crop(images, top=1, left=2, height=3, width=3), resized)


def test_each_image_takes_its_own_amount_and_no_other_image_leaks_in(images):
    angles = np.linspace(-40, 40, len(images))
    alone = [warp([image], rotation=a)[0] for image, a in zip(images, angles, strict=True)]
    assert_allclose(warp(images, rotation=angles), alone)


def test_distort_is_seeded_and_leaves_its_input(images):
    before = images.copy()
    assert_array_equal(distort(images, random_state=1), distort(images, random_state=1))
    assert not np.allclose(distort(images, random_state=1), distort(images, random_state=2))
    assert_array_equal(images, before)


@pytest.mark.parametrize(("flip", "share"), [(False, 0), (True, 0.5)])
def test_distort_flips_half_and_only_when_asked(flip, share):
    ramps = np.tile([[0, 1]], (1000, 1, 1))
    result = distort(ramps, flip=flip, rotation=0, zoom=0, shift=0)
    assert result[:, 0, 0].mean() == pytest.approx(share, abs=0.05)


@pytest.mark.parametrize("copies", [0, 3])
def test_copies_keep_their_own_rows_labels(copies):
    y = np.arange(6)
    X = np.repeat(y[:, None], 16, axis=1)  # flat images, which no distortion changes
    model = Augmented(KNeighborsClassifier(copies + 1), (4, 4), copies=copies).fit(X, y)
    assert_allclose(model.predict_proba(X), np.eye(6))
    assert not hasattr(model.estimator, "classes_")


def test_augmentation_teaches_a_shift():
    X, y = load_digits(return_X_y=True)
    shifted = warp(X[1000:].reshape(-1, 8, 8), right=1).reshape(-1, 64)
    plain = KNeighborsClassifier(1).fit(X[:200], y[:200])
    augmented = Augmented(plain, (8, 8), shift=1.5).fit(X[:200], y[:200])
    assert augmented.score(shifted, y[1000:]) > plain.score(shifted, y[1000:]) + 0.1


ROWS = np.ones((4, 4)), [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: warp(np.ones((8, 8))), "single image"),
        (lambda: warp(np.ones((1, 8, 8)), zoom=0), "zoom"),
        (lambda: distort(np.ones((1, 8, 8)), zoom=1.2), "share"),
        (lambda: crop(np.ones((1, 8, 8)), top=5, left=0, height=4, width=4), "inside"),
        (lambda: Augmented(NetworkClassifier(), (3, 3)).fit(*ROWS), "4 features"),
        (lambda: Augmented(NetworkClassifier(), (2, 2), copies=-1).fit(*ROWS), "copies"),
        (lambda: Augmented(NetworkClassifier(patience=3), (2, 2)).fit(*ROWS), "stop early"),
        (
            lambda: Augmented(GradientBoostingClassifier(n_iter_no_change=2), (2, 2)).fit(*ROWS),
            "stop early",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
