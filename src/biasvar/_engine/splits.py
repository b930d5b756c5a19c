"""Which rows train and which validate, and the order in which training rows are added."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from biasvar._engine.failures import model_errors
from biasvar._errors import InputError
from biasvar._inputs import Array, Data, check_count, check_seed, first_seen_codes

Split = tuple[Array, Array]  # positions of the training rows and of the validation rows


def split_rows(
    n: int, fractions: Sequence[float] = (0.6, 0.2, 0.2), *, random_state: int | None = 0
) -> tuple[Array, ...]:
    """Shuffle the positions of n rows and cut them into parts of the given sizes.

    Examples
    --------
    >>> train, validation, test = split_rows(100)
    >>> len(train), len(validation), len(test)
    (60, 20, 20)
    >>> train, test = split_rows(100, (0.7, 0.3))
    """
    n = check_count(n, "n")
    if min(fractions) <= 0 or not np.isclose(sum(fractions), 1):
        raise InputError(f"The fractions must be positive and sum to 1, not {tuple(fractions)}.")
    order = np.random.default_rng(check_seed(random_state)).permutation(n)
    parts = np.split(order, np.round(np.cumsum(fractions)[:-1] * n).astype(int))
    if not all(len(part) for part in parts):
        raise InputError(f"{n} examples are too few to split as {tuple(fractions)}.")
    return tuple(parts)


def make_splits(cv: Any, data: Data, seed: int) -> list[Split]:
    """Shuffled folds for an integer; a splitter or a list of index pairs is checked and used."""
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        return _folds(check_count(cv, "cv, the number of folds,", least=2), data, seed)
    if hasattr(cv, "split"):
        if getattr(cv, "random_state", 0) is None:
            cv = copy.copy(cv)
            cv.random_state = seed
        with model_errors():
            cv = list(cv.split(data.X, data.y, data.group_labels))
    splits = [_checked(pair, data) for pair in cv]
    if not splits:
        raise InputError("cv gave no splits. A generator can be used only once: make it a list.")
    return splits


def runs_forward(splits: Sequence[Split]) -> bool:
    """Whether the splits are those of a time series: each trains on what precedes its own period.

    One hold-out says nothing about time, even if it is the last rows.
    """
    starts = [validation.min() for _, validation in splits]
    precede = all(train.max() < start for (train, _), start in zip(splits, starts, strict=True))
    return precede and len(set(starts)) > 1


def nested_order(rows: Array, data: Data, rng: np.random.Generator) -> Array:
    """Shuffle rows so that each prefix is a fair smaller training set.

    Groups arrive one at a time, classes keep their shares, and one row of each class leads.
    """
    rows = rng.permutation(rows)
    if data.groups is not None:
        arrival = rng.permutation(data.groups.max() + 1)[data.groups[rows]]
        rows = rows[arrival.argsort(kind="stable")]
    if data.classes is None:
        return rows
    codes = np.unique(data.y[rows], return_inverse=True)[1]
    counts = np.bincount(codes)
    rank = codes.argsort(kind="stable").argsort() - (counts.cumsum() - counts)[codes]
    place = rank / counts[codes] if data.groups is None else rank > 0
    return rows[place.argsort(kind="stable")]


def usual_rows(splits: list[Split], in_time: bool) -> int:
    """The training rows that every split has or, where they grow in time, half of the splits."""
    lengths = sorted(len(train) for train, _ in splits)
    return lengths[len(lengths) // 2] if in_time else lengths[0]


def _folds(folds: int, data: Data, seed: int) -> list[Split]:
    n, rng = len(data.y), np.random.default_rng(seed)
    units, name = (n, "examples") if data.groups is None else (data.groups.max() + 1, "groups")
    if folds > units:
        raise InputError(f"There are more folds ({folds}) than {name} ({units}).")
    # Rows stay shuffled within a fold, for models that hold out their own last rows.
    order = rng.permutation(n).astype(np.min_scalar_type(-max(n, 2**16)))
    codes = None if data.classes is None else first_seen_codes(data.y)[order]
    fold = np.empty(n, dtype=np.min_scalar_type(folds))
    if data.groups is None:
        # Dealing the rows out class by class gives each fold its share of each.
        fold[slice(None) if codes is None else codes.argsort(kind="stable")] = np.arange(n) % folds
    else:
        stratify = codes is not None and np.bincount(codes).min() >= folds
        kind = StratifiedGroupKFold if stratify else GroupKFold
        splitter = kind(folds, shuffle=True, random_state=seed)
        for number, (_, rows) in enumerate(splitter.split(order, codes, data.groups[order])):
            fold[rows] = number
    return [(order[fold != number], order[fold == number]) for number in np.unique(fold)]


def _checked(pair: Any, data: Data) -> Split:
    n = len(data.y)
    if not hasattr(pair, "__len__") or len(pair) != 2:
        raise InputError("Each item of cv must be a pair: (training set, validation set).")
    train, validation = (np.asarray(rows) for rows in pair)
    train, validation = (np.flatnonzero(r) if r.dtype == bool else r for r in (train, validation))
    for rows in (train, validation):
        if rows.size == 0:
            raise InputError("A split in cv has an empty training set or validation set.")
        if rows.ndim != 1 or rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n:
            raise InputError(f"Splits in cv must list row positions from 0 to {n - 1}.")
    trained = np.zeros(n, dtype=bool)
    trained[train] = True
    if trained[validation].any():
        raise InputError("A split in cv has the same example in both training and validation.")
    if data.groups is not None and np.isin(data.groups[validation], data.groups[train]).any():
        raise InputError(
            "cv puts examples of one group in both training and validation. Pass a number of "
            "folds or a splitter that keeps groups whole, such as GroupKFold."
        )
    return train, validation
