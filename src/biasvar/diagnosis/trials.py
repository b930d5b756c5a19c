"""Run every remedy on the same folds, sharing each fold's preparation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.pipeline import Pipeline
from threadpoolctl import ThreadpoolController

from biasvar._engine.metrics import LOSSES, Metric
from biasvar._engine.parameters import as_values
from biasvar._engine.study import Scores, Study
from biasvar._inputs import Array, Estimator
from biasvar.curves import Curve
from biasvar.diagnosis.families import families
from biasvar.diagnosis.preparation import Features, cleaning_steps, preparing_steps
from biasvar.diagnosis.recipes import Recipe, call, chain, changed, first_steps, with_keyword
from biasvar.diagnosis.remedies import Change, Sweep, added_steps, model_settings
from biasvar.diagnosis.settings import Setting
from biasvar.diagnosis.uncertainty import Sample

BLEND_SIZE = 3


@dataclass(frozen=True, eq=False)
class Outcome:
    """One changed model, with its answers for the rows of the `Sample`.

    `guide` ranks the other families. Under a loss on labels it is the Brier score, which luck
    moves far less; under any other loss it is the error.
    """

    name: str
    change: Change
    recipe: Recipe
    losses: Array
    error: float
    predictions: Array
    guide: float | None = None


@dataclass
class Trials:
    """The remedies for one model. Run each of `tasks()`, then read the fields."""

    model: Estimator
    study: Study
    sample: Sample
    base: Scores
    converged: bool
    outcomes: list[Outcome] = field(default_factory=list)  # the best of each remedy
    searched: list[tuple[Estimator, str | None, Any]] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    curve: Curve | None = None  # over the main setting
    _threads: ThreadpoolController = field(default_factory=ThreadpoolController)
    _members: dict[Outcome, tuple[Recipe, ...]] = field(default_factory=dict)

    def tasks(self) -> list[Callable[[], None]]:
        """Fit the preparation, and list the work that is left."""
        model = self.model
        kept = preparing_steps(model)
        before_last = len(model) - 1 if isinstance(model, Pipeline) else 0
        prepared = _after(self.study, first_steps(model, kept))
        expanded = prepared.prepared([model[kept:-1]]) if kept < before_last else prepared
        cleaning = cleaning_steps(prepared)
        clean = _after(prepared, cleaning).with_probabilities()
        features = Features.of(expanded)
        around = [
            sweep
            for sweep in added_steps(model, features)
            if kept == before_last or sweep.name != "polynomial features"
        ]
        head = (*first_steps(model, kept), *cleaning)
        return [
            *(
                partial(self._try_setting, setting, prepared, kept)
                for setting in model_settings(model, Features.of(prepared), self.converged)
            ),
            *(partial(self._try, s, expanded, first_steps(model, before_last)) for s in around),
            *(
                partial(self._try_family, s, clean, head)
                for s in families(clean.data, Features.of(clean))
            ),
            partial(self._try_blend, clean, head),
        ]

    def _try_setting(self, setting: Setting, prepared: Study, kept: int) -> None:
        model, param, values = self.model, setting.param, [*setting.simpler, *setting.richer]
        study, rest = prepared, model[kept:] if kept else model
        if param not in rest.get_params():  # a setting of the preparation itself
            study, rest = self.study, model
        main = self.curve is None and isinstance(setting.current, int | float)
        self.searched.append((model, param, values))
        scores = self._score(study, rest, param, values, train=main)
        cut, short = len(setting.simpler), param.rpartition("__")[2]
        for name, side in zip(setting.names, (range(cut), range(cut, len(values))), strict=True):
            tried = [
                self._outcome(
                    f"{name} ({_describe(short, values[i])})",
                    Change.SETTING,
                    changed(Recipe(model, "model"), param, values[i]),
                    scores,
                    i,
                )
                for i in side
                if i not in scores.failures
            ]
            if tried:
                self.outcomes.append(min(tried, key=lambda outcome: outcome.error))
            elif side:
                self.skipped.append(f"{name} ({short}): {scores.failures[side[0]]}")
        if main and not isinstance(setting.current, bool) and len(scores.failures) < len(values):
            self.curve = self._curve(short, [setting.current, *values], scores)

    def _try_family(self, sweep: Sweep, study: Study, head: tuple[Recipe, ...]) -> None:
        # On matrices this narrow, NumPy's and SciPy's thread pools only get in each other's way.
        with self._threads.limit(limits=1, user_api="blas"):
            self._try(sweep, study, head)

    def _try(self, sweep: Sweep, study: Study, head: tuple[Recipe, ...]) -> None:
        rest, param = chain(*sweep.steps).value, sweep.param
        if param and len(sweep.steps) > 1:
            param = f"{rest.steps[sweep.swept][0]}__{param}"
        values = list(sweep.values) if param else None
        whole = chain(*head, *sweep.steps).value
        step = whole.steps[len(head) + sweep.swept % len(sweep.steps)][0] if head else None
        self.searched.append((whole, f"{step}__{sweep.param}" if step and param else param, values))
        scores = self._score(study, rest, param, values, train=False)
        tried = {}
        for i, value in enumerate(sweep.values):
            if i in scores.failures:
                continue
            steps, details = list(sweep.steps), []
            if sweep.param:
                steps[sweep.swept] = with_keyword(steps[sweep.swept], sweep.param, value)
                details.append(_describe(sweep.param, value))
            if sweep.change is Change.FAMILY and self.study.metric.balanced:
                details.append("class weights")
            name = sweep.name + (f" ({', '.join(details)})" if details else "")
            outcome = self._outcome(name, sweep.change, chain(*head, *steps), scores, i)
            if sweep.change is Change.FAMILY:
                outcome = replace(outcome, guide=self._guide(study, outcome.predictions))
            tried[outcome] = tuple(steps)
        if not tried:
            self.skipped.append(f"{sweep.name}: {scores.failures[0]}")
            return
        best = min(tried, key=lambda o: o.error if o.guide is None else o.guide)
        self.outcomes.append(best)
        if best.guide is not None:
            self._members[best] = tried[best]

    def _try_blend(self, study: Study, head: tuple[Recipe, ...]) -> None:
        """Add, one at a time, the family that most improves the average. Nothing is refitted."""
        picks: list[Outcome] = []
        total: Any = 0
        while self._members and len(picks) < BLEND_SIZE:
            averages = {o: (total + o.predictions) / (len(picks) + 1) for o in self._members}
            picks.append(min(averages, key=lambda o: self._guide(study, averages[o])))
            total = total + picks[-1].predictions
        members = list(dict.fromkeys(picks))
        if len(members) < 2:
            return
        names = [member.name.partition(" (")[0] for member in members]
        named = [(name, chain(*self._members[m])) for name, m in zip(names, members, strict=True)]
        weights = [picks.count(member) for member in members]
        if study.data.classes is None:
            blend = call(VotingRegressor, named, weights=weights)
        else:
            blend = call(VotingClassifier, named, voting="soft", weights=weights)
        average, recipe = total / len(picks), chain(*head, blend)
        losses = np.concatenate([*self._losses(study.metric, average)])
        self.searched.append((recipe.value, None, None))
        name, error = f"blend ({' + '.join(names)})", self.sample.mean(losses)
        guide = self._guide(study, average)
        self.outcomes.append(Outcome(name, Change.BLEND, recipe, losses, error, average, guide))

    def _score(self, study: Study, model: Any, param: Any, values: Any, train: bool) -> Scores:
        try:
            return study.over_values(model, param, values, train=train, keep=True)
        except ValueError as refusal:  # a parameter with a familiar name but another meaning
            nothing = np.empty(0)
            return Scores(nothing, nothing, dict.fromkeys(range(len(values or [0])), str(refusal)))

    def _outcome(
        self, name: str, change: Change, recipe: Recipe, scores: Scores, i: int
    ) -> Outcome:
        losses, predictions = (
            np.concatenate(scores.losses[i]),
            np.concatenate(scores.predictions[i]),
        )
        return Outcome(name, change, recipe, losses, self.sample.mean(losses), predictions)

    def _guide(self, study: Study, predictions: Array) -> float:
        if not study.metric.by_likeliest:
            return self.sample.mean(np.concatenate([*self._losses(study.metric, predictions)]))
        y = study.data.y[self.sample.rows]
        scores = LOSSES["brier"].over(study.data.classes).losses(y, predictions)
        if study.metric.balanced:
            _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
            scores = scores * (counts.mean() / counts)[codes]
        return self.sample.mean(scores)

    def _losses(self, loss: Metric, predictions: Array) -> Iterator[Array]:
        data, start = self.study.data, 0
        for _, rows in self.study.splits:
            yield loss.losses(data.y[rows], predictions[start : start + len(rows)])
            start += len(rows)

    def _curve(self, param: str, values: list[Any], scores: Scores) -> Curve:
        """The curve over a setting, whose first value is the model's own."""
        good = [i for i in np.argsort(values) if i - 1 not in scores.failures]
        train = np.vstack([self.base.train, scores.train])[good]
        validation = np.vstack([self.base.validation, scores.validation])[good]
        return Curve.of_errors(
            as_values(values)[good], train, validation, param, self.study.metric.display
        )


def _after(study: Study, steps: tuple[Recipe, ...]) -> Study:
    return study.prepared([step.value for step in steps]) if steps else study


def _describe(param: str, value: Any) -> str:
    return f"{param}={value:g}" if isinstance(value, float) else f"{param}={value}"
