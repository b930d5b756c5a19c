"""Groups and seeds reach the splitters and random steps inside a model."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor, VotingRegressor
from sklearn.feature_selection import SelectKBest, mutual_info_regression
from sklearn.frozen import FrozenEstimator
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import LassoCV, Ridge
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.tree import ExtraTreeRegressor

import biasvar as bv
from biasvar._engine.seeds import seeded
from biasvar._engine.study import Study

RNG = np.random.default_rng(0)
YEARS = RNG.permutation(np.repeat(np.arange(2010, 2018), 12))
X = np.column_stack([YEARS - 2010, RNG.integers(5, size=96), RNG.normal(size=96)])
Y = RNG.normal(0, 3, 8)[YEARS - 2010] + X[:, 2] + RNG.normal(size=96)


class LatestYear:
    def split(self, X, y, groups):
        yield np.flatnonzero(groups < groups.max()), np.flatnonzero(groups == groups.max())

    def get_n_splits(self, *_, **__):
        return 1


def errors(model, X=X, y=Y, **options):
    return Study.of(model, X, y, **options).over_values(model).validation[0]


def search(cv):
    return GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [1, 4, 12]}, cv=cv)


@pytest.mark.parametrize(
    "groups", [YEARS, YEARS.tolist(), pd.Series(YEARS), YEARS.astype(str).astype("M8[Y]")]
)
@pytest.mark.parametrize("model", [Ridge(), search(LatestYear())])
def test_a_splitter_sees_the_groups_as_they_were_given(model, groups):
    past = YEARS < 2017
    extra = {"groups": YEARS[past]} if isinstance(model, GridSearchCV) else {}
    fitted = clone(model).fit(X[past], Y[past], **extra)
    expected = bv.error(Y[~past], fitted.predict(X[~past]))
    assert_allclose(errors(model, cv=LatestYear(), groups=groups), [expected])


@pytest.mark.parametrize(
    "model",
    [
        search(GroupKFold(3)),
        make_pipeline(StandardScaler(), search(GroupKFold(3))),
        LassoCV(alphas=5, cv=GroupKFold(3)),
        make_pipeline(TargetEncoder(cv=GroupKFold(3)), Ridge()),
        GridSearchCV(search(GroupKFold(2)), {"estimator__p": [1, 2]}, cv=GroupKFold(2)),
    ],
)
def test_groups_reach_an_inner_splitter(model):
    with config_context(enable_metadata_routing=True):
        options = {"cv": GroupKFold(2), "scoring": "r2"}
        expected = cross_validate(model, X, Y, params={"groups": YEARS}, **options)["test_score"]
    assert_allclose(errors(model, groups=YEARS, **options), 1 - expected)
    curve = bv.learning_curve(model, X, Y, sizes=[48], order="first", groups=YEARS, **options)
    assert_allclose(curve.validation[0], 1 - expected)


ENCODED = make_pipeline(make_column_transformer((TargetEncoder(cv=2), [0, 1])), Ridge())


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (ENCODED, Y),
        (make_pipeline(TargetEncoder(cv=2), GaussianNB()), Y > 0),
        (GridSearchCV(Ridge(), {"alpha": np.geomspace(1, 999, 9)}, cv=ShuffleSplit(1)), Y),
        (LassoCV(alphas=20, cv=KFold(2, shuffle=True)), Y),
        (GridSearchCV(make_pipeline(Ridge()), {"ridge": [ExtraTreeRegressor()]}, cv=2), Y),
    ],
)
@pytest.mark.parametrize("groups", [None, YEARS])
def test_every_random_part_follows_the_seed(model, y, groups):
    options = {"cv": GroupKFold(4).split(X, y, YEARS), "groups": groups}
    options |= {"cv": list(options["cv"]), "loss": "log" if y.dtype == bool else None}
    before = repr(model)
    first, again, other = (errors(model, y=y, random_state=seed, **options) for seed in (0, 0, 1))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)
    assert repr(model) == before


def test_a_step_has_one_seed_however_the_pipeline_is_cut():
    steps = [RBFSampler(n_components=9), RBFSampler(n_components=5), ExtraTreeRegressor()]
    study = Study.of(Ridge(), X, Y)
    whole = study.over_values(make_pipeline(*steps)).validation
    assert_array_equal(study.prepared(steps[:2]).over_values(steps[2]).validation, whole)
    assert_array_equal(
        study.prepared(steps[:1]).over_values(make_pipeline(*steps[1:])).validation, whole
    )


def test_members_get_different_seeds_and_set_seeds_stay():
    members = [
        (name, ExtraTreeRegressor(random_state=s))
        for name, s in zip("abc", (None, None, 7), strict=True)
    ]
    assert [m.random_state for _, m in seeded(VotingRegressor(members), 0).estimators] == [0, 1, 7]


def test_a_forest_gets_the_seed_itself_and_not_the_next_after_its_template_tree():
    assert seeded(RandomForestRegressor(), 3).random_state == 3


def test_a_frozen_step_is_left_as_it_is():
    sampler = RBFSampler(n_components=5).fit(X)
    frozen = errors(make_pipeline(FrozenEstimator(sampler), Ridge()), sample_weight=YEARS)
    assert_allclose(frozen, errors(Ridge(), sampler.transform(X), sample_weight=YEARS))
    assert sampler.random_state is None


def test_mutual_information_follows_the_seed():
    selector = seeded(SelectKBest(mutual_info_regression, k=1), 3).fit(X, Y)
    assert_array_equal(selector.scores_, mutual_info_regression(X, Y, random_state=3))


@pytest.mark.parametrize("scoring", ["neg_max_error", make_scorer(lambda y, p: -abs(y - p).max())])
def test_a_search_whose_scorer_takes_no_weights_ranks_without_them(scoring):
    model = GridSearchCV(Ridge(), {"alpha": [1e5, 1]}, scoring=scoring, cv=2)
    y = 5 * X[:, 2] + Y
    expected = -cross_validate(model, X, y, cv=KFold(2), scoring="neg_mean_squared_error")[
        "test_score"
    ]
    assert_allclose(errors(model, y=y, cv=KFold(2), sample_weight=np.ones(96)), expected)


def test_a_search_that_fails_gives_its_cause_and_no_traceback():
    model = GridSearchCV(Ridge(), {"alpha": [-1]}, cv=2)
    (reason,) = Study.of(model, X, Y).over_values(model).failures.values()
    assert "'alpha' parameter of Ridge" in reason
    assert "\n" not in reason
