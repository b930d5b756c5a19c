"""Decomposition on a simulated world, where every round draws a fresh training set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from biasvar._engine import paths, workers
from biasvar._engine.examples import Examples
from biasvar._engine.metrics import Metric, check_loss
from biasvar._engine.parameters import as_values
from biasvar._engine.paths.job import Job
from biasvar._engine.responses import Response
from biasvar._errors import InputError
from biasvar._inputs import (
    Array,
    Data,
    Estimator,
    Matrix,
    as_table,
    check_count,
    check_model,
    check_seed,
)
from biasvar.decomposition.result import Decomposition, Estimate
from biasvar.decomposition.terms import Variants, check_decomposable, tally, terms
from biasvar.worlds import World

BATCHES = 20  # the units of parallel work, and of the jackknife


@dataclass(frozen=True)
class Experiment:
    """Fits on fresh training sets, in batches whose draws depend only on the seed."""

    sweep: Variants
    world: World
    n: int
    X_eval: Matrix
    response: Response
    seed: int

    def fits(self, batch: int, rounds: int) -> Iterator[list[Array]]:
        rng = np.random.Generator(np.random.SFC64([self.seed, 1, batch]))  # NumPy's quickest
        samples = (self.world.sample(self.n, rng) for _ in range(rounds))
        jobs = (Job(Examples(X, y), self.X_eval, self.response) for X, y in samples)
        return self.sweep.fit(jobs, [self.seed, 2, batch])

    def tally(self, batch: int, rounds: int, truth: Array, classes: Array | None) -> Array:
        return tally(self.fits(batch, rounds), truth, classes)


def decompose(
    model: Estimator,
    world: World,
    *,
    n: int | Sequence[int],
    rounds: int = 200,
    n_test: int = 500,
    param: str | None = None,
    values: Any = None,
    loss: str | None = None,
    n_jobs: int | None = None,
    random_state: int | None = 0,
) -> Decomposition:
    """Split a model's expected error on a world into bias, variance and noise.

    Parameters
    ----------
    model : estimator or pipeline
        Reseeded each round, since its own randomness is part of its variance.
    world : World
        The source of the training sets and of the truth.
    n : int or sequence of int
        Examples in each training set. A sequence sweeps the size.
    rounds, n_test : int
        How many training sets to draw, and at how many fresh examples to judge the fits.
    param, values : str and sequence, optional
        A hyperparameter to sweep, on the same training sets.
    loss : str, optional
        ``"squared"`` (the default) or ``"half_squared"`` for a regressor; ``"zero_one"`` (the
        default) or ``"brier"``, the squared error of the probabilities, for a classifier.

    Examples
    --------
    >>> import biasvar as bv
    >>> line = decompose(bv.Polynomial(1), bv.worlds.sine(), n=30)
    >>> round(line.bias2, 1), round(line.noise, 2)
    (0.2, 0.09)
    """
    seed, rounds = check_seed(random_state), check_count(rounds, "rounds", least=2)
    sizes = [check_count(size, "n") for size in np.atleast_1d(n).tolist()]
    if np.ndim(n) and (param is not None or not sizes):
        raise InputError("Sweep either one or more sizes n, or a parameter, but not both.")
    X_test = world.inputs(check_count(n_test, "n_test", least=2), np.random.default_rng([seed, 0]))
    truth = world.expected(X_test)
    checked = _check_task(model, truth, loss)
    sweep = Variants.of(model, param, values)
    classes = np.arange(truth.shape[1]) if truth.ndim == 2 else None
    wanted, voted = checked.over(classes).response, classes if checked.counts_mistakes else None
    experiment = Experiment(sweep, world, 0, as_table(X_test), wanted, seed)
    counts = _batches(rounds)
    tasks = [
        partial(replace(experiment, n=size).tally, batch, count, truth, voted)
        for size in sizes
        for batch, count in enumerate(counts)
    ]
    small = max(sizes) * rounds < 10**6 and paths.is_closed_form(model, param)
    done = workers.run(tasks, n_jobs, "fitting", small=small)
    # One tally a batch, with the sizes side by side where the values would be.
    axis = 0 if checked.counts_mistakes else 1
    tallies = [np.concatenate(done[b :: len(counts)], axis) for b in range(len(counts))]
    noise = (world.noise_sd or 0) ** 2 if classes is None else 1 - (truth**2).sum(axis=1)
    estimates = _estimates(checked, tallies, counts, truth, noise)
    if np.ndim(n):
        return Decomposition(
            estimates, np.array(sizes), rounds, checked.display.label, "n", np.array(sizes)
        )
    swept = None if param is None else as_values(sweep.values)
    return Decomposition(estimates, sizes[0], rounds, checked.display.label, param, swept)


def predictions(
    model: Estimator,
    world: World,
    X: Matrix,
    *,
    n: int,
    rounds: int = 20,
    param: str | None = None,
    values: Any = None,
    random_state: int | None = 0,
) -> Array:
    """Predictions at X from fits on many training sets: those that `decompose` would draw.

    The shape is (rounds, rows), or (values, rounds, rows) in a sweep.

    Examples
    --------
    >>> import biasvar as bv
    >>> predictions(bv.Polynomial(3), bv.worlds.sine(), [-0.5, 0, 0.5], n=20).shape
    (20, 3)
    """
    check_model(model)
    sweep = Variants.of(model, param, values)
    experiment = Experiment(sweep, world, n, as_table(X), Response(), check_seed(random_state))
    batches = enumerate(_batches(check_count(rounds, "rounds")))
    fits = np.array([fit for batch, count in batches for fit in experiment.fits(batch, count)])
    return fits[:, 0] if param is None else fits.swapaxes(0, 1)


def _batches(rounds: int) -> list[int]:
    return [len(range(batch, rounds, BATCHES)) for batch in range(min(BATCHES, rounds))]


def _check_task(model: Estimator, truth: Array, loss: str | None) -> Metric:
    classify = check_model(model).estimator_type == "classifier"
    if classify != (truth.ndim == 2):
        raise InputError(
            "A classifier needs a world whose truth gives probabilities and that has no "
            "noise_sd; a regressor needs one with a noise_sd."
        )
    labels = np.arange(2)
    checked = check_loss(loss, model, Data(None, labels, None, labels if classify else None))
    check_decomposable(checked, classify)
    return checked


def _estimates(
    loss: Metric, tallies: list[Array], counts: list[int], truth: Array, noise: Any
) -> dict[str, Estimate]:
    total, rounds = np.sum(tallies, axis=0), sum(counts)
    whole = terms(loss, total, rounds, truth, noise)
    jackknife = {name: np.empty((len(points), len(counts))) for name, points in whole.items()}
    for batch, count in enumerate(counts):
        with np.errstate(all="ignore"):  # two rounds leave too few for a standard error
            rest = terms(loss, total - tallies[batch], np.float64(rounds - count), truth, noise)
        for name, points in rest.items():
            jackknife[name][:, batch] = points.sum(axis=1) / len(truth)
    return {name: Estimate(points, jackknife[name]) for name, points in whole.items()}
