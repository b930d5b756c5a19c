"""Decide what to learn from a table: the task, the rows, the features, the splits and the model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit
from sklearn.pipeline import Pipeline

from biasvar.table.columns import Columns
from biasvar.table.layout import Table
from biasvar.table.models import MAX_CATEGORIES, build_model
from biasvar.table.options import Options, TableError, counted, listed

MIN_ROWS = 20
CODE_SPAN = 10  # whole numbers no further apart than this are taken for class codes
MAX_CLASSES = 100

Decision = tuple[str, str]  # a topic, and what was decided about it


@dataclass(frozen=True)
class Problem:
    """The arguments for `diagnose`, and the decisions that led to them."""

    target: str
    task: str
    model: Pipeline
    X: pd.DataFrame
    y: pd.Series
    cv: Any
    groups: pd.Series | None
    decisions: list[Decision]


def pose(table: Table, options: Options) -> Problem:
    """Turn a table of text into a problem, as the options say or else as the table suggests."""
    target, group, time = _roles(table, options)
    columns = Columns(table, options)
    y = columns.read(target).dropna()
    if len(y) < MIN_ROWS:
        raise TableError(
            f"Too few rows: {len(y)} with a value for {target!r}, and a diagnosis needs {MIN_ROWS}."
        )
    task, why = _task(y, target, options.task)
    classify = task == "classification"
    if classify and y.dtype.kind == "f":
        y = y.map(lambda code: f"{code:.15g}")

    cv: Any = options.folds
    groups, splits = None, f"{options.folds} shuffled folds"
    if group:
        cells = pd.Series(table.columns[group])[y.index]  # as spelled: 007 is not 7
        groups = _complete(cells.mask(cells == ""), group, "--groups", table)
        splits += f" that keep each of the {groups.nunique():,} groups in {group!r} whole"
    if time:
        times = _complete(columns.read(time)[y.index], time, "--time", table)
        times = times.sort_values(kind="stable")
        y, cv = y[times.index], _forward_splits(times, time, options.folds)
        splits = f"{options.folds} splits in order of {time!r}, each validated on later rows"

    X, dropped = _features(columns, y.index, {target, group, time})
    model = build_model(options.model, X, classify)
    decisions = [
        *(("File", note) for note in table.notes),
        ("Task", f"{task} of {target!r}, {why} (--task)"),
        ("Rows", _rows_used(table, len(y))),
        *(("Features", note) for note in _features_used(X)),
        *(("Dropped", note) for note in dropped),
        *(("Values", note) for note in dict.fromkeys(columns.notes)),
        ("Model", f"{model[-1]!r} (--model); inputs filled, encoded and scaled in each fold"),
        ("Splits", f"{splits} (--folds, --groups, --time)"),
    ]
    return Problem(target, task, model, X, y, cv, groups, decisions)


def _roles(table: Table, options: Options) -> tuple[str, str | None, str | None]:
    target = table.find(options.target)
    group, time = (table.find(name) if name else None for name in (options.groups, options.time))
    if target in {group, time, *map(table.find, options.drop)}:
        raise TableError(
            f"{target!r} is the target, so it cannot go to --groups, --time or --drop."
        )
    return target, group, time


def _task(y: pd.Series, target: str, given: str | None) -> tuple[str, str]:
    """The task, and the reason for it."""
    distinct = y.nunique()
    if distinct == 1:
        only = f"{y.iloc[0]:g}" if y.dtype.kind == "f" else repr(y.iloc[0])
        raise TableError(f"The target {target!r} has only one class or value, {only}.")
    if y.dtype.kind == "M":
        raise TableError(f"The target {target!r} holds dates, but must hold numbers or classes.")
    if y.dtype.kind != "f":
        if given == "regression":
            raise TableError(f"Regression needs numbers, but {target!r} holds {y.iloc[0]!r}.")
        task, why = "classification", f"which holds {distinct:,} labels"
    elif distinct == 2 or ((y % 1 == 0).all() and y.max() - y.min() <= CODE_SPAN):
        task = "classification"
        why = f"whose {distinct} values, {y.min():g} to {y.max():g}, look like class codes"
    else:
        task, why = "regression", f"which holds {distinct:,} different numbers"
    if given:
        task, why = given, "as asked"
    if task == "classification" and distinct > min(MAX_CLASSES, len(y) / 2):
        raise TableError(
            f"The target {target!r} has {distinct:,} different values in {len(y):,} rows, too many "
            "to be classes: choose another, or pass it to --numeric if it holds numbers."
        )
    return task, why


def _complete(column: pd.Series, name: str, flag: str, table: Table) -> pd.Series:
    if column.isna().any():
        line = table.lines[column.isna().idxmax()]
        raise TableError(
            f"{flag} needs a value in every row, but {name!r} has none on line {line}."
        )
    return column


def _forward_splits(times: pd.Series, name: str, folds: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Splits of sorted rows that train on the past alone, and never part rows of one moment."""
    if times.dtype.kind not in "fM":
        raise TableError(f"--time needs dates or numbers, but {name!r} holds {times.iloc[0]!r}.")
    moment, moments = pd.factorize(times)
    if len(moments) <= folds:
        raise TableError(
            f"{name!r} has {counted(len(moments), 'different time')}, too few for {folds} "
            "splits: lower --folds."
        )
    return [
        (np.flatnonzero(moment <= past[-1]), np.flatnonzero(np.isin(moment, future)))
        for past, future in TimeSeriesSplit(folds).split(moments)
    ]


