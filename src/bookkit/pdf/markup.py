"""Translate a finished page of the site into Typst. What it does not know, it refuses."""

import json
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count, product
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup, Comment, PageElement, Tag

from bookkit.pdf.equations import to_typst
from bookkit.project import BuildError

# What only a screen needs, and what is set elsewhere.
_LEFT_OUT = """.headerlink, .on-dark, .plate-tools, .cell details:has(.cell_input), .tag_hide-cell,
    .site-only, .footnote-list, hr.footnotes, colgroup"""
_HEADING = re.compile("^h[1-6]$")
_PLAIN = {"div", "section", "span", "aside", "details", "cite", "abbr"}
_CALLS = {
    "b": "strong",
    "blockquote": "quote(block: true)",
    "em": "emph",
    "i": "emph",
    "small": "text(0.85em)",
    "strong": "strong",
    "sub": "sub",
    "sup": "super",
}


def string(text: object) -> str:
    """A Typst string."""
    return json.dumps(str(text), ensure_ascii=False)


def escape(text: str) -> str:
    """Text that means only itself in Typst's markup."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", re.sub(r"[ \t\r\n]+", " ", text))


def resolve(page: str, address: str) -> str:
    """A link on a page, as a path from the site's root and an optional fragment."""
    parts = urlsplit(address)
    path = posixpath.join(posixpath.dirname(page), unquote(parts.path))
    name = posixpath.normpath(path).removesuffix(".html") if parts.path else page
    return f"{name}#{unquote(parts.fragment)}" if parts.fragment else name


