"""Worlds on the scale that networks like, with features and targets of about unit size."""

import numpy as np
from numpy import ndarray
from sklearn.datasets import load_digits

from biasvar.worlds import World, friedman, uniform


def standard_friedman(noise_sd: float = 0.4) -> World:
    """Friedman's first problem, with its ten features and its truth standardized.

    Examples
    --------
    >>> X, y = standard_friedman(noise_sd=0).sample(100_000, rng=0)
    >>> print(f"{X.std():.2f} {y.std():.2f} {abs(y.mean()):.1f}")
    1.00 1.00 0.0
    """
    truth, edge = friedman().truth, np.sqrt(3)
    mean, sd = 14.41, 4.88  # of the original truth
    return World(
        lambda X: (truth((X / edge + 1) / 2) - mean) / sd, uniform(10, -edge, edge), noise_sd
    )


def noisy_digits(scrambled: float = 0.1) -> World:
    """A world whose whole population is scikit-learn's 1,797 digits, with pixels from 0 to 1.

    Each time an image is drawn, its label is replaced by a random digit with probability
    `scrambled`. So the true class probabilities are known, as a decomposition needs.

    Examples
    --------
    >>> world = noisy_digits()
    >>> X, y = world.sample(5, rng=0)
    >>> world.expected(X).max(axis=1).round(2)
    array([0.91, 0.91, 0.91, 0.91, 0.91])
    """
    if not 0 <= scrambled <= 1:
        raise ValueError(f"scrambled is a probability, not {scrambled!r}.")
    pixels, digits = load_digits(return_X_y=True)
    images = pixels / 16
    digit_of = {image.tobytes(): digit for image, digit in zip(images, digits, strict=True)}

    def truth(X: ndarray) -> ndarray:
        shown = [digit_of[image.tobytes()] for image in X]
        return (1 - scrambled) * np.eye(10)[shown] + scrambled / 10

    return World(truth, lambda n, rng: images[rng.integers(len(images), size=n)])
