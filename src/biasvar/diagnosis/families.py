"""Other model families to try, each at a few settings. All give class probabilities."""

from collections.abc import Iterator
from typing import Any

from sklearn import ensemble, tree
from sklearn.feature_selection import SelectFromModel
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.preprocessing import MaxAbsScaler, SplineTransformer, StandardScaler

from biasvar._inputs import Data
from biasvar.diagnosis.preparation import MAX_DENSE_WIDTH, Features
from biasvar.diagnosis.recipes import Recipe, call
from biasvar.diagnosis.remedies import Change, Sweep, squares
from biasvar.models.logistic import L1_SOLVER, PENALTY_NAME, logistic_penalty

FOREST_ROWS = 5000  # the most that one tree is grown on
LANDMARKS = 200  # rows that stand in for the whole kernel matrix
SPLINE_TERMS = 7


def families(data: Data, features: Features) -> Iterator[Sweep]:
    """Those that suit complete, numeric features of this size."""
    if features.complete:
        yield from _linear_families(data, features)
        yield from _tree_families(data, features)


def _linear_families(data: Data, features: Features) -> Iterator[Sweep]:
    """A penalised linear model, on the features as they are or expanded."""
    options: dict[str, Any] = {"class_weight": "balanced"} if features.balanced else {}

    def ridge(name: str, steps: tuple[Recipe, ...], penalties: tuple[float, ...]) -> Sweep:
        if data.classes is None:
            return Sweep(name, Change.FAMILY, (*steps, call(Ridge)), "alpha", penalties)
        last = call(LogisticRegression, max_iter=1000, **options)
        return logistic(name, (*steps, last), penalties[-2:-1] if features.large else penalties)

    def logistic(name: str, steps: tuple[Recipe, ...], penalties: tuple[float, ...]) -> Sweep:
        values = _rounded(1, [logistic_penalty(penalty)[PENALTY_NAME] for penalty in penalties])
        return Sweep(name, Change.FAMILY, steps, PENALTY_NAME, values)

    def lasso(name: str, steps: tuple[Recipe, ...]) -> Iterator[Sweep]:
        if data.classes is None:
            alphas = _rounded(float(data.y.std()) or 1, [0.01, 0.03, 0.1])
            yield Sweep(name, Change.FAMILY, (*steps, call(Lasso)), "alpha", alphas)
        elif len(data.classes) == 2:
            last = call(LogisticRegression, l1_ratio=1, solver=L1_SOLVER, random_state=0, **options)
            yield logistic(name, (*steps, last), (10, 3, 1, 0.3))

    def kernel(gamma: float) -> tuple[Recipe, Recipe]:
        size = min(LANDMARKS, features.rows)
        return scale, call(Nystroem, gamma=float(f"{gamma:.2g}"), n_components=size, random_state=0)

    scale = call(MaxAbsScaler if features.sparse else StandardScaler)
    yield ridge("linear model", (scale,), (0.1, 1, 10, 100))
    if not features.large:
        yield from lasso("sparse linear model", (scale,))
    if features.can_square:
        yield ridge("quadratic model", squares(), (0.3, 3, 30))
        if not features.large:
            yield from lasso("sparse quadratic model", squares())
    if features.can_widen(SPLINE_TERMS * features.width):
        yield ridge("splines", (call(SplineTransformer),), (0.01, 0.1, 1))
    if features.can_widen(max(LANDMARKS, features.width)):
        yield ridge("kernel model", kernel(0.3 / features.width), (0.003, 0.03, 0.3))
        if 2 < features.width <= 100 and not features.large:
            judge = _extra_trees(data, features, 15, min_samples_leaf=5)
            select = call(SelectFromModel, judge, threshold="0.5*mean")
            steps = (select, *kernel(min(0.15, 3 / features.width)))
            yield ridge("kernel model on fewer features", steps, (0.003, 0.03, 0.3))


def _tree_families(data: Data, features: Features) -> Iterator[Sweep]:
    options = {"class_weight": "balanced"} if features.balanced else {}
    classify = data.classes is not None
    forest = _extra_trees(data, features, 40, min_samples_leaf=3)
    yield Sweep("forest", Change.FAMILY, (forest,))
    if features.sparse or features.width > MAX_DENSE_WIDTH:
        return
    if not features.large:
        kind = tree.DecisionTreeClassifier if classify else tree.DecisionTreeRegressor
        single = call(kind, min_samples_leaf=3, random_state=0, **options)
        yield Sweep("small tree", Change.FAMILY, (single,), "max_leaf_nodes", (4, 8, 20))
    boosting = call(
        getattr(ensemble, f"HistGradientBoosting{'Classifier' if classify else 'Regressor'}"),
        learning_rate=0.15,
        max_depth=3 if features.rows < 500 else 6 if features.large else 4,
        min_samples_leaf=5,
        early_stopping=False,
        random_state=0,
        **options,
    )
    sizes = (15, 30, 60, 100, 200) if features.large else (15, 30, 60, 100)
    yield Sweep("boosting", Change.FAMILY, (boosting,), "max_iter", sizes)


def _extra_trees(data: Data, features: Features, size: int, **options: Any) -> Recipe:
    if features.balanced:
        options["class_weight"] = "balanced"
    if features.rows > FOREST_ROWS:
        options |= {"bootstrap": True, "max_samples": FOREST_ROWS}
    kind = ensemble.ExtraTreesRegressor if data.classes is None else ensemble.ExtraTreesClassifier
    considered = 1.0 if features.width <= 30 else max(30, int(features.width**0.5))
    return call(kind, size, max_features=considered, random_state=0, **options)


def _rounded(scale: float, factors: list[float]) -> tuple[float, ...]:
    return tuple(float(f"{scale * factor:.1g}") for factor in factors)
