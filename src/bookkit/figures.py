"""A Sphinx extension that shows what chapters stored: figures, explorers, attachments."""

import json
import re
from typing import Any

from docutils import nodes
from jinja2 import Template
from myst_nb.ext.glue.directives import PasteFigureDirective
from myst_nb.ext.glue.utils import glue_warning, retrieve_glue_data
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import ReferenceRole
from sphinx.util.osutil import relative_uri

from bookkit.project import page_files

_PIXELS_A_POINT = {"wide": 1.81, "narrow": 1.5}
_PLATE = Template(
    """<div class="plate {{ classes }}"{% if ticks %} data-explorer="{{ explorer }}"{% endif %}>
{%- for theme, dark in (("light", ""), ("dark", ".dark")) %}
<picture class="on-{{ theme }}">
<source media="screen and (max-width: 34rem)" \
srcset="{{ stem }}.narrow{{ dark }}.svg" {{ narrow|xmlattr }}>
<img src="{{ stem }}{{ dark }}.svg" alt="{{ alt }}" loading="lazy" {{ wide|xmlattr }}>
</picture>
{%- endfor %}
<div class="plate-tools">
{%- if ticks %}
<label class="slider" hidden><span>{{ label }}</span>
<input type="range" min="0" max="{{ ticks|length - 1 }}" value="{{ start }}" autocomplete="off">
<span class="tick" aria-hidden="true">{{ ticks[start] }}</span></label>
{%- endif %}
<a class="save" href="{{ stem }}.svg" download aria-label="Download this figure as SVG">SVG</a>
</div></div>""",
    autoescape=True,
)


def _address(env: BuildEnvironment, name: str) -> str:
    """How the current page refers to one of its files."""
    return relative_uri(env.docname, (page_files("", env.docname) / name).as_posix())


class Figure(PasteFigureDirective):
    """`{glue:figure}`, with a copy for each theme and for phones, and an explorer's slider."""

    def run(self) -> list[nodes.Node]:
        key = self.arguments[0]
        figure, *problems = super().run()
        if not isinstance(figure, nodes.figure):
            return [figure, *problems]
        if figure.next_node(nodes.image) and not self.options.get("alt"):
            problems.append(glue_warning(f"figure {key!r} has no :alt:", self.document, self.line))
        stored = retrieve_glue_data(self.document, key).metadata.get("bookkit", {})
        if "frames" in stored:
            plate = self._plate(key, stored, figure.next_node(nodes.image))
            figure[0] = nodes.raw("", plate, format="html", ours=True)
        return [figure, *problems]

    def _plate(self, key: str, stored: dict[str, Any], image: nodes.image) -> str:
        env = self.document.settings.env
        sizes: dict[str, Any] = {}
        for layout, name in (("wide", f"{key}.svg"), ("narrow", f"{key}.narrow.svg")):
            svg = (page_files(env.app.outdir, env.docname) / name).read_text("utf-8")
            points = re.findall(r'(width|height)="([\d.]+)pt"', svg[:1000])[:2]
            scale = _PIXELS_A_POINT[layout]
            sizes[layout] = {side: round(float(size) * scale) for side, size in points}
        asked = {side: image[side] for side in ("width", "height") if side in image}
        if "scale" in image and not asked:
            asked = {"width": str(sizes["wide"]["width"] * image["scale"] // 100)}
        lengths = (f"{side}: {size}{'px' * size.isdigit()}" for side, size in asked.items())
        sizes["wide"]["style"] = "; ".join(lengths) or None
        slider = {name: stored.get(name) for name in ("ticks", "stills", "label")}
        return _PLATE.render(
            stored | sizes,
            explorer=json.dumps(slider | {"frames": [_address(env, n) for n in stored["frames"]]}),
            stem=_address(env, key),
            classes=self.options.get("class", ""),
            alt=self.options.get("alt", ""),
        )


class Attachment(ReferenceRole):
    """``{attachment}`text <name>` ``, a link to a file that `attachment` stored."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        if not (page_files(self.env.app.outdir, self.env.docname) / self.target).is_file():
            missing = f"no attachment {self.target!r}"
            return [], [glue_warning(missing, self.inliner.document, self.lineno)]
        address = _address(self.env, self.target)
        return [nodes.reference("", self.title, refuri=address, classes=["attachment"])], []


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive_to_domain("glue", "figure", Figure, override=True)
    app.add_role("attachment", Attachment())
    return {"parallel_read_safe": True}
