"""Pair each validation column of a log with its training column, and turn both into errors."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from biasvar._errors import InputError
from biasvar._printing import Display
from biasvar.curves.labels import ERRORS, read_label
from biasvar.history.names import LOSS, Name, clocks, measures, parse, words
from biasvar.history.reading import Log
from biasvar.history.series import during_training, in_order, logged, unit_of
from biasvar.table.options import listed

# Names that logs use, beside those that a `Curve` knows.
FALLING = re.compile(
    rf"loss|error|entropy|loglik$|divergence|perplexity|\b({'|'.join(ERRORS.split())}|l[12]|mape"
    r"|r?msle|mphe|huber|hinge|fair|quantile|poisson|gamma|tweedie|ppl|wer|cer)\b"
)
RISING = re.compile(r"rouge|bleu|pearson|spearman|\b(exact match|top ?\d|acc\d|map\d+|pre \d+)\b")
PERCENTAGE = re.compile(r"acc|top ?\d|f1|exact match")


@dataclass(frozen=True, eq=False)
class Metric:
    """One metric's errors by epoch, step or round. A side that was not logged is empty."""

    display: Display
    unit: str
    train: pd.Series
    validation: pd.Series
    columns: tuple[str | None, str | None]  # the log's names for the two
    steps: pd.Series  # the step of each validation, if the log counts those too
    warnings: tuple[str, ...]

    @property
    def best(self) -> int | float | None:
        """Where the validation error is lowest; the first such place, if several tie."""
        errors = finite(self.validation)
        return errors.index.tolist()[errors.argmin()] if len(errors) else None


def finite(errors: pd.Series) -> pd.Series:
    """The errors from before, between or after any breakdown."""
    return errors[np.isfinite(errors)]


def metrics_of(log: Log, train: str | None = None, validation: str | None = None) -> list[Metric]:
    """The log's metrics, led by the one to judge: the one named, or else a loss."""
    table = log.table
    names = measures(table.columns)
    # Of two columns for one thing, the better comes first: by epoch, and then the fuller.
    order = sorted(names, key=lambda n: (names[n].per_step, table[n].count() < 2))
    names = {name: names[name] for name in order}
    trains = _meant(train, table, names, ("train", None)) if train is not None else None
    if validation is not None:
        held = _meant(validation, table, names, ("validation", "test"))
    else:
        held = [n for n in names if names[n].role == "validation" and n not in (trains or ())]
        held = held or [n for n in names if names[n].role == "test" and n not in (trains or ())]
    by_metric: dict[str, list[str]] = {}
    for name in held:
        by_metric.setdefault(parse(name).metric, []).append(name)
    pairs = [_pair(table, names, columns, trains) for columns in by_metric.values()]
    if not pairs:
        losses = [n for n in names if LOSS.search(names[n].metric) or names[n].role == "train"]
        pairs = [(name, None) for name in trains or losses]
    if not pairs:
        found = f"Its columns of numbers are {listed([*table], 20)}" if table.size else ""
        raise InputError(
            "The log has no training or validation metric, such as 'loss' and 'val_loss'. "
            + (
                f"{found}: name two with --train and --validation."
                if found
                else "It has no numbers."
            )
        )
    if trains and not any(first for first, _ in pairs):
        pairs = [(trains[0], pairs[0][1])] if validation is not None else [(trains[0], None)]

    def rank(pair: tuple[str | None, str | None]) -> tuple[bool, ...]:
        metric = parse(pair[1] or pair[0] or "").metric
        unasked = trains is not None and pair[0] is None
        return unasked, metric != "loss", not LOSS.search(metric), None in pair

    return [_metric(table, *pair, guessed=train is None) for pair in sorted(pairs, key=rank)]


def _meant(
    given: str, table: pd.DataFrame, names: dict[str, Name], roles: tuple[str | None, ...]
) -> list[str]:
    """The columns meant by a name, or part of one. For validation, "loss" means "val_loss"."""
    wanted = set(words(given))
    found = [name for name in names if wanted and wanted <= set(words(name))]
    fitting = [name for name in found if names[name].role in roles]
    if given in table and (given in fitting or parse(given).role or not fitting):
        return [given]
    if found:
        return sorted(fitting or found, key=lambda name: len(parse(name).metric.split()))
    raise InputError(f"The log has no numbers named {given!r}, only {listed([*table], 20)}.")


