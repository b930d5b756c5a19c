"""Time `diagnose` against the same trials through GridSearchCV and learning_curve."""

import time
import warnings

import numpy as np
import pandas as pd
from _timing import duration, header, row
from sklearn.base import is_classifier
from sklearn.datasets import load_breast_cancer, load_diabetes, make_friedman1
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, learning_curve
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import biasvar as bv
from biasvar._engine.preprocessing import preprocessor
from biasvar._engine.study import Study
from biasvar.diagnosis.plan import make_plan


def cases():
    def scaled(model):
        return make_pipeline(StandardScaler(), model)

    yield "ridge, diabetes (442 × 10)", scaled(Ridge()), *load_diabetes(return_X_y=True)
    cancer = load_breast_cancer(return_X_y=True)
    yield "logistic, breast cancer (569 × 30)", scaled(LogisticRegression()), *cancer
    X, y = make_friedman1(2000, noise=1, random_state=0)
    yield "neighbours (2,000 × 10)", scaled(KNeighborsRegressor()), X, y
    table = pd.DataFrame(np.where(X > 0.98, np.nan, X)).add_prefix("x")
    table["kind"] = np.random.default_rng(0).choice(list("abcde"), len(y))
    prepared = make_pipeline(preprocessor(table, 0, scale=True), Ridge())
    yield "ridge, text and gaps (2,000 × 11)", prepared, table, y
    yield (
        "ridge (20,000 × 20)",
        scaled(Ridge()),
        *make_friedman1(20_000, 20, noise=1, random_state=0),
    )


def grids(diagnosis, study):
    """Every model that `diagnose` scores, as the grids of one search."""
    sweeps = make_plan(diagnosis.model, study).sweeps
    planned = {candidate.name for sweep in sweeps for candidate in sweep.candidates}
    blends = [trial.model for trial in diagnosis.trials if trial.name not in planned]
    return [{"model": [diagnosis.model, *blends]}, *map(grid, sweeps)]


def grid(sweep):
    """A sweep's first model, with the values of the one hyperparameter in which the rest differ."""
    every = [candidate.model.get_params() for candidate in sweep.candidates]
    numeric = [name for name, value in every[0].items() if isinstance(value, int | float)]
    values = {f"model__{name}": [params[name] for params in every] for name in numeric}
    varied = {name: tried for name, tried in values.items() if len(set(map(repr, tried))) > 1}
    return {"model": [sweep.candidates[0].model], **varied}


def compare(model, X, y):
    study = Study.of(model, X, y)
    scoring = "accuracy" if is_classifier(model) else "neg_mean_squared_error"
    shared = {"cv": study.splits, "scoring": scoring}

    start = time.process_time()
    diagnosis = bv.diagnose(model, X, y)
    ours = time.process_time() - start
    search = GridSearchCV(
        Pipeline([("model", model)]), grids(diagnosis, study), refit=False, **shared
    )
    start = time.process_time()
    search.fit(X, y)
    learning_curve(model, X, y, train_sizes=diagnosis.learning_curve.values, **shared)
    theirs = time.process_time() - start

    errors = is_classifier(model) - search.cv_results_["mean_test_score"]
    for trial in diagnosis.trials:
        assert np.isclose(errors, trial.validation_error, rtol=1e-6).any(), trial.name
    return len(errors), ours, theirs


def main():
    header("case", "models", "`diagnose`, CPU", "scikit-learn, CPU", "ratio")
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for name, *case in cases():
            count, ours, theirs = compare(*case)
            row(name, count, duration(ours), duration(theirs), f"{theirs / ours:.1f}×")


if __name__ == "__main__":
    main()
