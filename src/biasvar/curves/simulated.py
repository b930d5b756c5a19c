"""Curves on a simulated world, where every round draws fresh training and validation examples."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from biasvar._engine.metrics import RowLoss
from biasvar._engine.parameters import as_values, check_sweep
from biasvar._engine.study import Study
from biasvar._errors import InputError
from biasvar._inputs import Array, Estimator, check_count, check_seed, stack
from biasvar.curves.result import SIZE, Curve
from biasvar.worlds import World


def world_curve(
    model: Estimator,
    world: World,
    *,
    n: int | Sequence[int],
    param: str | None = None,
    values: Any = None,
    rounds: int = 200,
    n_validation: int = 200,
    loss: str | RowLoss | None = None,
    random_state: int | None = 0,
) -> Curve:
    """Training and validation error on many fresh training sets: one column a round.

    Each round is judged on `n_validation` examples of its own. The rest is as for `decompose`.

    Examples
    --------
    >>> import biasvar as bv
    >>> world_curve(bv.Polynomial(), bv.worlds.sine(), n=20, param="degree", values=[1, 3]).best
    3
    """
    if np.ndim(n) and param is not None:
        raise InputError("Sweep either the size n or a parameter, but not both.")
    seed, values = check_seed(random_state), check_sweep(model, param, values)
    sizes = np.atleast_1d(n).tolist()
    train: list[Array] = []
    validation: list[Array] = []
    for size in sizes:
        rng = np.random.default_rng([seed, 3, check_count(size, "n")])
        counts = [size, n_validation] * check_count(rounds, "rounds")
        tables, targets = zip(*(world.sample(count, rng) for count in counts), strict=True)
        X, y = stack(tables), np.concatenate(targets)
        parts = np.split(np.arange(len(y)), np.cumsum(counts)[:-1])
        cv = list(zip(parts[::2], parts[1::2], strict=True))
        study = Study.of(model, X, y, cv=cv, loss=loss, random_state=seed)
        scores = study.over_values(model, param, values if param else None)
        for reason in scores.failures.values():
            raise InputError(f"A fit on {size} examples failed. {reason}")
        train.extend(scores.train)
        validation.extend(scores.validation)
    swept = as_values(values if param else sizes)
    return Curve.of_errors(
        swept, np.array(train), np.array(validation), param or SIZE, study.metric.display
    )
