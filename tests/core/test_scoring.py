"""Scorers and weights give scikit-learn's numbers, as errors."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context, metrics
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    AdaBoostRegressor,
    BaggingRegressor,
    GradientBoostingClassifier,
    RandomForestClassifier,
    VotingRegressor,
)
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

import biasvar as bv
from biasvar._engine.study import Study

RNG = np.random.default_rng(0)
X = RNG.normal(size=(90, 3))
AMOUNTS = np.exp(0.5 * X[:, 0] + 0.3 * RNG.normal(size=90))
TWO, THREE = (np.digitize(X[:, 0] + RNG.normal(size=90), cuts) for cuts in ([0.4], [-0.5, 0.5]))
WEIGHTS = RNG.integers(0, 4, 90).astype(float)
CV = list(StratifiedKFold(2, shuffle=True, random_state=0).split(X, THREE))
NAMES = [name for name in metrics.get_scorer_names() if not name.endswith("_samples")]
FOR_AMOUNTS = [
    n for n in NAMES if n.endswith(("_error", "_deviance", "r2", "variance", "error_score"))
]
NO_BEST_OF_ONE = ("mutual_info_score", "positive_likelihood_ratio")


def scores_by_hand(model, y, scorer, weights=None, cv=CV):
    """Scikit-learn's training and validation scores, with shape (2, splits)."""

    def extra(rows):
        return {} if weights is None else {"sample_weight": weights[rows]}

    fits = [clone(model).fit(X[train], y[train], **extra(train)) for train, _ in cv]
    pairs = zip(fits, cv, strict=True)
    return np.transpose([[scorer(f, X[r], y[r], **extra(r)) for r in split] for f, split in pairs])


def both_curves(model, y, param, X=X, **options):
    """The errors of the model as it is, from each curve."""
    value = model.get_params()[param]
    a = bv.validation_curve(model, X, y, param=param, values=[value], cv=CV, **options)
    b = bv.learning_curve(model, X, y, sizes=[45], order="first", cv=CV, **options)
    assert_allclose([a.train, a.validation], [b.train, b.validation], atol=1e-9)
    return np.vstack([a.train, a.validation])


@pytest.mark.parametrize("name", NAMES)
def test_every_named_scorer_agrees_with_scikit_learn(name):
    scorer = metrics.get_scorer(name)
    many = name.startswith(("top_k", "roc_auc_ov")) or name.endswith(("macro", "weighted"))
    model, y, param = GaussianNB(), THREE if many else TWO, "var_smoothing"
    if name in FOR_AMOUNTS:
        model, y, param = PoissonRegressor(), AMOUNTS, "alpha"
    top = 0 if name.startswith("neg_") or name in NO_BEST_OF_ONE else 1
    errors = both_curves(model, y, param, scoring=name)
    assert_allclose(errors, top - scores_by_hand(model, y, scorer), atol=1e-12)
    if scorer._accept_sample_weight() and "ovo" not in name:
        errors = both_curves(model, y, param, scoring=name, sample_weight=WEIGHTS)
        assert_allclose(errors, top - scores_by_hand(model, y, scorer, WEIGHTS), atol=1e-12)


@pytest.mark.parametrize(
    ("model", "param"),
    [
        (SVC(), "C"),
        (GradientBoostingClassifier(n_estimators=3, random_state=0), "n_estimators"),
        (RandomForestClassifier(3, random_state=0), "n_estimators"),
    ],
)
@pytest.mark.parametrize("positive", ["no", "yes"])
def test_rankings_use_the_response_and_the_class_that_scikit_learn_would(model, param, positive):
    def mean_response(y, response, pos_label=None):
        return response[y == pos_label].mean() / 100

    y, methods = np.array(["yes", "no"])[TWO], ("decision_function", "predict_proba")
    for function, top in ((metrics.average_precision_score, 1), (mean_response, 0)):
        scorer = metrics.make_scorer(function, response_method=methods, pos_label=positive)
        errors = both_curves(model, y, param, scoring=scorer)
        assert_allclose(errors, top - scores_by_hand(model, y, scorer), atol=1e-12)


