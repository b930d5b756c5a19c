"""A table gives the same typed columns however it was saved, or a message that says why not."""

import bz2
import datetime as dt
import gzip
import io
import lzma
import random
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from biasvar._errors import InputError
from biasvar.table import files
from biasvar.table.columns import Columns
from biasvar.table.layout import read_grid
from biasvar.table.options import Options

CLEAN = """\
city,Größe,price,sold
Zürich,12.5,1250000,2024-01-15
Köln,7.25,98000,2024-02-03
"Paris, TX",1234.5,143500,2024-03-28
Zürich,,210000,2024-04-05
Köln,-3.5,1500,2024-12-01
Köln,0.125,640,2024-06-13
"""
EXPECTED = {
    "city": ["Zürich", "Köln", "Paris, TX", "Zürich", "Köln", "Köln"],
    "Größe": [12.5, 7.25, 1234.5, np.nan, -3.5, 0.125],
    "price": [1250000.0, 98000.0, 143500.0, 210000.0, 1500.0, 640.0],
    "sold": [dt.datetime(2024, *d) for d in [(1, 15), (2, 3), (3, 28), (4, 5), (12, 1), (6, 13)]],
}
GERMAN = """\
city;Größe;price;sold
Zürich;12,5;1.250.000 €;15.01.2024
Köln;7,25;98.000 €;03.02.2024
Paris, TX;1.234,5;143.500 €;28.03.2024
Zürich;;210.000 €;05.04.2024
Köln;-3,5;1.500 €;01.12.2024
Köln;0,125;640 €;13.06.2024
"""
AMERICAN = """\
city,Größe,price,sold
Zürich,12.5,"$1,250,000",1/15/2024
Köln,7.25,"$98,000",2/3/2024
"Paris, TX","1,234.5","$143,500",3/28/2024
Zürich,#DIV/0!,"$210,000",4/5/2024
Köln,(3.5),"$1,500",12/1/2024
Köln,1.25E-01,$640,6/13/2024
"""
HEADER, BODY = CLEAN.split("\n", 1)
SAVED_AS = {
    "clean": CLEAN,
    "german": GERMAN,
    "american": AMERICAN,
    "spaced thousands": GERMAN.replace("1.234,5", "1\u202f234,5"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "tabs": GERMAN.replace(";", "\t"),
    "separator line": "sep=;\n" + GERMAN,
    "spaces after commas": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "title": "Sales in 2024,,,\nExported,2025-01-01,,\n,,,\n" + CLEAN,
    "group names": "Where,How much,,When\n" + CLEAN,
    "units": f"{HEADER}\n,m²,EUR,\n{BODY}",
    "empty rows": CLEAN.replace("\nKöln", "\n,,,\n\n  \nKöln"),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "total and footnote": CLEAN + "Total,1250.875,1703640,\nSource: our books\n",
    "total without a label": CLEAN + ",1250.875,1703640,\n",
    "total in another language": GERMAN + "Totaal;1.250,875;1.703.640 €;\n",
    "two-digit years": GERMAN.replace(".2024", ".24"),
    "spaces": CLEAN.replace(",", " ").replace("Paris  TX", "Paris, TX"),
    "repeated header": CLEAN.replace("\nZürich,,", f"\n{HEADER}\nZürich,,"),
    "one label in capitals": CLEAN.replace("Köln,7", "KÖLN,7"),
    "accent apart": CLEAN.replace("ö", "o\u0308"),
    "typographic minus": CLEAN.replace("-3.5", "−3.5"),
    "month names": CLEAN.replace("2024-01-15", "15 Jan 2024").replace("2024-02-03", "Feb 3 2024"),
    **{f"missing as {mark}": CLEAN.replace(",,", f",{mark},") for mark in ["NA", "?", "-", "None"]},
}


def typed(path, target="price", **flags):
    options = Options(target, **flags)
    grid = read_grid(path, options)
    columns = Columns(grid, options)
    return pd.DataFrame({name: columns.read(name, columns.learn(name)) for name in grid.columns})


@pytest.fixture
def read(tmp_path):
    def read(text, saved_in="utf-8", **flags):
        (path := tmp_path / "table.csv").write_bytes(text.encode(saved_in))
        return typed(path, **flags)

    return read


def assert_clean(frame):
    pd.testing.assert_frame_equal(frame, pd.DataFrame(EXPECTED), check_dtype=False)


@pytest.mark.parametrize("form", SAVED_AS)
def test_each_form_gives_the_clean_table(read, form):
    assert_clean(read(SAVED_AS[form]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [CLEAN, GERMAN], ids=["commas", "semicolons"])
def test_encodings_of_excel_and_windows(read, text, encoding):
    assert_clean(read(text, encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("word", ["année", "°C", "£", "€", "Größe", "Århus", "ÉTÉ", "päättää"])
def test_a_lone_accent_far_down_the_file(read, encoding, word):
    frame = read("name,price\n" + f"{'plain' * 50},1\n" * 1000 + f"{word},2\n", encoding)
    assert frame["name"].iloc[-1] == word


@pytest.mark.parametrize("rows", [3, 3000])
def test_cyrillic_from_windows(read, rows, tmp_path):
    text = "city,price\n" + "Ulm,1\n" * rows + "Омск,2\nУфа,3\n"
    assert read(text, "cp1251", encoding="cp1251")["city"].tolist()[-2:] == ["Омск", "Уфа"]
    guessed = read_grid(tmp_path / "table.csv", Options("price")).notes
    assert "--encoding" in guessed[0]
    assert "'Îìñê'" in guessed[1], "a sample word shows that the guess was wrong"


def zipped(data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.csv", data)
    return packed.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zipped])
def test_compressed_text_from_a_file_or_standard_input(pack, tmp_path, monkeypatch):
    (path := tmp_path / "table.xls").write_bytes(data := pack(GERMAN.encode("cp1252")))
    assert_clean(typed(path))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert_clean(typed(Path("-")))


def test_the_limit_holds_for_what_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_MB", 1)
    (path := tmp_path / "table.csv.gz").write_bytes(gzip.compress(CLEAN.encode() * 10_000))
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        typed(path)


def test_parquet_keeps_its_types(tmp_path):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame(EXPECTED)
    frame.to_parquet(path := tmp_path / "table.parquet")
    assert_clean(typed(path))
    frame.assign(ratio=1.234, typed="1,5", grade=pd.Categorical([*"112233"])).to_parquet(path)
    assert typed(path).iloc[0, -3:].tolist() == [1.234, 1.5, "1"]
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match="as Parquet"):
        typed(path)


def test_parquet_without_its_extra_names_the_package(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    (path := tmp_path / "table.parquet").write_bytes(b"PAR1\x15\x04")
    with pytest.raises(InputError, match="pip install pyarrow"):
        typed(path)


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_numpy_savetxt(tmp_path, delimiter):
    values = np.random.default_rng(0).normal(size=(9, 2))
    header = delimiter.join(["area", "price"])
    np.savetxt(path := tmp_path / "table.txt", values, delimiter=delimiter, header=header)
    pd.testing.assert_frame_equal(typed(path), pd.DataFrame(values, columns=["area", "price"]))


@pytest.mark.parametrize("separator", [" ", "\t", ";", ","])
def test_r_writes_no_name_above_its_row_names(read, separator):
    text = '"city"|"price"\n"1"|"New York"|5\n"2"|"The \\"Big\\" One"|NA\n"3"|"Ulm"|7.5\n'
    frame = read(text.replace("|", separator))
    assert frame["city"].tolist() == ["New York", 'The "Big" One', "Ulm"]
    np.testing.assert_equal(frame["price"].tolist(), [5, np.nan, 7.5])


@pytest.mark.parametrize("before", [0, 5000])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r'"say \"hi\", twice"', 'say "hi", twice'),
        (r'"12\""', '12"'),
        ('"C:\\data\\"', "C:\\data\\"),
        ('"' + "word, " * 25_000 + 'end"', "word, " * 25_000 + "end"),
        ("x" * 140_000, "x" * 140_000),
        ("it was a very good house indeed", "it was a very good house indeed"),
    ],
    ids=range(6),
)
def test_awkward_text_near_the_top_or_far_down(read, written, meant, before):
    frame = read("note,price\n" + "plain,1\n" * before + f"{written},2\n" * 2 + "plain,3\n")
    assert frame["note"].tolist()[-3:] == [meant, meant, "plain"]


