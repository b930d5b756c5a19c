"""`read_table`: decide what to learn from a file, with which examples, splits and model."""

import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from biasvar._engine.examples import Examples
from biasvar._engine.routing import call, check_takes_weights
from biasvar._engine.seeds import seeded
from biasvar._errors import InputError
from biasvar._inputs import Estimator
from biasvar.table import features, models, rare, splitting
from biasvar.table.columns import Columns
from biasvar.table.decisions import Decision, decisions_text
from biasvar.table.layout import Grid, has_column, read_grid
from biasvar.table.options import Options, counted, listed
from biasvar.table.schema import Schema
from biasvar.table.source import Precedent
from biasvar.table.task import asked_task, check_target, choose_task

MIN_EXAMPLES = 20


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    """A file as typed data, with the command's model for it. Print it for what was decided.

    Attributes
    ----------
    X : DataFrame
        The features, as numbers, dates and text.
    y : Series
        The target. None in a table from `read` whose file has no value for it.
    model : estimator
        The command's pipeline, unfitted.
    model_name : str
        The estimator that predicts in it, with its hyperparameters.
    target, task : str
        The target's name, and "regression" or "classification".
    cv, groups, sample_weight
        What the command passes to `diagnose` under these names.
    available : int
        The examples in the file; more than those in `X` if it was sampled.
    decisions : list of (str, str)
        Topics and notes on how the file was read.
    warnings : tuple of str
        What may have been misread.
    """

    X: pd.DataFrame
    y: pd.Series
    model: Estimator
    model_name: str
    target: str
    task: str
    cv: Any
    groups: pd.Series | None
    sample_weight: pd.Series | None
    available: int
    decisions: list[Decision]
    warnings: tuple[str, ...]
    _schema: Schema

    def fit(self, model: Estimator | None = None) -> Estimator:
        """A copy of `model`, or else of the command's, fitted as the diagnosis fits it.

        Unlike ``model.fit(table.X, table.y)``, it hands the weights and the groups to each part
        that takes them.
        """
        fitted = seeded(self.model if model is None else model, self._schema.options.seed)
        weights, groups = (
            None if column is None else column.to_numpy()
            for column in (self.sample_weight, self.groups)
        )
        if weights is not None:
            check_takes_weights(fitted)
        call(fitted, "fit", Examples(self.X, self.y, weights=weights, groups=groups))
        return fitted

    def read(self, path: str | PathLike[str], **flags: Any) -> "Table":
        """Another file, such as a test set, with this one's features, types and labels.

        It is read whole and in its own order, less any rows that lack the target while others
        have it. `flags` may set `sheet`, `encoding`, `separator`, `header`, `decimal` or `dates`
        anew.
        """
        schema, options = self._schema, self._schema.options_for(flags)
        grid = read_grid(Path(path), options, sample=False, known=schema.precedent)
        schema.check(grid)
        columns = Columns(grid, options)
        X = pd.DataFrame({name: schema.read(columns, name) for name in schema.features})
        y = None
        if has_column(self.target, grid.columns):
            given = schema.read(columns, self.target).dropna()
            X, y = (X.loc[given.index], schema.as_target(given)) if len(given) else (X, None)
        group, weight = (
            grid.find(name) if name and has_column(name, grid.columns) else None
            for name in (options.groups, options.weights)
        )
        return replace(
            self,
            X=schema.as_features(X),
            y=y,
            cv=options.folds,
            groups=splitting.read_groups(grid, group, X.index) if group else None,
            sample_weight=splitting.read_weights(columns, weight, X.index) if weight else None,
            available=len(X),
            decisions=_by_topic(
                File=grid.notes,
                Rows=[_rows_used(len(X), len(grid.lines) - len(X), len(X))],
                Values=columns.notes,
            ),
            warnings=(),
        )

    def __repr__(self) -> str:
        return decisions_text([*self.decisions, *(("Warning", text) for text in self.warnings)])


