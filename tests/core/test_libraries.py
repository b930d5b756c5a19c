"""Other libraries' models and frames in both curves, against scikit-learn's own curves."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from imblearn import pipeline as imbalanced
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import AdaBoostRegressor, HistGradientBoostingRegressor, VotingRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier, XGBRegressor
from xgboost.callback import EarlyStopping

import biasvar as bv
from biasvar._engine import stopping

RNG = np.random.default_rng(0)
X, KIND = RNG.normal(size=(160, 3)), RNG.choice(["a", "b", "c"], 160)
Y = np.exp(0.5 * X[:, 0] + 0.5 * (KIND == "b") + 0.3 * RNG.normal(size=160))
LABELS, WEIGHTS = (Y > 1.5).astype(int), RNG.uniform(0.1, 3, 160)
COLUMNS = {"u": X[:, 0], "v": X[:, 1], "kind": KIND}
TEXT, POLARS = pd.DataFrame(COLUMNS, RNG.permutation(160)), pl.DataFrame(COLUMNS)
CATEGORIES = TEXT.astype({"kind": "category"})
CV = list(KFold(2).split(X))
LIGHT = {"min_child_samples": 3, "min_data_per_group": 3, "verbose": -1, "n_jobs": 1}
CAT = {"thread_count": 1, "depth": 2}
QUIET_CAT = CAT | {"verbose": False, "allow_writing_files": False}
MSE = "neg_mean_squared_error"


class Module:
    def __init__(self, shrink=1.0):
        self.shrink = shrink


class Net(RegressorMixin, BaseEstimator):
    """Has skorch's habits: prefixed keywords, `**fit_params`, and one column of float32."""

    def __init__(self, module, **kwargs):
        self.module = module
        vars(self).update(kwargs)

    def get_params(self, deep=True):
        return {name: value for name, value in vars(self).items() if name[-1] != "_"}

    def set_params(self, **params):
        vars(self).update(params)
        return self

    def fit(self, X, y, **fit_params):
        assert (X.dtype, y.dtype, y.ndim, X.flags.writeable) == ("float32", "float32", 2, True)
        keywords = {k[8:]: v for k, v in vars(self).items() if k.startswith("module__")}
        self.weights_ = np.linalg.lstsq(X, y)[0] * self.module(**keywords).shrink
        return self

    def predict(self, X):
        return X @ self.weights_


def encoded(last):
    encoder = make_column_transformer((OneHotEncoder(), ["kind"]), (StandardScaler(), ["u"]))
    return make_pipeline(encoder, last)


def logged(model):
    return TransformedTargetRegressor(model, func=np.log, inverse_func=np.exp)


