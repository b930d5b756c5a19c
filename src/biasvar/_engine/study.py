"""The one loop that fits and predicts over splits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import isfinite, prod
from typing import Any, NamedTuple, Self

import numpy as np

from biasvar._engine import paths, workers
from biasvar._engine.estimators import is_estimator, unfitted
from biasvar._engine.examples import Examples
from biasvar._engine.failures import Failure, ModelError
from biasvar._engine.fitting import steps_of
from biasvar._engine.metrics import Metric, RowLoss, check_loss, weighted_mean
from biasvar._engine.parameters import check_sweep
from biasvar._engine.paths.job import Job
from biasvar._engine.routing import check_groups_reach, check_no_sampler, check_takes_weights
from biasvar._engine.scorers import Scoring, check_scoring
from biasvar._engine.seeds import seeded
from biasvar._engine.splits import Split, make_splits, nested_order, runs_forward
from biasvar._errors import InputError
from biasvar._inputs import Array, Data, Estimator, check_data, check_seed, take

# Closed-form fits on fewer numbers than this finish before a worker could be handed them.
SMALL_JOB = 10**7
Path = Callable[[Sequence[Any], Job], Iterator[Array | Failure]]


@dataclass(frozen=True)
class Scores:
    """Errors with shape (values, splits). A value that failed on any split is NaN throughout.

    `failures` maps such a value's position to the reason. With `keep=True`, `predictions[i][s]`
    is value i's response to the validation rows of split s and, if the metric has a per-row form,
    `losses[i][s]` is their losses.
    """

    train: Array
    validation: Array
    failures: dict[int, str] = field(default_factory=dict)
    predictions: list[list[Array]] = field(default_factory=list)
    losses: list[list[Array]] = field(default_factory=list)


class _Score(NamedTuple):
    train: float
    validation: float
    prediction: Array | None
    losses: Array | None


@dataclass(frozen=True)
class Study:
    """Checked data, splits and a metric, on which any number of models can be compared."""

    data: Data
    splits: list[Split]
    metric: Metric
    n_jobs: int | None = None
    seed: int = 0
    in_time: bool = False  # the splits are those of a time series
    jobs: Sequence[Job] = ()  # one a split, once `prepared`

    @classmethod
    def of(
        cls,
        model: Estimator,
        X: Any,
        y: Any,
        *,
        cv: Any = 5,
        groups: Any = None,
        loss: str | RowLoss | None = None,
        scoring: Scoring | None = None,
        sample_weight: Any = None,
        n_jobs: int | None = None,
        random_state: int | None = 0,
    ) -> Self:
        """Check everything that can be checked without fitting."""
        if loss is not None and scoring is not None:
            raise InputError("Pass either loss or scoring, but not both.")
        data, seed = check_data(model, X, y, groups, sample_weight), check_seed(random_state)
        if scoring is None:
            metric = check_loss(loss, model, data)
        else:
            metric = check_scoring(scoring, model, data)
        splits = make_splits(cv, data, seed)
        return cls(data, splits, metric, n_jobs, seed, runs_forward(splits))

    def prepared(self, steps: Sequence[Estimator]) -> Self:
        """The study with these transformers and samplers fitted once on each training set.

        Scoring a model on the result equals scoring a pipeline of the steps and that model.
        """
        if self.data.weights is not None:
            check_no_sampler(steps)
        jobs = self.jobs or (self.job(t, np.concatenate([v, t])) for t, v in self.splits)
        steps = [seeded(step, self.seed) for step in steps if step not in (None, "passthrough")]
        return replace(self, jobs=[job.after(steps) for job in jobs])

    def with_probabilities(self) -> Self:
        """The study with the same metric, but asking a classifier for its probabilities."""
        if self.data.classes is None:
            return self
        metric = self.metric.with_probabilities()
        jobs = [replace(job, response=metric.response) for job in self.jobs]
        return replace(self, metric=metric, jobs=jobs)

    def over_values(
        self,
        model: Estimator,
        param: str | None = None,
        values: Any = None,
        *,
        train: bool = True,
        keep: bool = False,
    ) -> Scores:
        """Score each value of `param`, or just the model. `train=False` skips training errors."""
        values = check_sweep(model, param, values)
        values = [seeded(v, self.seed) if is_estimator(v) else v for v in values]
        if not any(map(is_estimator, values)):  # or else the part at fault may be replaced
            self.metric.check_model(model)
        self._check_reach(model, param, values)
        if paths.has_fast_path(model, param):
            shares = 1
        elif paths.shares_steps(model, param):
            shares = workers.worker_count(self.n_jobs)
        else:
            shares = len(values)
        path = partial(paths.over_values, seeded(model, self.seed), param)
        small = self.is_small(model, param)
        return self._score(path, values, shares, small, train=train, keep=keep)

    def over_sizes(
        self, model: Estimator, sizes: Sequence[int], order: str | None = None
    ) -> Scores:
        """Score the model on nested training sets of the given sizes, in rising order."""
        if self.jobs:
            raise RuntimeError("Each size must fit its own preparation: use the study unprepared.")
        check_sweep(model, None, None)
        self._check_reach(model, None, [None])
        recent = order == "recent" or (order is None and self.in_time)
        rng, splits, least = np.random.default_rng([self.seed, 1]), [], 1
        for rows, validation in self.splits:
            if recent:
                rows = np.sort(rows)[::-1]
            elif order != "first":
                rows = nested_order(rows, self.data, rng)
            if self.data.classes is not None:
                least = max(least, np.unique(self.data.y[rows], return_index=True)[1].max() + 1)
            splits.append((rows[: max(sizes)], validation))
        shares = 1 if paths.is_closed_form(model, None) else len(sizes)
        path = partial(_over_sizes, seeded(model, self.seed), least, recent)
        small = self.is_small(model, None)
        in_time = recent or (self.in_time and order == "first")
        return replace(self, splits=splits, in_time=in_time)._score(path, sizes, shares, small)

    def is_small(self, model: Estimator, param: str | None) -> bool:
        """Whether the work is too small to be worth sending to a worker."""
        return prod(self.data.X.shape) < SMALL_JOB and paths.is_closed_form(model, param)

    def job(self, train: Array, evaluate: Array) -> Job:
        """The job of fitting some rows and predicting others."""
        data = self.data
        X_eval = take(data.X, evaluate)
        if np.array_equal(evaluate[-len(train) :], train):  # no need for a second copy
            X = take(X_eval, slice(-len(train), None))
        else:
            X = take(data.X, train)
        if data.pairwise:
            X, X_eval = take(X, train, axis=1), take(X_eval, train, axis=1)
        weights = None if data.weights is None else data.weights[train]
        groups = None if data.group_labels is None else np.asarray(data.group_labels)[train]
        examples = Examples(X, data.y[train], weights, groups, self.in_time)
        return Job(examples, X_eval, self.metric.response, data.pairwise, y_form=data.y_form)

    def _check_reach(self, model: Estimator, param: str | None, values: Sequence[Any]) -> None:
        """Refuse a model whose parts could not be given the weights or the groups."""
        if self.data.weights is None and self.data.group_labels is None:
            return
        models = [model]
        if param is not None and any(map(is_estimator, values)):
            models = [unfitted(model).set_params(**{param: value}) for value in values]
        for candidate in models:
            if self.data.weights is not None:
                check_takes_weights(candidate)
            if self.data.group_labels is not None:
                steps, last = steps_of(candidate)
                check_groups_reach([*steps, last])

    def _score(
        self,
        path: Path,
        values: Sequence[Any],
        shares: int,
        small: bool,
        train: bool = True,
        keep: bool = False,
    ) -> Scores:
        """Run the path on every split, with the values dealt out among `shares` tasks a split."""
        count, splits = len(values), range(len(self.splits))
        plan = [(s, range(i, count, shares)) for s in splits for i in range(min(shares, count))]
        alone = [replace(self, splits=[self.splits[s]], jobs=self.jobs[s : s + 1]) for s in splits]
        tasks = [
            partial(alone[s]._score_split, path, [values[i] for i in share], train, keep)
            for s, share in plan
        ]
        errors, failures = np.empty((2, count, len(splits))), dict[int, str]()
        kept: list[list[list[Any]]] = [[[] for _ in values], [[] for _ in values]]
        results = workers.run(tasks, self.n_jobs, "fitting", small)
        for (s, share), scores in zip(plan, results, strict=True):
            for i, score in zip(share, scores, strict=True):
                if isinstance(score, Failure):
                    failures.setdefault(i, score.reason)
                    continue
                errors[0, i, s], errors[1, i, s] = score.train, score.validation
                if keep:
                    kept[0][i].append(score.prediction)
                if score.losses is not None:
                    kept[1][i].append(score.losses)
        errors[:, list(failures)] = np.nan
        return Scores(errors[0], errors[1], dict(sorted(failures.items())), *kept)

    def _score_split(
        self, path: Path, values: Sequence[Any], train: bool, keep: bool
    ) -> list[_Score | Failure]:
        """Validation and training rows are predicted in one call, in that order."""
        ((rows, validation),) = self.splits
        evaluate = np.concatenate([validation, rows]) if train else validation
        y, held = self.data.y[evaluate], len(validation)
        weights = None if self.data.weights is None else self.data.weights[evaluate]
        job = self.jobs[0] if self.jobs else self.job(rows, evaluate)
        if self.jobs and not train:
            job = replace(job, X_eval=take(job.X_eval, slice(held)))

        def judge(response: Array, part: slice) -> tuple[float, Array | None]:
            given = y[part], response[part], None if weights is None else weights[part]
            losses = None if self.metric.per_row is None else self.metric.losses(*given)
            error = self.metric(*given) if losses is None else weighted_mean(losses, given[2])
            if not isfinite(error):
                raise ModelError(self._why_undefined(given[0]))
            return error, losses

        def score(response: Array) -> _Score | Failure:
            try:
                error, losses = judge(response, slice(held))
                train_error = judge(response, slice(held, len(response)))[0] if train else np.nan
            except ModelError as problem:
                return Failure(str(problem))
            kept = (response[:held].copy(), losses) if keep else (None, None)
            return _Score(train_error, error, *kept)

        return [r if isinstance(r, Failure) else score(r) for r in path(values, job)]

    def _why_undefined(self, y: Array) -> str:
        label, classes = self.metric.display.label, self.data.classes
        if classes is None or not (absent := np.setdiff1d(classes, y).tolist()):
            return f"the {label} was NaN or infinite"
        return (
            f"the {label} is undefined on a split with no example of the class {absent[0]!r}. "
            "Use fewer folds, or a loss such as 'log'"
        )


def _over_sizes(
    model: Estimator, least: int, recent: bool, sizes: Sequence[int], job: Job
) -> Iterator[Array | Failure]:
    """Like `paths.over_sizes`, but a prefix shorter than `least` rows is a failure."""
    usable = [size for size in sizes if size >= least]
    for _ in range(len(sizes) - len(usable)):
        yield Failure(f"it takes {least} examples to hold every class")
    if usable:
        yield from paths.over_sizes(model, usable, replace(job, newest_first=recent))
