"""Curves and decomposition beside the peers' own functions, and beside an expert's shortcut.

Both sides get the same splits and workers, and their errors must agree. Name words on the
command line to run only the cases whose names hold them.
"""

import sys
from functools import partial

import numpy as np
from _timing import duration, header, race, row
from mlxtend.evaluate import bias_variance_decomp
from sklearn import model_selection
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Lasso, LinearRegression, Ridge, RidgeCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import biasvar as bv

ROWS = (100, 20_000)
PENALTIES = 0.01 * 2.0 ** np.arange(12)
TREES = list(range(3, 31, 3))
LINEAR, CURVED = bv.worlds.linear(np.linspace(-1, 1, 20)), bv.worlds.friedman(5)
SCORING = "neg_mean_squared_error"


def sample(world, rows):
    X, y = world.sample(rows, 0)
    return X, y, list(model_selection.KFold(5).split(X))


def by_value(world, model, param, values, rows, n_jobs=None, peer=None, expert=None):
    X, y, cv = sample(world, rows)
    peer_model, peer_param = peer or (model, param)

    def ours():
        curve = bv.validation_curve(model, X, y, param=param, values=values, cv=cv, n_jobs=n_jobs)
        return curve.train, curve.validation

    def theirs():
        options = {"cv": cv, "scoring": SCORING, "n_jobs": n_jobs}
        return np.negative(
            model_selection.validation_curve(
                peer_model, X, y, param_name=peer_param, param_range=values, **options
            )
        )

    return [ours, theirs, *([partial(expert, model, X, y, cv)] if expert else [])]


def by_size(world, model, rows, n_jobs=None):
    X, y, cv = sample(world, rows)
    sizes, options = (
        np.linspace(0.08 * rows, 0.8 * rows, 10, dtype=int),
        {"cv": cv, "n_jobs": n_jobs},
    )

    def ours():
        curve = bv.learning_curve(model, X, y, sizes=sizes, order="first", **options)
        return curve.train, curve.validation

    def theirs():
        return np.negative(
            model_selection.learning_curve(
                model, X, y, train_sizes=sizes, scoring=SCORING, **options
            )[1:]
        )

    return [ours, theirs]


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


def cases():
    """Yield a name, the target ratios for small and large, and the runners for a size."""
    ridge = partial(by_value, LINEAR, Ridge(), "alpha", PENALTIES)
    yield "ridge over 12 penalties", (20, 5), partial(ridge, expert=leave_one_out)
    yield "ridge over 12 penalties, 2 workers", (20, 5), partial(ridge, n_jobs=2)
    scaled = make_pipeline(StandardScaler(), Ridge())
    yield (
        "scaler and ridge over 12 penalties",
        None,
        partial(by_value, LINEAR, scaled, "ridge__alpha", PENALTIES),
    )
    # Without tol=0, scikit-learn drops small singular values and gives another curve.
    powers = make_pipeline(PolynomialFeatures(), LinearRegression(tol=0))
    degrees = partial(by_value, bv.worlds.sine(), bv.Polynomial(), "degree", range(1, 16))
    yield (
        "polynomial degree 1–15",
        (20, 10),
        partial(degrees, peer=(powers, "polynomialfeatures__degree")),
    )
    yield "ridge learning curve, 10 sizes", (10, 5), partial(by_size, LINEAR, Ridge())
    yield "ridge decomposition, 200 rounds", (10, 0), partial(decomposition, LINEAR, Ridge())
    neighbours = partial(by_value, CURVED, KNeighborsRegressor(), "n_neighbors", range(1, 20, 2))
    yield "neighbours over 10 values of k", (3, 3), neighbours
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
    tree = DecisionTreeRegressor(max_depth=6, random_state=0)
    depths = partial(by_value, CURVED, tree, "max_depth", [2, 4, 6, 8])
    yield "other: tree over depth", (1, 1), depths
    yield "other: tree over depth, 2 workers", (1, 1), partial(depths, n_jobs=2)
    yield (
        "other: lasso over 12 penalties",
        (1, 1),
        partial(by_value, LINEAR, Lasso(), "alpha", PENALTIES),
    )
    yield "other: tree learning curve", (1, 1), partial(by_size, CURVED, tree)
    yield "other: tree decomposition", (1, 1), partial(decomposition, CURVED, tree, large_rounds=20)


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
