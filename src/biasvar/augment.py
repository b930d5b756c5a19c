"""Make new training images by flipping, cropping, zooming and rotating the ones you have.

Every function takes a stack of images, shaped (images, height, width) or (images, height,
width, channels), and returns a new stack of the same shape. Whole-number pixels keep their
scale but come back as floats. Beyond its edges, an image repeats its nearest pixel.
"""

from typing import Any, Self

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike
from scipy import ndimage
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from biasvar._inputs import check_count


def warp(
    images: ArrayLike,
    *,
    flip: ArrayLike = False,
    rotation: ArrayLike = 0.0,
    zoom: ArrayLike = 1.0,
    down: ArrayLike = 0.0,
    right: ArrayLike = 0.0,
) -> ndarray:
    """Mirror left to right, rotate anticlockwise, magnify about the centre, then shift.

    Rotations are in degrees and shifts in pixels. Give one value for all images, or one each.

    Examples
    --------
    >>> warp([[[1, 2], [3, 4]]], flip=True)
    array([[[2., 1.],
            [4., 3.]]])
    """
    stack = _as_stack(images)
    n, height, width = stack.shape[:3]
    mirrored, degrees, size, dy, dx = (
        np.broadcast_to(np.asarray(value, float), n)[:, None, None]
        for value in (flip, rotation, zoom, down, right)
    )
    if not (np.isfinite([degrees, size, dy, dx]).all() and (size > 0).all()):
        raise ValueError("zoom must be above 0, and rotations and shifts finite.")
    # Undo each step in turn, to find where every new pixel comes from.
    middle_y, middle_x = (height - 1) / 2, (width - 1) / 2
    y = (np.arange(height)[:, None] - middle_y - dy) / size
    x = (np.arange(width) - middle_x - dx) / size
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    y, x = cos * y + sin * x, cos * x - sin * y
    return _sample(stack, middle_y + y, middle_x + np.where(mirrored, -x, x))


def crop(images: ArrayLike, *, top: int, left: int, height: int, width: int) -> ndarray:
    """Cut out a window, and stretch it to the images' size.

    Examples
    --------
    >>> crop([[[0, 2, 9]]], top=0, left=0, height=1, width=2)
    array([[[0., 1., 2.]]])
    """
    stack = _as_stack(images)
    rows, columns = stack.shape[1:3]
    if not (0 <= top < top + height <= rows and 0 <= left < left + width <= columns):
        raise ValueError(f"The window must lie inside the {rows} by {columns} images.")
    y = np.linspace(top, top + height - 1, rows)[:, None]
    return _sample(stack, y, np.linspace(left, left + width - 1, columns))


def distort(
    images: ArrayLike,
    *,
    flip: bool = False,
    rotation: float = 10.0,
    zoom: float = 0.1,
    shift: float = 0.5,
    random_state: Any = 0,
) -> ndarray:
    """Warp each image by its own random amounts.

    Images turn by up to `rotation` degrees, grow or shrink by up to the share `zoom`, and move
    by up to `shift` pixels each way. With `flip`, each has an even chance of being mirrored.

    Examples
    --------
    >>> distort(np.ones((5, 8, 8)), rotation=20).shape
    (5, 8, 8)
    """
    if not 0 <= zoom < 1:
        raise ValueError(f"zoom is a share, at least 0 and below 1, not {zoom!r}.")
    stack = _as_stack(images)
    draws = check_random_state(random_state).uniform(-1, 1, (5, len(stack)))
    return warp(
        stack,
        flip=(draws[0] > 0) & flip,
        rotation=rotation * draws[1],
        zoom=1 + zoom * draws[2],
        down=shift * draws[3],
        right=shift * draws[4],
    )


class Augmented(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """A classifier trained on its rows and on distorted copies of them.

    The copies are made inside `fit`, so under cross-validation no copy of a validation row is
    ever trained on.

    Parameters
    ----------
    estimator : classifier
        It must not hold out rows of its own, as `patience` does, since those would be copies.
    shape : tuple of int
        The image that each row holds: (height, width) or (height, width, channels).
    copies : int
        How many distorted copies of each row to add.
    flip, rotation, zoom, shift, random_state
        As for `distort`.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> X, y = load_digits(return_X_y=True)
    >>> model = Augmented(KNeighborsClassifier(), shape=(8, 8), copies=4).fit(X[:100], y[:100])
    >>> model.estimator_.n_samples_fit_
    500
    """

    def __init__(
        self,
        estimator: Any,
        shape: tuple[int, ...],
        *,
        copies: int = 10,
        flip: bool = False,
        rotation: float = 10.0,
        zoom: float = 0.1,
        shift: float = 0.5,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.shape = shape
        self.copies = copies
        self.flip = flip
        self.rotation = rotation
        self.zoom = zoom
        self.shift = shift
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Fit a clone of the estimator to the rows and their copies."""
        X, y = validate_data(self, X, y)
        self._check_settings(X.shape[1])
        copies = distort(
            np.tile(X, (self.copies, 1)).reshape(-1, *self.shape),
            flip=self.flip,
            rotation=self.rotation,
            zoom=self.zoom,
            shift=self.shift,
            random_state=self.random_state,
        )
        X = np.vstack([X, copies.reshape(-1, X.shape[1])])
        self.estimator_ = clone(self.estimator).fit(X, np.tile(y, self.copies + 1))
        self.classes_ = self.estimator_.classes_
        return self

    def _check_settings(self, features: int) -> None:
        if np.size(self.shape) not in (2, 3) or np.prod(self.shape) != features:
            raise ValueError(f"Rows of {features} features are not images of shape {self.shape}.")
        check_count(self.copies, "copies", least=0)
        params = self.estimator.get_params()
        for name, value in params.items():
            owner, joint, own = name.rpartition("__")
            # `n_iter_no_change` is itself the switch where there is no `early_stopping`.
            stops = own in ("patience", "early_stopping") or (
                own == "n_iter_no_change" and f"{owner}{joint}early_stopping" not in params
            )
            if stops and value and self.copies:
                raise ValueError(
                    f"With {name}={value!r} the estimator would stop early on copies of its own "
                    "training examples. Turn that off, or split first and call distort."
                )

    def predict(self, X: Any) -> ndarray:
        """The class of each row, undistorted."""
        X = self._rows(X)
        return self.estimator_.predict(X)

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> ndarray:
        """Each row's probability of each of `classes_`."""
        X = self._rows(X)
        return self.estimator_.predict_proba(X)

    def _rows(self, X: Any) -> ndarray:
        check_is_fitted(self, "estimator_")
        return validate_data(self, X, reset=False)


def _as_stack(images: ArrayLike) -> ndarray:
    stack = np.asarray(images, float)
    if stack.ndim not in (3, 4):
        raise ValueError(
            "Expected images shaped (images, height, width) or (images, height, width, "
            f"channels), not {stack.shape}. For a single image, pass [image]."
        )
    return stack


def _sample(stack: ndarray, y: ndarray, x: ndarray) -> ndarray:
    """Interpolate every image at its own coordinates, in one call for each channel."""
    if stack.ndim == 4:
        return np.stack([_sample(channel, y, x) for channel in np.moveaxis(stack, 3, 0)], axis=3)
    where = np.broadcast_arrays(np.arange(len(stack))[:, None, None], y, x)
    return ndimage.map_coordinates(stack, where, order=1, mode="nearest")
