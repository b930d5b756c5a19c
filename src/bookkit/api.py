"""A Sphinx extension that fits autodoc to the library's plain-text docstrings."""

import re
from typing import Any

from sphinx.application import Sphinx

# Quoted code, which is left alone, or a mark that reStructuredText would take for markup.
_MARK = re.compile(r"(`+[^`]*`+)|[|*]|(?<=\w)_\b")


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


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("autodoc-process-docstring", _as_plain_text, priority=400)
    app.connect("autodoc-skip-member", _skip)
    return {"parallel_read_safe": True}
