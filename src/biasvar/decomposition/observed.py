"""Decomposition on real data, where disjoint subsets stand in for fresh training sets."""

from dataclasses import replace
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from biasvar._engine import workers
from biasvar._engine.parameters import as_values
from biasvar._engine.splits import nested_order
from biasvar._engine.study import Study
from biasvar._errors import InputError
from biasvar._inputs import Array, Data, Estimator, Matrix, check_count
from biasvar.decomposition.result import Decomposition, Estimate
from biasvar.decomposition.terms import Variants, check_decomposable, tally, terms


def decompose_data(
    model: Estimator,
    X: Matrix,
    y: Any,
    *,
    n: int | None = None,
    rounds: int = 200,
    param: str | None = None,
    values: Any = None,
    cv: Any = 5,
    groups: Any = None,
    loss: str | None = None,
    n_jobs: int | None = None,
    random_state: int | None = 0,
) -> Decomposition:
    """Split a model's error on real data into variance and the rest.

    The training set of each split is cut into disjoint subsets of n examples, and the fits are
    compared on the validation set. Subsets that share no example give an unbiased variance, which
    the bootstrap does not, but for n examples rather than the whole dataset. Standard errors come
    from the spread across splits, which share training examples, so they are a rough guide.

    The other parameters are those of `decompose` and `validation_curve`.

    Parameters
    ----------
    n : int, optional
        Examples in a subset: at most half of a split's training examples, and by default a quarter.
    rounds : int
        About how many subsets to fit in all.

    Examples
    --------
    >>> import biasvar as bv
    >>> X, y = bv.worlds.sine().sample(500, rng=0)
    >>> line = decompose_data(bv.Polynomial(1), X, y)
    >>> line.n, line.bias2_plus_noise > 10 * line.variance
    (100, True)
    """
    study = Study.of(
        model, X, y, cv=cv, groups=groups, loss=loss, n_jobs=n_jobs, random_state=random_state
    )
    check_decomposable(study.metric, study.data.classes is not None)
    sweep = Variants.of(model, param, values)
    rows = min(len(train) for train, _ in study.splits)
    n = max(rows // 4, 1) if n is None else check_count(n, "n")
    if 2 * n > rows:
        raise InputError(f"Two disjoint subsets of n={n} exceed the {rows} training examples.")
    each = max(2, ceil(check_count(rounds, "rounds", least=2) / len(study.splits)))
    tasks = [
        partial(_split_terms, replace(study, splits=[split]), sweep, n, each, number)
        for number, split in enumerate(study.splits)
    ]
    done = workers.run(tasks, n_jobs, "fitting", small=study.is_small(model, param))
    estimates = {}
    for name in done[0][0]:
        if name != "noise":  # zero, since the labels stood in for the truth
            points = np.array([split[name] for split, _ in done]).T
            term = f"{name}_plus_noise" if name in ("bias", "bias2") else name
            estimates[term] = Estimate(points, np.empty((len(points), 0)))
    swept = None if param is None else as_values(sweep.values)
    return Decomposition(
        estimates, n, sum(f for _, f in done), study.metric.display.label, param, swept
    )


def _split_terms(
    study: Study, sweep: Variants, n: int, rounds: int, number: int
) -> tuple[dict[str, Array], int]:
    """The terms on one split's validation examples, and the number of fits behind them."""
    ((train, validation),), data = study.splits, study.data
    truth = data.y[validation]
    if data.classes is not None:
        truth = (truth[:, None] == data.classes).astype(float)
    voted = data.classes if study.metric.counts_mistakes else None
    rng = np.random.default_rng([study.seed, 1, number])
    votes: Any = 0
    sums: dict[str, Any] = {}
    fitted = 0
    while fitted < rounds:
        subsets = _disjoint(train, data, n, rng)[: max(2, rounds - fitted)]
        jobs = (study.job(subset, validation) for subset in subsets)
        total = tally(sweep.fit(jobs, [study.seed, 2, number, fitted]), truth, voted)
        fitted += len(subsets)
        if voted is not None:  # a few fits cannot settle the main prediction, so votes are pooled
            votes += total
            continue
        for name, points in terms(study.metric, total, len(subsets), truth, 0).items():
            sums[name] = sums.get(name, 0) + len(subsets) * points
    if voted is not None:
        means = terms(study.metric, votes, fitted, truth, 0)
    else:
        means = {name: points / fitted for name, points in sums.items()}
    return {name: points.mean(axis=1) for name, points in means.items()}, fitted


def _disjoint(train: Array, data: Data, n: int, rng: np.random.Generator) -> list[Array]:
    """Subsets of n examples that share no row and no group."""
    if data.groups is None:
        rows = nested_order(train, data, rng)
        return list(rows[: len(rows) // n * n].reshape(-1, n))
    rows, subsets = nested_order(train, replace(data, classes=None), rng), []
    while len(rows) >= n:
        subsets.append(rows[:n])
        rows = rows[n:][data.groups[rows[n:]] != data.groups[rows[n - 1]]]
    if len(subsets) < 2:
        raise InputError(f"The groups are too few or uneven for two subsets of n={n} examples.")
    return subsets