def _features(
    columns: Columns, rows: pd.Index, taken: set[str | None]
) -> tuple[pd.DataFrame, list[str]]:
    """The columns to learn from, and why each of the others is left out."""
    table, options = columns.table, columns.options
    drop, keep = (set(map(table.find, names)) for names in (options.drop, options.keep))
    keep |= columns.categorical
    features, dropped = {}, []
    for name in table.columns:
        if name in drop:
            dropped.append(f"{name!r}, as asked")
        elif name not in taken or (name in keep and name != table.find(options.target)):
            column = columns.read(name)[rows]
            if name not in keep and (reason := _useless(column)):
                dropped.append(f"{name!r}, {reason} (--keep)")
            else:
                features[name] = column
    if not features:
        why = f": dropped {dropped[0]}" if dropped else ""
        raise TableError(f"No column is left to learn from{why}.")
    return pd.DataFrame(features), dropped


def _useless(column: pd.Series) -> str | None:
    distinct = column.nunique()
    if distinct == 0:
        return "which is empty"
    if distinct == 1 and column.notna().all():
        return "which never varies"
    if column.dtype.kind not in "fM" and distinct >= MIN_ROWS and distinct > column.count() / 2:
        return f"an identifier or free text: {distinct:,} values in {column.count():,} rows"
    return None


def _rows_used(table: Table, used: int) -> str:
    read = len(table.lines)
    text = f"{used:,} used"
    if read < table.rows_in_file:
        text += f", from a random sample of {read:,} of the {table.rows_in_file:,} (--max-rows)"
    if used < read:
        text += f"; {read - used:,} dropped for having no target"
    return text


def _features_used(X: pd.DataFrame) -> list[str]:
    kinds = X.dtypes.map(lambda d: {"f": "numbers", "M": "dates"}.get(d.kind, "categories"))
    notes = [
        f"{kind}: {listed(list(X.columns[kinds == kind]), most=20)}" for kind in kinds.unique()
    ]
    if gaps := int(X.isna().sum().sum()):
        filled = "filled with the median, or made a category"
        notes.append(f"{counted(gaps, 'missing value')}, {filled} (--missing)")
    text = X.columns[kinds == "categories"]
    if many := [name for name in text if X[name].nunique(dropna=False) > MAX_CATEGORIES]:
        notes.append(f"all but the {MAX_CATEGORIES - 1} commonest values pooled in {listed(many)}")
    return notes
