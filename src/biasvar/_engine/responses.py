"""What a metric asks of a fitted model, in one form whatever the model."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from biasvar._engine.failures import ModelError, model_errors
from biasvar._inputs import Array, Estimator, Matrix, take

PREDICT, PROBABILITIES, DECISIONS = ("predict",), ("predict_proba",), ("decision_function",)


@dataclass(frozen=True, eq=False)
class Response:
    """The output of the first of `methods` that a model has; with none, the model itself.

    Probabilities and decision values get one column for each of `classes`.
    """

    methods: tuple[str, ...] = PREDICT
    classes: Array | None = None

    def method(self, model: Estimator) -> tuple[str, ...]:
        """The one of `methods` that this model answers with, if any."""
        return tuple(method for method in self.methods if hasattr(model, method))[:1]

    def of(self, fitted: Estimator, X: Matrix) -> Any:
        """A fitted model's response to these examples."""
        if not self.methods:
            return Unasked(fitted, X)
        method = self.method(fitted) or self.methods[:1]
        with model_errors():
            output = np.asarray(getattr(fitted, method[0])(X))
            if self.classes is None:
                return output.reshape(X.shape[0])
            seen = np.asarray(fitted.classes_)
        if method == DECISIONS:
            return self.from_decisions(output, seen)
        return self.from_probabilities(output, seen)

    def from_probabilities(self, probabilities: Array, seen: Array) -> Array:
        """The response, given the probabilities of the classes that were seen in training."""
        if self.classes is None:
            return seen[probabilities.argmax(axis=1)]
        if probabilities.shape[1:] != seen.shape or not np.isin(seen, self.classes).all():
            raise ModelError("predict_proba must give one column for each class of y")
        full = np.zeros((len(probabilities), len(self.classes)), probabilities.dtype)
        full[:, np.searchsorted(self.classes, seen)] = probabilities
        return full

    def from_decisions(self, decisions: Array, seen: Array) -> Array:
        """Likewise for a decision function, whose one column for two classes becomes two."""
        if decisions.size == len(decisions):
            decisions = np.column_stack([-decisions, decisions])
        if not np.array_equal(seen, np.asarray(self.classes)) or decisions.shape[1] != len(seen):
            raise ModelError("decision_function did not give one value for each class of y")
        return decisions


@dataclass(frozen=True)
class Unasked:
    """A fitted model and some examples, for a scorer that puts its own questions."""

    fitted: Estimator
    X: Matrix

    def __len__(self) -> int:
        return self.X.shape[0]

    def __getitem__(self, rows: slice) -> Self:
        return replace(self, X=take(self.X, rows))


def is_finite(response: Array | Unasked) -> bool:
    numbers = isinstance(response, np.ndarray) and response.dtype.kind == "f"
    return not numbers or bool(np.isfinite(np.asarray(response)).all())
