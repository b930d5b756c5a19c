"""Curves and decomposition beside the peers' own functions, and beside an expert's shortcut.

Both sides get the same splits and workers, and their errors must agree. Name words on the
command line to run only the cases whose names hold them.
"""

import sys
from functools import partial

import numpy as np
from _timing import duration, header, race, row
from lightgbm import LGBMRegressor
from mlxtend.evaluate import bias_variance_decomp
from sklearn import config_context, model_selection
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Lasso, LinearRegression, Ridge, RidgeCV
from sklearn.metrics import get_scorer
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.validation import has_fit_parameter
from xgboost import XGBRegressor

import biasvar as bv

ROWS = (100, 20_000)
PENALTIES = 0.01 * 2.0 ** np.arange(12)
TREES, ROUNDS, DEGREES = list(range(3, 31, 3)), list(range(10, 101, 10)), range(1, 16)
TREE = DecisionTreeRegressor(max_depth=6, random_state=0)
LINEAR, CURVED = bv.worlds.linear(np.linspace(-1, 1, 20)), bv.worlds.friedman(5)
SCORING = "neg_mean_squared_error"


def sample(world, rows, weighted):
    """X, y, the splits, and any weights."""
    X, y = world.sample(rows, 0)
    weights = np.random.default_rng(1).uniform(0.2, 2, rows) if weighted else None
    return X, y, list(model_selection.KFold(5).split(X)), weights


def peer_errors(curve, model, X, y, weights, **options):
    """The peer's training and validation errors. Only its routing can weight the scores too."""
    if weights is None:
        return np.negative(curve(model, X, y, scoring=SCORING, **options)[-2:])
    with config_context(enable_metadata_routing=True):
        model, scoring = clone(model), get_scorer(SCORING).set_score_request(sample_weight=True)
        for step in model if isinstance(model, Pipeline) else [model]:
            if has_fit_parameter(step, "sample_weight"):
                step.set_fit_request(sample_weight=True)
        params = {"sample_weight": weights}
        return np.negative(curve(model, X, y, scoring=scoring, params=params, **options)[-2:])


def by_value(
    world, model, param, values, rows, n_jobs=None, peer=None, expert=None, weighted=False
):
    X, y, cv, weights = sample(world, rows, weighted)
    (peer_model, peer_param), options = peer or (model, param), {"cv": cv, "n_jobs": n_jobs}

    def ours():
        curve = bv.validation_curve(
            model, X, y, param=param, values=values, sample_weight=weights, **options
        )
        return curve.train, curve.validation

    sweep = partial(model_selection.validation_curve, param_name=peer_param, param_range=values)
    theirs = partial(peer_errors, sweep, peer_model, X, y, weights, **options)
    return [ours, theirs, *([partial(expert, model, X, y, cv)] if expert and not weighted else [])]


def by_size(world, model, rows, weighted=False):
    X, y, cv, weights = sample(world, rows, weighted)
    sizes = np.linspace(0.08 * rows, 0.8 * rows, 10, dtype=int)

    def ours():
        curve = bv.learning_curve(
            model, X, y, sizes=sizes, order="first", cv=cv, sample_weight=weights
        )
        return curve.train, curve.validation

    sweep = partial(model_selection.learning_curve, train_sizes=sizes)
    return [ours, partial(peer_errors, sweep, model, X, y, weights, cv=cv)]


def decomposition(world, model, rows, large_rounds=200):
    """Time only: mlxtend resamples one table, where we draw fresh rows each round."""
    train, test = world.sample(rows, 0), world.sample(500, 1)
    rounds = 200 if rows == ROWS[0] else large_rounds

    def ours():
        bv.decompose(model, world, n=rows, rounds=rounds)

    def theirs():
        bias_variance_decomp(clone(model), *train, *test, loss="mse", num_rounds=rounds)

    return [ours, theirs]


def leave_one_out(model, X, y, cv):
    """`RidgeCV` at its quickest: other splits than ours, and no training errors."""
    RidgeCV(PENALTIES).fit(X, y)


def staged(model, X, y, cv):
    for train, _ in cv:
        fitted = clone(model).set_params(n_estimators=TREES[-1]).fit(X[train], y[train])
        [(stage - y) ** 2 for stage in fitted.staged_predict(X)]


