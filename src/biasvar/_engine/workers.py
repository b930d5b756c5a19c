"""Runs tasks, here or through joblib, and brings their warnings back to the caller."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import Any, TypeVar

import joblib
from sklearn import config_context, get_config
from threadpoolctl import threadpool_limits

from biasvar._engine.caught import Caught, caught_warnings
from biasvar._engine.progress import progress

Result = TypeVar("Result")


def run(
    tasks: Sequence[Callable[[], Result]], n_jobs: int | None, label: str, small: bool = False
) -> list[Result]:
    """The tasks' results in order. Each of their distinct warnings is raised once, at the end.

    `small` work, which would be done before a worker could be handed it, stays in this process.
    """
    workers, results = worker_count(n_jobs), []
    with caught_warnings() as caught, ExitStack() as stack:
        done: Iterable[tuple[Result, Caught]]
        if workers == 1 or small:
            done = ((task(), {}) for task in tasks)
        else:
            backend = joblib.parallel.get_active_backend()[0]
            # joblib caps the BLAS threads of its processes, but not those of its threads.
            if getattr(backend, "uses_threads", False):
                stack.enter_context(threadpool_limits(max(1, joblib.cpu_count() // workers)))
            if isinstance(backend, joblib.parallel.MultiprocessingBackend):  # pickles no lambda
                tasks = [joblib.wrap_non_picklable_objects(task) for task in tasks]
            form = "generator" if backend.supports_return_generator else "list"
            calls = (joblib.delayed(_in_worker)(task, get_config()) for task in tasks)
            done = joblib.Parallel(n_jobs=workers, return_as=form)(calls)
        for result, raised in progress(done, len(tasks), label):
            caught |= raised
            results.append(result)
    for category, message in caught:
        warnings.warn(message, category, stacklevel=4)
    return results


def worker_count(n_jobs: int | None) -> int:
    """How many workers `n_jobs` stands for, under the caller's `joblib.parallel_config`."""
    backend, configured = joblib.parallel.get_active_backend()
    if n_jobs is None:
        n_jobs = backend.default_n_jobs if configured is None else configured
    return backend.effective_n_jobs(n_jobs)


def _in_worker(task: Callable[[], Result], config: dict[str, Any]) -> tuple[Result, Caught]:
    with caught_warnings() as caught, config_context(**config):
        return task(), caught
