"""The result of a decomposition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from biasvar._errors import InputError
from biasvar._inputs import Array
from biasvar._printing import Printable, cell, plus_minus

if TYPE_CHECKING:
    import pandas as pd

LABELS = {
    "bias2": "bias²",
    "bias2_plus_noise": "bias² + noise",
    "bias": "bias",
    "bias_plus_noise": "bias + noise",
    "variance": "variance",
    "harm": "harm",
    "help": "help",
    "noise": "noise",
    "total": "total",
}


@dataclass(frozen=True)
class Estimate:
    """One term at each value, with what its standard error needs.

    `points` (values, count) has the term at each test row or split. `jackknife` (values,
    batches) has its mean with each batch of rounds left out.
    """

    points: Array
    jackknife: Array

    @property
    def mean(self) -> Array:
        return self.points.mean(axis=1)

    @property
    def se(self) -> Array:
        count, batches = self.points.shape[1], self.jackknife.shape[1]
        if count < 2:
            return np.full(len(self.points), np.nan)
        from_rounds = (batches - 1) * self.jackknife.var(axis=1) if batches else 0
        return np.sqrt(self.points.var(axis=1, ddof=1) / count + from_rounds)


@dataclass(frozen=True, repr=False, eq=False)
class Decomposition(Printable):
    """The terms of a model's expected error. Each is an attribute, as is its standard error.

    For squared loss, ``total = bias2 + variance + noise``. The estimate of ``bias2`` is
    unbiased, so it may fall just below zero when the true value is near it.

    For 0/1 loss, ``total = noise + bias + harm - help``. The main prediction at a row is the
    commonest over training sets. ``bias`` is its error above the noise, ``variance`` is how
    often a fit departs from it, and ``harm`` and ``help`` are what those departures cost and gain.

    On real data the noise cannot be told from the bias, so ``bias2_plus_noise`` (or
    ``bias_plus_noise``) stands for both. Add ``_se`` to any name for its standard error. Terms
    are floats, or arrays over `values` in a sweep.
    """

    terms: dict[str, Estimate]
    n: Any
    rounds: int
    loss: str
    param: str | None = None
    values: Array | None = None

    def __getattr__(self, name: str) -> Any:
        term = name.removesuffix("_se")
        if term not in LABELS:
            raise AttributeError(f"A Decomposition has no attribute {name!r}.")
        if term not in self.terms:
            raise AttributeError(f"This result has no {term}. Its terms: {', '.join(self.terms)}.")
        result = self.terms[term].mean if term == name else self.terms[term].se
        return float(result[0]) if self.values is None else result

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._columns()]

    @property
    def best(self) -> Any:
        """The value with the lowest total, in a sweep."""
        if self.values is None:
            raise InputError("There is no best value, since nothing was swept.")
        return self.values.tolist()[self.total.argmin()]

    @property
    def identity(self) -> str:
        """How the terms add up to the total."""
        skipped = ("total", "help", "variance") if "help" in self.terms else ("total",)
        parts = [LABELS[name] for name in self.terms if name not in skipped]
        parts = [f"({part})" if " " in part else part for part in parts]
        return "total = " + " + ".join(parts) + (" − help" if "help" in self.terms else "")

    def change_from(self, before: "Decomposition") -> "Decomposition":
        """Each term minus its value in `before`, with standard errors for the differences.

        Runs with one `random_state` share their draws, so a difference is far more precise
        than either of its terms.
        """

        def design(result: Decomposition) -> Any:
            total = result.terms["total"]
            return list(result.terms), result.loss, result.rounds, total.points.shape[1]

        if design(self) != design(before):
            raise InputError(
                "To be compared, results need the same loss, rounds and test examples."
            )
        changes = {
            name: Estimate(now.points - old.points, now.jackknife - old.jackknife)
            for (name, now), old in zip(self.terms.items(), before.terms.values(), strict=True)
        }
        sweep = before if self.values is None else self
        return replace(sweep, terms=changes, n=self.n, loss=f"change in {self.loss}")

    def to_frame(self) -> "pd.DataFrame":
        """The terms and their standard errors, one row a value."""
        import pandas as pd

        swept = {} if self.values is None else {self.param: self.values}
        return pd.DataFrame(swept | {c: np.atleast_1d(getattr(self, c)) for c in self._columns()})

    def _columns(self) -> list[str]:
        return [name + suffix for name in self.terms for suffix in ("", "_se")]

    def _table(self) -> tuple[str, list[list[str]], Sequence[str]]:
        columns = [[LABELS[name], *map(plus_minus, t.mean, t.se)] for name, t in self.terms.items()]
        if self.values is not None:
            columns.insert(0, [str(self.param), *map(cell, self.values)])
        size = f" of {self.n} examples" if np.ndim(self.n) == 0 else ""
        title = f"{self.loss} ± standard error, over {self.rounds} training sets{size}"
        rows = [list(row) for row in zip(*columns, strict=True)]
        return title[:1].upper() + title[1:], rows, [self.identity]
