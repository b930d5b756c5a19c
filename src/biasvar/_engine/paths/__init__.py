"""A model's response for every value of one hyperparameter, or for every training size.

A fast path is a module with `applies(model, param)` and a generator `over_values`. It steps
aside for one value by yielding None, and for all that remain by returning or by letting a
`ModelError` through. The general path, copy and refit, then answers, so a fast path can change
only the time taken. Any other exception is a bug, and is not caught.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from types import ModuleType
from typing import Any

from biasvar._engine.estimators import is_pipeline
from biasvar._engine.failures import Failure, ModelError
from biasvar._engine.paths import boosters, ensembles, lasso, neighbours, polynomial, powers, ridge
from biasvar._engine.paths.job import Job, refit
from biasvar._engine.responses import is_finite
from biasvar._engine.stopping import stops_early
from biasvar._inputs import Array, Estimator

FAST_PATHS = (ridge, lasso, polynomial, powers, neighbours, ensembles, boosters)


def over_values(
    model: Estimator, param: str | None, values: Sequence[Any], job: Job
) -> Iterator[Array | Failure]:
    """The response for each value in turn. With no `param`, `values` is [None]."""
    fast: Iterator[Array | None] = iter(())
    if job.response.methods:  # or else the scorer is to see the whole model
        head, model, param = _cut(model, param)
        try:
            job = job.after(head) if head else job
        except ModelError as problem:
            yield from [Failure(str(problem))] * len(values)
            return
        if path := _fast_path(model, param):
            fast = _guarded(path.over_values(model, param, values, job))
    for value in values:
        response = next(fast, None)
        yield refit(model, param, value, job) if response is None else response


def over_sizes(model: Estimator, sizes: Sequence[int], job: Job) -> Iterator[Array | Failure]:
    """The response from each prefix of the training rows, for sizes in rising order."""
    quick = job.response.methods and ridge.applies(model, None)
    fast = _guarded(ridge.over_sizes(model, sizes, job) if quick else iter(()))
    for size in sizes:
        response = next(fast, None)
        if response is None:
            yield from over_values(model, None, [None], job.first(size))
        else:
            yield response


def over_jobs(
    model: Estimator, param: str | None, values: Sequence[Any], jobs: Iterator[Job]
) -> Iterator[Iterable[Array | Failure]]:
    """`over_values` for each of several jobs, which have the same size and the same X_eval."""
    for job in jobs:
        group, stacked = [job], None
        if ridge.stacks(model, param, job):
            group += islice(jobs, ridge.STACK - 1)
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
    with suppress(ModelError):  # a refit will meet the same error, and report it
        for prediction in fast:
            yield prediction if prediction is not None and is_finite(prediction) else None


def _cut(model: Estimator, param: str | None) -> tuple[list[Estimator], Estimator, str | None]:
    """A pipeline's steps before the one that `param` changes, the rest, and its name there."""
    if not is_pipeline(model) or stops_early(model):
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
