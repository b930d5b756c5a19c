"""A Sphinx extension that publishes what chapters stored: figures, explorers, attachments."""

import json
import re
import shutil
from typing import Any

from docutils import nodes
from jinja2 import Template
from myst_nb.core.variables import RetrievalError
from myst_nb.ext.glue.directives import PasteFigureDirective
from myst_nb.ext.glue.utils import glue_warning, retrieve_glue_data
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import ReferenceRole
from sphinx.util.osutil import relative_uri

from bookkit.project import page_files, write

_PLATE = Template(
    """<div class="plate"{% if ticks %} data-explorer="{{ explorer }}"{% endif %}>
{%- for theme in ("light", "dark") %}
<img class="on-{{ theme }}" src="{{ frames[start][theme] }}" alt="{{ alt }}" \
width="{{ width }}" height="{{ height }}" loading="lazy">
{%- endfor %}
<div class="plate-tools">
{%- if ticks %}
<label class="slider" hidden><span>{{ label }}</span>
<input type="range" min="0" max="{{ ticks|length - 1 }}" value="{{ start }}" autocomplete="off">
<span class="tick" aria-hidden="true">{{ ticks[start] }}</span></label>
{%- endif %}
<a class="save" href="{{ frames[start].light }}" download \
aria-label="Download this figure as SVG">SVG</a>
</div></div>""",
    autoescape=True,
)


def _publish(env: BuildEnvironment, name: str, text: str) -> str:
    """Write a file of the current page, and return its address from that page."""
    path = page_files(env.app.outdir, env.docname) / name
    write(path, text)
    return relative_uri(env.docname, path.relative_to(env.app.outdir).as_posix())


class Figure(PasteFigureDirective):
    """`{glue:figure}`, with a copy for each theme, a download link and an explorer's slider."""

    def run(self) -> list[nodes.Node]:
        key = self.arguments[0]
        figure, *problems = super().run()
        if not isinstance(figure, nodes.figure):
            return [figure, *problems]
        if not self.options.get("alt"):
            problems.append(glue_warning(f"figure {key!r} has no :alt:", self.document, self.line))
        stored = retrieve_glue_data(self.document, key).metadata.get("bookkit", {})
        if "frames" in stored:
            figure[0] = nodes.raw("", self._plate(key, stored), format="html")
        return [figure, *problems]

    def _plate(self, key: str, stored: dict[str, Any]) -> str:
        env = self.document.settings.env
        frames = []
        for index, frame in enumerate(stored["frames"]):
            stem = key if index == stored["start"] else f"{key}.{index}"
            names = {"light": f"{stem}.svg", "dark": f"{stem}.dark.svg"}
            frames.append({theme: _publish(env, names[theme], frame[theme]) for theme in names})
        points = re.findall(r'(?:width|height)="([\d.]+)pt"', stored["frames"][0]["light"])
        width, height = (round(float(size) * 1.6) for size in points[:2])
        explorer = json.dumps({"frames": frames, "ticks": stored.get("ticks")})
        extras = {"frames": frames, "explorer": explorer, "width": width, "height": height}
        return _PLATE.render(stored | extras, alt=self.options.get("alt", ""))


class Attachment(ReferenceRole):
    """``{attachment}`text <name>` ``, a link to a file that `attachment` stored."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        document = self.inliner.document
        try:
            text = retrieve_glue_data(document, self.target).metadata["bookkit"]["attachment"]
        except (RetrievalError, KeyError):
            return [], [glue_warning(f"no attachment {self.target!r}", document, self.lineno)]
        address = _publish(self.env, self.target, text)
        return [nodes.reference("", self.title, refuri=address, classes=["attachment"])], []


def _forget(app: Sphinx, env: BuildEnvironment, page: str) -> None:
    shutil.rmtree(page_files(app.outdir, page), ignore_errors=True)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive_to_domain("glue", "figure", Figure, override=True)
    app.add_role("attachment", Attachment())
    app.connect("env-purge-doc", _forget)
    return {"parallel_read_safe": True}
