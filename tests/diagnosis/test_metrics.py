"""Scorers, weights and the paired bootstrap."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats
from sklearn import config_context, metrics
from sklearn.datasets import make_classification, make_friedman1
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, LeaveOneGroupOut, RepeatedKFold, TimeSeriesSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import LinearSVC

import biasvar as bv
from biasvar import plot
from biasvar._engine.study import Study
from biasvar._errors import InputError
from biasvar._printing import quoted
from biasvar.diagnosis.bootstrap import ByBootstrap
from biasvar.diagnosis.reweighted import reweighted
from biasvar.diagnosis.uncertainty import ByExample, HeldOut

HALVES = KFold(2, shuffle=True, random_state=0)
CURVED = make_friedman1(160, 5, noise=1, random_state=0)
CLASSES = make_classification(200, 5, n_informative=3, weights=[0.7], flip_y=0.1, random_state=0)


def study_of(y, classify=False, **options):
    return Study.of(LogisticRegression() if classify else Ridge(), y[:, None] * 0.0, y, **options)


def mean_square(y, prediction, sample_weight=None):
    """A scorer of one's own, which is not known to be a mean over examples."""
    return np.average((y - prediction) ** 2, weights=sample_weight)


PARTIAL_AUC = metrics.make_scorer(
    metrics.roc_auc_score, response_method="predict_proba", max_fpr=0.5
)
OWN = metrics.make_scorer(mean_square, greater_is_better=False)


@pytest.mark.parametrize(
    ("model", "data", "scoring", "top"),
    [
        (LinearSVC(), CLASSES, "roc_auc", 1),
        (LogisticRegression(), CLASSES, "f1", 1),
        (Ridge(), CURVED, "neg_root_mean_squared_error", 0),
        (Ridge(), CURVED, OWN, 0),
    ],
)
def test_every_trial_has_scikit_learns_score(model, data, scoring, top, replay):
    diagnosis = bv.diagnose(model, *data, cv=HALVES, scoring=scoring)
    assert not diagnosis.skipped
    assert all(trial.low <= trial.gain <= trial.high for trial in diagnosis.trials)
    replay(diagnosis, model, *data, HALVES, scoring, top)


def test_a_metric_that_reads_a_decision_function_is_never_fed_probabilities(replay):
    hinge = metrics.make_scorer(
        metrics.hinge_loss, greater_is_better=False, response_method="decision_function"
    )
    model, X, y = LinearSVC(), CLASSES[0][:80, :2], CLASSES[1][:80]
    diagnosis = bv.diagnose(model, X, y, cv=HALVES, scoring=hinge)
    assert {reason.partition(":")[0] for reason in diagnosis.skipped} == {"forest", "small tree"}
    assert diagnosis.constant_error <= 1
    replay(diagnosis, model, X, y, HALVES, hinge)


def test_a_scorer_and_the_same_loss_give_one_diagnosis():
    one, other = (
        bv.diagnose(LogisticRegression(), *CLASSES, cv=HALVES, **metric)
        for metric in ({"scoring": "balanced_accuracy"}, {"loss": "balanced"})
    )
    assert one.to_frame().equals(other.to_frame())
    assert one.verdict == other.verdict


def test_weights_reach_every_fit_and_every_score():
    (X, y), weights = CURVED, np.random.default_rng(0).exponential(50, size=160)
    diagnosis = bv.diagnose(Ridge(), X, y, cv=HALVES, sample_weight=weights, scoring="r2")
    assert not diagnosis.skipped
    for tried in (diagnosis, *diagnosis.trials):
        scores = []
        with config_context(enable_metadata_routing=True):
            for part in (tried.model, *tried.model.get_params().values()):
                if hasattr(part, "set_fit_request"):
                    part.set_fit_request(sample_weight=True)
            for train, held in HALVES.split(X):
                tried.model.fit(X[train], y[train], sample_weight=weights[train])
                guess = tried.model.predict(X[held])
                scores.append(metrics.r2_score(y[held], guess, sample_weight=weights[held]))
        assert tried.validation_error == pytest.approx(1 - np.mean(scores), rel=1e-5), tried.model


def test_a_model_that_takes_no_weights_is_refused_by_name():
    with pytest.raises(InputError, match="KNeighborsRegressor takes no sample_weight"):
        bv.diagnose(KNeighborsRegressor(), *CURVED, sample_weight=np.ones(160))


def test_class_errors_are_weighted():
    (X, y), weights = CLASSES, np.random.default_rng(0).exponential(size=200)
    train, held = np.arange(100), np.arange(100, 200)
    diagnosis = bv.diagnose(LogisticRegression(), X, y, cv=[(train, held)], sample_weight=weights)
    guess = LogisticRegression().fit(X[train], y[train], weights[train]).predict(X[held])
    recall = metrics.recall_score(y[held], guess, average=None, sample_weight=weights[held])
    assert diagnosis.class_errors == pytest.approx({"0": 1 - recall[0], "1": 1 - recall[1]})


@pytest.mark.parametrize(
    "scoring", [metrics.make_scorer(lambda y, p: 100 - np.abs(y - p).mean()), lambda m, X, y: 0.5]
)
def test_a_score_with_no_known_best_is_refused(scoring):
    with pytest.raises(InputError, match="best value"):
        bv.diagnose(Ridge(), *CURVED, scoring=scoring)


@pytest.fixture(scope="module")
def ranked():
    return bv.diagnose(LogisticRegression(), *CLASSES, cv=HALVES, scoring="roc_auc")


