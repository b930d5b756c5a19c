import base64
import random
import re

import nbformat
import pymupdf
import pypandoc
import pytest
from PIL import Image

from bookkit.pdf.equations import after_pandoc, before_pandoc

FOOT = (10 - 0.85) * 72


def to_typst(tex):
    typst = pypandoc.convert_text(f"${before_pandoc(tex)}$", "typst", "markdown")
    return after_pandoc(typst).strip("$\n").replace(" ", "")


def page_with(pdf, words):
    return next(page for page in pdf if words in " ".join(page.get_text().split()))


def test_the_site_has_a_copy(built):
    assert (built.html / "book.pdf").read_bytes() == (
        built.root / "_build/pdf/book.pdf"
    ).read_bytes()


def test_bookmarks_nest_parts_chapters_and_sections(built):
    marks = [(level, title) for level, title, _ in built.pdf().get_toc()]
    assert marks[1:4] == [(1, "A tiny book"), (1, "I First part"), (2, "1 Lines")]
    assert (3, "1.2 Exercises") in marks
    assert marks[-5:] == [
        (2, "A Glossary"),
        (2, "Solutions to the exercises"),
        (3, "Chapter 1: Lines"),
        (2, "Bibliography"),
        (2, "Index"),
    ]


def test_plain_glued_and_file_figures_are_all_drawn_as_vectors(built):
    page = page_with(built.pdf(), "A glued figure")
    paints = [shape.get(key) for shape in page.get_drawings() for key in ("color", "fill")]
    colours = {bytes(round(255 * part) for part in paint).hex() for paint in paints if paint}
    assert {"aa0001", "aa0002", "aa0003"} <= colours
    assert "<Figure size" not in built.pdf_text()
    assert "matplotlib.lines" not in built.pdf_text()


def test_wide_tables_and_long_lines_stay_whole_and_within_the_margins(built):
    assert "column_11" in built.pdf_text()
    assert "end_of_line" in built.pdf_text()
    margin = 0.92 * 72 - 3  # punctuation may hang a little
    for page in built.pdf():
        for left, _, right, *_ in page.get_text("words", clip=pymupdf.INFINITE_RECT()):
            assert margin <= left < right <= page.rect.width - margin


def test_symbols_and_marks_come_through(built):
    text = built.pdf_text()
    for place in ("Prose with", "Symbols", 'print("printed', ") printed"):
        assert f"{place} λ, σ², ŷ and ≤" in text
    assert "#hash, @at, <angle> and “quotes”" in text
    assert "A remark at the foot" in page_with(built.pdf(), "The slope is").get_text()


def test_folded_code_and_local_paths_are_left_out(built):
    assert "folded_drawing" not in built.pdf_text()
    assert str(built.root.parent) not in built.pdf_text() + built.text("lines")


def test_numbers_agree_with_the_site_and_links_lead_to_them(built):
    sentence = "See Figure 1.1, equation (1.1), Exercise 1.1 and Pictures"
    assert sentence in built.text("index")
    pdf = built.pdf()
    assert f"{sentence} (page {page_with(pdf, 'A plain figure').get_label()})." in built.pdf_text()
    links = sorted(page_with(pdf, sentence).get_links(), key=lambda link: link["from"].x0)
    places = ["The line rises", "(1.1)", "twice the slope", "A glued figure"]
    for link, words in zip(links, places, strict=True):
        assert words in pdf[link["page"]].get_text()


def test_a_solution_stands_at_the_back_linked_both_ways(built):
    pdf = built.pdf()
    question, answer = page_with(pdf, "twice the slope"), page_with(pdf, "Multiply it by two")
    assert answer.number > page_with(pdf, "A glued figure").number
    assert "4.000" in answer.get_text()
    assert answer.number in {link["page"] for link in question.get_links()}
    assert question.number in {link["page"] for link in answer.get_links()}


