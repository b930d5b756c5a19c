"""TeX to Typst, by pandoc."""

import json
import re
import subprocess

import pypandoc

from bookkit.project import BuildError

_BETWEEN = "// next"
_TERM = r"(?:[\w\s+^-]|\\[A-Za-z]|\([^()|]*\)|\{[^{}|]*\})+"

# pandoc spaces bars and named operators badly, so these pass through it as marked text.
_BEFORE = {
    r"\\[bB]igg?[lr]?(?![A-Za-z])": "",
    r"\\(?:left|right)\s*(\||\\\||\\[lr][vV]ert)": r"\1",
    r"(?s)(?:\\lVert|\\\|)(.*?)(?:\\rVert|\\\|)": r"\\text{@norm(}\1\\text{@)}",
    r"(?s)\\lvert(.*?)\\rvert": r"\\text{@abs(}\1\\text{@)}",
    # Two plain bars pair up only round a simple term, so `P(a | b)` and `{c|c|c}` keep theirs.
    rf"(?<![\w}}])\|({_TERM})\|": r"\\text{@abs(}\1\\text{@)}",
    r"\\operatorname\*?\{arg\\,(min|max)\}|\\arg\s*\\(min|max)": r"\\text{@*arg \1\2}",
    r"\\operatorname(\*?)\{([\w ]*)\}": r"\\text{@\1\2}",
    r"\{,\}": r"\\text{@,}",
}
_AFTER = {
    r'upright\("@(norm\(|abs\(|\))"\)': r"\1",
    r'upright\("@,"\)': r'class("normal", \\,)',
    r'upright\("@\*([^"]*)"\)': r'op("\1", limits: #true)',
    r'upright\("@([^"]*)"\)': r'op("\1")',
    r'upright\(" *([^"]*?) *"\)': r'upright("\1")',  # Typst puts a space round text itself
    r'("\)) (?=[./](?![A-Za-z]))': r"\1",
}


def to_typst(equations: list[tuple[str, bool]]) -> list[str]:
    """Translate pairs of (TeX, whether it is displayed), all in one call."""
    if not equations:
        return []
    blocks: list[object] = []
    for tex, displayed in equations:
        kind = {"t": "DisplayMath" if displayed else "InlineMath"}
        blocks.append({"t": "Para", "c": [{"t": "Math", "c": [kind, _rewrite(tex, _BEFORE)]}]})
        blocks.append({"t": "RawBlock", "c": ["typst", _BETWEEN]})
    document = json.dumps({"pandoc-api-version": [1, 23], "meta": {}, "blocks": blocks})
    command = [pypandoc.get_pandoc_path(), "-f", "json", "-t", "typst", "--fail-if-warnings"]
    done = subprocess.run(command, input=document, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise BuildError(f"the PDF cannot set an equation:\n{done.stderr}")
    return [
        _rewrite(text.strip()[1:-1].strip(), _AFTER) for text in done.stdout.split(_BETWEEN)[:-1]
    ]


def _rewrite(text: str, rules: dict[str, str]) -> str:
    for pattern, replacement in rules.items():
        text = re.sub(pattern, replacement, text)
    return text
