"""Predictions for every value of one parameter, or for every training size.

A fast path is a module with `applies(model, param)` and a generator `over_values`. It steps
aside for one value by yielding None, and for all that remain by returning or raising. The
general path, clone and refit, then answers, so a fast path can change only the time taken.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from types import ModuleType
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from biasvar._engine.paths import ensembles, neighbours, polynomial, ridge
from biasvar._engine.paths.job import Failure, Job, is_finite, refit
from biasvar._inputs import Array, Estimator, private_copy

FAST_PATHS = (ridge, polynomial, neighbours, ensembles)


def over_values(
    model: Estimator, param: str | None, values: Sequence[Any], job: Job
) -> Iterator[Array | Failure]:
    """Predictions for each value in turn. With no `param`, `values` is [None]."""
    head, tail, inner = _cut(model, param)
    if tail is not model:
        with suppress(Exception):  # the general path will meet the same error, and report it
            job, model, param = transformed(head, job), tail, inner
    path = _fast_path(model, param)
    fast = _guarded(path.over_values(model, param, values, job) if path else iter(()))
    for value in values:
        prediction = next(fast, None)
        yield refit(model, param, value, job) if prediction is None else prediction


def over_sizes(model: Estimator, sizes: Sequence[int], job: Job) -> Iterator[Array | Failure]:
    """Predictions from each prefix of the training rows, for sizes in rising order."""
    fast = _guarded(ridge.over_sizes(model, sizes, job) if ridge.applies(model, None) else iter(()))
    for size in sizes:
        prediction = next(fast, None)
        if prediction is None:
            yield from over_values(model, None, [None], job.first(size))
        else:
            yield prediction


def over_jobs(
    model: Estimator, param: str | None, values: Sequence[Any], jobs: Iterator[Job]
) -> Iterator[Iterable[Array | Failure]]:
    """`over_values` for each of several jobs, which have the same size and the same X_eval."""
    for job in jobs:
        group, stacked = [job], None
        if ridge.stacks(model, param, job):
            group += islice(jobs, ridge.STACK - 1)
            with suppress(Exception):  # as above
                stacked = ridge.over_jobs(model, values if param else [model.alpha], group)
        if stacked is not None and is_finite(stacked):
            yield from stacked
        else:
            yield from (over_values(model, param, values, job) for job in group)


def has_fast_path(model: Estimator, param: str | None) -> bool:
    """Whether all values of the parameter come from one fit."""
    return _fast_path(*_cut(model, param)[1:]) is not None


def shares_steps(model: Estimator, param: str | None) -> bool:
    """Whether the values share a pipeline's earlier steps, which are then fitted once."""
    return param is not None and bool(_cut(model, param)[0])


def is_closed_form(model: Estimator, param: str | None) -> bool:
    """Whether a fit is a little linear algebra, with nothing random in it."""
    return ridge.applies(model, param) or polynomial.applies(model, param)


def _fast_path(model: Estimator, param: str | None) -> ModuleType | None:
    return next((path for path in FAST_PATHS if path.applies(model, param)), None)


def _guarded(fast: Iterator[Array | None]) -> Iterator[Array | None]:
    with suppress(Exception):  # as above
        for prediction in fast:
            yield prediction if prediction is not None and is_finite(prediction) else None


def _cut(model: Estimator, param: str | None) -> tuple[list[Estimator], Estimator, str | None]:
    """A pipeline's steps before the one that `param` changes, the rest, and its name there."""
    if type(model) is not Pipeline:
        return [], model, param
    names = [name for name, _ in model.steps]
    step, _, inner = (param or names[-1]).partition("__")
    if step not in names:
        return [], model, param
    cut = names.index(step)
    head = [part for _, part in model.steps[:cut] if part not in (None, "passthrough")]
    if step == names[-1] and (inner or param is None):
        rest, tail, name = _cut(model.steps[-1][1], inner or None)
        return head + rest, tail, name
    return head, model[cut:], param


def transformed(steps: Sequence[Estimator], job: Job) -> Job:
    """The job after these transformers, each fitted on the training rows alone."""
    X, X_eval = private_copy(job.X), private_copy(job.X_eval)
    for step in map(clone, steps):
        X, X_eval = step.fit_transform(X, job.y.copy()), step.transform(X_eval)
    return replace(job, X=X, X_eval=X_eval)