def test_each_kind_of_content_reaches_the_site_and_the_pdf(built):
    kinds = """a substituted heron|🎉|Ctrl|footnote_code = 1|Included text|First tab’s text
    |Second tab’s text|Dropdown title|Dropdown text|Folded note text|Toggle text|Margin title
    |Margin text|Sidebar text|Details title|Details text|HTML admonition|Card title|a badge
    |Grid text|Epigraph text|Its source|Quoted text|Rubric text|Definition text|Task open
    |Nested item|Table 3.1 Listed caption|Listed cell|Comma cell|Listing 3.1 Listing caption
    |numbered_code|(3.1)|Markdown figure caption|Table 3.2 Computed caption|computed_head
    |ValueError|Displayed Markdown|Half as wide"""
    for text in (built.text("blocks"), built.pdf_text()):
        assert [words for words in kinds.split("|") if words.strip() not in text] == []
        assert text.count("Ridge(alpha=2)") == 2
        assert "A comment" not in text
    for text in (built.text("saved"), built.pdf_text()):
        assert "fresh output" in text
        assert "stale" not in text
    for text in (built.text("glossary"), built.pdf_text()):
        assert "Table A.1" in text


AWKWARD = r"""See *scikit-learn*.org, twice[^n] noted[^n], and ![a dot](dot.png) in line.

[^n]: The note.

```{image} dot.png
:width: 3000px
```

```{glossary}
alpha
beta
  Both of them.
```

$$ a &= b % a comment \\
\\ c &= {\rm d} \; \mbox{if} \tag{7} $$

```{math}
e = ||x|| + \left. \frac{a}{b} \right|_0

f = \sum_{\substack{i \\ j}} 2|x|
```

:::{card} Title
Card head
^^^
Card body
:::

| a |
| --- |
| one<br>two |
"""


def test_less_common_content_reaches_each_format(book):
    Image.new("RGB", (60, 200), "red").save(book.root / "book/dot.png")
    book.add_chapter("awkward", AWKWARD, "!echo from a shell")
    book.edit("book/awkward.md", "# awkward", "---\ndate: 2024-01-01\n---\n# awkward")
    book.edit(
        "_toc.yml",
        "book/awkward\n",
        "book/awkward\n        sections:\n          - glob: book/sub*\n",
    )
    pasted = nbformat.v4.new_markdown_cell("# Nested\n![pasted](attachment:dot.png)")
    data = base64.b64encode((book.root / "book/dot.png").read_bytes()).decode()
    pasted.attachments = {"dot.png": {"image/png": data}}
    nbformat.write(nbformat.v4.new_notebook(cells=[pasted]), book.root / "book/sub1.ipynb")
    book.make("pdf")
    pdf, text = book.pdf(), book.pdf_text()
    for words in (
        "scikit-learn.org",
        "alpha, beta",
        "(7)",
        "Card head",
        "from a shell from a shell",
    ):
        assert words in text
    assert not re.search(r"\(page \d+\) ?[,)] ?(\d|The note)", text)
    assert (3, "3.1 Nested") in [(level, title) for level, title, _ in pdf.get_toc()]
    boxes = [image["bbox"] for page in pdf for image in page.get_image_info()]
    assert len(boxes) == 3
    assert all(left > 66 and right < 475 and foot < FOOT + 1 for left, _, right, foot in boxes)
    assert (book.html / "awkward.html").read_text().count("<mtr") == 6
    notebook = (book.html / "files/awkward/awkward.ipynb").read_text()
    assert "two" in notebook
    assert "[TABLE]" not in notebook
    assert "{#" not in (book.html / "files/blocks/blocks.ipynb").read_text()


def test_a_figure_keeps_its_width_and_takes_the_captions_typeface(built):
    page = page_with(built.pdf(), "Half as wide")
    frame = next(s for s in page.get_drawings() if s["color"] and round(255 * s["color"][2]) == 5)
    assert frame["rect"].width == pytest.approx(5.66 * 72 / 2, abs=1)
    for svg in (built.html / "files/blocks/half.svg", *built.html.glob("_images/??????????*.svg")):
        assert set(re.findall(r'href="#([A-Za-z]+\d?)-', svg.read_text())) == {"SourceSans3"}


