"""XGBoost and LightGBM over their rounds: a shorter run is a prefix of the longest."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from biasvar._engine.estimators import lineage
from biasvar._engine.failures import model_errors
from biasvar._engine.paths.job import Job
from biasvar._engine.responses import PREDICT, PROBABILITIES
from biasvar._inputs import Array, Estimator, is_count

XGBOOST = ("xgboost.sklearn.XGBRegressor", "xgboost.sklearn.XGBClassifier")
LIGHTGBM = ("lightgbm.sklearn.LGBMRegressor", "lightgbm.sklearn.LGBMClassifier")
# Both take any keyword. These leave the earlier rounds as they are, however many follow; any
# other that is set, such as one for early stopping, makes the path step aside.
KNOWN = """
    bagging_fraction bagging_freq base_score booster boosting_type class_weight colsample_bylevel
    colsample_bynode colsample_bytree deterministic enable_categorical eval_metric
    feature_fraction feature_types feature_weights force_col_wise force_row_wise gamma grow_policy
    importance_type interaction_constraints lambda_l1 lambda_l2 learning_rate max_bin
    max_cat_threshold max_cat_to_onehot max_delta_step max_depth max_leaves metric
    min_child_samples min_child_weight min_data_in_leaf min_split_gain missing
    monotone_constraints n_estimators n_jobs num_leaves num_threads objective random_state
    reg_alpha reg_lambda scale_pos_weight seed subsample subsample_for_bin subsample_freq
    tree_method validate_parameters verbose verbosity
"""
SAMPLING = (
    "subsample",
    "bagging_fraction",
    "colsample_bytree",
    "colsample_bynode",
    "feature_fraction",
)
# How LightGBM turns a sum of trees into a prediction, by objective.
LINKS: dict[str, Callable[[Array], Array]] = {
    **dict.fromkeys(("regression", "regression_l1", "l1", "l2", "mae", "mse", "huber"), np.copy),
    **dict.fromkeys(("poisson", "gamma", "tweedie"), np.exp),
    "binary": expit,
    "multiclass": partial(softmax, axis=1),
}


def applies(model: Estimator, param: str | None) -> bool:
    if lineage(model)[0] not in XGBOOST + LIGHTGBM or param != "n_estimators":
        return False
    params = {name: value for name, value in model.get_params().items() if value is not None}
    objective = params.get("objective", "regression")
    if lineage(model)[0] in XGBOOST:
        plain = params.get("booster", "gbtree") == "gbtree" and isinstance(objective, str)
        plain = plain and objective not in ("multi:softmax", "binary:logitraw", "binary:hinge")
    else:
        plain = params["boosting_type"] == "gbdt" and objective in LINKS
    return plain and params.keys() <= set(KNOWN.split())


def over_values(
    model: Estimator, param: str | None, values: Sequence[Any], job: Job
) -> Iterator[Array | None]:
    if not all(map(is_count, values)) or job.response.method(model) not in (PREDICT, PROBABILITIES):
        return
    fitted, rounds = job.fit(model, param, max(values)), sorted(set(values))
    if _skipped_rounds(fitted, max(values)):
        return
    stages = _xgboost if lineage(model)[0] in XGBOOST else _lightgbm
    outputs = dict(zip(rounds, stages(fitted, rounds, job), strict=True))
    for value in values:
        output = outputs[value]
        if hasattr(fitted, "classes_"):
            output = np.column_stack([1 - output, output]) if output.ndim == 1 else output
            output = job.response.from_probabilities(output, fitted.classes_)
        yield output


def _skipped_rounds(fitted: Estimator, rounds: int) -> bool:
    """LightGBM keeps no tree from a round with no split, yet the next sample may allow one."""
    if lineage(fitted)[0] not in LIGHTGBM or fitted.n_iter_ == rounds:
        return False
    params = fitted.get_params()
    return any((params.get(share) or 1) < 1 for share in SAMPLING)


def _xgboost(fitted: Estimator, rounds: list[int], job: Job) -> Iterator[Array]:
    """Each stage adds its new trees to the margins so far, in XGBoost's own order and precision."""
    respond = fitted.predict_proba if hasattr(fitted, "classes_") else fitted.predict
    margin, done = None, 0
    for count in rounds:
        with model_errors():
            # All but the last tree, which is left for the call that applies the link.
            if done < count - 1:
                trees = {"iteration_range": (done, count - 1), "base_margin": margin}
                margin = fitted.predict(job.X_eval, output_margin=True, **trees)
            done = count - 1
            output = respond(job.X_eval, iteration_range=(done, count), base_margin=margin)
        yield output


def _lightgbm(fitted: Estimator, rounds: list[int], job: Job) -> Iterator[Array]:
    total: Any = 0
    built = fitted.n_iter_  # fewer than asked for, if no split was left to make
    for done, count in zip([0, *rounds], rounds, strict=False):
        if done < built:
            trees = {"start_iteration": done, "num_iteration": count - done}
            with model_errors():
                total = total + fitted.predict(job.X_eval, raw_score=True, **trees)
        yield LINKS[fitted.objective_](total)
