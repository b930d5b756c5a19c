"""Whether a target holds quantities or classes."""

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.base import is_classifier
from sklearn.ensemble import ExtraTreesClassifier

from biasvar._engine.metrics import find_loss
from biasvar._engine.preprocessing import preprocessor
from biasvar._errors import InputError
from biasvar._inputs import Estimator
from biasvar.table.options import Options

CODE_SPAN = 10  # whole numbers no further apart than this may be class codes
MAX_CLASSES = 100
QUICK_EXAMPLES = 2000
LARGEST = 1e30  # trees work in single precision
# Set on simulated ratings and unordered classes.
CLEAR_SIGNAL = 3  # standard errors
BEYOND_CHANCE = 0.2  # share of the signal


def check_target(y: pd.Series) -> None:
    """Refuse a target that no model could learn."""
    if y.nunique() == 1:
        only = f"{y.iloc[0]:g}" if y.dtype.kind == "f" else repr(y.iloc[0])
        raise InputError(f"The target {y.name!r} has only one class or value, {only}.")
    if y.dtype.kind == "M":
        raise InputError(f"The target {y.name!r} holds dates, but must hold numbers or classes.")


def asked_task(options: Options, model: Estimator | None) -> tuple[str, str] | None:
    """The task that the flags or the user's own model call for, if any, and the reason."""
    if options.task:
        return options.task, "as asked"
    if model is not None:
        classify, source = is_classifier(model), type(model).__name__
    elif options.loss:
        classify, source = find_loss(options.loss).for_classes, f"--loss {options.loss}"
    elif options.scoring in metrics.get_scorer_names():
        home = metrics.get_scorer(options.scoring)._score_func.__module__
        classify, source = home != metrics.r2_score.__module__, f"--scoring {options.scoring}"
    else:
        return None
    return "classification" if classify else "regression", f"as {source} implies"


def choose_task(X: pd.DataFrame, y: pd.Series, asked: tuple[str, str] | None) -> tuple[str, str]:
    """The task that is asked for or else suggested, and the reason for it."""
    task, why = asked or _suggested(X, y)
    if task == "regression" and y.dtype.kind != "f":
        raise InputError(f"Regression, {why}, needs numbers, but {y.name!r} holds {y.iloc[0]!r}.")
    if task == "classification" and y.nunique() > min(MAX_CLASSES, len(y) / 2):
        cure = (
            f", {why}" if asked else ": choose another, or pass it to --numeric if it holds numbers"
        )
        raise InputError(
            f"The target {y.name!r} has {y.nunique():,} different values in {len(y):,} examples, "
            f"too many to be classes{cure}."
        )
    return task, why


def _suggested(X: pd.DataFrame, y: pd.Series) -> tuple[str, str]:
    distinct = y.nunique()
    if y.dtype.kind != "f":
        return "classification", f"which holds {distinct:,} labels"
    if distinct > 2 and ((y % 1 != 0).any() or y.max() - y.min() > CODE_SPAN):
        return "regression", f"which holds {distinct:,} different numbers"
    values = f"{distinct} values, {y.min():g} to {y.max():g}"
    if distinct > 2 and order_matters(X, y):
        return "regression", f"since a quick fit finds the signal in the order of its {values}"
    return "classification", f"whose {values}, look like class codes"


def order_matters(X: pd.DataFrame, y: pd.Series) -> bool:
    """Whether most of what the features say of k values is how high or low they are.

    A forest that knows no order predicts each value's probability. That signal has k − 1
    directions, of which "higher or lower" is one; among class codes it gets no more than its share.
    """
    rows = np.random.default_rng(0).permutation(len(y))[:QUICK_EXAMPLES]
    X, target = X.iloc[rows], y.to_numpy()[rows]
    values, codes, counts = np.unique(target, return_inverse=True, return_counts=True)
    if len(values) < 3:
        return False
    forest = ExtraTreesClassifier(
        60,
        min_samples_leaf=max(5, len(rows) // 40),
        max_features=0.5,
        bootstrap=True,
        oob_score=True,
        random_state=0,
    )
    features = preprocessor(X, len(values), scale=False).fit_transform(X, codes)
    features = features.clip(-LARGEST, LARGEST)
    probabilities = forest.fit(features, codes).oob_decision_function_
    height = (values - target.mean()) / target.std()
    predicted = probabilities @ height
    in_order = np.mean(predicted * height[codes])
    in_all = (probabilities[np.arange(len(rows)), codes] / counts[codes]).sum() - 1
    clear = in_order > CLEAR_SIGNAL * predicted.std() / np.sqrt(len(rows))
    return bool(clear and in_order > (1 / (len(values) - 1) + BEYOND_CHANCE) * in_all)
