"""One column of a log, as values against the epochs or steps at which they were logged."""

import numpy as np
import pandas as pd

from biasvar.history.names import clocks


def logged(table: pd.DataFrame, name: str) -> pd.Series:
    """A column's values by row, with infinity where the run broke down.

    A table may show both a gap and a failure as NaN. It is a failure if the log goes on, with no
    new columns, for much longer than the column ever paused before.
    """
    values = table[name].dropna()
    last, pause = values.index[-1], np.diff(values.index, prepend=-1).max()
    starts = table.notna().idxmax()
    end = min(starts[starts > last], default=len(table))
    lost = range(last + pause, end, pause) if end - last >= 2 * pause else []
    return values.reindex([*values.index, *lost], fill_value=np.inf)


def during_training(table: pd.DataFrame, values: pd.Series) -> pd.Series:
    """The validation values less any from after training, when the best weights may be back."""
    if (step := clocks(table.columns).get("step")) is None:
        return values
    apart = table[step][values.index].diff().to_numpy()
    end = len(values)
    while end > 2 and 0 <= apart[end - 1] <= 1 and apart[1] > 2:
        end -= 1
    return values.iloc[:end]


def unit_of(table: pd.DataFrame, values: pd.Series) -> tuple[str, pd.Series]:
    """What to count in, and each row's count: epochs, unless only steps tell the values apart."""
    found = {unit: table[name] for unit, name in clocks(table.columns).items()}
    found = {u: c for u, c in found.items() if np.isfinite(c[values.index]).any()}
    if not found:
        # Each epoch has one line, or one for training and one for validation.
        pauses = [np.diff(table[name].dropna().index) for name in table]
        lines = min((pause.min() for pause in pauses if len(pause)), default=1)
        boosted = any(name.endswith("-mean") for name in table)  # as the boosters' `cv` writes
        return "round" if boosted else "epoch", table.index.to_series() // lines + 1
    unit = min(found, key=lambda unit: (found[unit][values.index].diff() == 0).any())
    return unit, found[unit]


def in_order(values: pd.Series, counts: pd.Series, unit: str) -> tuple[pd.Series, list[str]]:
    """The mean value at each count, with a warning if the count ever starts again."""
    at = counts[values.index]
    values, at = values[np.isfinite(at)], at[np.isfinite(at)]
    warnings, back = [], at[at.diff() < 0]
    if len(back) and at.duplicated().any():  # otherwise the rows are only out of order
        kept = np.ones(len(at), bool)
        for row, count in back.items():
            kept &= (at.index >= row) | (at.to_numpy() < count)
        values, at = values[kept], at[kept]
        warnings.append(
            f"The log goes back to {unit} {back.iloc[-1]:.10g}, as when a run is resumed or "
            "another is appended. The later lines replace the earlier ones from there on."
        )
    means = values.groupby(at.to_numpy()).mean()
    whole = (means.index % 1 == 0).all()
    return means.set_axis(means.index.astype(int if whole else float)), warnings
