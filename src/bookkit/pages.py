"""A Sphinx extension for the book's theme. It tidies each page, which the PDF is then set from."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from sphinx.application import Sphinx

from bookkit.api import link_names
from bookkit.project import PACKAGE, notebook_path

_NUMBER = re.compile(r"[-−+±~≈<>(\[]*\s*\.?\d[-−+±×–%.,e\d\s()\[\]]*( to [-−+.\d%]+)?")
_BLANK = {"", "-", "–", "—", "NaN"}


def _mark_cells(app: Sphinx, doctree: nodes.document) -> None:
    """Let the page say which cell is which, for the notebook to put its code there."""
    for node in doctree.findall(nodes.container):
        if node.get("nb_element") == "cell_code":
            node["classes"].append(f"cell-{node['cell_index']}")


def _finish(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    if doctree is None:
        return
    # Maths and code hold most of a page's elements, and parsing them would double the time.
    held: list[str] = []

    def hold(hit: re.Match[str]) -> str:
        held.append(hit[0])
        return f"<!--held {len(held) - 1}-->"

    html = re.sub(
        r"(?s)<math.*?</math>|<pre>.*?</pre>", hold, link_names(app, page, context["body"])
    )
    body = BeautifulSoup(html, "html.parser")
    for tidy in (_fold, _tick_tasks, _tidy_outputs, _tidy_tables, _tidy_citations, _tie_numbers):
        tidy(body)
    context["body"] = re.sub(r"<!--held (\d+)-->", lambda hit: held[int(hit[1])], str(body))
    context["has_components"] = 'class="sd-' in context["body"]
    if app.env.metadata[page].get("language_info"):
        context["notebook"] = context["pathto"](notebook_path("", page).as_posix(), 1)


def _fold(body: BeautifulSoup) -> None:
    """Fold solutions, answers and long code with the browser's own control."""
    for content in body.select(".admonition > section"):
        content.name, content.attrs = "div", {}
    for box in body.select("div.admonition:is(.dropdown, .toggle), div.solution, div.toggle"):
        box.name = "details"
        if not (title := box.select_one(":scope > :is(.admonition-title, .sidebar-title)")):
            box.insert(0, title := body.new_tag("p", attrs={"class": "untitled"}, string="Show"))
        title.name = "summary"
        if "toggle-shown" in box["class"]:
            box["open"] = ""
        if "solution" in box["class"]:
            box["data-exercise"] = title.select("a")[0]["href"]
            box["data-title"] = title.select("a")[0].get_text().strip()
            title.string = "Solution"
    for box in body.select(".cell details.hide"):
        box.attrs = {"class": "hide"}
        summary = box.select("summary")[0]
        summary.attrs, summary.string = {}, "Code" if box.select(".cell_input") else "Output"


def _tick_tasks(body: BeautifulSoup) -> None:
    for box in body.find_all("input", class_="task-list-item-checkbox"):
        box.replace_with("☒" if box.has_attr("checked") else "☐")


def _tidy_outputs(body: BeautifulSoup) -> None:
    for style in body.select(".cell_output style"):
        style.decompose()
    for image in body.select(".cell_output img"):
        if image["alt"] == image["src"]:
            image["alt"] = "The figure that the code above draws"


def _tidy_tables(body: BeautifulSoup) -> None:
    """Give Markdown, DataFrame and Styler tables one plain form, with numbers set right."""
    for table in body.select(".cell_output table"):
        for tag in table.select("tr, th, td"):
            tag.attrs = {key: tag[key] for key in ("colspan", "rowspan") if tag.has_attr(key)}
        table.attrs = {"id": table["id"]} if table.select(".caption-number") else {}
        _join_header_rows(table)
    for table in body.select("table"):
        table.wrap(body.new_tag("div", attrs={"class": "scrolls"}))
        for cell in table.select("th"):
            if not cell.get_text(strip=True):
                cell.name = "td"
        # Counted from the right, since spanning labels stand on the left.
        rows = [row.find_all(["th", "td"])[::-1] for row in table.select("tr")]
        head = len(table.select("thead tr"))
        for column in zip(*rows[max(head - 1, 0) :], strict=False):
            texts = {cell.get_text().strip() for cell in column[min(head, 1) :]} - _BLANK
            if texts and all(map(_NUMBER.fullmatch, texts)):
                for cell in column:
                    cell["class"] = " ".join([*cell.get_attribute_list("class"), "numeric"])
                    if (
                        cell.name == "td"
                        and not cell.find()
                        and table.find_parent(class_="cell_output")
                    ):
                        cell.string = re.sub(r"(?<![e\d])-(?=\d)", "−", cell.get_text())


def _join_header_rows(table: Tag) -> None:
    """pandas puts the index's name on a row of its own. Move it up, if there is room."""
    rows = [row.select("th") for row in table.select("thead tr")]
    if len(rows) == 2 and len(rows[0]) == len(rows[1]):
        pairs = list(zip(*rows, strict=True))
        if not any(upper.text.strip() and lower.text.strip() for upper, lower in pairs):
            for upper, lower in pairs:
                upper.string = upper.text.strip() or lower.text.strip()
            table.select("thead tr")[1].decompose()


def _tidy_citations(body: BeautifulSoup) -> None:
    """Author and year in round brackets, and a list that needs no labels."""
    for citation in body.select(".bibtex-citation"):
        for text in citation.find_all(string=True):
            text.replace_with(text.translate(str.maketrans("[]", "()")))
    for listing in body.select(".citation-list"):
        for label in listing.select(".label, .backrefs"):
            label.decompose()
        for tag in (listing, *listing.select(".citation")):
            del tag["role"]


def _tie_numbers(body: BeautifulSoup) -> None:
    """Keep “Figure” on the same line as its number."""
    for reference in body.select(".std-numref"):
        reference.string = reference.get_text().replace(" ", "\N{NO-BREAK SPACE}")


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_html_theme("bookkit", str(PACKAGE / "theme"))
    app.connect("doctree-read", _mark_cells)
    app.connect("html-page-context", _finish)
    return {"parallel_read_safe": True}
