"""Build the site with Jupyter Book's Sphinx set-up, redoing only what is out of date."""

import copy
import io
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import yaml
from jupyter_book.config import get_final_config
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.console import nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils

from bookkit.execution import cache_folder
from bookkit.notebooks import write_notebook
from bookkit.project import PACKAGE, Book, BuildError, digest, files, write

# Of Jupyter Book's defaults, these load scripts from other hosts or serve its own theme.
_UNWANTED = {
    "sphinx.ext.intersphinx",
    "sphinx_book_theme",
    "sphinx_comments",
    "sphinx_copybutton",
    "sphinx_design",
    "sphinx_thebe",
    "sphinx_togglebutton",
}
_DANGLING = re.compile(
    "undefined label|unknown document|equation not found|target not found|number is not assigned"
)


def build_site(book: Book, jobs: int) -> None:
    """Bring the site up to date. Any warning fails the build, and will again until it is mended."""
    record = book.build / "site.json"
    last = json.loads(record.read_text("utf-8")) if record.exists() else {}
    static = files(book.source / "_static") + sorted(book.source.glob("*.bib"))
    setup = digest([book.inputs, book.settings, book.toc, *files(PACKAGE), *static])
    if last.get("setup") != setup or not (book.html / "index.html").exists():
        last = {"setup": setup, "pages": {}}
        record.unlink(missing_ok=True)
        for folder in ("html", "doctrees", "jupyter_execute"):
            shutil.rmtree(book.build / folder, ignore_errors=True)
    pages = {name: digest([text]) for name, text in book.pages.items()}
    edited = [name for name in pages if last["pages"].get(name) != pages[name]]
    if edited:
        for pdf in book.pdfs:
            pdf.unlink(missing_ok=True)
    elif "targets" in last:
        return
    # Until this build succeeds, the record vouches for no edited page and for no link.
    untouched = {name: pages[name] for name in pages if name not in edited}
    write(record, json.dumps({"setup": setup, "pages": untouched}))

    def use_snapshot(app: Sphinx, name: str, source: list[str]) -> None:
        source[0] = book.pages[name]

    def pages_to_rewrite(app: Sphinx, env: BuildEnvironment) -> list[str]:
        return list(pages) if _targets(env) != last.get("targets") else []

    log = io.StringIO()
    nocolor()
    with patch_docutils(None), docutils_namespace():
        folders = book.source, None, book.html, book.build / "doctrees"
        app = Sphinx(*folders, "html", _config(book), status=None, warning=log, parallel=jobs)
        # It only renumbers, after reading, but does not say that it is safe.
        app.extensions["sphinx_multitoc_numbering"].parallel_read_safe = True
        app.connect("source-read", use_snapshot, priority=0)
        app.connect("env-get-outdated", lambda *_: edited)
        app.connect("env-get-updated", pages_to_rewrite, priority=900)
        app.build()
    _report(book, log.getvalue())
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(partial(write_notebook, book), pages))
    write(record, json.dumps({"setup": setup, "pages": pages, "targets": _targets(app.env)}))


def _config(book: Book) -> dict[str, Any]:
    toc = book.build / "toc.yml"
    write(toc, yaml.safe_dump(book.toc))
    reader = ["bookkit.execution.executed", {"cache": str(cache_folder(book))}]
    ours = {
        "latex_individualpages": False,
        "external_toc_path": str(toc),
        "external_toc_exclude_missing": False,
        "nb_execution_mode": "off",
        "nb_custom_formats": {".md": reader},
        "include_patterns": [f"{name}.md" for name in book.pages],
    }
    settings = copy.deepcopy(book.settings)
    config, _ = get_final_config(user_yaml=settings, cli_config=ours, sourcedir=book.source)
    config["extensions"] = [name for name in config["extensions"] if name not in _UNWANTED]
    config["html_theme_options"] = {}
    for key in ("comments_config", "use_jupyterbook_latex"):
        del config[key]
    return config


def _targets(env: BuildEnvironment) -> str:
    """A hash of all that one page can show of another: labels, titles and numbers."""
    std, math, python = (env.domaindata[name] for name in ("std", "math", "py"))
    cited = {
        key for ref in env.domaindata["cite"]["citation_refs"] for key in map(str, ref.targets)
    }
    tables = [std["labels"], std["anonlabels"], math["objects"], python["objects"]]
    tables += [env.toc_secnumbers, env.toc_fignumbers, {k: v.astext() for k, v in env.tocs.items()}]
    return digest([sorted(cited), *(sorted(table.items()) for table in tables)])


def _report(book: Book, log: str) -> None:
    """Raise with Sphinx's warnings. A chapter built alone may refer to those left out."""
    lines = [line for line in log.replace(f"{book.root}/", "").splitlines() if line.strip()]
    faults = [line for line in lines if not (book.only and _DANGLING.search(line))]
    if faults:
        raise BuildError("\n".join(faults))
    for line in lines:
        print(line.replace("WARNING", "not in this build"))