FLOAT32 = X.astype("float32"), Y.astype("float32")[:, None]
SMOTED = imbalanced.make_pipeline(
    StandardScaler(), SMOTE(k_neighbors=2, random_state=0), GaussianNB()
)
THINNED = imbalanced.make_pipeline(
    RandomUnderSampler(random_state=0), DecisionTreeClassifier(random_state=0)
)
SEARCH = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [1, 99]}, cv=2)
ROUNDS = "n_estimators", [2, 5]
CASES = {
    "xgboost": (XGBRegressor(n_estimators=3, n_jobs=1), X, Y, MSE, *ROUNDS),
    "xgboost, categories": (
        XGBClassifier(n_estimators=3, enable_categorical=True, n_jobs=1),
        CATEGORIES,
        LABELS,
        "neg_log_loss",
        *ROUNDS,
    ),
    "xgboost, polars": (
        XGBRegressor(n_estimators=3, n_jobs=1),
        POLARS.drop("kind"),
        Y,
        MSE,
        *ROUNDS,
    ),
    "lightgbm, categories": (LGBMRegressor(n_estimators=3, **LIGHT), CATEGORIES, Y, "r2", *ROUNDS),
    "lightgbm, named classes": (
        LGBMClassifier(n_estimators=3, **LIGHT),
        CATEGORIES,
        np.array(["low", "high"])[LABELS],
        "roc_auc",
        *ROUNDS,
    ),
    "lightgbm, a keyword": (
        LGBMRegressor(n_estimators=3, max_bin=9, **LIGHT),
        CATEGORIES,
        Y,
        MSE,
        "max_bin",
        [4, 16],
    ),
    "catboost, unset": (CatBoostRegressor(3, **QUIET_CAT), X, Y, MSE, "l2_leaf_reg", [1, 30]),
    "catboost, text": (
        CatBoostClassifier(3, cat_features=("kind",), **QUIET_CAT),
        TEXT,
        KIND,
        "neg_log_loss",
        "iterations",
        [2, 5],
    ),
    "catboost, labels": (CatBoostClassifier(3, **QUIET_CAT), X, KIND, "accuracy", "depth", [1, 3]),
    "after a sampler": (SMOTED, X, LABELS, "f1", "gaussiannb__var_smoothing", [1e-9, 1]),
    "a sampler": (SMOTED, X, LABELS, "roc_auc", "smote__k_neighbors", [1, 3]),
    "an undersampler": (
        THINNED,
        TEXT[["u", "v"]],
        LABELS,
        "accuracy",
        "decisiontreeclassifier__max_depth",
        [1, 3],
    ),
    "skorch": (Net(Module), *FLOAT32, MSE, "module__shrink", [0.5, 1]),
    "skorch in a pipeline": (
        make_pipeline(StandardScaler(), Net(Module)),
        *FLOAT32,
        "r2",
        "net__module__shrink",
        [0.5, 1],
    ),
    "a search": (SEARCH, X, Y, MSE, "estimator__ridge__fit_intercept", [True, False]),
    "a transformed target": (
        logged(encoded(Ridge())),
        TEXT,
        Y,
        MSE,
        "regressor__ridge__alpha",
        [1, 99],
    ),
    "native categories": (
        HistGradientBoostingRegressor(max_iter=3),
        CATEGORIES,
        Y,
        MSE,
        "max_iter",
        [2, 5],
    ),
    "polars categories": (
        HistGradientBoostingRegressor(max_iter=3),
        POLARS.cast({"kind": pl.Categorical}),
        pl.Series(Y),
        MSE,
        "max_iter",
        [2, 5],
    ),
    "polars text": (encoded(Ridge()), POLARS, pl.Series(Y), MSE, "ridge__alpha", [1, 99]),
    "polars numbers": (Ridge(), POLARS.drop("kind"), pl.Series(Y), MSE, "alpha", [1, 99]),
    "polars labels": (
        GaussianNB(),
        POLARS.drop("kind"),
        POLARS["kind"],
        "accuracy",
        "var_smoothing",
        [1e-9, 1],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_both_curves_agree_with_scikit_learn(case):
    model, X, y, scoring, param, values = CASES[case]
    options, top = {"cv": CV, "scoring": scoring}, 0 if scoring.startswith("neg_") else 1
    ours = bv.validation_curve(model, X, y, param=param, values=values, **options)
    theirs = model_selection.validation_curve(
        model, X, y, param_name=param, param_range=values, error_score="raise", **options
    )
    assert_allclose([ours.train, ours.validation], top - np.array(theirs), rtol=1e-5, atol=1e-7)
    ours = bv.learning_curve(model, X, y, sizes=[40, 80], order="first", **options)
    _, *theirs = model_selection.learning_curve(model, X, y, train_sizes=[40, 80], **options)
    assert_allclose([ours.train, ours.validation], top - np.array(theirs), rtol=1e-5, atol=1e-7)
    assert not hasattr(Module, "shrink")


def validation_errors(model, X=X, y=Y, **options):
    options = {"sizes": [80], "order": "first", "cv": CV} | options
    return bv.learning_curve(model, X, y, **options).validation[0]


def test_catboost_takes_a_list_of_categories_and_leaves_no_trace(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = make_pipeline("passthrough", CatBoostRegressor(3, cat_features=["kind"], **CAT))
    same = CatBoostRegressor(3, cat_features=("kind",), **QUIET_CAT)
    assert_allclose(validation_errors(model, TEXT), validation_errors(same, TEXT))
    assert (capfd.readouterr().out, list(tmp_path.iterdir())) == ("", [])
    assert "verbose" not in model[-1].get_params()


@pytest.mark.parametrize("wrap", [clone, logged, lambda m: VotingRegressor([("only", m)])])
@pytest.mark.parametrize(
    "booster",
    [
        XGBRegressor(n_estimators=3, n_jobs=1),
        LGBMRegressor(n_estimators=3, **LIGHT),
        CatBoostRegressor(3, **QUIET_CAT),
    ],
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_weights_reach_a_booster(wrap, booster):
    fits = [wrap(booster).fit(X[t], Y[t], sample_weight=WEIGHTS[t]) for t, _ in CV]
    pairs = zip(fits, CV, strict=True)
    expected = [
        mean_squared_error(Y[v], f.predict(X[v]), sample_weight=WEIGHTS[v]) for f, (_, v) in pairs
    ]
    assert_allclose(validation_errors(wrap(booster), sample_weight=WEIGHTS), expected, rtol=1e-6)


@pytest.mark.parametrize(("model", "name"), [(SMOTED, "SMOTE"), (Net(Module), "Net")])
def test_a_part_that_would_drop_the_weights_is_refused(model, name):
    with pytest.raises(ValueError, match=f"^{name} takes no sample_weight"):
        validation_errors(model, y=LABELS, sample_weight=WEIGHTS)


def test_a_misspelled_keyword_is_refused_though_the_constructor_would_take_it():
    with pytest.raises(ValueError, match="Did you mean 'num_leaves'"):
        bv.validation_curve(LGBMRegressor(), X, Y, param="num_leafs", values=[3])
    with pytest.raises(ValueError, match="no hyperparameter 'module__shrunk'"):
        bv.validation_curve(Net(Module), X, Y, param="module__shrunk", values=[3])


def test_a_lazy_frame_is_refused():
    with pytest.raises(TypeError, match="collect"):
        validation_errors(Ridge(), POLARS.lazy())


STOPPERS = [
    XGBRegressor(n_estimators=300, early_stopping_rounds=3, n_jobs=1),
    XGBRegressor(n_estimators=300, callbacks=[EarlyStopping(rounds=3)], n_jobs=1),
    LGBMRegressor(n_estimators=300, early_stopping_round=3, **LIGHT),
    CatBoostRegressor(300, learning_rate=0.5, early_stopping_rounds=3, **CAT),
]


@pytest.fixture
def held_out(monkeypatch):
    """Each pair of examples to fit and stopping set, as it is cut."""
    cuts, cut = [], stopping.hold_out
    monkeypatch.setattr(stopping, "hold_out", lambda *given: cuts.append(cut(*given)) or cuts[-1])
    return cuts


@pytest.mark.parametrize("booster", STOPPERS)
@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize(
    "wrap",
    [
        clone,
        lambda m: make_pipeline(StandardScaler(), m),
        logged,
        lambda m: GridSearchCV(m, {}, cv=2, scoring="r2"),
    ],
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_booster_stops_early_wherever_it_sits(booster, weights, wrap):
    model = wrap(booster)
    param = "iterations" if isinstance(booster, CatBoostRegressor) else "n_estimators"
    param = next(name for name in model.get_params() if name.endswith(param))
    curve = bv.validation_curve(
        model, X, Y, param=param, values=[150, 300], cv=CV[:1], sample_weight=weights
    )
    assert_array_equal(*curve.train)
    assert curve.train.min() > 0.003  # 300 rounds leave far less


def test_the_stopping_set_is_a_fifth_of_the_training_examples_and_is_not_fitted(held_out):
    errors = validation_errors(STOPPERS[0], sample_weight=WEIGHTS)
    for (kept, held), (train, rows), error in zip(held_out, CV, errors, strict=True):
        assert (len(held.y), sorted([*kept.y, *held.y])) == (16, sorted(Y[train]))
        stop = {"eval_set": [(held.X, held.y)], "sample_weight_eval_set": [held.weights]}
        fit = clone(STOPPERS[0]).fit(kept.X, kept.y, sample_weight=kept.weights, **stop)
        expected = mean_squared_error(Y[rows], fit.predict(X[rows]), sample_weight=WEIGHTS[rows])
        assert error == pytest.approx(expected)


def test_the_stopping_set_keeps_to_groups_and_to_time(held_out):
    bv.learning_curve(STOPPERS[0], X, Y, sizes=[40], cv=2, groups=np.arange(160) % 20)
    assert [set(kept.groups) & set(held.groups) for kept, held in held_out] == [set(), set()]
    held_out.clear()
    bv.learning_curve(STOPPERS[0], X, np.arange(160), sizes=[40], cv=TimeSeriesSplit(2))
    assert [held.y[0] - kept.y.max() for kept, held in held_out] == [1, 1]


@pytest.mark.parametrize(
    "booster",
    [
        XGBClassifier(early_stopping_rounds=3, enable_categorical=True, n_jobs=1),
        LGBMClassifier(early_stopping_round=3, **LIGHT),
        CatBoostClassifier(30, early_stopping_rounds=3, cat_features=["kind"], **CAT),
    ],
)
def test_the_stopping_set_has_each_class_and_nothing_from_a_sampler(held_out, booster):
    model = imbalanced.make_pipeline(RandomOverSampler(), booster)
    assert validation_errors(model, CATEGORIES, LABELS, scoring="roc_auc").max() < 0.35
    for (_, held), (train, _) in zip(held_out, CV, strict=True):
        assert len(held.y) == 16
        assert held.y.sum() == pytest.approx(LABELS[train].sum() / 5, abs=1)


@pytest.mark.parametrize("names", [["no", "yes"], [1, 2], [-1, 1]])
@pytest.mark.parametrize(
    "booster",
    [
        LGBMClassifier(early_stopping_rounds=3, **LIGHT),
        CatBoostClassifier(50, learning_rate=0.5, early_stopping_rounds=3, **CAT),
    ],
)
def test_the_spelling_of_labels_does_not_move_the_stop(booster, names):
    options = {"loss": "log", "sample_weight": WEIGHTS}
    expected = validation_errors(booster, y=LABELS, **options)
    assert_allclose(validation_errors(booster, y=np.array(names)[LABELS], **options), expected)


GROUPS = np.arange(160) % 20


@pytest.mark.parametrize("booster", [STOPPERS[0], *STOPPERS[2:]])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("wrap", [logged, lambda m: GridSearchCV(m, {}, cv=GroupKFold(2))])
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_wrapped_booster_stops_on_whole_groups(held_out, booster, weights, wrap):
    bv.learning_curve(wrap(booster), X, Y, sizes=[80], cv=2, groups=GROUPS, sample_weight=weights)
    assert held_out
    group_of = dict(zip(X[:, 0], GROUPS, strict=True))
    for cut in held_out:
        kept, held = ({group_of[x] for x in side.X[:, 0]} for side in cut)
        assert not kept & held


def test_a_search_may_set_a_booster_to_stop(held_out):
    plain, grid = XGBRegressor(n_estimators=300, n_jobs=1), {"early_stopping_rounds": [3]}
    assert_allclose(
        validation_errors(GridSearchCV(plain, grid, cv=2)), validation_errors(STOPPERS[0])
    )
    held_out.clear()
    grid = {"early_stopping_rounds": [None], "n_estimators": [3]}
    validation_errors(GridSearchCV(plain, grid, cv=2))
    assert not held_out


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (
            imbalanced.make_pipeline(SMOTE(), GridSearchCV(GaussianNB(), {}, cv=GroupKFold(2))),
            "SMOTE returns examples without groups",
        ),
        (AdaBoostRegressor(STOPPERS[0], n_estimators=1), "cannot hold out whole groups"),
    ],
)
def test_groups_that_cannot_arrive_are_refused_with_the_cause(model, cause):
    with pytest.raises(ValueError, match=cause):
        bv.learning_curve(model, X, LABELS, sizes=[80], cv=2, groups=GROUPS)


@pytest.mark.parametrize("last", [AdaBoostRegressor(n_estimators=2), CatBoostRegressor(2, **CAT)])
def test_weights_that_cannot_be_routed_are_refused_with_the_cause(last):
    with pytest.raises(ValueError, match=f"^Weights cannot reach .* {type(last).__name__} does"):
        validation_errors(logged(make_pipeline(StandardScaler(), last)), sample_weight=WEIGHTS)
    validation_errors(make_pipeline(StandardScaler(), logged(last)), sample_weight=WEIGHTS)


def test_a_network_inside_a_search_gets_y_as_it_was_given():
    data = X.astype("float32"), Y.astype("float32")[:, None]
    search = GridSearchCV(Net(Module), {"module__shrink": [1.0]}, cv=2)
    assert_allclose(validation_errors(search, *data), validation_errors(Net(Module), *data))
