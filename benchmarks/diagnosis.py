"""Score `diagnose` beside the textbook rule on simulated problems with a known truth.

The constants in `biasvar.diagnosis.calibration` were tuned on the problems seeded [1, i].
These are [2, i].
"""

import time
import warnings

import numpy as np
import pandas as pd
from _timing import header, row
from joblib import Parallel, delayed
from sklearn import ensemble, neighbors, svm, tree
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer, StandardScaler

import biasvar as bv
from biasvar.diagnosis.problems import random_problem
from biasvar.diagnosis.textbook import textbook_rule
from biasvar.models.logistic import L1_SOLVER, logistic_penalty

STREAM, PROBLEMS = 2, 200
OPPOSITES = {("high bias", "high variance"), ("high variance", "high bias")}
TARGETS = {
    "gives advice": "≥ 75%",
    "advice lowers the true error by over 1%": "≥ 95%",
    "advice raises it by over 1%": "≤ 3%",
    "mean excess over the best of the menu": "≤ 3%",
    "verdict right in clear cases": "≥ 92%",
    "verdict opposite in clear cases": "≤ 3%",
    "forecast at 4×: median miss": "≤ 13%",
    "forecast at 4×: coverage": "≥ 85%",
    "forecast at 4×: median width": "≤ 70%",
}


def menu(classify):
    """Eighteen fixed models. The best of them is picked by its true error, with hindsight."""

    def pick(module, name, *args, **kwargs):
        return getattr(module, name + ("Classifier" if classify else "Regressor"))(*args, **kwargs)

    def linear(penalty):
        logistic = LogisticRegression(**logistic_penalty(penalty), max_iter=1000)
        return logistic if classify else Ridge(penalty)

    def scaled(model):
        return make_pipeline(StandardScaler(), model)

    sparse = LogisticRegression(
        l1_ratio=1, **logistic_penalty(1 / 0.3), solver=L1_SOLVER, random_state=0
    )
    squares = PolynomialFeatures(2, include_bias=False)
    forest = {"min_samples_leaf": 2, "max_features": 0.5, "random_state": 0}
    return [
        *(scaled(linear(penalty)) for penalty in (0.1, 10, 100)),
        *(make_pipeline(squares, scaled(linear(penalty))) for penalty in (1, 30)),
        scaled(sparse if classify else Lasso(0.03)),
        make_pipeline(SplineTransformer(), linear(0.3)),
        *(scaled(pick(neighbors, "KNeighbors", k)) for k in (3, 10, 25)),
        *(pick(tree, "DecisionTree", max_depth=depth, random_state=0) for depth in (3, 6)),
        *(scaled((svm.SVC if classify else svm.SVR)(C=C)) for C in (1, 10)),
        *(pick(ensemble, name, 50, **forest) for name in ("RandomForest", "ExtraTrees")),
        *(pick(ensemble, "HistGradientBoosting", max_depth=d, min_samples_leaf=5) for d in (2, 5)),
    ]


def score(seed):
    """One row for each method on one problem."""
    problem = random_problem(seed)
    model, X, y = problem.model, problem.X, problem.y
    with warnings.catch_warnings(action="ignore"):
        diagnosis = bv.diagnose(model, X, y)
        truth = {
            "task": "classification" if problem.classify else "regression",
            "rows": len(y),
            "before": problem.true_error(model),
            "best": min(map(problem.true_error, menu(problem.classify))),
            "truth": problem.clear_verdict(),
            "later": problem.expected_error(4 * len(y), rounds=2),
        }
        rows = []
        for method, result in (("diagnose", diagnosis), ("textbook", textbook_rule(model, X, y))):
            advice = result.recommended
            after = truth["before"] if advice is None else problem.true_error(advice)
            found = {"verdict": result.verdict, "advised": advice is not None, "after": after}
            rows.append({"method": method} | truth | found)
    rows[0] |= dict(zip(("forecast", "low", "high"), diagnosis.forecast(4 * len(y)), strict=True))
    rows[0]["warned"] = bool(diagnosis.warnings)
    return rows


def measures(rows):
    advised, clear = rows[rows.advised], rows.dropna(subset="truth")
    forecast = rows.dropna(subset="forecast")
    values = [
        rows.advised.mean(),
        (advised.after < 0.99 * advised.before).mean(),
        (advised.after > 1.01 * advised.before).mean(),
        (rows.after / rows.best - 1).clip(lower=0).mean(),
        (clear.verdict == clear.truth).mean(),
        np.mean([pair in OPPOSITES for pair in zip(clear.verdict, clear.truth, strict=True)]),
        (forecast.forecast / forecast.later - 1).abs().median(),
        forecast.later.between(forecast.low, forecast.high).mean(),
        ((forecast.high - forecast.low) / forecast.later).median(),
    ]
    return ["" if pd.isna(value) else f"{value:.1%}" for value in values]


def report(rows):
    ours = rows[rows.method == "diagnose"]
    columns = {
        "measure": TARGETS,
        "target": TARGETS.values(),
        "`diagnose`": measures(ours),
        "textbook rule": measures(rows[rows.method == "textbook"]),
        **{f"`diagnose`, {task}": measures(part) for task, part in ours.groupby("task")},
        "`diagnose`, 200 examples or more": measures(ours[ours.rows >= 200]),
    }
    header(*columns)
    for cells in zip(*columns.values(), strict=True):
        row(*cells)
    counts = ", ".join(f"{n} {verdict}" for verdict, n in ours.truth.value_counts().items())
    print(f"\n{len(ours)} problems. Clear cases: {counts}. Warned of: {ours.warned.sum():.0f}.")


def main():
    start = time.perf_counter()
    scored = Parallel(n_jobs=-1)(delayed(score)([STREAM, i]) for i in range(PROBLEMS))
    report(pd.DataFrame([method for problem in scored for method in problem]))
    print(f"Scored in {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
