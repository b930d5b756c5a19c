"""The result of a curve: errors against one quantity."""

from collections.abc import Sequence
from dataclasses import InitVar, dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from biasvar._engine.parameters import as_values
from biasvar._errors import InputError
from biasvar._inputs import Array
from biasvar._printing import Display, Printable, cell, plus_minus
from biasvar.curves.labels import is_score, read_label

if TYPE_CHECKING:
    import pandas as pd

SIZE = "training rows"  # the `param` of a learning curve


@dataclass(frozen=True, repr=False, eq=False)
class Curve(Printable):
    """Errors against one quantity. It can also hold errors or scores that were logged elsewhere.

    Parameters
    ----------
    values : array of shape (k,)
        The hyperparameter's values, training sizes or epochs.
    train, validation : arrays of shape (k, splits), or (k,) for a single run
        The errors. Scores are kept as errors, 1 − score or else −score, and shown as scores.
    param, loss : str
        What the values and the errors or scores are, for labels.
    notes : sequence of str
        What was left out, and why.
    greater_is_better : bool, optional
        Whether the numbers are scores. By default they are if `loss` is the name of a common
        one, such as accuracy, AUC, F1 or R². A label that only resembles one is refused.
    display : Display, optional
        How the errors are quoted. It follows from `loss`, and a copy of the curve keeps it.

    Examples
    --------
    >>> Curve([1, 2, 3], train=[0.9, 0.5, 0.2], validation=[1.0, 0.7, 0.8], param="epoch").best
    2
    >>> Curve([1, 2, 3], [0.6, 0.8, 0.9], [0.6, 0.75, 0.7], "epoch", "accuracy").best
    2
    """

    values: Array
    train: Array
    validation: Array
    param: str = "value"
    loss: str = "error"
    notes: Sequence[str] = field(default=())
    greater_is_better: InitVar[bool | None] = None
    display: Display = field(default=Display("error"), kw_only=True)

    @classmethod
    def of_errors(
        cls,
        values: Array,
        train: Array,
        validation: Array,
        param: str,
        display: Display,
        notes: Sequence[str] = (),
    ) -> Self:
        """A curve of a metric's errors, which are shown as `display` quotes them."""
        return cls(values, train, validation, param, display.error_label, notes, display=display)

    def __post_init__(self, greater_is_better: bool | None) -> None:
        arrays = {"values": as_values(list(self.values))}
        for name in ("train", "validation"):
            errors = np.array(getattr(self, name), dtype=float)
            if errors.ndim not in (1, 2) or not errors.size or len(errors) != len(self.values):
                raise InputError(
                    f"{name} needs one row of errors for each of the {len(self.values)} values, "
                    f"but its shape is {errors.shape}."
                )
            if not np.isfinite(errors).all():
                raise InputError(f"{name} holds NaN or infinity. Leave those values out.")
            arrays[name] = errors.reshape(len(errors), -1)
        if arrays["train"].shape != arrays["validation"].shape:
            raise InputError("train and validation must cover the same number of splits.")
        if greater_is_better is not None or self.loss != self.display.error_label:
            rises = is_score(self.loss) if greater_is_better is None else greater_is_better
            display = read_label(self.loss, rises, np.append(arrays["train"], arrays["validation"]))
            object.__setattr__(self, "display", display)
            object.__setattr__(self, "loss", display.error_label)
            arrays |= {name: display.quote(arrays[name]) for name in ("train", "validation")}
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
            spread = errors.std(ddof=1) if len(errors) > 1 else 0
            return plus_minus(self.display.quote(errors.mean()), spread)

        splits = self.train.shape[1]
        title = self.display.label + (f", mean ± sd over {splits} splits" if splits > 1 else "")
        name = "training examples" if self.param == SIZE else self.param
        rows = [[name, "training", "validation"]]
        for value, train, validation in zip(self.values, self.train, self.validation, strict=True):
            rows.append([cell(value), summary(train), summary(validation)])
        what = (
            f"Highest validation {self.display.label}"
            if self.display.rises
            else "Lowest validation error"
        )
        best = f"{what} at {name} = {cell(self.best)}."
        return title[:1].upper() + title[1:], rows, [best, *self.notes]
