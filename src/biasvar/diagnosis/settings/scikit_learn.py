"""scikit-learn's estimators. imbalanced-learn's ensembles and pipeline descend from them."""

from math import inf

from biasvar.diagnosis.settings.rules import (
    CAPACITY,
    FEW_FACTORS,
    SELECTION,
    Kind,
    Params,
    Rule,
    Setting,
    Shape,
    capacity,
    degree,
    depth,
    inverse_penalty,
    is_number,
    layers,
    needing,
    neighbours,
    penalty,
    rbf_gamma,
    rounds,
    significance,
    when,
)


def _switchable_penalty(params: Params, shape: Shape) -> Setting | None:
    """`C` where it is a number, else `alpha`. Under `penalty=None` both are ignored."""
    inverse = is_number(params.get("C"))
    rule: Rule = inverse_penalty("C") if inverse else penalty("alpha")
    if params.get("penalty", "l2") is not None:
        return rule(params, shape)
    return needing({"penalty": "l2"}, rule({"C": inf, "alpha": 0}, shape))


def _tree_depth(params: Params, shape: Shape) -> Setting | None:
    if params["max_depth"] is None:
        return Setting("max_depth", None, [2, 3, 4, 6, 9], [], CAPACITY)
    return capacity("max_depth", lambda *_: [1, 2, 3, 4, 6, 9, 13])(params, shape)


_kept_features = capacity(
    "k", lambda k, shape: [max(1, k // 4), max(1, k // 2), min(2 * k, shape.width)], SELECTION
)
_LINEAR = Kind((penalty("alpha"),), linear=True)
_SWITCHABLE = Kind((_switchable_penalty,), linear=True)
_ADABOOST = Kind((rounds("n_estimators"),), ensemble=True)
_BY_COLUMN = ("categorical_features", "monotonic_cst", "interaction_cst")

_BY_MODULE = {
    "base": {"OneToOneFeatureMixin": Kind(keeps_columns=True)},
    "compose": {
        "ColumnTransformer": Kind(picks_columns=True),
        "TransformedTargetRegressor": Kind(holds=("regressor",), transforms_target=True),
    },
    "decomposition": {"KernelPCA": Kind((rbf_gamma,))},
    "ensemble": {
        "AdaBoostClassifier": _ADABOOST,
        "AdaBoostRegressor": _ADABOOST,
        "BaseEnsemble": Kind(ensemble=True),
        "BaseForest": Kind((depth("max_depth", 6),), ensemble=True, by_column=_BY_COLUMN),
        # Here `alpha` is a quantile.
        "BaseGradientBoosting": Kind(
            (rounds("n_estimators"), depth("max_depth", 2)), ensemble=True, by_column=_BY_COLUMN
        ),
        "BaseHistGradientBoosting": Kind(
            (rounds("max_iter"), depth("max_depth", 2)),
            max_iter_is_rounds=True,
            ensemble=True,
            by_column=_BY_COLUMN,
        ),
        "_BaseHeterogeneousEnsemble": Kind(ensemble=True, holds=("estimators",)),
    },
    "feature_selection": {
        "SelectKBest": Kind((_kept_features,)),
        # Here `alpha` is the highest p-value of a feature that is kept.
        **dict.fromkeys(("SelectFdr", "SelectFpr", "SelectFwe"), Kind((significance,))),
    },
    "frozen": {"FrozenEstimator": Kind(picks_columns=True)},
    "gaussian_process": {"GaussianProcessRegressor": Kind((penalty("alpha", FEW_FACTORS),))},
    "kernel_approximation": {
        "Nystroem": Kind((rbf_gamma,), expands=True),
        "PolynomialCountSketch": Kind((degree,)),
        "RBFSampler": Kind(expands=True),
    },
    "kernel_ridge": {"KernelRidge": Kind((penalty("alpha"), rbf_gamma))},
    "linear_model": {
        "BaseSGD": _SWITCHABLE,
        "LinearModel": _LINEAR,
        "LinearRegression": Kind(linear=True, unpenalized=True),
        "LogisticRegression": _SWITCHABLE,
        "LogisticRegressionCV": Kind(linear=True),
        "_GeneralizedLinearRegressor": _LINEAR,
    },
    "model_selection": {
        "GridSearchCV": Kind(grid="param_grid"),
        "HalvingGridSearchCV": Kind(grid="param_grid"),
        "HalvingRandomSearchCV": Kind(grid="param_distributions"),
        "RandomizedSearchCV": Kind(grid="param_distributions"),
    },
    "naive_bayes": {"_BaseDiscreteNB": Kind((penalty("alpha"),))},
    "neighbors": {"NeighborsBase": Kind((neighbours,))},
    "neural_network": {
        "BaseMultilayerPerceptron": Kind(
            (penalty("alpha", FEW_FACTORS), layers("hidden_layer_sizes"))
        )
    },
    "preprocessing": {
        "FunctionTransformer": Kind(picks_columns=True),
        "PolynomialFeatures": Kind((degree,), expands=True),
        "SplineTransformer": Kind(expands=True),
    },
    "semi_supervised": {
        "BaseLabelPropagation": Kind((rbf_gamma, when("kernel", ("knn",), neighbours)))
    },
    "svm": {
        "BaseLibSVM": Kind((inverse_penalty("C", FEW_FACTORS), rbf_gamma)),
        "LinearSVC": Kind((inverse_penalty("C"),)),
        "LinearSVR": Kind((inverse_penalty("C"),)),
    },
    "tree": {"BaseDecisionTree": Kind((_tree_depth,), tree=True, by_column=_BY_COLUMN)},
}
KINDS = {
    f"sklearn.{module}.{name}": kind
    for module, kinds in _BY_MODULE.items()
    for name, kind in kinds.items()
}
