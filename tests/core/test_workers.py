"""One answer on any workers, no oversubscription, progress, and bounded memory."""

import io
import os
import subprocess
import sys
import threading
import time
import tracemalloc
import warnings

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.tree import ExtraTreeRegressor
from threadpoolctl import threadpool_info

import biasvar as bv
from biasvar._engine import progress, workers

WORLD = bv.worlds.friedman()


def answers(**options):
    model, (X, y) = ExtraTreeRegressor(), WORLD.sample(100, 0)  # random, and not seeded
    return np.concatenate(
        [
            bv.validation_curve(
                model, X, y, param="max_depth", values=[2, 4], **options
            ).validation,
            bv.validation_curve(Ridge(), X, y, param="alpha", values=[1, 9], **options).validation,
            bv.learning_curve(model, X, y, sizes=[20, 80], **options).validation,
            bv.decompose(model, WORLD, n=20, rounds=25, **options).to_frame(),
            bv.decompose_data(model, X, y, rounds=20, **options).to_frame(),
        ],
        axis=None,
    )


def test_the_answer_depends_on_the_seed_and_not_on_the_workers():
    assert_array_equal(answers(n_jobs=2), answers())
    assert not np.allclose(answers(random_state=1), answers())


def test_models_given_as_values_are_seeded_too():
    model, (X, y) = make_pipeline(Ridge()), WORLD.sample(50, 0)
    curve = bv.validation_curve(model, X, y, param="ridge", values=[ExtraTreeRegressor()] * 2)
    assert_array_equal(*curve.validation)


def test_a_dask_cluster_gives_the_same_numbers():
    from distributed import Client, LocalCluster

    expected = answers()
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        LocalCluster(host="127.0.0.1", **options) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        assert_array_equal(answers(), expected)
        assert os.getpid() not in list(workers.run([os.getpid] * 4, None, "asking"))


@pytest.mark.parametrize("backend", ["threading", "multiprocessing", "sequential"])
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_every_backend_gives_the_same_numbers(backend):
    expected = answers()
    with joblib.parallel_config(backend=backend):
        assert_array_equal(answers(n_jobs=2), expected)


def test_threads_that_overlap_leave_the_warnings_as_they_were():
    second_began = threading.Event()

    def first():
        assert second_began.wait(10)
        warnings.warn("from the first", stacklevel=1)

    def second():
        second_began.set()
        time.sleep(0.1)  # so that the first to start is also the first to end
        warnings.warn("from the second", stacklevel=1)

    with warnings.catch_warnings(record=True, action="always") as raised:
        warnings.filterwarnings("ignore", "unwanted")
        with joblib.parallel_config(backend="threading"):
            workers.run([first, second], 2, "warning")
        warnings.warn("unwanted", stacklevel=1)
        warnings.warn("later", stacklevel=1)
    assert sorted(str(w.message) for w in raised) == ["from the first", "from the second", "later"]


def test_warnings_still_work_after_a_cluster_of_threads():
    from distributed import Client

    options = {"processes": False, "threads_per_worker": 2, "dashboard_address": None}
    with warnings.catch_warnings(record=True, action="always") as raised:
        with (
            Client(host="127.0.0.1", protocol="tcp", **options),
            joblib.parallel_config(backend="dask"),
        ):
            answers()
        warnings.warn("later", stacklevel=1)
    assert str(raised[-1].message) == "later"


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_workers_share_the_cores(backend):
    def blas_threads():
        return max(p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas")

    with joblib.parallel_config(backend=backend):
        counts = list(workers.run([blas_threads] * 2, 2, "asking"))
    assert max(counts) <= max(1, joblib.cpu_count() // 2)


@pytest.mark.parametrize(
    ("terminal", "setting", "shown"), [(True, "", True), (False, "", False), (True, "0", False)]
)
def test_progress_shows_only_where_it_is_watched(monkeypatch, terminal, setting, shown):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setitem(sys.modules, "ipykernel", object())  # imported, but not running
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setenv("BIASVAR_PROGRESS", setting)
    bv.learning_curve(Ridge(), *WORLD.sample(50, 0))
    assert ("fitting" in screen.getvalue()) == shown


@pytest.mark.parametrize("features", [5, 20])
def test_a_ridge_curve_needs_at_most_four_times_its_input(features):
    X, y = bv.worlds.linear(np.ones(features)).sample(200_000, 0)
    tracemalloc.start()
    bv.validation_curve(Ridge(), X, y, param="alpha", values=np.logspace(-3, 3, 12))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * (X.nbytes + y.nbytes)


def test_computing_loads_neither_matplotlib_nor_sphinx():
    code = "from biasvar import *; import sys; assert not {'matplotlib', 'sphinx'} & {*sys.modules}"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