@dataclass
class Page:
    """One page's translation. `markup` returns the text and collects the solutions."""

    name: str
    body: BeautifulSoup
    targets: set[str]  # every place in the PDF that something links to
    solutions: list[str] = field(default_factory=list)

    @property
    def source(self) -> str:
        """The page's file, for Typst to name when something will not fit."""
        return string(f"book/{self.name}.md")

    def markup(self) -> str:
        self._notes = {note["id"]: note.select("p") for note in self.body.select(".footnote")}
        for tag in self.body.select(_LEFT_OUT):
            tag.extract()
        maths = [(str(tag["data-tex"]), tag.name == "div") for tag in self.body.select(".maths")]
        self._maths = dict(zip(maths, to_typst(maths), strict=True))
        self._floated = False
        return self._inside(self.body)

    def _inside(self, tag: Tag) -> str:
        return "".join(map(self._node, tag.children))

    def _anchors(self, *tags: Tag) -> str:
        places = (f"{self.name}#{tag.get('id')}" for tag in tags)
        return "".join(f"#anchor({string(place)});" for place in places if place in self.targets)

    def _node(self, node: PageElement) -> str:
        if not isinstance(node, Tag):
            return "" if isinstance(node, Comment) else escape(str(node))
        for kind in (*node.get_attribute_list("class"), node.name):
            if translate := _RULES.get(kind):
                return translate(self, node)
        if node.name in _CALLS:
            return f"#{_CALLS[node.name]}[{self._inside(node)}];"
        if node.name in _PLAIN:
            # A section's anchors go with its heading, which may start a new page.
            headed = node.name == "section" or node.find_next_sibling(_HEADING)
            return ("" if headed else self._anchors(node)) + self._inside(node)
        raise BuildError(f"the PDF cannot set {str(node)[:80]}")

    def _heading(self, tag: Tag) -> str:
        number = tag.select_one(".section-number")
        label = number.extract().get_text().strip() if number else ""
        anchors = self._anchors(*tag.find_parents(limit=1), *tag.find_previous_siblings("span"))
        if tag.name == "h1":
            anchors += f"#anchor({string(self.name)});"
        return (
            f"\n\n#title-at({tag.name[1]}, {string(label)}, [{anchors}])[{self._inside(tag)}]\n\n"
        )

    def _paragraph(self, tag: Tag) -> str:
        text = self._anchors(tag) + self._inside(tag).strip()
        # A line that leads into a list, an equation, code or a table stays on the page with it.
        leads = tag.get_text().rstrip().endswith(":") and tag.css.match("section > p")
        leads = leads or tag.css.match("p:has(+ .scrolls)")
        return f"\n\n#lead[{text}]\n\n" if leads else f"\n\n{text}\n\n"

    def _link(self, tag: Tag) -> str:
        address, text = str(tag.get("href", "")), self._inside(tag)
        if urlsplit(address).scheme:
            return f"#link({string(address)})[{text}];"
        place = resolve(self.name, address)
        if place in self.targets:
            return f"#link(label({string(place)}))[{text}];"
        return f"{text} (on the book’s website)"

    def _footnote(self, tag: Tag) -> str:
        paragraphs = self._notes[str(tag["href"])[1:]]
        return f"#footnote[{'#parbreak();'.join(map(self._inside, paragraphs))}];"

    def _list(self, tag: Tag) -> str:
        items = tag.find_all("li", recursive=False)
        opening = "list(" if tag.name == "ul" else f"enum(start: {tag.get('start', '1')}, "
        return f"\n\n#{opening}{', '.join(self._content(item) for item in items)})\n\n"

    def _terms(self, tag: Tag) -> str:
        parts = tag.find_all(["dt", "dd"], recursive=False)
        calls = (f"#{'term' if p.name == 'dt' else 'meaning'}{self._content(p)}" for p in parts)
        return "\n\n" + "\n".join(calls) + "\n\n"

    def _content(self, tag: Tag | None) -> str:
        return f"[{self._anchors(tag)}{self._inside(tag).strip()}]" if tag else "none"

    def _inline_maths(self, tag: Tag) -> str:
        return f"${self._maths[str(tag['data-tex']), False]}$"

    def _equation(self, tag: Tag) -> str:
        maths = self._maths[str(tag.select(".maths")[0]["data-tex"]), True]
        number = self._content(tag.select_one(".equation-number"))
        return f"\n\n#equation({self.source}, {number}, [{self._anchors(tag)}], $ {maths} $)\n\n"

    def _code(self, tag: Tag) -> str:
        return f"#raw({string(' '.join(tag.get_text().split()))});"

    def _listing(self, tag: Tag) -> str:
        text = string(tag.get_text().rstrip())
        if tag.find_parent(class_="cell_output"):
            return f"\n\n#printed({text})\n\n"
        holder = tag.find_parent(class_=re.compile("^highlight-"))
        language = holder["class"][0].removeprefix("highlight-") if holder else "text"
        language = string(language.replace("default", "python"))
        # Code stays on the page with what it prints.
        prints = json.dumps(tag.css.match(".cell:has(.cell_output) .cell_input pre"))
        return f"\n\n#listing({language}, {text}, sticky: {prints})\n\n"

    def _image(self, tag: Tag) -> str:
        path = "/html/" + resolve(self.name, str(tag["src"]))
        return f"#picture({string(path)}, {string(tag.get('alt', ''))});"

    def _figure(self, tag: Tag) -> str:
        caption = tag.select_one("figcaption")
        words = self._content(caption.extract() if caption else None)
        # A chapter's first figure may not rise above its title, and none may leave its box.
        place = "auto" if self._floated else "bottom"
        if tag.find_parent(class_="admonition") or "here" in tag.get_attribute_list("class"):
            place = "none"
        self._floated = True
        return f"\n\n#plate({place}, {words}, {self._content(tag)})\n\n"

    def _table(self, tag: Tag) -> str:
        """A full grid of cells, each with its alignment and the pieces that cannot wrap."""
        grid: dict[tuple[int, int], str] = {}
        rows = tag.select("tr")
        for y, row in enumerate(rows):
            for cell in row.find_all(["th", "td"], recursive=False):
                x = next(x for x in count() if (y, x) not in grid)
                spans = (range(int(str(cell.get(key, "1")))) for key in ("rowspan", "colspan"))
                for down, across in product(*spans):
                    grid[y + down, x + across] = "(body: [], align: left, atoms: ())"
                grid[y, x] = self._cell(cell)
        columns = 1 + max(x for _, x in grid)
        cells = ", ".join(grid[place] for place in sorted(grid))
        caption = self._content(tag.select_one("caption"))
        shape = f"{columns}, {len(tag.select('thead tr'))}"
        anchors = self._anchors(tag)
        return f"\n\n#data({self.source}, {caption}, [{anchors}], {shape}, ({cells},))\n\n"

    def _cell(self, cell: Tag) -> str:
        kinds = set(cell.get_attribute_list("class"))
        align = "right" if kinds & {"numeric", "text-right"} else "left"
        align = "center" if "text-center" in kinds else align
        words = [
            w
            for text in cell.find_all(string=True)
            if not text.find_parent("math")
            for w in text.split()
        ]
        whole = cell.name == "td" and "numeric" in kinds
        atoms = [escape(cell.get_text() if whole else max(words, key=len, default=""))]
        atoms += map(self._node, cell.select(".maths"))
        atoms += (f"#raw({string(word.text)})" for word in cell.select("code .pre"))
        unbroken = "".join(f"[{atom}], " for atom in atoms)
        return f"(body: {self._content(cell)}, align: {align}, atoms: ({unbroken}))"

    def _admonition(self, tag: Tag) -> str:
        kinds = tag.get_attribute_list("class")
        title = self._content(tag.select(".admonition-title")[0].extract())
        if "solution" in kinds:
            exercise = string(resolve(self.name, str(tag["data-exercise"])))
            name = escape(str(tag["data-title"]))
            self.solutions.append(f"#solution({exercise}, [{name}], {self._content(tag)})\n\n")
            return ""
        if "exercise" in kinds:
            place = string(f"{self.name}#{tag['id']}")
            clings = json.dumps(not tag.select("img, pre, table"))
            return f"\n\n#exercise({place}, {title}, {clings}, {self._content(tag)})\n\n"
        return f"\n\n#callout({string(kinds[-1])}, {title}, {self._content(tag)})\n\n"


# By class first, and then by tag.
_RULES: dict[str, Callable[[Page, Tag], str]] = {
    "admonition": Page._admonition,
    "caption-number": lambda page, tag: f"#numbered[{page._inside(tag).strip()}];",
    "citation": lambda page, tag: f"\n\n#reference{page._content(tag)}\n\n",
    "equation": Page._equation,
    "footnote-reference": Page._footnote,
    "maths": Page._inline_maths,
    "a": Page._link,
    "br": lambda page, tag: "#linebreak();",
    "code": Page._code,
    "dl": Page._terms,
    "figure": Page._figure,
    "hr": lambda page, tag: "\n\n#line(length: 100%, stroke: 0.4pt)\n\n",
    "img": Page._image,
    "ol": Page._list,
    "p": Page._paragraph,
    "pre": Page._listing,
    "table": Page._table,
    "ul": Page._list,
    **{f"h{level}": Page._heading for level in range(1, 7)},
}
