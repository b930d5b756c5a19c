"""What reaches a trial's own steps, and how large a trial on it may be."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from biasvar._engine.study import Study
from biasvar._inputs import Matrix

LARGE_ROWS = 10_000
MAX_DENSE_WIDTH = 500
MAX_CELLS = 12_000_000  # in any one matrix of features that a remedy makes


@dataclass(frozen=True)
class Features:
    """What a remedy needs to know of the features it will be given, and of the task."""

    rows: int
    width: int
    numeric: bool
    complete: bool
    sparse: bool
    classes: int  # 0 for regression
    balanced: bool  # the metric weighs classes equally
    weighted: bool

    @classmethod
    def of(cls, study: Study) -> Self:
        X, classes = training_matrix(study), study.data.classes
        numeric = X.ndim == 2 and not study.data.pairwise and _is_numeric(X)
        matrices = [job.X_eval for job in study.jobs] or [X]
        return cls(
            rows=min(len(train) for train, _ in study.splits),
            width=X.shape[1] if X.ndim == 2 else 1,
            numeric=numeric,
            complete=numeric and not any(map(_has_gaps, matrices)),
            sparse=sparse.issparse(X),
            classes=0 if classes is None else len(classes),
            balanced=study.metric.balanced,
            weighted=study.data.weights is not None,
        )

    @property
    def large(self) -> bool:
        return self.rows > LARGE_ROWS

    @property
    def can_square(self) -> bool:
        """Whether there is room for all the squares and products."""
        return self.can_widen(self.width * (self.width + 3) // 2)

    def can_widen(self, width: int) -> bool:
        return self.has_room(width) and self.complete and not self.sparse

    def has_room(self, width: int) -> bool:
        return width <= MAX_DENSE_WIDTH and width * self.rows <= MAX_CELLS


def training_matrix(study: Study) -> Matrix:
    """The first split's prepared features, or else all of them: sparse, an array or a frame."""
    X = study.jobs[0].X if study.jobs else study.data.X
    return X if sparse.issparse(X) else as_frame(X) if hasattr(X, "columns") else np.asarray(X)


def as_frame(X: Matrix) -> pd.DataFrame:
    """Any library's frame, or an array, as a pandas frame with a type for each column."""
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "columns"):  # column by column, since Polars' own conversion needs pyarrow
        return pd.DataFrame({name: X[name].to_numpy() for name in X.columns}).infer_objects()
    return pd.DataFrame(np.asarray(X).reshape(len(X), -1)).infer_objects()


def _is_numeric(X: Matrix) -> bool:
    if not isinstance(X, pd.DataFrame) and X.dtype.kind in "biuf":
        return True
    return all(dtype.kind in "biuf" for dtype in as_frame(X).dtypes)


def _has_gaps(X: Matrix) -> bool:
    return bool(np.any(pd.isna(X.data if sparse.issparse(X) else np.asarray(X))))
