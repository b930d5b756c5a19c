"""Runs tasks, here or through joblib, and brings their warnings back to the caller."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import TypeVar

import joblib
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

from biasvar._engine.progress import progress

Result = TypeVar("Result")
Caught = dict[tuple[type[Warning], str], None]  # each warning once, in the order raised


def run(
    tasks: Sequence[Callable[[], Result]], n_jobs: int | None, label: str, small: bool = False
) -> Iterator[Result]:
    """Yield the tasks' results in order, then raise each of their distinct warnings once.

    `small` work, which would be done before a worker could be handed it, stays in this process.
    """
    caught: Caught = {}
    workers = worker_count(n_jobs)
    with ExitStack() as stack:
        if workers == 1 or small:
            results = map(_recording, tasks)
        else:
            # joblib caps the BLAS threads of its processes, but not those of its threads.
            if getattr(joblib.parallel.get_active_backend()[0], "uses_threads", False):
                stack.enter_context(threadpool_limits(max(1, joblib.cpu_count() // workers)))
            parallel = Parallel(n_jobs=workers, return_as="generator")
            results = parallel(delayed(_recording)(task) for task in tasks)
        for result, raised in progress(results, len(tasks), label):
            caught |= raised
            yield result
    for category, message in caught:
        warnings.warn(message, category, stacklevel=4)


def worker_count(n_jobs: int | None) -> int:
    """How many workers `n_jobs` stands for, under the caller's `joblib.parallel_config`."""
    backend, configured = joblib.parallel.get_active_backend()
    if n_jobs is None:
        n_jobs = backend.default_n_jobs if configured is None else configured
    return backend.effective_n_jobs(n_jobs)


def _recording(task: Callable[[], Result]) -> tuple[Result, Caught]:
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        result = task()
    return result, dict.fromkeys((warning.category, str(warning.message)) for warning in raised)
