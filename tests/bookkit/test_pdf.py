import pymupdf
import pytest

from bookkit.pdf.equations import to_typst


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
    assert marks[-3:] == [
        (2, "Solutions to the exercises"),
        (3, "Chapter 1: Lines"),
        (2, "Bibliography"),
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
    sentence = "See Figure 1.1, equation (1.1), Exercise 1.1 and Pictures."
    assert sentence in built.text("index")
    pdf = built.pdf()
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


def test_site_only_text_stays_out_and_a_cheat_sheet_takes_one_page(book):
    book.add_chapter("api", "Only for screens.")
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
        (r"\|x\|^2", "norm(x)^2"),
        (r"\left\lVert x \right\rVert", "norm(x)"),
        (r"\operatorname{Var}x", 'op("Var")x'),
        (r"\operatorname*{argmin}_w", 'op("argmin",limits:#true)_w'),
    ],
)
def test_bars_and_operators_keep_their_meaning(tex, typst):
    assert to_typst([(tex, False)])[0].replace(" ", "") == typst


@pytest.mark.parametrize(
    "tex",
    [
        r"\{x | x>0\} \cup \{y | y<0\}",
        r"P(a | b) P(b | c)",
        r"\begin{array}{c|c|c}1&2&3\end{array}",
    ],
)
def test_unrelated_bars_are_not_paired(tex):
    assert "abs" not in to_typst([(tex, False)])[0]