def test_an_explorer_prints_two_frames(built):
    assert "Power = 1 Power = 2 Figure 1.2" in built.pdf_text()


def test_the_second_page_gives_the_version_the_date_and_the_licence(built):
    text = " ".join(built.pdf()[1].get_text().split())
    assert re.search(r"Version \d+\.\d+\S*, set on \d+ \w+ \d{4}", text)
    assert re.search("MIT License Copyright .* Permission is hereby granted", text)


def test_the_index_gives_each_page_that_marks_a_term(built):
    pdf = built.pdf()
    places = ["One of each kind", "Its prose marks", "How much a line rises"]
    pages = [page_with(pdf, words).get_label() for words in places]
    assert ", ".join(["Slope", *pages]) in pdf[-1].get_text()


def test_figures_interrupt_nothing_and_leave_no_page_half_empty(book):
    draw, blocks = random.Random(0), []
    for n in range(70):
        lines = draw.randint(2, 9)
        middles = {
            "{} {}": "Some words to fill a line of the page with text. " * 2 * lines,
            "- {}\n{}": "- an item\n" * lines,
            "```python\n# {}\n{}": "open_call(\n    1,\n    close_call)\n" * lines,
        }
        form = draw.choice(list(middles))
        end = {"{": f"End{n}.", "-": f"- End{n}.", "`": f"# End{n}\n```"}[form[0]]
        blocks.append(form.format(f"Start{n}", middles[form]) + end)
        if n % 4 == 0:
            options = f":name: fig-{n}\n:width: {draw.randint(40, 90)}%"
            blocks.append(f"```{{figure}} deep/square.svg\n{options}\nCaption{n}.\n```")
    book.add_chapter("long", "\n\n".join(blocks))
    book.make("pdf")
    pdf = book.pdf()
    pages = list(pdf.pages(page_with(pdf, "Start0").number, page_with(pdf, "End69").number))
    text = " ".join(page.get_text(sort=True) for page in pdf)
    assert re.findall(r"Caption(\d+)", text) == [str(n) for n in range(0, 70, 4)]
    assert not re.search(r"(?s)Start\d+(?:(?!End\d).)*Caption", text)
    for page in pages:
        assert max(word[3] for word in page.get_text("words") if word[1] < FOOT) > FOOT - 150
        assert page.get_text().count("open_call") == page.get_text().count("close_call")


def test_site_only_text_stays_out_and_a_cheat_sheet_takes_one_page(book):
    lines = "".join(f"Line {n}.\n\n" for n in range(50))
    book.add_chapter("cheat-sheet", lines + ":::{container} site-only\nClick here.\n:::")
    book.make("pdf")
    assert "Only for screens" in book.text("api")
    assert "Only for screens" not in book.pdf_text()
    assert "Click here" not in book.pdf_text()
    assert "Line 49." in page_with(book.pdf(), "Line 0.").get_text()


@pytest.mark.parametrize(
    ("tex", "typst"),
    [
        (r"|x|", "abs(x)"),
        (r"2|x|", "2abs(x)"),
        (r"||x||", "norm(x)"),
        (r"a\;b", "amedb"),
        (r"\|x\|^2", "norm(x)^2"),
        (r"\left\lVert x \right\rVert", "norm(x)"),
        (r"\operatorname{Var}x", 'op("Var")x'),
        (r"\operatorname*{argmin}_w", 'op("argmin",limits:#true)_w'),
    ],
)
def test_bars_and_operators_keep_their_meaning(tex, typst):
    assert to_typst(tex) == typst


@pytest.mark.parametrize(
    "tex",
    [
        r"\{x | x>0\} \cup \{y | y<0\}",
        r"P(a | b) P(b | c)",
        r"\begin{array}{c|c|c}1&2&3\end{array}",
    ],
)
def test_unrelated_bars_are_not_paired(tex):
    assert "abs" not in to_typst(tex)
