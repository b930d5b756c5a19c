"""Copies of an example on both sides of a split, beyond what chance would give."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from biasvar._inputs import Array
from biasvar.diagnosis.checks.case import Case

COARSE = 128  # values in a column of categories, or of ages in years


def check(case: Case) -> Iterator[str]:
    data, n = case.study.data, len(case.y)
    fingerprinted = data.pairwise or sparse.issparse(data.X)
    if fingerprinted:  # too wide to take column by column
        direction = np.random.default_rng(0).normal(size=data.X.shape[1])
        columns = [pd.factorize(sparse.csr_array(data.X) @ direction)[0]]
    else:
        columns = [pd.factorize(column)[0] for _, column in case.frame.items()]
    with_target = [*columns, pd.factorize(case.y)[0]]
    codes = _row_codes(with_target)
    copies = n - len(np.unique(codes))
    if copies < max(3, 0.01 * n):
        return
    if not any(np.isin(codes[held], codes[train]).any() for train, held in case.study.splits):
        return
    rng = np.random.default_rng(0)
    by_chance = n - len(np.unique(_row_codes([rng.permutation(c) for c in with_target])))
    repeats = n - len(np.unique(_row_codes(columns)))
    # A dataset of coarse columns repeats itself innocently, and then the targets often differ.
    coarse = fingerprinted or max(column.max() for column in columns) < COARSE
    if (coarse and copies < 0.95 * repeats) or (copies < 2 * by_chance and not fingerprinted):
        return
    yield (
        f"{copies:,} of the {n:,} examples are duplicates of others. A model that memorizes is "
        "then scored on examples it trained on: drop the copies, or group them."
    )


def _row_codes(columns: list[Array]) -> Array:
    frame = pd.DataFrame(np.column_stack(columns))
    return pd.util.hash_pandas_object(frame, index=False).to_numpy()