@pytest.mark.parametrize("separator", ",;\t|")
def test_spaces_in_cells_do_not_separate(read, separator):
    rows = [
        f"2024-01-{i:02} 10:30 AM{separator}Ann van Lee{separator}{i} kg\n" for i in range(1, 9)
    ]
    frame = read(
        separator.join(["sold on day", "name of the owner", "net price\n"]) + "".join(rows),
        target="net price",
    )
    assert frame["net price"].tolist() == [*range(1, 9)]


def test_another_encoding_by_name(read):
    assert list(read("город,price\nа,1\nб,2\n", "cp1251", encoding="cp1251")) == ["город", "price"]


def test_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Sales")
    for row in [[], ["Sales in 2024"], [], list(EXPECTED), *zip(*EXPECTED.values(), strict=True)]:
        sheet.append([None, *(None if pd.isna(cell) else cell for cell in row)])
    book.save(path := tmp_path / "sales.XLSX")
    assert_clean(typed(path))
    assert_clean(typed(path, header=4, sheet="Sales"))
    with pytest.raises(InputError, match="no sheet 'Costs', only 'Sheet', 'Sales'"):
        typed(path, sheet="Costs")


@pytest.mark.parametrize("corner", ["B5000", "XFD1048576"])
def test_a_far_flung_sheet_of_notes_is_passed_over(tmp_path, corner):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[corner] = "Notes", "the end"
    sheet = book.create_sheet("Sales")
    for row in [["x", "price"], [1, 2], [3, 4]]:
        sheet.append(row)
    sheet["XFD1048576"].number_format = "0.0"
    book.save(path := tmp_path / "sales.xlsx")
    assert typed(path)["price"].tolist() == [2, 4]
    sheet["XFD1048576"] = "stray"
    book.save(path)
    with pytest.raises(InputError, match=r"'Sales' .* as far as XFD1048576"):
        typed(path)


