"""The one loop that fits and predicts over splits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import prod
from typing import Any, NamedTuple, Self

import numpy as np

from biasvar._engine import paths, workers
from biasvar._engine.metrics import Loss, RowLoss, check_loss
from biasvar._engine.parameters import check_sweep, seeded
from biasvar._engine.paths.job import Failure, Job
from biasvar._engine.splits import Split, make_splits, nested_order, runs_forward
from biasvar._inputs import Array, Data, Estimator, check_data, check_seed, take

# Closed-form fits on fewer numbers than this finish before a worker could be handed them.
SMALL_JOB = 10**7
Path = Callable[[Sequence[Any], Job], Iterator[Array | Failure]]


@dataclass(frozen=True)
class Scores:
    """Errors with shape (values, splits). A value that failed on any split is NaN throughout.

    `failures` maps such a value's position to the reason. With `keep=True`, `predictions[i][s]`
    and `losses[i][s]` hold value i's answers for the validation rows of split s.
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
    """Checked data, splits and a loss, on which any number of models can be compared."""

    data: Data
    splits: list[Split]
    loss: Loss
    n_jobs: int | None = None
    seed: int = 0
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
        n_jobs: int | None = None,
        random_state: int | None = 0,
    ) -> Self:
        """Check everything that can be checked without fitting."""
        data, seed = check_data(model, X, y, groups), check_seed(random_state)
        checked = check_loss(loss, model, data)
        return cls(data, make_splits(cv, data, seed), checked, n_jobs, seed)

    def prepared(self, steps: Sequence[Estimator]) -> Self:
        """The study with these transformers fitted once on each split's training rows.

        Scoring a model on the result equals scoring a pipeline of the steps and that model.
        """
        jobs = self.jobs or [self.job(t, np.concatenate([v, t])) for t, v in self.splits]
        steps = [seeded(step, self.seed) for step in steps]
        return replace(self, jobs=[paths.transformed(steps, job) for job in jobs])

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
        values = [seeded(v, self.seed) if hasattr(v, "get_params") else v for v in values]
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
            raise ValueError("Each size must fit its own preparation: use the study unprepared.")
        check_sweep(model, None, None)
        recent = order == "recent" or (order is None and runs_forward(self.splits))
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
        return replace(self, splits=splits)._score(path, sizes, shares, small)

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
        classes = data.classes if self.loss.needs_probabilities else None
        return Job(X, data.y[train], X_eval, classes, data.pairwise)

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
                    kept[1][i].append(score.losses)
        errors[:, list(failures)] = np.nan
        return Scores(errors[0], errors[1], dict(sorted(failures.items())), *kept)

    def _score_split(
        self, path: Path, values: Sequence[Any], train: bool, keep: bool
    ) -> list[_Score | Failure]:
        """Validation and training rows are predicted in one call, in that order."""
        ((rows, validation),) = self.splits
        evaluate = np.concatenate([validation, rows]) if train else validation
        y, held, classes = self.data.y[evaluate], len(validation), self.data.classes
        scores: list[_Score | Failure] = []
        job = self.jobs[0] if self.jobs else self.job(rows, evaluate)
        if self.jobs and not train:
            job = replace(job, X_eval=take(job.X_eval, slice(held)))
        for prediction in path(values, job):
            if isinstance(prediction, Failure):
                scores.append(prediction)
                continue
            losses = self.loss(y[:held], prediction[:held], classes)
            error, train_error = losses.sum() / held, 0.0
            if train:
                seen = self.loss(y[held : len(prediction)], prediction[held:], classes)
                train_error = seen.sum() / len(seen)
            if not np.isfinite(error + train_error):
                scores.append(Failure(f"the {self.loss.label} was NaN or infinite"))
                continue
            rows_kept = (prediction[:held].copy(), losses) if keep else (None, None)
            scores.append(_Score(train_error if train else np.nan, error, *rows_kept))
        return scores


def _over_sizes(
    model: Estimator, least: int, recent: bool, sizes: Sequence[int], job: Job
) -> Iterator[Array | Failure]:
    """Like `paths.over_sizes`, but a prefix shorter than `least` rows is a failure."""
    usable = [size for size in sizes if size >= least]
    for _ in range(len(sizes) - len(usable)):
        yield Failure(f"it takes {least} rows to hold every class")
    yield from paths.over_sizes(model, usable, replace(job, newest_first=recent))
