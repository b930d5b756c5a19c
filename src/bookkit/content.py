"""A Sphinx extension for what a page may hold: more directives, but no script."""

import re
from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from bookkit.outputs import LIVE

_log = logging.getLogger(__name__)
_CHECKBOX = '<input class="task-list-item-checkbox"'


class Aside(SphinxDirective):
    """Jupyter Book's `{margin}` and `{toggle}`, without their theme and script."""

    has_content, optional_arguments, final_argument_whitespace = True, 1, True
    option_spec: ClassVar = {
        "class": directives.class_option,
        "name": directives.unchanged,
        "show": directives.flag,
    }

    def run(self) -> list[nodes.Node]:
        shown = ["toggle-shown"] if "show" in self.options else []
        box = nodes.container(classes=[self.name, *shown, *self.options.get("class", [])])
        if self.arguments:
            box += nodes.paragraph(
                "", "", *self.parse_inline(self.arguments[0])[0], classes=["sidebar-title"]
            )
        self.state.nested_parse(self.content, self.content_offset, box)
        self.add_name(box)
        return [box]


class OutputTable(SphinxDirective):
    """A cell's HTML table as a table that Sphinx numbers and captions."""

    has_content, required_arguments, final_argument_whitespace = True, 1, True
    option_spec: ClassVar = {"name": directives.unchanged}

    def run(self) -> list[nodes.Node]:
        above, rows, below = re.split(r"</?table[^>]*>", "\n".join(self.content))
        title = nodes.title("", "", *self.parse_inline(self.arguments[0])[0])
        table = nodes.table("", title, nodes.raw("", rows, format="html"))
        self.set_source_info(table)
        self.add_name(table)
        # Lines that came with the table, such as its units, follow it.
        notes = ". ".join(re.findall(r"(?s)<p>(.*?)\.?</p>", above + below))
        note = nodes.raw("", f'<p class="table-note">{notes}.</p>', format="html")
        return [table, note] if notes else [table]


def _check(app: Sphinx, doctree: nodes.document) -> None:
    """What the PDF could not show may stand only in a `site-only` container."""
    if not doctree.next_node(nodes.section):
        _log.warning("a page needs a title, as in `# Title`", location=(app.env.docname, 1))
    for node in doctree.findall(lambda node: isinstance(node, nodes.raw | nodes.image)):
        holder = node
        while holder and "site-only" not in holder["classes"]:
            holder = holder.parent
        if holder or node.get("ours"):
            continue
        if "://" in node.get("uri", ""):
            _log.warning("a book cannot show an image on another host", location=node)
        elif found := LIVE.search(node.astext().replace(_CHECKBOX, "")):
            _log.warning("a book cannot show <%s> in raw HTML", found[1], location=node)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("margin", Aside)
    app.add_directive("toggle", Aside)
    app.add_directive("output-table", OutputTable)
    app.connect("doctree-read", _check)
    return {"parallel_read_safe": True}