def test_merged_cells_and_durations(tmp_path):
    book, hours = openpyxl.Workbook(), dt.timedelta(hours=1)
    for row in [
        ["Sales"],
        ["city", "took", "at", "price"],
        ["Ulm", 1.5 * hours, dt.time(9), 5],
        [None, 26 * hours, dt.time(17, 30), 6],
        ["Bonn", 50 * hours, dt.time(0, 1), 7],
        ["Source: our books"],
    ]:
        book.active.append([None, *row])
    for area in ["B1:E1", "B3:B4", "B6:E6"]:
        book.active.merge_cells(area)
    book.save(path := tmp_path / "sales.xlsx")
    assert typed(path).to_dict("list") == {
        "city": ["Ulm", "Ulm", "Bonn"],
        "took": [5400, 93600, 180000],
        "at": [32400, 63000, 60],
        "price": [5, 6, 7],
    }


def test_stored_numbers_ignore_decimal_commas_typed_beside_them(tmp_path):
    book = openpyxl.Workbook()
    for row in [["typed", "price"], ["1,5", 1.234], ["2,25", 5.678]]:
        book.active.append(row)
    book.save(path := tmp_path / "mixed.xlsx")
    assert typed(path).to_dict("list") == {"typed": [1.5, 2.25], "price": [1.234, 5.678]}


@pytest.mark.parametrize(
    ("thousands", "decimal"), [("", "."), (",", "."), ("'", "."), ("", ","), (".", ","), (" ", ",")]
)
def test_random_numbers_survive_each_convention(read, thousands, decimal):
    rng = random.Random(0)
    values = [round(rng.uniform(-1, 1) * 10 ** rng.randint(0, 8), 2) for _ in range(200)]
    marks = str.maketrans({",": thousands, ".": decimal})
    lines = [f"{i};{f'{value:,.2f}'.translate(marks)}\n" for i, value in enumerate(values)]
    assert read("row;price\n" + "".join(lines))["price"].tolist() == values


@pytest.mark.parametrize(
    ("text", "target", "names", "length"),
    [
        (BODY, "3", ["1", "2", "3", "4"], 6),
        ("1,5;2,5\n3,25;4\n5;6,75\n", "2", ["1", "2"], 3),
        ("0,1,2\n5.5,6,7\n8,9.5,1\n", "2", ["0", "1", "2"], 2),
        ("land,2019,2020\nx,5,6\ny,7,8\n", "2020", ["land", "2019", "2020"], 2),
        ("size,kind\nbig,cat\nsmall,dog\nbig,dog\n", "KIND", ["size", "kind"], 3),
        ("big,cat\nsmall,dog\nbig,dog\n", "2", ["1", "2"], 3),
        (",x,x\n0,5,6\n1,7,8\n", "x", ["1", "x", "x (3)"], 2),
        ("Rows,2\nx,price\n5,6\n7,8\n8,9\n", "price", ["x", "price"], 3),
    ],
)
def test_header_or_none(read, text, target, names, length):
    frame = read(text, target=target)
    assert (list(frame), len(frame)) == (names, length)


