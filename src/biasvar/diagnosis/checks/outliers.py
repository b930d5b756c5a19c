"""A few examples that decide a regressor's error.

Those that only the model gets wrong, and not the best trial, are its own fault and no pitfall.
"""

from collections.abc import Iterator

import pandas as pd

from biasvar.diagnosis.checks.case import Case
from biasvar.diagnosis.reweighted import rests_on_squares

WILD = 30  # times the mean loss; Gaussian noise gets there once in twenty million examples


def check(case: Case) -> Iterator[str]:
    metric, held, fits = case.study.metric, case.held, (case.own, case.best)
    if case.classify or (metric.per_row is None and not rests_on_squares(metric)):
        return
    losses = [(held.y - f.response) ** 2 if metric.per_row is None else f.errors for f in fits]
    weights = 1 if held.weights is None else held.weights
    own, best = (pd.Series(weights * loss).groupby(held.rows).mean() for loss in losses)
    wild = own[(own > WILD * own.mean()) & (best > WILD * best.mean())].sort_values()[::-1]
    if own.min() >= 0 and wild.sum() > 0.25 * own.sum():
        targets = ", ".join(f"{target:,.6g}" for target in case.y[wild.index[:3]])
        error = "squared error" if metric.per_row is None else "error"
        yield (
            f"Just {len(wild)} of the {len(case.y):,} examples make {wild.sum() / own.sum():.0%} "
            f"of the {error} (targets {targets}), so they decide every comparison: check them for "
            "mistakes, or use the absolute loss."
        )