def test_the_rarer_of_two_named_classes_is_positive_and_the_label_says_so():
    y = np.array(["ok", "fraud"])[TWO]
    curve = bv.learning_curve(GaussianNB(), X, y, sizes=[45], cv=CV, scoring="f1")
    assert curve.display.label == "F1 for fraud"
    expected = scores_by_hand(GaussianNB(), TWO, metrics.get_scorer("f1"))[1]
    assert_allclose(curve.validation[0], 1 - expected)


def test_a_function_of_the_model_is_handed_the_whole_pipeline():
    def scorer(model, X, y):
        return model.score(X, y) - np.abs(model["ridge"].coef_).sum()

    model = make_pipeline(StandardScaler(), Ridge())
    errors = both_curves(model, AMOUNTS, "ridge__alpha", scoring=scorer)
    assert_allclose(errors, -scores_by_hand(model, AMOUNTS, scorer))


def test_a_loss_made_into_a_scorer_is_negated_back():
    scorer = metrics.make_scorer(metrics.mean_pinball_loss, greater_is_better=False, alpha=0.9)
    errors = both_curves(Ridge(), AMOUNTS, "alpha", scoring=scorer, sample_weight=WEIGHTS)
    assert_allclose(errors, -scores_by_hand(Ridge(), AMOUNTS, scorer, WEIGHTS))


def test_poisson_loss_is_the_mean_deviance_and_needs_positive_predictions():
    counts, scorer = np.floor(AMOUNTS), metrics.get_scorer("neg_mean_poisson_deviance")
    errors = both_curves(PoissonRegressor(), counts, "alpha", loss="poisson")
    assert_allclose(errors, -scores_by_hand(PoissonRegressor(), counts, scorer))
    with pytest.warns(FitFailedWarning, match="alpha=0.1 failed.*above zero"):
        bv.validation_curve(Ridge(), X, counts, param="alpha", values=[0.1, 1e6], loss="poisson")


@pytest.mark.parametrize("name", ["roc_auc", "f1", "neg_log_loss", "balanced_accuracy"])
def test_kept_responses_give_the_errors_again_also_as_probabilities(name):
    model = LogisticRegression()
    study = Study.of(model, X, TWO, cv=CV, scoring=name, sample_weight=WEIGHTS)
    expected = study.over_values(model).validation[0]
    for variant in (study, study.with_probabilities()):
        (kept,) = variant.over_values(model, keep=True).predictions
        pairs = zip(kept, CV, strict=True)
        assert_allclose([variant.metric(TWO[r], k, WEIGHTS[r]) for k, (_, r) in pairs], expected)


SCALED = make_pipeline(StandardScaler(), Ridge(20))


@pytest.mark.parametrize(
    ("model", "param"),
    [
        (Ridge(20), "alpha"),
        (bv.Polynomial(2, 5), "degree"),
        (SCALED, "ridge__alpha"),
        (
            make_pipeline(make_column_transformer((StandardScaler(), [0, 1])), Ridge(20)),
            "ridge__alpha",
        ),
        (VotingRegressor([("a", SCALED), ("b", bv.Polynomial())]), "b__degree"),
        (TransformedTargetRegressor(SCALED, func=np.log, inverse_func=np.exp), "check_inverse"),
    ],
)
@pytest.mark.parametrize("routing", [False, True])
def test_a_weight_of_two_is_an_example_seen_twice(model, param, routing):
    with config_context(enable_metadata_routing=routing):
        errors = both_curves(model, AMOUNTS, param, sample_weight=WEIGHTS)
    repeated = [[np.repeat(rows, WEIGHTS[rows].astype(int)) for rows in split] for split in CV]
    scorer = metrics.get_scorer("neg_mean_squared_error")
    assert_allclose(errors, -scores_by_hand(model, AMOUNTS, scorer, cv=repeated))


