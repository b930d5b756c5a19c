"""The result of a curve: errors against one quantity."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from biasvar._engine.parameters import as_values
from biasvar._inputs import Array
from biasvar._printing import Printable, cell, plus_minus

if TYPE_CHECKING:
    import pandas as pd

SIZE = "training rows"  # the `param` of a learning curve


@dataclass(frozen=True, repr=False, eq=False)
class Curve(Printable):
    """Errors against one quantity. It can also hold errors that were logged elsewhere.

    Parameters
    ----------
    values : array of shape (k,)
        The parameter's values, training sizes or epochs.
    train, validation : arrays of shape (k, splits), or (k,) for a single run
        The errors.
    param, loss : str
        What the values and the errors are, for labels.
    notes : sequence of str
        What was left out, and why.

    Examples
    --------
    >>> Curve([1, 2, 3], train=[0.9, 0.5, 0.2], validation=[1.0, 0.7, 0.8], param="epoch").best
    2
    """

    values: Array
    train: Array
    validation: Array
    param: str = "value"
    loss: str = "error"
    notes: Sequence[str] = field(default=())

    def __post_init__(self) -> None:
        arrays = {"values": as_values(list(self.values))}
        for name in ("train", "validation"):
            errors = np.array(getattr(self, name), dtype=float)
            if errors.ndim not in (1, 2) or not errors.size or len(errors) != len(self.values):
                raise ValueError(
                    f"{name} needs one row of errors for each of the {len(self.values)} values, "
                    f"but its shape is {errors.shape}."
                )
            if not np.isfinite(errors).all():
                raise ValueError(f"{name} holds NaN or infinity. Leave those values out.")
            arrays[name] = errors.reshape(len(errors), -1)
        if arrays["train"].shape != arrays["validation"].shape:
            raise ValueError("train and validation must cover the same number of splits.")
        for name, array in arrays.items():
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    @property
    def train_mean(self) -> Array:
        """The training error of each value, averaged over the splits."""
        return self.train.mean(axis=1)

    @property
    def validation_mean(self) -> Array:
        """The validation error of each value, averaged over the splits."""
        return self.validation.mean(axis=1)

    @property
    def best(self) -> Any:
        """The value with the lowest mean validation error; the first, if several tie."""
        return self.values.tolist()[self.validation_mean.argmin()]

    def to_frame(self) -> "pd.DataFrame":
        """One row a value: the mean errors, and their standard deviations across splits."""
        import pandas as pd

        columns = {self.param: self.values}
        for name, errors in (("train", self.train), ("validation", self.validation)):
            columns[name] = errors.mean(axis=1)
            if errors.shape[1] > 1:
                columns[f"{name}_sd"] = errors.std(axis=1, ddof=1)
        return pd.DataFrame(columns)

    def _table(self) -> tuple[str, list[list[str]], Sequence[str]]:
        def summary(errors: Array) -> str:
            return plus_minus(errors.mean(), errors.std(ddof=1) if len(errors) > 1 else 0)

        splits = self.train.shape[1]
        title = self.loss + (f", mean ± sd over {splits} splits" if splits > 1 else "")
        rows = [[self.param, "training", "validation"]]
        for value, train, validation in zip(self.values, self.train, self.validation, strict=True):
            rows.append([cell(value), summary(train), summary(validation)])
        best = f"Lowest validation error at {self.param} = {cell(self.best)}."
        return title[:1].upper() + title[1:], rows, [best, *self.notes]