def read_table(path: str | PathLike[str], target: str | int, **flags: Any) -> Table:
    """Read a file as `biasvar diagnose` does, and build the command's model for it.

    Parameters
    ----------
    path : str or path
        Delimited text, which may be compressed, a workbook or Parquet; "-" for standard input.
    target : str or int
        The column to predict.
    **flags
        The command's flags on the problem, the columns and the file, such as ``drop=["id"]`` or
        ``max_rows=100_000``. `model` may also be an estimator.

    Examples
    --------
    >>> import tempfile
    >>> import biasvar as bv
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     train, test = Path(folder, "train.csv"), Path(folder, "test.csv")
    ...     _ = train.write_text("size,sold\\n" + "40,No\\n90,Yes\\n" * 10)
    ...     _ = test.write_text("size,sold\\n85,YES\\n")
    ...     table = bv.read_table(train, target="sold")
    ...     new = table.read(test)
    >>> new.y.tolist(), table.fit().predict(new.X).tolist()
    (['Yes'], ['Yes'])
    """
    options = Options(str(target), **flags)
    table = make_table(read_grid(Path(path), options), options)
    for warning in table.warnings:
        warnings.warn(warning, stacklevel=2)
    if table.available > len(table.X) and options.max_rows is None:
        sampled = f"a sample of {len(table.X):,} of the file's {table.available:,} examples"
        warnings.warn(f"The table is {sampled}: set max_rows for more.", stacklevel=2)
    return table


def make_table(grid: Grid, options: Options) -> Table:
    """Turn a grid of text into a table, as the options say or else as its cells suggest."""
    target, group, time, weight = roles = _roles(grid, options)
    own, columns = models.own_model(options.model), Columns(grid, options)
    asked = asked_task(options, own)
    kind = columns.learn(target, quantity=asked is not None and asked[0] == "regression")
    labelled = columns.read(target, kind).dropna().rename(target)
    y = rare.even_sample(labelled, grid)
    if len(y) < MIN_EXAMPLES:
        raise InputError(
            f"Too few examples: {len(y)} with a value for {target!r}, and a diagnosis needs "
            f"{MIN_EXAMPLES}."
        )
    check_target(labelled)
    X, types, dropped = features.choose_features(columns, labelled.index, target, roles)
    task, why = choose_task(X, labelled, asked)
    classify = task == "classification"
    estimator = models.named_model(options, classify) if own is None else own

    evenly = len(grid.lines) - len(grid.spare)
    unlabelled = evenly - len(y) + grid.blank
    available = len(y) + round(grid.unread * len(y) / evenly)
    y, weights, row_notes = _with_rare_classes(y, labelled, grid, estimator, classify)
    if marks := sorted(set(pd.Series(grid.columns[target]).drop(labelled.index)) - {""}):
        row_notes.append(f"a target of {listed(marks)} counts as missing (--categorical)")
    cv: Any = options.folds
    groups, splits = None, f"{options.folds} shuffled folds"
    if group:
        groups = splitting.read_groups(grid, group, y.index)
        splits += f" that keep each of the {groups.nunique():,} groups in {group!r} whole"
    if time:
        times = splitting.read_times(columns, time, y.index)
        y, cv = y[times.index], splitting.forward_splits(times, options.folds)
        splits = f"{options.folds} splits in order of {time!r}, each validated on later examples"
    if weight:
        given = splitting.read_weights(columns, weight, y.index)
        weights = given if weights is None else given * weights
        row_notes.append(f"weighted by {weight!r}, in every fit and every score (--weights)")

    X, n_classes = X.loc[y.index], y.nunique() if classify else 0
    native = own is not None and models.takes_categories(own)
    as_it_is = own is not None and (native or models.selects_columns(own))
    texts = (column.dropna() for column in (y, *(X[n] for n in X)) if column.dtype.kind == "O")
    coded = models.named_categories(own, list(X)) if native else []
    schema = Schema(
        options,
        Precedent(grid.separator, list(X), frozenset().union(*texts)),
        None if grid.has_header else len(grid.columns) - (target == [*grid.columns][-1]),
        target,
        list(X),
        types | {target: kind},
        (str if (y % 1).any() else int) if classify and y.dtype.kind == "f" else None,
        models.numbered_classes(estimator, y) if classify else [],
        {
            n: X[n].dropna().drop_duplicates().sort_values()
            for n in X
            if n in coded or (native and X[n].dtype.kind == "O")
        },
        native and models.needs_gaps_named(estimator),
    )
    decisions = _by_topic(
        File=grid.notes,
        Task=[f"{task} of {target!r}, {why} (--task)"],
        Rows=[_rows_used(len(y), unlabelled, available), *row_notes],
        Features=[
            *features.feature_notes(schema.as_features(X)),
            *([] if as_it_is else features.preprocessing_notes(X, n_classes)),
        ],
        Dropped=dropped,
        Values=columns.notes,
        Model=[*_model_notes(estimator, as_it_is, schema)],
        Splits=[f"{splits} (--folds, --groups, --time)"],
    )
    return Table(
        X=schema.as_features(X),
        y=schema.as_target(y),
        model=models.with_preprocessing(estimator, X, n_classes),
        model_name=models.describe(estimator),
        target=target,
        task=task,
        cv=cv,
        groups=groups,
        sample_weight=None if weights is None else weights[y.index],
        available=available,
        decisions=decisions,
        warnings=tuple(features.sentinel_warnings(pd.concat([X, y], axis=1))),
        _schema=schema,
    )


