"""LightGBM, where any other spelling of the rounds overrides `n_estimators`."""

from biasvar.diagnosis.settings.rules import Kind, defaulted, depth, rounds, when

_ROUNDS = (
    *("n_estimators", "max_iter", "n_iter", "nrounds", "num_boost_round", "num_iteration"),
    *("num_round", "num_rounds", "num_tree", "num_trees", "num_iterations"),
)

KINDS = {
    "lightgbm.sklearn.LGBMModel": Kind(
        (
            when("boosting_type", ("gbdt", "dart", "goss"), defaulted(rounds, _ROUNDS, 100)),
            depth("max_depth", 2),
        ),
        max_iter_is_rounds=True,
        ensemble=True,
        by_column=("categorical_feature", "interaction_constraints", "monotone_constraints"),
    )
}
