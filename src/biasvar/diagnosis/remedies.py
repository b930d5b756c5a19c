"""The remedies that keep the last step of the user's model, and add steps around it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from sklearn import ensemble, feature_selection
from sklearn.linear_model import Ridge
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from biasvar.diagnosis.anatomy import Anatomy, Steps
from biasvar.diagnosis.code import same
from biasvar.diagnosis.features import Features
from biasvar.diagnosis.settings import kind_of, own_params, parts_of

MAX_BAGGED_ROWS = 5000  # beyond this, only trees are quick enough to fit many times


class Change(IntEnum):
    """How much a remedy asks of the user, least first."""

    SETTING = 0
    STEP = 1
    FAMILY = 2
    BLEND = 3


@dataclass(frozen=True)
class Ending:
    """Steps to follow a preparation, with values to try for a hyperparameter of one."""

    name: str
    steps: Steps
    param: str | None = None
    values: tuple[Any, ...] = (None,)
    swept: int = -1  # the step that has the hyperparameter


def added_steps(anatomy: Anatomy, features: Features) -> Iterator[Ending]:
    """Remedies around the model's last step, which receives these features."""
    last, parts = anatomy.last, parts_of(anatomy.last).values()
    if not (anatomy.whole and features.numeric) or any(map(_names_columns, parts)):
        return
    if kind_of(last).unpenalized:
        steps = (StandardScaler(with_mean=not features.sparse), Ridge())
        yield Ending("more regularization", steps, "alpha", (0.01, 0.1, 1, 10, 100))
    is_ensemble, is_tree = any(kind_of(part).ensemble for part in parts), kind_of(last).tree
    if features.complete and features.width > 1:
        score = feature_selection.f_classif if features.classes else feature_selection.f_regression
        counts = {min(features.width // 2, 100), min(max(1, features.width // 5), 10)}
        kept = (max(counts),) if is_ensemble else tuple(sorted(counts))
        yield Ending("fewer features", (feature_selection.SelectKBest(score), last), "k", kept, 0)
    # Trees find products by themselves, and a fit on them all is slow.
    if features.can_square and not (anatomy.expansion or is_ensemble or is_tree or features.large):
        yield Ending("polynomial features", (*squares(), StandardScaler(), last))
    if is_tree or (features.rows <= MAX_BAGGED_ROWS and not is_ensemble):
        bagging = ensemble.BaggingClassifier if features.classes else ensemble.BaggingRegressor
        share = min(0.5, round(MAX_BAGGED_ROWS / features.rows, 3))
        size = 25 if is_tree else 6
        # Given weights, scikit-learn draws by them, and takes a share to be of their sum.
        drawn = max(1, int(share * features.rows)) if features.weighted else share
        bagged = bagging(last, size, max_samples=drawn, bootstrap=features.weighted, random_state=0)
        yield Ending("bagging", (bagged,))


def squares() -> Steps:
    """Steps that add the squares and products of the scaled features."""
    return StandardScaler(), PolynomialFeatures(2, include_bias=False)


def _names_columns(part: Any) -> bool:
    params = own_params(part)
    given = (params.get(name) for name in kind_of(part).by_column)
    return any(not (value is None or same(value, "from_dtype")) for value in given)
