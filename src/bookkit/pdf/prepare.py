"""Reduce a page of the site to HTML that pandoc reads without loss, for filter.lua to shape."""

import json
import posixpath
import re
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup, Tag

from bookkit.page import Page
from bookkit.pdf import equations

_SCREEN_ONLY = """.headerlink, .on-dark, .plate-tools, .cell details:has(.cell_input), .site-only,
    .toctree-wrapper, .footnote > :is(.label, .backrefs), hr.footnotes, .sd-stretched-link,
    .sd-tab-set > input, summary.untitled, .cell summary, colgroup, source, style, svg"""
_MARKS = {
    "strong a": "defines",
    ".text_html p": "remark",
    "a:has(.std-numref), a[href*='#equation-'], .bibtex-citation a": "numbered",
    "a:-soup-contains('Exercise ')": "numbered",
}


def prepared(name: str, page: Page, body: BeautifulSoup, printed: list[str]) -> str:
    """`printed` names the pages that are in the PDF."""
    for tag in body.select(_SCREEN_ONLY):
        tag.extract()
    for link in body.select("a.api, a:has(> img):not([href*='://'])"):
        link.unwrap()
    for figure in body.select("figure[style]"):  # its :figwidth:
        for image in figure.select("img:not([style])"):
            image["style"] = figure["style"]
    for image in body.select("p > img"):
        if image.find_parents("p")[0].get_text(strip=True):
            image["class"] = "in-line"
    for plate in body.select("[data-explorer]"):
        _show_stills(body, plate)
    for tag in body.select("img, [href], [data-exercise]"):
        _resolve(name, tag, printed)
    for tag in body.select("div.maths, table"):
        words = str(tag.get("data-tex") or tag.get_text()).strip().partition("\n")[0]
        tag["data-source"] = page.place_of(words)
    for tag in body.select(".maths"):
        tag["data-tex"] = equations.before_pandoc(str(tag["data-tex"]))
    for selector, mark in _MARKS.items():
        for tag in body.select(selector):
            tag["class"] = " ".join([*tag.get_attribute_list("class"), mark])
    for term in body.select(".glossary > dt"):
        entry = body.new_tag("span", attrs={"class": "term", "data-place": f"{name}#{term['id']}"})
        entry.extend(list(term.children))
        term.append(entry)
    _anchor(name, body)
    # pandoc has no node for these elements, and keeps no class on a paragraph.
    for tag in body.select("aside, details, summary, figure, figcaption, label, p[class], section"):
        tag["class"] = " ".join([*tag.get_attribute_list("class"), f"was-{tag.name}"])
        tag.name = "div"
        del tag["role"]
    for tag in body.select("a[role], kbd"):
        tag.name = tag.name.replace("kbd", "code")
        del tag["role"]
    for tag in body.select("pre, code"):
        tag.attrs, tag.string = {}, tag.get_text()
    for cell in body.select(":is(td, th):is(.numeric, .text-right, .text-center)"):
        cell["align"] = "center" if "text-center" in cell["class"] else "right"
    return str(body)


def _show_stills(body: BeautifulSoup, plate: Tag) -> None:
    slider = json.loads(str(plate.attrs.pop("data-explorer")))
    image = plate.select("img")[0].extract()
    for index in slider["stills"]:
        still = {"src": f"{slider['frames'][index]}.svg", "class": "still"}
        still["style"] = str(image.get("style", ""))
        title = f"{slider['label']} = {slider['ticks'][index]}"
        plate.append(body.new_tag("img", attrs=still | {"alt": str(image["alt"]), "title": title}))


def _resolve(name: str, tag: Tag, printed: list[str]) -> None:
    """Turn an address into a path from the site's root, or into a place in the PDF."""
    key = next(key for key in ("src", "href", "data-exercise") if tag.has_attr(key))
    parts = urlsplit(str(tag[key]))
    if parts.scheme:
        return
    path = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(parts.path)))
    target = path.removesuffix(".html") if parts.path else name
    if key == "src":
        tag[key] = f"/site/{path}"
    else:
        tag[key] = f"place:{target}#{unquote(parts.fragment)}" if target in printed else "site:"


def _anchor(name: str, body: BeautifulSoup) -> None:
    """Replace ids by anchors. Those of a section go in its heading, which may start a page."""
    for tag in [*body.select("h1", limit=1), *body.select("[id]")]:
        place = f"{name}#{tag.attrs.pop('id', '')}"
        tag["data-place"] = place
        if tag.name == "section":
            holder = tag.find(re.compile(r"^h\d$"))
        elif tag.css.match("section > span"):
            holder = tag.find_next_sibling(lambda later: later.name != "span")
        else:
            holder = tag
        if isinstance(holder, Tag) and holder.name in ("table", "ul", "ol", "dl"):
            holder = holder.find(["caption", "th", "td", "li", "dt"])
        anchor = body.new_tag("span", attrs={"class": "anchor", "data-place": place})
        if isinstance(holder, Tag) and holder.name not in ("img", "pre", "code", "a"):
            holder.insert(0, anchor)
        else:
            tag.insert_before(anchor)
