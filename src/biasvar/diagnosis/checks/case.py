"""What the checks look at: the data as one frame, the splits, and where two fits went wrong."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from biasvar._engine.study import Study
from biasvar._inputs import Array, Estimator
from biasvar.diagnosis.features import as_frame
from biasvar.diagnosis.outcome import Outcome
from biasvar.diagnosis.uncertainty import HeldOut

SPARSE_COLUMNS = 50  # how many columns of a sparse matrix are examined one by one


@dataclass(frozen=True)
class Case:
    """A study, with the outcomes of the model and of the best trial on its `held` examples."""

    study: Study
    held: HeldOut
    own: Outcome
    best: Outcome
    unconverged: tuple[str, ...] = ()  # the model's warnings on convergence

    @property
    def y(self) -> Array:
        return self.study.data.y

    @property
    def classify(self) -> bool:
        return self.study.data.classes is not None

    @property
    def model(self) -> Estimator:
        return self.own.model

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The features. Of a sparse matrix, those most like the target; of a kernel, none."""
        X, y = self.study.data.X, self.y
        if self.study.data.pairwise:
            return pd.DataFrame(index=range(len(y)))
        if sparse.issparse(X):
            X = sparse.csc_array(X, dtype=float)
            target = y if y.dtype.kind == "f" else pd.factorize(y)[0]
            spread = np.sqrt(np.maximum(X.power(2).mean(axis=0) - X.mean(axis=0) ** 2, 1e-300))
            likeness = np.abs(X.T @ (target - target.mean())) / spread
            kept = np.sort(np.argsort(-likeness)[:SPARSE_COLUMNS])
            return pd.DataFrame(X[:, kept].toarray(), columns=kept.tolist())
        frame = as_frame(X).reset_index(drop=True)
        for i in np.flatnonzero(frame.dtypes == np.dtype(object)):
            frame.isetitem(i, frame.iloc[:, i].map(_as_key))
        return frame.infer_objects()


def column_label(name: Hashable) -> str:
    """A column as a warning names it."""
    return f"column {name if isinstance(name, int) else repr(str(name))}"


def _as_key(cell: Any) -> Any:
    """A list, such as of tags, becomes text, so that cells can be compared."""
    return cell if isinstance(cell, Hashable) else str(cell)
