"""Classes too small to learn, or so small that the error hardly notices them."""

from collections.abc import Iterator

import pandas as pd

from biasvar.diagnosis.checks.case import Case

FEW_EXAMPLES = 10  # a class with fewer is too small to both learn and score
SMALL_SHARE = 0.1  # of what each class would weigh, were all equal


def check(case: Case) -> Iterator[str]:
    if not case.classify:
        return
    y, metric, weights = case.y, case.study.metric, case.study.data.weights
    counts = pd.Series(y).value_counts(ascending=True)
    rare = counts < FEW_EXAMPLES
    if metric.counts_mistakes and not metric.balanced:
        mass = counts if weights is None else pd.Series(weights).groupby(y).sum()[counts.index]
        rare |= mass < SMALL_SHARE * mass.mean()
    if rare.any():
        listed = ", ".join(f"{str(label)!r} has {n:,}" for label, n in counts[rare].head(5).items())
        enough = counts.min() >= FEW_EXAMPLES
        cure = "use the balanced loss" if enough else "collect more, or merge classes"
        yield (
            f"Some classes are rare: of {len(y):,} examples, {listed}. A model can ignore a rare "
            f"class and still score well: {cure}."
        )
