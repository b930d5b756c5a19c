"""Running totals over fits, and the terms of the error that follow from them.

A tally holds sums, so tallies add, and their size does not depend on the number of rounds.
"""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn import config_context

from biasvar._engine import paths
from biasvar._engine.failures import Failure
from biasvar._engine.metrics import Metric
from biasvar._engine.parameters import check_sweep, describe
from biasvar._engine.paths.job import Job
from biasvar._engine.seeds import random_parts, seeded
from biasvar._errors import InputError
from biasvar._inputs import Array, Estimator


def check_decomposable(loss: Metric, classify: bool) -> None:
    by_votes = loss.counts_mistakes and not loss.balanced
    if not (by_votes or loss.square_share) or loss.for_classes != classify:
        allowed = "'zero_one' or 'brier'" if classify else "'squared' or 'half_squared'"
        raise InputError(
            f"A {'classifier' if classify else 'regressor'}'s error decomposes for the built-in "
            f"loss {allowed}, and not for another loss or a function."
        )


@dataclass(frozen=True)
class Variants:
    """A model, and the values of one hyperparameter to fit it with; [None] if there is none."""

    model: Estimator
    param: str | None
    values: Sequence[Any]

    @classmethod
    def of(cls, model: Estimator, param: str | None, values: Any) -> Self:
        return cls(seeded(model, 0), param, check_sweep(model, param, values))

    def fit(self, jobs: Iterator[Job], seed: Sequence[int]) -> Iterator[list[Array]]:
        """For each job, the predictions at every value, from a freshly seeded model."""
        if paths.is_closed_form(self.model, self.param):
            rounds = paths.over_jobs(self.model, self.param, self.values, jobs)
        else:
            rounds = self._reseeded(jobs, np.random.default_rng(seed))
        for answers in rounds:
            fits = []
            for value, answer in zip(self.values, answers, strict=True):
                if isinstance(answer, Failure):
                    raise InputError(
                        f"Fitting {describe(self.param, value)} failed on a training set, and an "
                        f"average without it would mislead. {answer.reason}"
                    )
                fits.append(answer)
            yield fits

    def _reseeded(
        self, jobs: Iterator[Job], rng: np.random.Generator
    ) -> Iterator[Iterable[Array | Failure]]:
        model = copy.deepcopy(self.model)
        parts = random_parts(model)
        for done, job in enumerate(jobs):
            for part in parts:
                part.random_state = int(rng.integers(2**31))
            with config_context(skip_parameter_validation=done > 0):  # one check is enough
                answers = list(paths.over_values(model, self.param, self.values, job))
            yield answers


def tally(fits: Iterable[list[Array]], truth: Array, classes: Array | None) -> Array:
    """Sum over the fits: votes for each of `classes`, or else misses and their squares.

    The shape is (values, rows, classes) for votes, and (2, values, *truth.shape) for misses.
    """
    first: Any = 0
    second: Any = 0
    for fit in fits:
        if classes is not None:
            first += np.array(fit)[..., None] == classes
        else:
            miss = np.array(fit) - truth
            first += miss
            second += miss * miss
    return np.array([first, second]) if classes is None else first


def terms(loss: Metric, total: Array, rounds: float, truth: Array, noise: Any) -> dict[str, Array]:
    """Each term at each value and test row, from a tally over this many rounds."""
    if loss.counts_mistakes:
        return _zero_one_terms(total / rounds, truth)
    mean_miss, mean_square = total / rounds
    # The spread of the fits inflates the square of their mean by variance / rounds.
    variance = (mean_square - mean_miss**2) * (rounds / (rounds - 1))
    if truth.ndim == 2:  # the Brier score adds over the classes
        mean_square, variance = mean_square.sum(axis=-1), variance.sum(axis=-1)
    scale = loss.square_share or 1
    return {
        "bias2": scale * (mean_square - variance),
        "variance": scale * variance,
        "noise": np.broadcast_to(scale * noise, variance.shape),
        "total": scale * (mean_square + noise),
    }


def _zero_one_terms(shares: Array, truth: Array) -> dict[str, Array]:
    """The main prediction is the commonest; leaving it harms or helps, by the true odds."""
    # Tied classes share the role, so that the order of the labels cannot matter.
    main = shares == shares.max(axis=-1, keepdims=True)
    right_if_main = (main * truth).sum(axis=-1) / main.sum(axis=-1)
    cost = shares * (right_if_main[..., None] - truth)
    best = truth.max(axis=-1)
    return {
        "bias": best - right_if_main,
        "variance": 1 - shares.max(axis=-1),
        "harm": np.maximum(cost, 0).sum(axis=-1),
        "help": np.maximum(-cost, 0).sum(axis=-1),
        "noise": np.broadcast_to(1 - best, right_if_main.shape),
        "total": 1 - (shares * truth).sum(axis=-1),
    }
