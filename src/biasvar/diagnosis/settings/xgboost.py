"""XGBoost, whose wrappers hold None for a parameter at its default."""

from functools import partial

from biasvar.diagnosis.settings.rules import Kind, defaulted, depth, penalty, rounds, when

_ROUNDS = defaulted(rounds, ("n_estimators",), 100)
_TREES = (None, "gbtree", "dart")
_BY_COLUMN = ("feature_types", "feature_weights", "interaction_constraints", "monotone_constraints")
_BOOSTER = Kind(
    (
        _ROUNDS,
        when("booster", _TREES, defaulted(partial(depth, deeper=2), ("max_depth",), 6)),
        when("booster", ("gblinear",), defaulted(penalty, ("reg_lambda",), 0)),
    ),
    ensemble=True,
    by_column=_BY_COLUMN,
)
# Here `n_estimators` is the size of a forest, which adds no capacity.
_FOREST = Kind(
    (defaulted(partial(depth, deeper=6), ("max_depth",), 6),), ensemble=True, by_column=_BY_COLUMN
)

KINDS = {
    "xgboost.sklearn.XGBModel": _BOOSTER,
    "xgboost.sklearn.XGBRFClassifier": _FOREST,
    "xgboost.sklearn.XGBRFRegressor": _FOREST,
}
