"""A Sphinx extension for the API page: autodoc on plain-text docstrings, and links to it."""

import re
from typing import Any

from sphinx.application import Sphinx

# Quoted code, which is left alone, or a mark that reStructuredText would take for markup.
_MARK = re.compile(r"(`+[^`]*`+)|[|*]|(?<=\w)_\b")
# A link or a heading, which is left alone; inline code; or a dotted name as Pygments sets it.
_NAME = re.compile(
    r"(?s)<(a|h\d|summary)\b.*?</\1>|(?P<code><code.*?</code>)"
    r'|(?P<tokens><span class="n">(?:bv|plot)</span>'
    r'(?:<span class="o">\.</span><span class="n">\w+</span>)+)'
)


def _as_plain_text(app: Sphinx, kind: str, name: str, obj: Any, _: Any, lines: list[str]) -> None:
    in_example = False
    for index, line in enumerate(lines):
        in_example = bool(line) and (in_example or line.lstrip().startswith(">>>"))
        names_a_field = re.fullmatch(r"[\w*, ]+( : .*)?", line)
        if not in_example and not names_a_field:
            lines[index] = _MARK.sub(lambda hit: hit[1] or f"\\{hit[0]}", line)


def _skip(app: Sphinx, kind: str, name: str, obj: Any, *_: Any) -> bool | None:
    """scikit-learn adds routing methods to every estimator. They are not ours to document."""
    return True if re.fullmatch(r"set_\w+_request", name) else None


def link_names(app: Sphinx, page: str, html: str) -> str:
    """Link the library's names to their entries, in prose and in listings."""
    entries = app.env.domaindata["py"]["objects"]

    def linked(hit: re.Match[str]) -> str:
        name = re.sub(r"<[^>]*>", "", hit["code"] or hit["tokens"] or "").partition("(")[0]
        entry = entries.get(re.sub(r"^(bv\.|biasvar\.)?", "biasvar.", name))
        if not entry or entry.docname == page or name in app.config.api_ambiguous_names:
            return hit[0]
        address = f"{app.builder.get_relative_uri(page, entry.docname)}#{entry.node_id}"
        return f'<a class="api" href="{address}">{hit[0]}</a>'

    return _NAME.sub(linked, html)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("api_ambiguous_names", [], "html")
    app.connect("autodoc-process-docstring", _as_plain_text, priority=400)
    app.connect("autodoc-skip-member", _skip)
    return {"parallel_read_safe": True}
