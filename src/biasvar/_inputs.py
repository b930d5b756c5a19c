"""Checks on the caller's model and data, and row selection for every kind of table."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import _safe_indexing, get_tags

from biasvar._errors import InputError

Array = NDArray[Any]
Matrix = Any  # an array, a DataFrame or a sparse matrix, with one row an example
Estimator = Any  # whatever follows scikit-learn's conventions


@dataclass(frozen=True)
class Data:
    """Checked rows. `classes` is None for regression; `groups` are integer codes."""

    X: Matrix
    y: Array
    groups: Array | None
    classes: Array | None
    pairwise: bool = False  # X is a kernel or distance matrix, so its columns are rows too
    weights: Array | None = None
    group_labels: Any = None  # the groups as the caller gave them, for splitters
    y_form: Array | None = None  # an empty array with the type and columns of the caller's y


def check_data(
    model: Estimator, X: Matrix, y: Any, groups: Any = None, sample_weight: Any = None
) -> Data:
    """Bring the data into one form, or refuse it with the cause. Nothing is changed in place."""
    tags = check_model(model)
    table, target = as_table(X), _column(y, "y")
    rows = table.shape[0]
    if rows == 0 or 0 in table.shape:
        raise InputError(f"X is empty: its shape is {table.shape}.")
    _check_aligned(X, y, "y", rows)
    codes = labels = weights = None
    if groups is not None:
        codes = first_seen_codes(_column(groups, "groups"))
        _check_aligned(X, groups, "groups", rows)
        labels = (
            groups if hasattr(groups, "iloc") and groups.ndim == 1 else np.ravel(np.asarray(groups))
        )
    if sample_weight is not None:
        weights = check_weights(sample_weight, rows)
        _check_aligned(X, sample_weight, "sample_weight", rows)
    form = np.empty((0, *np.shape(y)[1:]), target.dtype)
    _check_features(model, tags, table)
    if tags.estimator_type == "classifier":
        classes = _classes(target)
    elif target.dtype.kind in "biuf":
        classes, target = None, target.astype(float, copy=False)
    else:
        raise InputError(
            f"{type(model).__name__} predicts numbers, but y holds values such as "
            f"{target[0].item()!r}. Use a classifier, or convert y to numbers."
        )
    pairwise = tags.input_tags.pairwise
    if pairwise and table.shape != (rows, rows):
        raise InputError(f"A precomputed kernel or distance must be square, not {table.shape}.")
    return Data(table, target, codes, classes, pairwise, weights, labels, form)


def check_model(model: Estimator) -> Any:
    """The model's scikit-learn tags, once it is known to be an estimator that predicts."""
    if isinstance(model, type):
        raise TypeError(f"Pass a model, not its class: write {model.__name__}().")
    tags = get_tags(model) if hasattr(model, "__sklearn_tags__") else None
    for method in ("fit", "predict", "get_params", "__sklearn_tags__"):
        # A stacking model with the default final step shows its `predict` only once fitted.
        promised = tags and tags.estimator_type and hasattr(type(model), method)
        if not hasattr(model, method) and not promised:
            raise TypeError(
                f"{type(model).__name__} is not a scikit-learn regressor or classifier: "
                f"it has no {method} method."
            )
    return tags


def check_weights(sample_weight: Any, rows: int) -> Array:
    """One finite weight an example, none negative and not all zero."""
    weights = _column(sample_weight, "sample_weight")
    if len(weights) != rows:
        raise InputError(f"X has {rows} rows but sample_weight has {len(weights)}.")
    if weights.dtype.kind not in "biuf" or weights.min() < 0:
        raise InputError("sample_weight must hold numbers, none of them negative.")
    if not weights.any():
        raise InputError("Every weight in sample_weight is zero.")
    return weights.astype(float, copy=False)


def is_native(model: Estimator) -> bool:
    """Whether the model's class is scikit-learn's or ours, so that its habits are known."""
    return type(model).__module__.partition(".")[0] in ("sklearn", "biasvar")


def is_count(value: Any, least: int = 1) -> bool:
    return (
        isinstance(value, int | np.integer) and not isinstance(value, bool) and bool(value >= least)
    )


