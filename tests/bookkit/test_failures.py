"""A fault fails the build every time, naming the chapter and the cause."""

import re

import pytest

UNCONVERGED = """from sklearn.linear_model import LogisticRegression
LogisticRegression(max_iter=1).fit([[0], [100], [200], [300]], [0, 1, 0, 1])"""

FAILING_CELLS = {
    "raises": ("1 / 0", "ZeroDivisionError"),
    "claims": ("from bookkit import claim\nclaim(1 > 2, 'one ' + 'wins')", "one wins"),
    "warns": (UNCONVERGED, "ConvergenceWarning"),
    "deprecates": ("import warnings\nwarnings.warn('old', DeprecationWarning)", "Warning: old"),
    "magic": ("%nosuch", "%nosuch"),
    "dies": ("import os\nos._exit(1)", "Python died"),
    "undefined": ("from bookkit import number\nnumber('x', float('nan'))", "is NaN"),
}

FAULTY_PROSE = {
    "label": ("{numref}`fig-lien`", "fig-lien"),
    "equation": ("{eq}`eq-spilt`", "eq-spilt"),
    "exercise": ("{ref}`ex-slop`", "ex-slop"),
    "citation": ("{cite:p}`nobody1900`", "nobody1900"),
    "number": ("{glue:text}`unstored`", "unstored"),
    "attachment": ("{attachment}`it <unmade.html>`", "unmade.html"),
    "term": ("{term}`slop`", "slop"),
    "video": ("<video src='film.mp4'></video>", "<video>"),
    "remote": ("![A photo.](https://example.org/photo.png)", "another host"),
    "directive": (":::{nosuch}\n:::", "nosuch"),
    "maths": (r"$\nosuchmacro$", "nosuchmacro"),
}


def test_failing_cells_fail_every_build(book):
    for name, (code, _) in FAILING_CELLS.items():
        book.add_chapter(name, code=code)
    for _ in range(2):
        log = book.make("pdf", fails=True)
        for name, (_, cause) in FAILING_CELLS.items():
            assert cause in re.split(rf"\nbook/{name}.md:\d:", log)[1].split("\nbook/")[0]
    assert not (book.html / "warns.html").exists()


def test_an_error_is_placed_on_its_own_line(book):
    book.add_chapter("tenth", code=":tags: [hide-input]\n" + "x = 1\n" * 9 + "x / 0")
    book.add_chapter("syntax", code="x = 1\nx = = 2")
    book.add_chapter("warned", code="import warnings\n\nwarnings.warn('old')")
    book.edit("book/saved.ipynb", r"print(\"fresh\", \"output\")", "x = 1\\nmissing")
    log = book.make("html", fails=True)
    for place in ("tenth.md:16", "syntax.md:7", "warned.md:8", "saved.ipynb: cell 2, line 2"):
        assert f"\nbook/{place}:\n" in log
    assert "site-packages" not in log


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("book/index.md", "No title.", "book/index.md:1: WARNING: a page needs a title"),
        (
            "book/index.md",
            "# A\n```{code-cell}\n:tags: hide-input\n1\n```",
            "book/index.md: 'hide-",
        ),
        ("book/references.bib", "@article{a, title = {", "references.bib"),
    ],
)
def test_a_malformed_file_is_named_without_a_traceback(book, file, text, cause):
    (book.root / file).write_text(text)
    log = book.make("html", fails=True)
    assert cause in log
    assert "Traceback" not in log


def test_a_widget_fails_with_its_line(book):
    widget = "{'application/vnd.jupyter.widget-view+json': {}, 'text/plain': 'Slider()'}"
    book.add_chapter("widget", code=f"display({widget}, raw=True)")
    assert "book/widget.md:6: a book cannot show a widget" in book.make("html", fails=True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("file: book/lines", "fiel: book/lines", "_toc.yml:7: "),
        ("book/lines", "book/liens", "_toc.yml:7: there is no book/liens.md"),
        ("      - file: book/lines", "      - file: book/lines: x", "_toc.yml:7: "),
        (
            "    chapters:\n      - file: book/lines",
            "    chaptres:\n      - file: book/lines",
            "_toc.yml:4: ",
        ),
    ],
)
def test_a_typo_in_the_contents_is_named_with_its_line(book, old, new, message):
    book.edit("_toc.yml", old, new)
    log = book.make("html", fails=True)
    assert message in log
    assert "Traceback" not in log


def test_the_timeout_is_the_configured_one(book):
    book.add_chapter("hangs", code="import time\ntime.sleep(45)")
    assert int(re.search(r"timeout: (\d+)", (book.root / "_config.yml").read_text())[1]) > 45
    book.edit("_config.yml", "timeout: 600", "timeout: 1")
    assert re.search(r"book/hangs.md:6:\s+.*timeout of 1 s", book.make("html", fails=True))


def test_faulty_prose_fails_every_build(book):
    for name, (prose, _) in FAULTY_PROSE.items():
        book.add_chapter(name, prose)
    book.edit("book/lines.md", ":alt: A straight line that rises.\n", "")
    for _ in range(2):
        log = book.make("html", fails=True)
        for name, (_, cause) in FAULTY_PROSE.items():
            assert re.search(f"book/{name}.md:3.*{cause}", log)
        assert re.search("book/lines.md:20: .*no :alt:", log)


@pytest.mark.parametrize(
    ("name", "prose", "cause"),
    [
        ("odd", "A character that no font has: 统", "统"),
        ("odd", "$$" + "+".join(["x_1"] * 80) + "$$", "as wide as the page"),
        ("cheat-sheet", "Too long.\n\n" * 200, "too long"),
    ],
    ids=["character", "equation", "one-page"],
)
def test_what_the_pdf_cannot_set_fails_the_build(book, name, prose, cause):
    book.add_chapter(name, prose)
    log = book.make("pdf", fails=True)
    assert cause in log
    assert "Traceback" not in log
    assert (f"{name}.md:3" if name == "odd" else f"{name}.md") in log
    assert not (book.html / "book.pdf").exists()
