"""Training and validation error against a hyperparameter, or against the number of examples."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.exceptions import FitFailedWarning

from biasvar._engine.failures import ModelError
from biasvar._engine.metrics import RowLoss
from biasvar._engine.parameters import as_values, check_sweep, describe
from biasvar._engine.scorers import Scoring
from biasvar._engine.splits import usual_rows
from biasvar._engine.study import Scores, Study
from biasvar._errors import InputError
from biasvar._inputs import Estimator, Matrix, check_count
from biasvar.curves.result import SIZE, Curve

ORDERS = (None, "shuffled", "recent", "first")


def validation_curve(
    model: Estimator,
    X: Matrix,
    y: Any,
    *,
    param: str,
    values: Any,
    cv: Any = 5,
    groups: Any = None,
    loss: str | RowLoss | None = None,
    scoring: Scoring | None = None,
    sample_weight: Any = None,
    n_jobs: int | None = None,
    random_state: int | None = 0,
) -> Curve:
    """Training and validation error for each value of one hyperparameter.

    A value whose fit fails on any split is left out, with a warning and a note that say why.

    Parameters
    ----------
    model : estimator or pipeline
        Copied, never changed.
    X, y : array, DataFrame or sparse matrix; one target each
        Paired by position.
    param, values : str, sequence
        The hyperparameter as `set_params` names it, and the values to try.
    cv : int, splitter or list of index pairs
        An integer makes shuffled folds, stratified for a classifier, with `groups` kept whole.
    groups : array, optional
        Examples with one label never straddle training and validation.
    loss : str or function, optional
        As for `error`. The default is ``"squared"``, or ``"zero_one"`` for a classifier.
    scoring : str or scorer, optional
        Any scikit-learn scorer, in place of `loss`. The curve still holds errors: a negated loss
        is negated back, a score whose best is 1 becomes 1 − score, and any other is negated.
    sample_weight : array, optional
        One weight an example, for every fit and every score.
    n_jobs : int, optional
        Workers, through joblib. The answer does not depend on it.
    random_state : int
        Seeds the splits, and the model if it has no seed of its own.

    Examples
    --------
    >>> import biasvar as bv
    >>> X, y = bv.worlds.polynomial([0, 1, 2], noise_sd=0.1).sample(60, rng=0)
    >>> validation_curve(bv.Polynomial(), X, y, param="degree", values=[1, 2, 15]).best
    2
    """
    study = Study.of(
        model,
        X,
        y,
        cv=cv,
        groups=groups,
        loss=loss,
        scoring=scoring,
        sample_weight=sample_weight,
        n_jobs=n_jobs,
        random_state=random_state,
    )
    values = check_sweep(model, param, values)
    return _curve(study, study.over_values(model, param, values), param, values, [])


def learning_curve(
    model: Estimator,
    X: Matrix,
    y: Any,
    *,
    sizes: Any = None,
    order: str | None = None,
    cv: Any = 5,
    groups: Any = None,
    loss: str | RowLoss | None = None,
    scoring: Scoring | None = None,
    sample_weight: Any = None,
    n_jobs: int | None = None,
    random_state: int | None = 0,
) -> Curve:
    """Training and validation error for nested training sets of growing size.

    The other parameters are those of `validation_curve`.

    Parameters
    ----------
    sizes : sequence of int, optional
        Numbers of examples. The default is up to eight, in equal ratios, from a tenth of the
        training set to all of it. Of the splits of a time series, only those long enough for the
        largest size are used, which by default is the later half.
    order : {"shuffled", "recent", "first"}, optional
        Which training examples a size takes. The default is ``"recent"`` for the splits of a
        time series, and ``"shuffled"`` otherwise: groups arrive whole, and every
        subset holds every class.

    Examples
    --------
    >>> import biasvar as bv
    >>> X, y = bv.worlds.sine().sample(200, rng=0)
    >>> learning_curve(bv.Polynomial(5), X, y, sizes=[10, 40, 160]).validation.shape
    (3, 5)
    """
    if order not in ORDERS:
        raise InputError(f"order must be one of {ORDERS}, not {order!r}.")
    study = Study.of(
        model,
        X,
        y,
        cv=cv,
        groups=groups,
        loss=loss,
        scoring=scoring,
        sample_weight=sample_weight,
        n_jobs=n_jobs,
        random_state=random_state,
    )
    return curve_over_sizes(study, model, sizes, order)


def curve_over_sizes(
    study: Study, model: Estimator, sizes: Any = None, order: str | None = None
) -> Curve:
    """The learning curve of a model in a study."""
    lengths = sorted(len(train) for train, _ in study.splits)
    if sizes is None:
        most = usual_rows(study.splits, study.in_time)
        least = max(most // 10, 5, 0 if study.data.classes is None else len(study.data.classes))
        sizes = np.geomspace(min(least, most), most, 8).round().astype(int)
    if np.ndim(sizes) != 1 or not len(sizes):
        raise InputError(f"sizes must list at least one number of examples, not {sizes!r}.")
    # Whole floats, as from np.linspace, are counts too; 1.0 is more likely a fraction.
    counts = (int(s) if s > 1 and s % 1 == 0 else s for s in np.asarray(sizes).tolist())
    sizes = sorted({check_count(size, "Each of sizes, a number of examples,") for size in counts})
    if sizes[-1] > (most := lengths[-1] if study.in_time else lengths[0]):
        raise InputError(
            f"The size {sizes[-1]} is more than the {most} training examples of a split."
        )
    usable, notes = [split for split in study.splits if len(split[0]) >= sizes[-1]], []
    if len(usable) < len(lengths):
        notes.append(
            f"Only the {len(usable)} of {len(lengths)} splits with at least {sizes[-1]} "
            "training examples were used."
        )
    study = replace(study, splits=usable)
    return _curve(study, study.over_sizes(model, sizes, order), SIZE, sizes, notes)


def _curve(study: Study, scores: Scores, param: str, values: list[Any], notes: list[str]) -> Curve:
    name = "size" if param == SIZE else param
    failed = [f"{describe(name, values[i])} failed: {why}" for i, why in scores.failures.items()]
    if len(failed) == len(values):
        raise ModelError(f"No fit succeeded on every split. {failed[-1]}")
    left_out = [f"Left out, because {failure}" for failure in failed]
    if left_out:
        warnings.warn("\n".join(left_out), FitFailedWarning, stacklevel=3)
    good = [i for i in range(len(values)) if i not in scores.failures]
    return Curve.of_errors(
        as_values([values[i] for i in good]),
        scores.train[good],
        scores.validation[good],
        param,
        study.metric.display,
        (*notes, *left_out),
    )
