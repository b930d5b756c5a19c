"""A file's typing is learned once, and a test file is read by it."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

import biasvar as bv
from biasvar._errors import InputError


@pytest.fixture
def pair(tmp_path):
    """The column x of a second file, read after a first."""

    def pair(first, second, **flags):
        rows = "".join(f"{cell};{i}\n" for i, cell in enumerate(first * 20))
        (tmp_path / "train.csv").write_text(f"x;y\n{rows}", encoding="utf-8")
        rows = "".join(f"{i};{cell}\n" for i, cell in enumerate(second))
        (tmp_path / "test.csv").write_text(f"Y;X\n{rows}", encoding="utf-8")
        table = bv.read_table(tmp_path / "train.csv", "y", **flags)
        return table.read(tmp_path / "test.csv").X["x"].tolist()

    return pair


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["No", "No", "no", "Yes"], ["no", "no", "YES", "Maybe"], ["No", "No", "Yes", "Maybe"]),
        (["1,5", "2,25"], ["1.234"], [1234]),
        (["1.5", "2.25"], ["1.234"], [1.234]),
        (["1", "2"], ["1,5"], [1.5]),
        (["31/01/2024", "01/02/2024"], ["03/04/2024"], [dt.datetime(2024, 4, 3)]),
        (["01/31/2024", "01/02/2024"], ["03/04/2024"], [dt.datetime(2024, 3, 4)]),
        (["1", "2", "3+"], ["1", "2"], ["1", "2"]),
        (["1", "2", "3+"], ["1.0", "2.0"], ["1", "2"]),
        (["02139", "60614"], ["60614"], ["60614"]),
        (["02139", "60614"], ["2139"], ["02139"]),
        (["7", "12"], ["07", "08"], [7, 8]),
        (["EU", "NA"], ["NA"], ["NA"]),
        (["$5", "$6"], ["7", ""], [7, np.nan]),
    ],
)
def test_the_first_file_settles_what_the_second_leaves_open(pair, first, second, expected):
    np.testing.assert_equal(pair(first, second), expected)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (["1", "2"], ["3", "many"], "'many' on line 3 is not a plain number"),
        (["1 kg", "2 kg"], ["400 g"], "'400 g' on line 2 is not a number in 'kg'"),
        (["1.5", "2.5"], ["1,5"], "'1,5' on line 2 is not a number with a decimal point"),
        (["31/01/2024", "01/02/2024"], ["01/31/2024"], "'01/31/2024' on line 2 is not a date"),
        (["2024-01-31", "2024-02-01"], ["03/04/2024"], "day or the month"),
    ],
)
def test_a_cell_that_breaks_the_typing_is_refused(pair, first, second, message):
    with pytest.raises(InputError, match=message):
        pair(first, second)


def test_codes_that_pandas_wrote_as_floats_are_the_same_categories(pair):
    assert pair(["1", "2"], ["1.0", "2", "2.5"], categorical="x") == ["1", "2", "2.5"]


def test_a_perfect_model_stays_perfect_on_other_spellings(save):
    def answers(spellings, name):
        x = np.resize([-1.5, 1.5], 60)
        return save(pd.DataFrame({"x": x, "y": np.resize(spellings, 60)}), name)

    table = bv.read_table(answers(["No", "Yes", "No", "Yes", "no", "yes"], "train.csv"), "y")
    test = table.read(answers(["no", "yes", "no", "yes", "No", "Yes"], "test.csv"))
    assert (table.model.fit(table.X, table.y).predict(test.X) == test.y).all()


@pytest.mark.parametrize(
    "change", [lambda t: t.drop(columns="price"), lambda t: t.assign(price="")]
)
@pytest.mark.parametrize("rows", [1, 30])
def test_a_file_to_predict_has_no_target_and_keeps_every_row(houses, save, change, rows):
    table = bv.read_table(save(houses), "price")
    new = table.read(save(change(houses[:rows]), "new.csv"))
    assert new.y is None
    pd.testing.assert_frame_equal(new.X, table.X[:rows])


def test_columns_that_are_empty_or_absent_in_the_second_file(houses, save):
    houses["sold"] = pd.date_range("2024-01-01", periods=80)
    table = bv.read_table(save(houses), "price")
    test = table.read(save(houses.assign(size=None, city=None, sold=None), "test.csv"))
    assert np.isfinite(table.model.fit(table.X, table.y).predict(test.X)).all()
    with pytest.raises(InputError, match="no column 'size'"):
        table.read(save(houses.drop(columns="size"), "test.csv"))


def test_files_without_a_header_match_by_position(houses, tmp_path):
    houses.to_csv(train := tmp_path / "train.csv", header=False, index=False)
    houses[["size", "city"]].to_csv(test := tmp_path / "test.csv", header=False, index=False)
    table = bv.read_table(train, 3)
    pd.testing.assert_frame_equal(table.read(test).X, table.X)
    with pytest.raises(InputError, match="needs the training file's columns"):
        bv.read_table(train, 1).read(test)


@pytest.mark.parametrize(
    ("names", "text", "towns"),
    [
        (["town", "age"], "name,town,age\nq1,Hull,\nq2,York,3\nq3,Leeds,4\nq4,York,5", 4),
        (["town", "age"], "town,age\nbx,3\ncx,4\nax,", 3),
        (["town", "age"], "town,age\nbx,3\ncx,4\nNew York,", 3),
        (["town", "age"], "town,age\nbx,3\ncx,4\nMean,5", 3),
        (["town", "age"], "town,age\n,years\nbx,3\ncx,4\nTotal,7\nSource: our books,", 2),
        (["town", "age"], "age\ttown\n3\tNew York\n4\tLos Angeles", 2),
        (["town"], "town\n3+\n1\n2\n1", 4),
    ],
)
def test_a_second_file_keeps_its_rows_and_no_more(save, names, text, towns):
    frame = pd.DataFrame({"town": ["Ulm", "Mean", "3+"] * 10, "age": range(30), "y": range(30)})
    table = bv.read_table(path := save(frame[[*names, "y"]]), "y")
    path.write_text(text)
    assert table.read(path).X["town"].count() == towns


def test_a_training_file_keeps_sparse_rows_at_either_end(tmp_path):
    rows = "".join(f"{'ab'[i % 2]},{i},{'xy'[i % 2]}\n" for i in range(30))
    (path := tmp_path / "train.csv").write_text(f"y,age,town\nc,,Hull\n{rows}d,,\n")
    assert bv.read_table(path, "y").y.tolist() == ["c", *"ab" * 15, "d"]


@pytest.mark.parametrize(
    ("separator", "first", "second", "expected"),
    [
        (",", ["Ulm", "Bonn"], "x\nNew York\nLos Angeles", ["New York", "Los Angeles"]),
        (";", ["1,5", "2,5"], "x\n3,5\n4,5", [3.5, 4.5]),
        (";", ["1,5", "2,5"], 'id,x\n1,"3,5"\n2,"4,5"', [3.5, 4.5]),
        (",", ["Ulm", "Bonn"], "x;y\nParis, TX;1\nRome, GA;2", ["Paris, TX", "Rome, GA"]),
    ],
)
def test_the_separator_is_one_that_gives_the_columns(tmp_path, separator, first, second, expected):
    rows = [("x", "y"), *zip(first * 15, map(str, range(30)), strict=True)]
    (path := tmp_path / "table.csv").write_text("\n".join(map(separator.join, rows)))
    table = bv.read_table(path, "y")
    path.write_text(second)
    assert table.read(path).X["x"].tolist() == expected
