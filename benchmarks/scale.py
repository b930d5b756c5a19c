"""Time and peak memory as the rows grow a hundredfold, on 20 features."""

import tracemalloc
from functools import partial

import numpy as np
from _timing import duration, header, race, row
from sklearn.linear_model import Ridge

import biasvar as bv

WORLD = bv.worlds.linear(np.linspace(-1, 1, 20))
WORK = {
    "ridge over 12 penalties": partial(
        bv.validation_curve, param="alpha", values=np.logspace(-3, 3, 12)
    ),
    "ridge learning curve": bv.learning_curve,
    "ridge `decompose_data`, 20 rounds": partial(bv.decompose_data, rounds=20),
}


def peak_bytes(run):
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    header("work", "rows", "time", "peak memory / input")
    for name, work in WORK.items():
        for rows in (10**4, 10**5, 10**6):
            X, y = WORLD.sample(rows, 0)
            run = partial(work, Ridge(), X, y)
            (seconds,), _ = race(run)
            row(
                name,
                f"{rows:,}",
                duration(seconds),
                f"{peak_bytes(run) / (X.nbytes + y.nbytes):.1f}×",
            )
    header("ridge `decompose`, rounds", "time", "peak memory")
    for rounds in (100, 1000, 10_000):
        run = partial(bv.decompose, Ridge(), WORLD, n=100, rounds=rounds)
        (seconds,), _ = race(run)
        row(f"{rounds:,}", duration(seconds), f"{peak_bytes(run) / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
