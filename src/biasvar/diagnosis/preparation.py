"""Which of a pipeline's steps prepare the table, and what comes out of them."""

from dataclasses import dataclass
from operator import methodcaller
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import kernel_approximation, preprocessing
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from biasvar._engine.study import Study
from biasvar._inputs import Estimator, Matrix
from biasvar.diagnosis.recipes import Recipe, call

# These add capacity, so they belong to the model: another family should not inherit them.
EXPANDERS = (
    preprocessing.PolynomialFeatures,
    preprocessing.SplineTransformer,
    kernel_approximation.Nystroem,
    kernel_approximation.RBFSampler,
)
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
    balanced: bool  # the loss weighs classes equally

    @classmethod
    def of(cls, study: Study) -> Self:
        X = _table(study)
        numeric = X.ndim == 2 and not study.data.pairwise and not _text_columns(X)
        tables = [job.X_eval for job in study.jobs] or [X]
        complete = numeric and not any(_has_gaps(table) for table in tables)
        rows = min(len(train) for train, _ in study.splits)
        width = X.shape[1] if X.ndim == 2 else 1
        return cls(rows, width, numeric, complete, sparse.issparse(X), study.metric.balanced)

    @property
    def large(self) -> bool:
        return self.rows > LARGE_ROWS

    @property
    def can_square(self) -> bool:
        """Whether there is room for all the squares and products."""
        return self.can_widen(self.width * (self.width + 3) // 2)

    def can_widen(self, width: int) -> bool:
        fits = width <= MAX_DENSE_WIDTH and width * self.rows <= MAX_CELLS
        return fits and self.complete and not self.sparse


def preparing_steps(model: Estimator) -> int:
    """How many of the model's first steps every other family keeps."""
    steps = [step for _, step in model.steps[:-1]] if isinstance(model, Pipeline) else []
    return next((i for i, step in enumerate(steps) if isinstance(step, EXPANDERS)), len(steps))


def cleaning_steps(study: Study) -> tuple[Recipe, ...]:
    """Steps that deal with the text, gaps or sparseness that the user's model took as they were."""
    features, X = Features.of(study), _table(study)
    fill = call(SimpleImputer, strategy="median", keep_empty_features=True)
    if isinstance(X, pd.DataFrame) and not features.numeric:
        text = _text_columns(X)
        encode = call(
            preprocessing.OneHotEncoder,
            handle_unknown="ignore",
            max_categories=30,
            sparse_output=False,
        )
        numbers = [i for i in range(features.width) if i not in text]
        return (call(make_column_transformer, (encode, text), (fill, numbers)),)
    steps = [fill] if features.numeric and not features.complete else []
    small = features.width <= MAX_DENSE_WIDTH and features.width * features.rows <= MAX_CELLS
    if features.sparse and small:
        steps.insert(0, call(preprocessing.FunctionTransformer, call(methodcaller, "toarray")))
    return tuple(steps)


def _table(study: Study) -> Matrix:
    X = study.jobs[0].X if study.jobs else study.data.X
    return X if sparse.issparse(X) or isinstance(X, pd.DataFrame) else np.asarray(X)


def _text_columns(X: Matrix) -> list[int]:
    if isinstance(X, pd.DataFrame):
        return [i for i, dtype in enumerate(X.dtypes) if dtype.kind not in "biuf"]
    return _text_columns(pd.DataFrame(X).infer_objects()) if X.dtype.kind not in "biuf" else []


def _has_gaps(X: Matrix) -> bool:
    return bool(np.any(pd.isna(X.data if sparse.issparse(X) else np.asarray(X))))