@pytest.mark.parametrize(
    ("model", "param", "y"),
    [
        (
            AdaBoostRegressor(DecisionTreeRegressor(max_depth=2), n_estimators=3, random_state=0),
            "loss",
            AMOUNTS,
        ),
        (GridSearchCV(Ridge(), {"alpha": np.geomspace(1, 99, 9)}, cv=KFold(2)), "refit", AMOUNTS),
        (
            GridSearchCV(Ridge(), {"alpha": np.geomspace(1, 99, 9)}, cv=2, scoring="r2"),
            "refit",
            AMOUNTS,
        ),
        (BaggingRegressor(KNeighborsRegressor(), 3, random_state=0), "bootstrap", AMOUNTS),
        (TransformedTargetRegressor(transformer=StandardScaler()), "check_inverse", AMOUNTS),
        (CalibratedClassifierCV(GaussianNB(), cv=2), "method", TWO),
    ],
)
def test_weights_reach_into_meta_estimators(model, param, y):
    errors = both_curves(model, y, param, sample_weight=WEIGHTS, scoring="r2")
    assert_allclose(errors, 1 - scores_by_hand(model, y, metrics.get_scorer("r2"), WEIGHTS))


def test_weights_pass_a_target_encoder_inside_a_column_transformer():
    encoder = TargetEncoder(target_type="continuous", cv=KFold(2))
    columns = make_column_transformer((encoder, [0, 1, 2]), (StandardScaler(), []))
    errors = [
        both_curves(
            make_pipeline(step, Ridge()), AMOUNTS, "ridge__alpha", X.round(), sample_weight=WEIGHTS
        )
        for step in (encoder, columns)
    ]
    assert_allclose(*errors)


