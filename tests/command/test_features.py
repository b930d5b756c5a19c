"""Dates, identifiers and preprocessing, which the command and the diagnosis share."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from biasvar._engine.dates import as_dates
from biasvar._engine.identifiers import Identifier, identifier
from biasvar._engine.preprocessing import MAX_WIDTH, preprocessor

DAYS = pd.Series(pd.date_range("1930-01-01", "2029-12-31", periods=60).normalize())


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%b %d, %y", "%A, %d %B %Y"],
)
def test_a_century_of_dates_in_each_form(form):
    assert as_dates(DAYS.dt.strftime(form)).tolist() == DAYS.tolist()


def test_a_run_of_days_with_the_year_first():
    days = pd.Series(pd.date_range("2021-01-20", periods=30))
    assert as_dates(days.dt.strftime("%y-%m-%d")).tolist() == days.tolist()


def test_dates_in_other_types_and_what_is_no_date():
    for column in [DAYS, DAYS.dt.date, DAYS.dt.to_period("D"), DAYS.astype(str).astype("category")]:
        assert as_dates(column).tolist() == DAYS.tolist()
    assert as_dates(pd.Series(["2024-01-02", None])).tolist() == [dt.datetime(2024, 1, 2), pd.NaT]
    for cells in [["May", "June"], [2019, 2020], ["2024-01-02", "soon"], [None]]:
        assert as_dates(pd.Series(cells)) is None


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("row", range(60), Identifier.UNIQUE),
        ("ref", [f"A{i}" for i in range(60)], Identifier.UNIQUE),
        ("patient_id", [*range(30)] * 2, Identifier.REPEATED),
        ("age", [*range(30)] * 2, None),
        ("day", DAYS.dt.strftime("%d/%m/%Y"), None),
        ("note", [f"a few words about {i}" for i in range(60)], None),
    ],
)
def test_identifiers(name, cells, kind):
    assert identifier(name, pd.Series(cells)) is kind


@pytest.mark.parametrize("names", [list("abcde"), [4, 3, 2, 1, 0]])
def test_every_type_becomes_numbers_that_show_the_gaps(names):
    days = pd.Series(pd.to_datetime(["1970-01-02", None, "1970-01-04"]))
    columns = [[1, None, 5], days, days.dt.tz_localize("UTC"), days - days[0], ["x", None, "x"]]
    X = pd.DataFrame(dict(zip(names, columns, strict=True)))
    filled = preprocessor(X, 0, scale=False).fit_transform(X)[1]
    assert filled.tolist() == [3, 1, 2 * 86400, 1, 2 * 86400, 1, 86400, 1, 0, 1]


@pytest.mark.parametrize(("rows", "towns"), [(3000, 200), (12_000, 600)])
def test_each_of_many_categories_keeps_its_effect(rows, towns):
    rng = np.random.default_rng(0)
    town = rng.integers(towns, size=rows)
    y = rng.normal(0, 2, towns)[town] + rng.normal(0, 0.5, rows)
    X = pd.DataFrame({"town": town.astype(str)})
    model = make_pipeline(preprocessor(X, 0, scale=True), Ridge())
    assert -cross_val_score(model, X, y, scoring="neg_mean_squared_error").mean() < 0.35


@pytest.mark.parametrize("n_classes", [0, 2, 5, 40])
def test_many_columns_of_categories_stay_narrow(n_classes):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(30, size=(400, 40)).astype(str))
    y = np.arange(400) % (n_classes or 400)
    assert 40 <= preprocessor(X, n_classes, scale=True).fit_transform(X, y).shape[1] <= MAX_WIDTH
