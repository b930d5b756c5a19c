"""Bring a log in memory into one table, with NaN for what was not logged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from biasvar._errors import InputError
from biasvar.history.names import LOSS, ROLES, clocks, measures, parse

# Where a Trainer, a Keras model or History, our networks and the boosters keep their logs.
HOLDERS = ("state", "log_history", "history", "history_", "evals_result_")


@dataclass(frozen=True)
class Log:
    """Columns of numbers, one row a line of the log. Infinity marks a value that broke down."""

    table: pd.DataFrame
    warnings: tuple[str, ...] = ()


def read_log(log: Any) -> Log:
    """Read a mapping, a list of records or a DataFrame, or the object that holds one."""
    if isinstance(log, Log):
        return log
    if isinstance(log, pd.DataFrame):
        return from_table(log.reset_index() if any(log.index.names) else log)
    if isinstance(log, Mapping):
        held = [log[name] for name in HOLDERS if isinstance(log.get(name), Mapping | list)]
        return read_log(held[0]) if held else _from_lists(log)
    if isinstance(log, list | tuple) and all(isinstance(line, Mapping) for line in log):
        return _from_records(log)
    if isinstance(getattr(log, "history", None), Mapping) and getattr(log, "epoch", None):
        return _from_lists({"epoch": log.epoch, **log.history})
    for name in HOLDERS:
        if (inner := getattr(log, name, None)) is not None:
            return read_log(inner)
    if hasattr(log, "to_dicts"):  # Polars
        return _from_records(log.to_dicts())
    raise InputError(
        f"There is no training log in this {type(log).__name__}. Pass a Keras History, a dict of "
        "lists, a DataFrame, evals_result, a path, or a model that was fitted with validation data."
    )


def from_table(table: pd.DataFrame, warnings: Sequence[str] = ()) -> Log:
    """The log in a table's columns of numbers."""
    table = table.rename(columns=str).reset_index(drop=True)
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise InputError(f"The log has two columns named {twice!r}.")
    numbers = pd.DataFrame({name: _numbers(table[name]) for name in table}, index=table.index)
    losses = [name for name in table if LOSS.search(name.lower())]
    if table[losses].isna().all(axis=None):  # a run that broke down in its first epoch
        numbers[losses] = np.inf
    numbers = numbers.dropna(axis=1, how="all")
    phase = next((table[name] for name in table if _names_phases(table[name])), None)
    if phase is not None:  # each line says whether it is training or validation
        counts = numbers[[*clocks(numbers.columns).values()]]
        metrics = numbers.drop(columns=counts.columns)
        parts = [metrics[phase == role].add_prefix(f"{role}_") for role in phase.dropna().unique()]
        numbers = pd.concat([counts, *parts], axis=1).dropna(axis=1, how="all")
    return Log(numbers, tuple(warnings))


def _names_phases(column: pd.Series) -> bool:
    cells = column.dropna()
    return len(cells) > 0 and all(isinstance(c, str) and c.lower() in ROLES for c in cells)


def _numbers(column: pd.Series) -> pd.Series:
    if column.dtype == object:  # a tensor or an array of one number counts as that number
        column = column.map(lambda v: v.item() if getattr(v, "ndim", None) == 0 else v)
        column = column.where(column.map(np.isscalar))
    return pd.to_numeric(column, errors="coerce").astype(float)


def _from_records(records: Sequence[Mapping[str, Any]]) -> Log:
    table = pd.DataFrame([dict(record) for record in records])
    if any(len(record) < table.shape[1] for record in records):  # so NaN does not mark a gap
        table = pd.DataFrame([{k: _broken(v) for k, v in record.items()} for record in records])
    return from_table(table)


def _broken(value: Any) -> Any:
    return np.inf if isinstance(value, float) and np.isnan(value) else value


def _from_lists(log: Mapping[Any, Any]) -> Log:
    lists: dict[str, Any] = {}
    for name, values in log.items():
        if isinstance(values, Mapping):  # evals_result: a dataset, and under it each metric
            lists |= {f"{name}-{metric}": v for metric, v in values.items()}
        else:
            lists[str(name)] = values
    nested = not lists.keys() <= set(map(str, log))
    lists = {
        name: list(values)
        for name, values in lists.items()
        if isinstance(values, list | tuple | range | np.ndarray | pd.Series)
        and len(values)
        and (measures([name]) or clocks([name]))
    }
    length = max(map(len, lists.values()), default=0)
    columns, warnings = {}, []
    for name, values in lists.items():
        # Under Keras's validation_freq, only every so many epochs leave a validation value.
        every = length // len(values)
        spaced = parse(name).role == "validation" and length // every == len(values)
        if len(values) < length and not spaced:
            raise InputError(
                f"The log has {len(values)} values of {name!r} but {length} of another metric, so "
                "they cannot be lined up. Pass a list of records, each with its epoch or step."
            )
        if every > 1:
            warnings.append(
                f"The log has {len(values)} validation values for {length} epochs, so validation "
                f"is taken to have run once every {every} epochs."
            )
        columns[name] = pd.Series(values, every * np.arange(1, len(values) + 1), dtype=object)
    table = pd.DataFrame(columns).sort_index()
    if nested and not clocks(table.columns):
        table["round"] = table.index
    return from_table(table, [*dict.fromkeys(warnings)])