def _pair(
    table: pd.DataFrame, names: dict[str, Name], held: list[str], trains: list[str] | None
) -> tuple[str | None, str | None]:
    """The training and the validation column, given one metric's candidates for the second."""
    held = [name for name in held if parse(name).role != "train"] or held
    metric, numbered = parse(held[0]).metric, [n for n in held if parse(n).number is not None]
    chosen = numbered[-1] if numbered else held[0]  # early stopping watches the last
    if trains is None:
        trains = [n for n in names if names[n].role in (None, "train") and table[n].count() > 1]
        trains.sort(key=lambda name: (names[name].per_step, names[name].role is None))
    # A loss on one of several validation sets, such as "eval_wiki_loss", goes with the plain loss.
    for wanted in (metric, "loss") if "loss" in metric.split() else (metric,):
        if same := [name for name in trains if parse(name).metric == wanted and name != chosen]:
            return same[0], chosen
    sets = [n for n in names if names[n].number is not None and names[n].metric == metric]
    if len(sets) < 2 or chosen not in sets:
        return None, chosen
    # Only their numbers tell these apart, so the one that is fitted best is the training set.
    display, _ = _display(metric, table[sets[0]].dropna(), table[sets].stack().dropna())
    fitted = min(sets, key=lambda name: display.quote(table[name].dropna().iloc[-1]))
    rest = [name for name in numbered if name != fitted]
    return (fitted, rest[-1]) if rest else (None, chosen)


def _display(metric: str, leading: pd.Series, values: pd.Series) -> tuple[Display, bool]:
    """How a metric is quoted, and whether its name settled that. If not, `leading` does."""
    label, values = metric or "error", finite(values).to_numpy()
    display = read_label(label, None, np.append(values, 0))
    known = bool(display.rises or FALLING.search(metric) or RISING.search(metric))
    if not known:
        leading = finite(leading)
        climbs = len(leading) > 1 and leading.median() > leading.iloc[0]
        rises = climbs and 0 <= values.min() <= values.max() <= 1
    else:
        rises = display.rises or not FALLING.search(metric)
    if rises and not display.rises:
        display = read_label(label, True, np.append(values, 0))
    if display.top == 0 and PERCENTAGE.search(metric) and 1 < values.max() <= 100:
        display = Display(label, 100)
    return display, known


def _metric(
    table: pd.DataFrame, train: str | None, validation: str | None, guessed: bool
) -> Metric:
    nothing = pd.Series(dtype=float)
    trained = logged(table, train) if train else nothing
    held = during_training(table, logged(table, validation)) if validation else nothing
    name = parse(validation or train or "")
    both = pd.concat([trained, held])
    display, known = _display(name.metric, trained if train else held, both)
    if train and validation:
        own, named = _display(parse(train).metric, trained, both)
        if known and named and own.rises != display.rises:
            raise InputError(f"{train!r} and {validation!r} are not the same metric.")
        if named and not known:
            display, known = own, True

    unit, counts = unit_of(table, held if validation else trained)
    errors = []
    warnings: list[str] = []
    for values in (trained, held):
        ordered, restarts = in_order(
            display.quote(values).where(np.isfinite(values), np.inf), counts, unit
        )
        errors.append(ordered)
        warnings = restarts or warnings
    step = clocks(table.columns).get("step")
    steps = in_order(table[step][held.index].dropna(), counts, unit)[0] if step else nothing

    if not known and (name.metric or display.rises):
        warnings.append(
            f"The name {validation or train!r} does not say which way is better, so "
            f"{'higher' if display.rises else 'lower'} is assumed from its values. If that is "
            f"wrong, put '{'loss' if display.rises else 'score'}' in the name."
        )
    if train and guessed and parse(train).number is not None:
        warnings.append(
            f"The log does not name its training set. {train!r} is fitted best, so it is taken "
            "for that; --train and --validation choose otherwise."
        )
    if not train and name.number is not None:
        warnings.append(f"{validation!r} is taken to be measured on examples not trained on.")
    if validation and name.role == "test":
        warnings.append(
            f"{validation!r} serves as validation here. Once it has chosen where to stop, it is "
            "no longer a fair test."
        )
    return Metric(display, unit, errors[0], errors[1], (train, validation), steps, tuple(warnings))
