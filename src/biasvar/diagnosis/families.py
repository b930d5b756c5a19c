"""Other model families to try, each at a few settings. All give class probabilities."""

from collections.abc import Iterator
from typing import Any

from sklearn import ensemble, tree
from sklearn.feature_selection import SelectFromModel
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.preprocessing import MaxAbsScaler, SplineTransformer, StandardScaler

from biasvar._inputs import Array, Estimator
from biasvar.diagnosis.anatomy import Steps
from biasvar.diagnosis.features import MAX_DENSE_WIDTH, Features
from biasvar.diagnosis.remedies import Ending, squares
from biasvar.models.logistic import L1_SOLVER, PENALTY_NAME, logistic_penalty

FOREST_ROWS = 5000  # the most that one tree is grown on
LANDMARKS = 200  # examples that stand in for the whole kernel matrix
SPLINE_TERMS = 7


def families(features: Features, y: Array) -> Iterator[Ending]:
    """Those that suit complete, numeric features of this size."""
    if features.complete:
        yield from _linear_families(features, y)
        yield from _tree_families(features)


def _linear_families(features: Features, y: Array) -> Iterator[Ending]:
    """A penalized linear model, on the features as they are or expanded."""
    options = _class_weight(features)

    def ridge(name: str, steps: Steps, penalties: tuple[float, ...]) -> Ending:
        if not features.classes:
            return Ending(name, (*steps, Ridge()), "alpha", penalties)
        last = LogisticRegression(max_iter=1000, **options)
        return logistic(name, (*steps, last), penalties[-2:-1] if features.large else penalties)

    def logistic(name: str, steps: Steps, penalties: tuple[float, ...]) -> Ending:
        values = _rounded(1, [logistic_penalty(penalty)[PENALTY_NAME] for penalty in penalties])
        return Ending(name, steps, PENALTY_NAME, values)

    def lasso(name: str, steps: Steps) -> Iterator[Ending]:
        if not features.classes:
            alphas = _rounded(float(y.std()) or 1, [0.01, 0.03, 0.1])
            yield Ending(name, (*steps, Lasso()), "alpha", alphas)
        elif features.classes == 2:
            last = LogisticRegression(l1_ratio=1, solver=L1_SOLVER, random_state=0, **options)
            yield logistic(name, (*steps, last), (10, 3, 1, 0.3))

    def kernel(gamma: float) -> Steps:
        size = min(LANDMARKS, features.rows)
        return scale(), Nystroem(gamma=float(f"{gamma:.2g}"), n_components=size, random_state=0)

    scale = MaxAbsScaler if features.sparse else StandardScaler
    yield ridge("linear model", (scale(),), (0.1, 1, 10, 100))
    if not features.large:
        yield from lasso("sparse linear model", (scale(),))
    if features.can_square:
        yield ridge("quadratic model", squares(), (0.3, 3, 30))
        if not features.large:
            yield from lasso("sparse quadratic model", squares())
    if features.can_widen(SPLINE_TERMS * features.width):
        yield ridge("splines", (SplineTransformer(),), (0.01, 0.1, 1))
    if features.can_widen(max(LANDMARKS, features.width)):
        yield ridge("kernel model", kernel(0.3 / features.width), (0.003, 0.03, 0.3))
        if 2 < features.width <= 100 and not features.large:
            judge = _extra_trees(features, 15, min_samples_leaf=5)
            select = SelectFromModel(judge, threshold="0.5*mean")
            steps = (select, *kernel(min(0.15, 3 / features.width)))
            yield ridge("kernel model on fewer features", steps, (0.003, 0.03, 0.3))


def _tree_families(features: Features) -> Iterator[Ending]:
    options, task = _class_weight(features), "Classifier" if features.classes else "Regressor"
    yield Ending("forest", (_extra_trees(features, 40, min_samples_leaf=3),))
    if features.sparse or features.width > MAX_DENSE_WIDTH:
        return
    if not features.large:
        single = getattr(tree, f"DecisionTree{task}")(min_samples_leaf=3, random_state=0, **options)
        yield Ending("small tree", (single,), "max_leaf_nodes", (4, 8, 20))
    boosting = getattr(ensemble, f"HistGradientBoosting{task}")(
        learning_rate=0.15,
        max_depth=3 if features.rows < 500 else 6 if features.large else 4,
        min_samples_leaf=5,
        early_stopping=False,
        random_state=0,
        **options,
    )
    sizes = (15, 30, 60, 100, 200) if features.large else (15, 30, 60, 100)
    yield Ending("boosting", (boosting,), "max_iter", sizes)


def _extra_trees(features: Features, size: int, **options: Any) -> Estimator:
    options |= _class_weight(features)
    if features.rows > FOREST_ROWS:
        options |= {"bootstrap": True, "max_samples": FOREST_ROWS}
    forest = ensemble.ExtraTreesClassifier if features.classes else ensemble.ExtraTreesRegressor
    considered = 1.0 if features.width <= 30 else max(30, int(features.width**0.5))
    return forest(size, max_features=considered, random_state=0, **options)


def _class_weight(features: Features) -> dict[str, Any]:
    return {"class_weight": "balanced"} if features.balanced else {}


def _rounded(scale: float, factors: list[float]) -> tuple[float, ...]:
    return tuple(float(f"{scale * factor:.1g}") for factor in factors)
