"""Steps that many trials start with, fitted once on each split."""

from dataclasses import dataclass, replace
from itertools import groupby
from operator import methodcaller
from typing import Self

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyRegressor
from sklearn.preprocessing import FunctionTransformer

from biasvar._engine.failures import model_errors
from biasvar._engine.preprocessing import imputer, preprocessor
from biasvar._engine.study import Study
from biasvar._inputs import Array, Estimator
from biasvar.diagnosis.anatomy import Steps, changed
from biasvar.diagnosis.features import Features, as_frame, training_matrix
from biasvar.diagnosis.outcome import for_families
from biasvar.diagnosis.settings import kind_of, own_params, parts_of


@dataclass(frozen=True)
class Stage:
    """Some first steps, and a study in which the first `fitted` of them are done.

    Steps inside a target transform learn from another target, so each trial fits them itself.
    `view` has them done all the same, but only to show what features come out.
    """

    steps: Steps
    fitted: int
    study: Study
    view: Study
    features: Features

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls((), 0, study, study, Features.of(study))

    def after(self, steps: Steps) -> Self:
        """The stage with more steps. Raises ModelError if one cannot be fitted."""
        stage = self
        for on_target, run in groupby(steps, lambda step: kind_of(step).transforms_target):
            added, shared = tuple(run), stage.fitted == len(stage.steps) and not on_target
            stage = replace(stage, steps=(*stage.steps, *added))
            if not on_target:
                view = stage.view.prepared(added)
                stage = replace(stage, view=view, features=Features.of(view))
            if shared:
                stage = replace(stage, fitted=len(stage.steps), study=stage.view)
        return stage

    def cleaned(self, last: Estimator) -> Self:
        """The stage after doing what `last` did by itself: leave out columns, encode and impute."""
        stage = self.after(self._leaving_out(last))
        stage = stage.after(stage._cleaning())
        return replace(stage, study=for_families(stage.study))

    def target(self) -> Array:
        """The targets as the steps pass them on."""
        y = self.study.data.y
        for step in self.steps:
            if kind_of(step).transforms_target:
                alone, column = changed(step, {"regressor": DummyRegressor()}), y.reshape(-1, 1)
                with model_errors():
                    y = np.ravel(alone.fit(column, y).transformer_.transform(column))
        return y

    def _leaving_out(self, last: Estimator) -> Steps:
        ignored = [
            column
            for part in parts_of(last).values()
            for column in own_params(part).get(kind_of(part).ignores or "") or ()
        ]
        if not ignored:
            return ()
        names = getattr(training_matrix(self.view), "columns", range(self.features.width))
        kept = [i for i, name in enumerate(names) if i not in ignored and name not in ignored]
        return (ColumnTransformer([("seen", "passthrough", kept)]),)

    def _cleaning(self) -> Steps:
        features, X = self.features, training_matrix(self.view)
        if X.ndim != 2 or self.view.data.pairwise:
            return ()
        if not features.numeric:
            return (preprocessor(as_frame(X), features.classes, scale=False),)
        dense = features.sparse and features.has_room(features.width)
        return (
            *([FunctionTransformer(methodcaller("toarray"))] if dense else []),
            *([] if features.complete else [imputer()]),
        )