def test_the_text_quotes_the_metric_as_people_do(ranked):
    text, auc = " ".join(str(ranked).split()), 1 - ranked.validation_error
    assert ranked.constant_error == 0.5
    assert f"The validation AUC is {auc:.3g}," in text
    assert f"validation {auc:.3g} " in text
    error, low, high = ranked.forecast(400)
    assert f"400 examples {1 - error:.3g} ({1 - high:.3g} to {1 - low:.3g})" in text
    assert quoted(ranked.learning_curve.display, 0.00043) == "0.99957"


def test_the_plots_quote_it_too(ranked):
    evidence, forecast, remedies = Figure().subplots(3)
    for ax in (plot.evidence(ranked, evidence), plot.forecast(ranked, forecast)):
        low, high = ax.get_ylim()
        assert ax.get_ylabel() == "AUC"
        assert low < 1 - ranked.validation_error < high <= 1.02
        assert 1 - ranked.reference_error in [y for line in ax.lines for y in line.get_ydata()]
    assert plot.remedies(ranked, remedies).get_xlabel() == "rise in AUC"


def test_the_constant_under_f1_calls_everything_positive():
    X, y = CLASSES
    best = np.mean([metrics.f1_score(y[held], np.ones(100)) for _, held in HALVES.split(X)])
    diagnosis = bv.diagnose(LogisticRegression(), X, y, cv=HALVES, scoring="f1")
    assert diagnosis.constant_error == pytest.approx(1 - best)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("scoring", "classes"),
    [
        *((name, 0) for name in ("r2", "neg_root_mean_squared_error")),
        *((name, 2) for name in ("roc_auc", "average_precision", "f1", "precision", "recall")),
        *((name, 3) for name in ("roc_auc_ovr", "roc_auc_ovr_weighted", "matthews_corrcoef")),
        *((name, 3) for name in ("roc_auc_ovo", "roc_auc_ovo_weighted")),
        *((name, 3) for name in ("f1_macro", "precision_weighted", "recall_macro")),
        (metrics.make_scorer(metrics.fbeta_score, beta=2, pos_label=0), 2),
    ],
)
def test_many_weightings_at_once_equal_scikit_learns_one_by_one(scoring, classes, seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=60) if classes else 1e6 + rng.normal(size=60)
    metric = study_of(y, bool(classes), scoring=scoring).metric
    if not classes:
        response = y + rng.normal(size=60)
    elif metric.on_predictions:
        response = rng.integers(classes, size=60)
    else:  # with many ties
        response = rng.integers(1, 4, size=(60, classes)).astype(float)
        response /= response.sum(axis=1, keepdims=True)
    counts = rng.poisson(size=(60, 4))
    drawn = [np.repeat(np.arange(60), column) for column in counts.T]
    expected = [metric(y[rows], response[rows]) for rows in drawn]
    np.testing.assert_allclose(reweighted(metric)(y, response, 0.3 * counts), expected, rtol=1e-7)


def test_an_option_that_is_not_known_takes_the_general_way():
    assert reweighted(study_of(np.arange(40) % 2, True, scoring=PARTIAL_AUC).metric) is None


GROUPS = np.arange(600) % 20


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"cv": RepeatedKFold(n_splits=3, n_repeats=3)},
        {"groups": GROUPS},
        {"groups": GROUPS, "cv": LeaveOneGroupOut()},
        {"cv": TimeSeriesSplit(3)},
        {"sample_weight": 1 + GROUPS**2},
    ],
)
def test_the_bootstrap_of_a_mean_has_its_standard_error_whatever_the_unit(options):
    rng = np.random.default_rng(0)
    y = rng.normal(size=20)[GROUPS] + np.linspace(0, 2, 600) + 0.3 * rng.normal(size=600)
    own, exact = study_of(y, scoring=OWN, **options), study_of(y, **options)
    by_bootstrap, by_example = ByBootstrap.of(own), ByExample(HeldOut.of(exact))
    guess = np.zeros(len(by_example.held.y))
    resampled, losses = (
        by_bootstrap.errors(own.metric, guess),
        by_example.errors(exact.metric, guess),
    )
    assert by_bootstrap.mean(resampled) == pytest.approx(by_example.mean(losses))
    ratio = by_bootstrap.standard_error(resampled) / by_example.standard_error(losses)
    assert 0.7 < ratio < 1.3


def test_the_interval_for_a_gain_in_auc_covers_the_true_gain():
    rng, y = np.random.default_rng(0), np.arange(300) % 3 // 2
    study = study_of(y, True, scoring="roc_auc", cv=3)
    comparison, truth = ByBootstrap.of(study), np.diff(stats.norm.cdf(np.array([1, 1.2]) / 2**0.5))
    covered, widths = [], []
    for _ in range(100):
        shared, first, second = rng.normal(size=(3, 300))
        scores = [
            shift * comparison.held.y + 0.9**0.5 * shared + 0.1**0.5 * noise
            for shift, noise in ((1, first), (1.2, second))
        ]
        worse, better = (comparison.errors(study.metric, np.column_stack([-s, s])) for s in scores)
        low, high = comparison.lower_bound(worse - better), -comparison.lower_bound(better - worse)
        covered.append(low < truth < high)
        widths.append((high - low) / (2 * 1.645 * comparison.standard_error(worse)))
    assert 0.82 <= np.mean(covered) <= 0.98
    assert np.mean(widths) < 0.7  # pairing cancels the luck that the two share


@pytest.mark.parametrize("scoring", ["roc_auc", PARTIAL_AUC])
@pytest.mark.filterwarnings("ignore:Only one class")
def test_resamples_that_lose_a_rare_class_are_left_out(scoring):
    y = (np.arange(60) < 4).astype(int)
    study = study_of(y, True, scoring=scoring, cv=2)
    scores = np.random.default_rng(0).random(60)
    errors = ByBootstrap.of(study).errors(study.metric, np.column_stack([1 - scores, scores]))
    assert ((errors >= 0) & (errors <= 1)).all()
    assert errors.std() > 0.05
