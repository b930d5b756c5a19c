"""Each ordinary form of an input gives one answer, and bad input is refused before any fit."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import StackingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import biasvar as bv
from biasvar._engine import workers

X, Y = bv.worlds.linear([1, 2, 0]).sample(60, 0)
LABELS = (Y > 0).astype(int)
INDEX = np.random.default_rng(0).permutation(60)


def answers(model, X, y, **options):
    """All three ways of studying a table, as one array."""
    param = next(name for name in model.get_params() if name.endswith(("alpha", "n_neighbors")))
    by_value = bv.validation_curve(model, X, y, param=param, values=[1, 3], cv=2, **options)
    by_size = bv.learning_curve(model, X, y, sizes=[10, 20], cv=2, **options)
    parts = bv.decompose_data(model, X, y, n=10, rounds=4, cv=2, **options).to_frame()
    errors = [by_value.train, by_value.validation, by_size.train, by_size.validation]
    return np.append(errors, parts)


@pytest.mark.parametrize(
    ("table", "target"),
    [
        (X.tolist(), Y.tolist()),
        (np.asfortranarray(X), Y[:, None]),
        (X.astype(object), Y.astype(object)),
        (pd.DataFrame(X, INDEX, list("abc")), pd.Series(Y, INDEX)),
        (pd.DataFrame(X).astype("Float64"), pd.DataFrame({"y": Y}).astype("Float64")),
        (sparse.csr_matrix(X), Y),
        (sparse.coo_array(X), Y),
    ],
)
def test_forms_of_a_table_agree(table, target):
    assert_allclose(answers(Ridge(tol=1e-10), table, target), answers(Ridge(), X, Y), rtol=1e-7)


def test_a_flat_list_is_one_feature():
    for column in (X[:, 0], pd.Series(X[:, 0])):
        assert_allclose(answers(Ridge(), column, Y), answers(Ridge(), X[:, :1], Y))


def test_sparse_stays_sparse():
    model = make_pipeline(FunctionTransformer(lambda X: X.toarray()), Ridge())
    assert_allclose(answers(model, sparse.csc_array(X), Y), answers(Ridge(), X, Y))


def test_named_and_text_columns_reach_the_pipeline():
    frame = pd.DataFrame({"kind": np.where(X[:, 1] > 0, "up", "down"), "size": X[:, 0]}, INDEX)
    encode = OneHotEncoder(categories=[["down", "up"]])
    model = make_pipeline(
        make_column_transformer((encode, ["kind"]), ("passthrough", ["size"])), Ridge()
    )
    plain = np.column_stack([X[:, 1] <= 0, X[:, 1] > 0, X[:, 0]])
    assert_allclose(answers(model, frame, pd.Series(Y, INDEX)), answers(Ridge(), plain, Y))


def test_documents_reach_a_vectoriser():
    texts, model = ["buy now", "see you"] * 30, make_pipeline(CountVectorizer(), MultinomialNB())
    for documents in (texts, pd.Series(texts)):
        assert not answers(model, documents, ["spam", "ham"] * 30).any()


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["ham", "spam"])[LABELS],
        np.array(["spam", "ham"])[LABELS].tolist(),
        pd.Series(np.array(["ham", "spam"])[LABELS], dtype="category"),
        pd.Series(LABELS, dtype="boolean"),
        2.0 * LABELS - 1,
    ],
)
def test_the_spelling_of_labels_does_not_matter(labels):
    model = KNeighborsClassifier(3)
    assert_allclose(answers(model, X, labels), answers(model, X, LABELS))


def test_the_spelling_of_groups_does_not_matter():
    groups = np.arange(60) // 3
    names = pd.Series([f"subject {group}" for group in groups])
    assert_allclose(answers(Ridge(), X, Y, groups=names), answers(Ridge(), X, Y, groups=groups))


def test_a_stack_with_the_default_final_step_is_a_classifier():
    stack = StackingClassifier([("near", KNeighborsClassifier())], cv=2)
    assert bv.learning_curve(stack, X, LABELS, sizes=[30], cv=2, loss="log").train.max() < np.log(2)


def spoiled(array, value):
    return np.where(np.arange(array.size).reshape(array.shape) == 7, value, array)


GOOD = {"model": Ridge(), "X": X, "y": Y}
BAD = [
    ({"y": Y[:-1]}, "60 rows but y has 59"),
    ({"y": spoiled(Y, np.nan)}, "missing.*position 7"),
    ({"y": spoiled(Y, np.inf)}, "infinite"),
    ({"y": X}, "one value for each example"),
    ({"y": ["a", "b"] * 30}, "Use a classifier"),
    ({"y": ["a", "b", np.nan] * 20, "model": SVC()}, "missing"),
    ({"y": pd.Series(["a", "b", None] * 20), "model": SVC()}, "missing"),
    ({"y": np.ones(60), "model": SVC()}, "one class"),
    ({"model": SVC()}, "continuous"),
    ({"X": spoiled(X, np.nan)}, "SimpleImputer"),
    ({"X": pd.DataFrame({"town": ["a", "b"] * 30})}, "'town' holds text"),
    ({"X": X[:0], "y": Y[:0]}, "empty"),
    ({"X": pd.DataFrame(X, INDEX), "y": pd.Series(Y, INDEX[::-1])}, "different orders"),
    ({"cv": 61}, r"more folds \(61\) than examples"),
    ({"cv": 1}, "at least 2"),
    ({"cv": iter([])}, "no splits"),
    ({"cv": [([0, 1], [1, 2])]}, "same example in both"),
    ({"cv": [([0, 1], [60])]}, "from 0 to 59"),
    ({"groups": [0, 1] * 30}, "than groups"),
    ({"groups": [0, 1]}, "groups has 2"),
    ({"loss": "r2"}, "squared, half_squared, absolute"),
    ({"loss": "zero_one"}, "for classifiers"),
    ({"loss": "log", "model": SVC(), "y": LABELS}, "probabilities"),
    ({"loss": lambda y, prediction: 0}, "one value for each example"),
    ({"model": Ridge(alpha=-1, solver="none")}, "parameter of Ridge"),
    ({"model": Ridge}, "not its class"),
    ({"model": StandardScaler()}, "no predict"),
    ({"random_state": -1}, "random_state"),
]


@pytest.fixture
def no_fitting(monkeypatch):
    monkeypatch.setattr(workers, "run", lambda *_, **__: pytest.fail("fitting began"))


@pytest.mark.parametrize(("change", "cause"), BAD)
def test_bad_input_is_refused_with_its_cause(no_fitting, change, cause):
    for study in (bv.learning_curve, bv.decompose_data):
        with pytest.raises((ValueError, TypeError), match=cause):
            study(**GOOD | change)
    with pytest.raises((ValueError, TypeError), match=cause):
        bv.validation_curve(**GOOD | change, param="tol", values=[0.1])


@pytest.mark.parametrize(
    ("model", "param", "values", "cause"),
    [
        (Ridge(), "alpah", [1], "Did you mean 'alpha'"),
        (make_pipeline(Ridge()), "alpha", [1], "Did you mean 'ridge__alpha'"),
        (make_pipeline(Ridge()), "ridge__alpha", [1, -1, 2], "'alpha' parameter"),
        (Ridge(), "alpha", [1, np.nan], "'alpha' parameter"),
        (Ridge(), "alpha", [], "at least one value"),
        (Ridge(), "solver", "svd", "at least one value"),
        (LogisticRegression(), "solver", ["lbfgs", "magic"], "'solver' parameter"),
        (bv.Polynomial(), "degree", [1, 2.5], "whole number"),
    ],
)
def test_a_bad_sweep_is_refused(no_fitting, model, param, values, cause):
    with pytest.raises(ValueError, match=cause):
        bv.validation_curve(model, X, LABELS, param=param, values=values)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sizes": [0.5, 1.0]}, "number of examples"),
        ({"sizes": [49]}, "more than the 48"),
        ({"sizes": 5}, "at least one"),
        ({"order": "last"}, "order must be"),
    ],
)
def test_bad_sizes_are_refused(no_fitting, options, cause):
    with pytest.raises(ValueError, match=cause):
        bv.learning_curve(**GOOD, **options)
