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


def _mathml(writer: HTML5Translator, node: nodes.Element, display: bool) -> tuple[str, str]:
    """The node's MathML, and its TeX with macros expanded, for the PDF and the notebooks."""
    macros = writer.config.math_macros
    tex = re.sub(r"\\([A-Za-z]+|.)", lambda hit: macros.get(hit[1], hit[0]), node.astext())
    tex = re.sub(r"\\(?:begin|end)\{equation\*?\}", "", tex).strip()
    tex = re.sub(r"(\\(?:begin|end))\{(?:align\*?|split)\}", r"\1{aligned}", tex)
    tex = re.sub(r"(\\(?:begin|end))\{gather\*?\}", r"\1{gathered}", tex)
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
