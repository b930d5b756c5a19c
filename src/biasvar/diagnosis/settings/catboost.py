"""CatBoost, which lists only the parameters that were set, and refuses two spellings of one."""

from functools import partial

from biasvar.diagnosis.settings.rules import Kind, defaulted, depth, rounds

KINDS = {
    "catboost.core.CatBoost": Kind(
        (
            defaulted(rounds, ("iterations", "n_estimators", "num_boost_round", "num_trees"), 1000),
            defaulted(partial(depth, deeper=2), ("depth", "max_depth"), 6),
        ),
        ensemble=True,
        clones=False,  # when a parameter is a list
        ignores="ignored_features",
        by_column=(
            *("cat_features", "embedding_features", "feature_weights", "ignored_features"),
            *("monotone_constraints", "text_features"),
        ),
    )
}