def tree_by_tree(model, X, y, cv):
    for train, _ in cv:
        fitted = clone(model).set_params(n_estimators=TREES[-1]).fit(X[train], y[train])
        np.cumsum([tree.predict(X) for tree in fitted], axis=0)


RIDGE = partial(by_value, LINEAR, Ridge(), "alpha", PENALTIES)
DEPTHS = partial(by_value, CURVED, TREE, "max_depth", [2, 4, 6, 8])


def cases():
    """Yield a name, the target ratios for small and large, and the runners for a size."""
    for name, targets, runners in weightable_cases():
        yield name, targets, runners
        yield f"{name}, weighted", targets, partial(runners, weighted=True)
    yield "ridge over 12 penalties, 2 workers", (20, 5), partial(RIDGE, n_jobs=2)
    yield "other: tree over depth, 2 workers", (1, 1), partial(DEPTHS, n_jobs=2)
    neighbours = partial(by_value, CURVED, KNeighborsRegressor(), "n_neighbors", range(1, 20, 2))
    yield "neighbours over 10 values of k", (3, 3), neighbours
    yield "ridge decomposition, 200 rounds", (10, 0), partial(decomposition, LINEAR, Ridge())
    yield "other: tree decomposition", (1, 1), partial(decomposition, CURVED, TREE, large_rounds=20)


def weightable_cases():
    yield "ridge over 12 penalties", (20, 5), partial(RIDGE, expert=leave_one_out)
    scaled = make_pipeline(StandardScaler(), Ridge())
    yield (
        "scaler and ridge over 12 penalties",
        None,
        partial(by_value, LINEAR, scaled, "ridge__alpha", PENALTIES),
    )
    lasso = partial(by_value, LINEAR, Lasso(), "alpha", PENALTIES)
    yield "lasso over 12 penalties", (3, 3), lasso
    # Without tol=0, scikit-learn drops small singular values and gives another curve.
    powers = make_pipeline(PolynomialFeatures(include_bias=False), LinearRegression(tol=0))
    sine, degree = partial(by_value, bv.worlds.sine()), "polynomialfeatures__degree"
    own = partial(sine, bv.Polynomial(), "degree", DEGREES, peer=(powers, degree))
    yield "`bv.Polynomial` over degree 1–15", (20, 10), own
    stock = make_pipeline(PolynomialFeatures(), LinearRegression())
    yield "`PolynomialFeatures` over degree 1–15", (3, 3), partial(sine, stock, degree, DEGREES)
    yield "ridge learning curve, 10 sizes", (10, 5), partial(by_size, LINEAR, Ridge())
    for name, model, expert in [
        (
            "forest",
            RandomForestRegressor(max_depth=6, max_features=2, random_state=0),
            tree_by_tree,
        ),
        ("boosting", GradientBoostingRegressor(max_features=2, random_state=0), staged),
    ]:
        runners = partial(by_value, CURVED, model, "n_estimators", TREES, expert=expert)
        yield f"{name} over 10 sizes", (3, 3), runners
    for name, model in [
        ("XGBoost", XGBRegressor(n_jobs=1)),
        ("LightGBM", LGBMRegressor(n_jobs=1, verbose=-1)),
    ]:
        runners = partial(by_value, CURVED, model, "n_estimators", ROUNDS)
        yield f"{name} over 10 to 100 rounds", (4, 4), runners
    yield "other: tree over depth", (1, 1), DEPTHS
    yield "other: tree learning curve", (1, 1), partial(by_size, CURVED, TREE)


def main():
    header("work", "rows", "ours", "peer", "speed-up", "target", "against an expert")
    for name, targets, runners in cases():
        if not all(word in name for word in sys.argv[1:]):
            continue
        for rows, target in zip(ROWS, targets or (0, 0), strict=True):
            (ours, peer, *expert), answers = race(*runners(rows))
            if answers[0] is not None:
                np.testing.assert_allclose(answers[0], answers[1], rtol=1e-6, atol=1e-9)
            goal = f"{target}×" + (", missed" if peer / ours < target else "") if target else ""
            by_hand = f"{expert[0] / ours:.2f}×" if expert else ""
            row(
                name,
                f"{rows:,}",
                duration(ours),
                duration(peer),
                f"{peer / ours:.3g}×",
                goal,
                by_hand,
            )


if __name__ == "__main__":
    main()
