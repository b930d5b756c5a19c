"""A Sphinx extension that writes equations as MathML, so that pages need no script for them."""

import re
from html import escape

from docutils import nodes
from math_core import LatexError, LatexToMathML
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

_converter = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)

# LaTeX's ways of saying what both MathML and Typst can set, as each of them spells it.
_SPELLINGS = {
    r"(?<!\\)%.*|\\(?:begin|end)\{equation\*?\}|\\label\{[^}]*\}|\\(?:nonumber|notag)\b": "",
    r"(\\(?:begin|end))\{alignat\*?\}(?:\{\d\})?": r"\1{aligned}",
    r"(\\(?:begin|end))\{(?:align|eqnarray|split)\*?\}": r"\1{aligned}",
    r"(\\(?:begin|end))\{(?:gather|multline)\*?\}": r"\1{gathered}",
    r"\\tag\{([^}]*)\}": r"\\qquad\\text{(\1)}",
    r"\\substack\{((?:[^{}]|\{[^{}]*\})*)\}": r"\\begin{subarray}{c}\1\\end{subarray}",
    r"\\mbox\b": r"\\text",
    r"\{\\(rm|bf|it|cal)\b": r"\\math\1{",
}


def _plain_tex(tex: str, macros: dict[str, str], display: bool) -> str:
    tex = re.sub(r"\\([A-Za-z]+|.)", lambda hit: macros.get(hit[1], hit[0]), tex)
    for pattern, spelling in _SPELLINGS.items():
        tex = re.sub(pattern, spelling, tex)
    # As in Sphinx, a display may hold several lines, or several equations, with no environment.
    loose = re.sub(r"(?s)\\begin\{(\w+)\}.*?\\end\{\1\}", "x", tex.strip())
    if display and re.search(r"\\\\|\n\s*\n|(?<!\\)&", loose):
        kind = "aligned" if "&" in loose else "gathered"
        lines = re.sub(r"(?:\\\\)?\s*\n\s*\n", r" \\\\ ", tex.strip())
        return rf"\begin{{{kind}}}{lines}\end{{{kind}}}"
    return tex.strip()


def _mathml(writer: HTML5Translator, node: nodes.Element, display: bool) -> tuple[str, str]:
    """The node's MathML, and its TeX with macros expanded, for the PDF and the notebooks."""
    tex = _plain_tex(node.astext(), writer.config.math_macros, display)
    try:
        return _converter.convert_with_local_state(tex, displaystyle=display), escape(tex)
    except LatexError as error:
        logging.getLogger(__name__).warning("cannot set %s: %s", tex, error, location=node)
        return "", escape(tex)


def _inline(writer: HTML5Translator, node: nodes.math) -> None:
    mathml, tex = _mathml(writer, node, display=False)
    writer.body.append(f'<span class="maths" data-tex="{tex}">{mathml}</span>')
    raise nodes.SkipNode


def _block(writer: HTML5Translator, node: nodes.math_block) -> None:
    mathml, tex = _mathml(writer, node, display=True)
    writer.body.append(writer.starttag(node, "div", CLASS="equation"))
    writer.body.append(f'<div class="maths scrolls" data-tex="{tex}">{mathml}</div>')
    if node["number"]:
        number = get_node_equation_number(writer, node)
        writer.body.append(f'<span class="equation-number">({number})</span>')
    writer.body.append("</div>\n")
    raise nodes.SkipNode


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("math_macros", {}, "env")
    app.add_html_math_renderer("mathml", (_inline, None), (_block, None))
    return {"parallel_read_safe": True}