def column(*cells):
    return "x;price\n" + "".join(f"{cell};{i}\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (column(*range(20), "about 5"), "'about 5' on line 22 is not a number"),
        (column(*range(20), "inf"), "'inf' on line 22 is not a number"),
        (column("1 kg", "2 kg", "3 kg", "400 g"), "'400 g' on line 5 is not a number like"),
        (column("1.5", "2.5", "3,5"), "'3,5' on line 4 is not a number with a decimal point"),
        (column("1.234", "5.678"), "'1.234' on line 2 could be 1.234 or 1234: pass --decimal"),
        (column("01/02/2024", "03/04/2024"), "'01/02/2024' on line 2 could start with the day"),
        (column("21-01-20", "21-01-25"), "the day or the year: .* --dates year-first"),
        (column("21/01/20", "21/01/25"), "the day or the year: .* --dates year-first"),
        (column("13/02/2024", "02/13/2024"), "'02/13/2024' on line 3 is not a date"),
        (CLEAN.replace('"', ""), "Line 4 has 5 cells but the table has 4 columns"),
        (CLEAN.replace("Köln,0", '"Köln,0'), "Line 7 .* unmatched quote"),
        ("id,price\n1,12,5\n2,13,5\n", "Line 2 has 3 cells"),
        ('{"x": 1, "price": 2}\n', "which is JSON"),
        ("x   y   price\n1   2   3\n10      30\n4   5   6\n", "Line 3 lacks a cell"),
        (HEADER, "no rows of data"),
        (" \n\n", "is empty"),
    ],
)
def test_doubt_is_refused_with_its_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("cells", "flags", "expected"),
    [
        (["1.234", "5.678"], {"decimal": "comma"}, [1234, 5678]),
        (["1.234", "5.678"], {"decimal": "point"}, [1.234, 5.678]),
        (["01/02/2024"] * 2, {"dates": "day-first"}, [dt.datetime(2024, 2, 1)] * 2),
        (["01/02/2024"] * 2, {"dates": "month-first"}, [dt.datetime(2024, 1, 2)] * 2),
        (["21-01-20"] * 2, {"dates": "year-first"}, [dt.datetime(2021, 1, 20)] * 2),
        (["21/01/20", "22/01/20"], {}, [dt.datetime(2020, 1, 21), dt.datetime(2020, 1, 22)]),
        (["1", "-999", "3"], {"missing": ["-999"]}, [1, np.nan, 3]),
        (["1", "oops", "3"], {"numeric": ["x"]}, [1, np.nan, 3]),
        (["1", "2", "3"], {"categorical": ["X"]}, ["1", "2", "3"]),
        (["0", "1", "2", "3+"] * 5, {}, ["0", "1", "2", "3+"] * 5),
        (["Aa", "AA", "-", "None"], {}, ["Aa", "AA", "-", "None"]),
        (["1", "-999.0", "3.5"], {"missing": -999}, [1, np.nan, 3.5]),
        (["EU", "NA", "APAC", ""], {}, ["EU", "NA", "APAC", np.nan]),
        (["EU", "NA"], {"missing": "NA"}, ["EU", np.nan]),
        (["YES", "NA", "NO"], {}, ["YES", np.nan, "NO"]),
        (["1", "NA", "None", "?", ""], {"categorical": "x"}, ["1", "NA", "None", "?", np.nan]),
        (["02139", "60614"], {}, ["02139", "60614"]),
        (["02139", "60614"], {"numeric": "x"}, [2139, 60614]),
        (["7", "05", "112"], {}, [7, 5, 112]),
        (["20/1/55", "3/2/29"], {}, [dt.datetime(1955, 1, 20), dt.datetime(2029, 2, 3)]),
        (["0:30", "26:00:05", "1 days 00:00:01"], {}, [1800, 93605, 86401]),
        (["5%", "0", "12.5%"], {}, [5, 0, 12.5]),
    ],
)
def test_a_column_is_read_as(read, cells, flags, expected):
    np.testing.assert_equal(read(column(*cells), **flags)["x"].tolist(), expected)


def test_a_long_table_is_sampled_evenly_and_in_order(read):
    sample = read(column(*range(5000)), max_rows=500)["x"]
    assert len(sample) == sample.nunique() == 500
    assert sample.is_monotonic_increasing
    assert sample.mean() == pytest.approx(2500, abs=250)  # four standard errors


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate((files.MAX_MB + 1) * 10**6)
    with pytest.raises(InputError, match="over the limit of 500 MB"):
        typed(path)