def _roles(grid: Grid, options: Options) -> tuple[str, str, str, str]:
    """The columns of the target, the groups, the time and the weights; "" for none."""
    target = grid.find(options.target)
    names = (options.groups, options.time, options.weights)
    group, time, weight = (grid.find(name) if name else "" for name in names)
    if target in {group, time, weight, *map(grid.find, options.drop)}:
        raise InputError(
            f"{target!r} is the target, so it cannot go to --groups, --time, --weights or --drop."
        )
    return target, group, time, weight


def _with_rare_classes(
    even: pd.Series, labelled: pd.Series, grid: Grid, model: Estimator, classify: bool
) -> tuple[pd.Series, pd.Series | None, list[str]]:
    """The target in the examples to use, the weights that they need, and notes on both."""
    weights = rare.sampling_weights(labelled, grid) if classify and grid.spare else None
    if weights is None:
        return even, None, []
    y = labelled[weights.index]
    added = y[y.index.difference(even.index)].unique()
    names = listed([f"{c:g}" if isinstance(c, float) else c for c in sorted(added)], most=4)
    if models.takes_weights(model):
        shares = "each class is weighted back to its share of the file"
        return y, weights, [f"more examples kept of the rare {names}; {shares}"]
    cause = f"keeping more of the rare {names} needs a model that takes weights"
    if even.nunique() == 1:
        raise InputError(f"The sample has one class, and {cause}: change --model or --max-rows.")
    return even, None, [cause]


def _rows_used(used: int, unlabelled: int, available: int) -> str:
    text = f"{counted(used, 'example')} used"
    if used < available:
        text += f", a random sample of the {available:,} in the file (--max-rows)"
    if unlabelled:
        text += f"; {counted(unlabelled, 'row')} dropped for having no target"
    return text


def _model_notes(estimator: Estimator, as_it_is: bool, schema: Schema) -> Iterator[str]:
    inputs = (
        "given the columns as they are"
        if as_it_is
        else "inputs filled, encoded and scaled in each fold"
    )
    yield f"{textwrap.shorten(models.describe(estimator), 200)} (--model); {inputs}"
    if schema.numbered:
        yield f"it takes classes as 0, 1, ..., which stand for {listed(schema.numbered, most=20)}"


def _by_topic(**notes: list[str]) -> list[Decision]:
    return [(topic, note) for topic, run in notes.items() for note in dict.fromkeys(run)]