def test_weights_pass_steps_that_take_none_and_wrappers_that_only_route_them():
    wrapped = make_pipeline(PCA(), OneVsRestClassifier(LogisticRegression(tol=1e-10)))
    options = {"sample_weight": WEIGHTS, "loss": "log"}
    plain = both_curves(LogisticRegression(tol=1e-10), TWO, "tol", **options)
    assert_allclose(both_curves(wrapped, TWO, "verbose", **options), plain, rtol=1e-5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"scoring": "r2", "loss": "squared"}, "not both"),
        ({"scoring": "mean_squared_error"}, "Did you mean 'neg_mean_squared_error'"),
        ({"scoring": ["r2"]}, "one scorer"),
        ({"scoring": metrics.r2_score}, "make_scorer"),
        ({"scoring": "roc_auc"}, "for classifiers"),
        ({"scoring": "accuracy"}, "cannot score this y|for classifiers"),
        ({"scoring": "roc_auc", "model": SVC(), "y": THREE}, "roc_auc_ovr"),
        ({"scoring": "neg_log_loss", "model": SVC(), "y": TWO}, "probabilities"),
        ({"loss": "poisson", "y": AMOUNTS - 1}, "at least 0"),
        ({"sample_weight": WEIGHTS[1:]}, "sample_weight has 89"),
        ({"sample_weight": WEIGHTS - 1}, "negative"),
        ({"sample_weight": WEIGHTS * 0}, "zero"),
        ({"sample_weight": WEIGHTS * np.nan}, "missing"),
        ({"sample_weight": WEIGHTS, "scoring": "neg_max_error"}, "neg_max_error takes no"),
        (
            {"sample_weight": WEIGHTS, "model": KNeighborsRegressor()},
            "KNeighborsRegressor takes no",
        ),
        (
            {
                "sample_weight": WEIGHTS,
                "model": make_pipeline(StandardScaler(), KNeighborsRegressor()),
            },
            "KNeighborsRegressor takes no",
        ),
        (
            {
                "X": pd.DataFrame(X, np.arange(90) + 1),
                "sample_weight": pd.Series(WEIGHTS, 90 - np.arange(90)),
            },
            "different orders",
        ),
    ],
)
def test_bad_scoring_and_weights_are_refused(change, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        bv.learning_curve(**{"model": Ridge(), "X": X, "y": AMOUNTS} | change)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_a_score_that_a_split_leaves_undefined_names_the_missing_class():
    with pytest.raises(ValueError, match=r"no example of the class True\. Use fewer folds"):
        bv.learning_curve(GaussianNB(), X, np.arange(90) < 3, sizes=[70], scoring="roc_auc")


def test_a_score_is_printed_and_drawn_as_it_is_quoted():
    curve = bv.validation_curve(SVC(), X, TWO, param="gamma", values=[0.01, 100], scoring="roc_auc")
    auc = 1 - curve.validation_mean
    assert curve.loss == "1 − AUC"
    assert str(curve).startswith("AUC, mean")
    assert f"{auc[0]:.2f}"[:3] in str(curve)
    assert "Highest validation AUC at gamma = 0.01" in str(curve)
    ax = bv.plot.curve(curve, plt.gca(), reference=0.1)
    drawn = {line.get_label(): line.get_ydata() for line in ax.lines}
    assert ax.get_ylabel() == "AUC"
    assert_allclose(drawn["validation"], auc)
    assert_allclose(drawn["reference"], 0.9)
    assert ax.get_ylim()[0] < auc.min() < 1 <= ax.get_ylim()[1]


@pytest.mark.parametrize(
    ("options", "best"),
    [
        *(({"loss": name}, 2) for name in ("accuracy", "val_acc", "Accuracy (%)", "ROC-AUC", "R²")),
        *(({"loss": name}, 2) for name in ("f1_macro", "BinaryAccuracy", "neg_log_loss", "score")),
        *(({"loss": name}, 1) for name in ("error", "Brier score", "1 − AUC", "dice loss", "RMSE")),
        *(({"loss": name}, 2) for name in ("R^2", "R-squared", "f1score", "acc1", "top1", "mAP50")),
        *(({"loss": name}, 1) for name in ("FID score", "accuracy gap", "missed recall")),
        ({"loss": "negative log-likelihood"}, 1),
        ({"loss": "profit", "greater_is_better": True}, 2),
        ({"loss": "risk score", "greater_is_better": False}, 1),
    ],
)
def test_the_best_of_logged_scores_is_the_highest(options, best):
    curve = bv.Curve([1, 2, 3], [0.6, 0.8, 0.9], [0.55, 0.75, 0.7], "epoch", **options)
    assert curve.best == best
    assert_allclose(curve.display.quote(curve.validation_mean), [0.55, 0.75, 0.7])
    assert bv.Curve(curve.values, curve.train, curve.validation, "epoch", "error").best == best


def test_a_function_named_like_a_built_in_loss_is_not_taken_for_it():
    def squared(y, prediction):
        return np.abs(y - prediction)

    own, absolute = (both_curves(Ridge(), AMOUNTS, "alpha", loss=f) for f in (squared, "absolute"))
    assert_allclose(own, absolute)
    with pytest.raises(ValueError, match="built-in"):
        bv.decompose(Ridge(), bv.worlds.sine(), n=20, loss=squared)
    with pytest.raises(ValueError, match="built-in"):
        bv.decompose_data(Ridge(), X, AMOUNTS, loss=squared)


@pytest.mark.parametrize("label", ["risk score", "drop in accuracy", "AUC on Tuesday", "-loss"])
def test_a_label_that_only_resembles_a_score_is_refused(label):
    with pytest.raises(ValueError, match="greater_is_better"):
        bv.Curve([1, 2], [0.6, 0.8], [0.5, 0.7], "epoch", label)


def test_a_copy_of_a_curve_is_quoted_as_the_curve_is():
    curve = bv.Curve([1, 2], [0.6, 0.8], [0.5, 0.7], "epoch", "AUC")
    assert str(replace(curve, notes=["A note."])) == f"{curve}\nA note."
    assert replace(curve, loss="error").display.label == "error"