def is_amount(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < np.inf


def check_count(value: Any, name: str, least: int = 1) -> int:
    """A whole number of at least `least`."""
    if not is_count(value, least):
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def check_amount(value: Any, name: str) -> None:
    """Refuse anything but a finite number that is zero or more."""
    if not is_amount(value):
        raise InputError(f"{name} must be zero or a positive number, not {value!r}.")


def check_seed(random_state: int | None) -> int:
    """The seed to use; None draws a fresh one."""
    if random_state is None:
        return int(np.random.default_rng().integers(2**31))
    return check_count(random_state, "random_state", least=0)


def as_table(X: Matrix) -> Matrix:
    """Keep frames and sparse matrices as they are; a flat list of numbers is one feature."""
    if type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind == "f":
        return X
    if sparse.issparse(X):
        return X.tocsr()
    if hasattr(X, "collect_schema") and not hasattr(X, "shape"):
        raise TypeError("X is a lazy frame. Call its collect() first.")
    if hasattr(X, "columns"):
        return X
    table = np.asarray(X)
    if table.ndim == 0:
        raise InputError(f"X must have one row for each example, not {X!r}.")
    if table.dtype.kind in "US":  # keep the numbers in a mixed list as numbers
        return np.asarray(X, dtype=object)
    if table.ndim == 1 and table.dtype.kind in "biuf":
        return X.to_frame() if hasattr(X, "to_frame") else table[:, None]
    return table


def take(X: Matrix, rows: Array | slice, axis: int = 0) -> Matrix:
    """Rows (or columns) by position. A slice of an array is a view."""
    if not isinstance(X, np.ndarray):
        if isinstance(rows, slice):
            rows = np.arange(X.shape[axis])[rows]
        return _safe_indexing(X, rows, axis=axis)
    if isinstance(rows, slice):
        return X[:, rows] if axis else X[rows]
    # `take` is the quicker, but would first copy the whole of a column-ordered array.
    return X.take(rows, axis) if X.flags.c_contiguous or axis else X[rows]


def stack(tables: Sequence[Matrix]) -> Matrix:
    """Tables of one kind, one below the other."""
    if hasattr(tables[0], "iloc"):
        from pandas import concat

        return concat(tables, ignore_index=True)
    return sparse.vstack(tables) if sparse.issparse(tables[0]) else np.concatenate(tables)


def private_copy(X: Matrix) -> Matrix:
    """A copy that an estimator may overwrite, as those with `copy=False` do."""
    return X.copy() if hasattr(X, "copy") else copy.deepcopy(X)


def first_seen_codes(labels: Array) -> Array:
    """Number labels in order of first appearance, so that their spelling cannot matter."""
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[codes]


def _column(values: Any, name: str) -> Array:
    column = np.asarray(values)
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim != 1:
        raise InputError(
            f"{name} must hold one value for each example, but its shape is {column.shape}."
        )
    if column.dtype.kind in "fc":
        missing = ~np.isfinite(column)
    elif column.dtype.kind in "OM" or (column.dtype.kind == "U" and isinstance(values, list)):
        from pandas import isna

        missing = isna(np.asarray(values, dtype=object).ravel())
    else:
        return column
    if missing.any():
        raise InputError(
            f"{name} is missing (NaN) or infinite in {missing.sum()} of {len(column)} examples, "
            f"first at position {missing.argmax()}. Drop those examples or fill them in."
        )
    if column.dtype != object:
        return column
    plain = np.array(column.tolist())
    if plain.ndim == 1 and plain.dtype != object:
        return _column(plain, name)
    return np.array([str(value) for value in column])


def _check_aligned(X: Matrix, other: Any, name: str, rows: int) -> None:
    if len(other) != rows:
        raise InputError(f"X has {rows} rows but {name} has {len(other)}: the lengths must agree.")
    if hasattr(X, "iloc") and hasattr(other, "iloc") and not X.index.equals(other.index):
        from pandas import RangeIndex

        same_labels = X.index.is_unique and X.index.isin(other.index).all()
        # A plain 0, 1, 2... index says nothing about which row is which.
        if same_labels and not any(isinstance(v.index, RangeIndex) for v in (X, other)):
            raise InputError(
                f"X and {name} have the same index in different orders. Align them with "
                f"{name}.loc[X.index], or pass {name}.to_numpy() to pair them by position."
            )


def _classes(y: Array) -> Array:
    if y.dtype.kind == "f" and (y != np.round(y)).any():
        raise InputError("The model is a classifier, but y is continuous. Use a regressor.")
    classes = np.unique(y)
    if len(classes) < 2:
        raise InputError(f"y has only one class, {classes[0].item()!r}: a classifier needs two.")
    return classes


def _check_features(model: Estimator, tags: Any, X: Matrix) -> None:
    """Refuse text or gaps, where the model's own tags can be trusted to rule them out."""
    wraps = any(hasattr(model, name) for name in ("steps", "estimator", "estimators", "regressor"))
    if not is_native(model) or wraps or tags.no_validation or tags.input_tags.string:
        return
    name = type(model).__name__
    if hasattr(X, "columns") and getattr(model, "categorical_features", None) is not None:
        return
    if hasattr(X, "iloc"):
        for column, dtype in X.dtypes.items():
            if dtype.kind == "O" and any(isinstance(value, str) for value in X[column]):
                raise InputError(
                    f"Column {column!r} holds text, which {name} cannot use. Encode it in a "
                    "pipeline, with ColumnTransformer and OneHotEncoder."
                )
        X = X.select_dtypes("number").to_numpy(float, na_value=np.nan)
    values = X.data if sparse.issparse(X) else np.asarray(X)
    if values.dtype.kind == "f" and not tags.input_tags.allow_nan and not np.isfinite(values).all():
        raise InputError(
            f"X has missing (NaN) or infinite values, which {name} cannot use. Fill them in "
            "inside a pipeline, with SimpleImputer."
        )
