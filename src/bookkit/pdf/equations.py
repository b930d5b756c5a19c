"""Mend the TeX that pandoc's Typst writer spaces badly."""

import re

_TERM = r"(?:[\w\s+^-]|\\[A-Za-z]|\([^()|]*\)|\{[^{}|]*\})+"

# Bars and named operators pass through pandoc as marked text.
_BEFORE = {
    r"\\[bB]igg?[lr]?(?![A-Za-z])": "",
    r"(?s)\\begin\{subarray\}\{.\}(.*?)\\end\{subarray\}": r"\\substack{\1}",
    r"(?<!\\)\\!": "",
    r"(?<!\\)\\;": r"\\:",
    r"(?s)\\left\.(.*?)\\right\|": r"\\text{@lr(}{\1}\\vert\\text{@)}",
    r"\\(?:left|right)\s*(\\\||\\[lr][vV]ert)": r"\1",
    r"(?<![\\|])\|\|": r"\\|",
    r"(?s)(?:\\lVert|\\\|)(.*?)(?:\\rVert|\\\|)": r"\\text{@norm(}\1\\text{@)}",
    r"(?s)\\lvert(.*?)\\rvert": r"\\text{@abs(}\1\\text{@)}",
    # Two plain bars pair up only round a simple term, so `P(a | b)` and `{c|c|c}` keep theirs.
    rf"(?<![A-Za-z}}])\|({_TERM})(?<!\\right)\|": r"\\text{@abs(}\1\\text{@)}",
    r"\\operatorname\*?\{arg\\,(min|max)\}|\\arg\s*\\(min|max)": r"\\text{@*arg \1\2}",
    r"\\operatorname(\*?)\{([\w ]*)\}": r"\\text{@\1\2}",
    r"\{,\}": r"\\text{@,}",
}
_AFTER = {
    r'upright\("@(norm\(|abs\(|lr\(|\))"\)': r"\1",
    r'upright\("@,"\)': r'class("normal", \\,)',
    r'upright\("@\*([^"]*)"\)': r'op("\1", limits: #true)',
    r'upright\("@([^"]*)"\)': r'op("\1")',
    r'upright\(" *([^"]*?) *"\)': r'upright("\1")',  # Typst puts a space round text itself
    r'((?:upright|op)\("[^"]*"\)) (?=[./](?![A-Za-z]))': r"\1",
}


def before_pandoc(tex: str) -> str:
    return _rewrite(tex, _BEFORE)


def after_pandoc(typst: str) -> str:
    return _rewrite(typst, _AFTER)


def _rewrite(text: str, rules: dict[str, str]) -> str:
    for pattern, replacement in rules.items():
        text = re.sub(pattern, replacement, text)
    return text
