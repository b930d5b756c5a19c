"""Build the site with Jupyter Book's Sphinx set-up, redoing only what is out of date."""

import copy
import io
import json
import pickle
import re
import shutil
import time
from pathlib import Path
from typing import Any

import yaml
from jupyter_book.config import get_final_config
from myst_nb.ext.glue.crossref import read_glue_cache
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util.console import nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils

from bookkit.edition import Edition
from bookkit.files import (
    changed,
    digest,
    files,
    fingerprint,
    fingerprints,
    recall,
    remember,
    stamp,
    write,
)
from bookkit.outputs import caption_tables, executed
from bookkit.page import BuildError
from bookkit.project import PACKAGE, page_files

# Of Jupyter Book's defaults, these load scripts from other hosts or serve its own theme.
_UNWANTED = {
    "sphinx.ext.intersphinx",
    "sphinx_book_theme",
    "sphinx_comments",
    "sphinx_copybutton",
    "sphinx_thebe",
    "sphinx_togglebutton",
}
_GLUED = re.compile(r"(?<![\w.-])([\w.-]+)\.(?:md|ipynb)(?:::|\\n|\s)")
_DANGLING = re.compile(
    "undefined label|unknown document|equation not found|target not found|number is not assigned"
    "|term not in glossary"
)


def build_site(edition: Edition, jobs: int) -> str:
    """Bring the site up to date, and return any remarks. A warning fails until it is mended."""
    book, path = edition.book, edition.book.work / "site.record"
    static = fingerprints(book.root, files(book.source / "_static"))
    fixed = [*files(PACKAGE), *book.source.glob("*.bib"), book.root / "requirements.lock"]
    setup = digest([book.settings, edition.toc, list(static), list(map(fingerprint, fixed))])
    last = recall(path)
    if last.get("setup") != setup or not (edition.site / "search.html").exists():
        last = {"setup": setup, "pages": {}}
        path.unlink(missing_ok=True)
        for folder in ("site", "doctrees", "jupyter_execute"):
            shutil.rmtree(book.work / folder, ignore_errors=True)
    current = {
        name: page
        for name, page in last["pages"].items()
        if (edition.site / f"{name}.html").exists()
        and page["source"] == edition.source(name)
        and not changed(book.root, page["reads"])
    }
    edited = [name for name in edition.pages if name not in current]
    if not edited and last.get("static") == static:
        return ""
    # Until this build succeeds, the record vouches for no edited page and for no link.
    remember(path, {"setup": setup, "pages": current})
    started = time.time_ns()
    try:
        env, targets, log = _sphinx(edition, edited, last, static, jobs)
    except (SphinxError, pickle.UnpicklingError, EOFError) as error:
        if not current:
            cause = getattr(error, "orig_exc", None) or error  # if an extension raised it
            file = getattr(cause, "filename", None)
            raise BuildError(f"{file}: {cause}" if file else str(error)) from error
        path.unlink()  # what Sphinx had kept may be damaged
        return build_site(edition, jobs)
    for name in edited:
        reads = fingerprints(book.root, (book.source / file for file in env.dependencies[name]))
        # A file saved during the build may have been read before that.
        reads |= {file: "" for file in reads if (stamp(book.root / file) or [0] * 3)[2] > started}
        current[name] = {"source": edition.source(name), "reads": reads}
    read = {file for page in current.values() for file in page["reads"]}
    remember(book.work / "reads.record", {"files": sorted(read)})  # for the preview to watch
    remarks = _report(edition, log)
    _drop_unused(env, edition.site)
    remember(
        path,
        {"setup": setup, "pages": current, "static": static, "targets": targets},
    )
    return remarks


def _sphinx(
    edition: Edition, edited: list[str], last: dict[str, Any], static: object, jobs: int
) -> tuple[BuildEnvironment, str, str]:
    sources: dict[str, str] = {}
    targets = ""

    def prepare(app: Sphinx, env: BuildEnvironment, names: list[str]) -> None:
        for name in names:
            notebook, stored = executed(edition.pages[name], edition.outputs.get(name))
            caption_tables(edition.pages[name], notebook)
            sources[name] = json.dumps(notebook, default=str)
            shutil.rmtree(page_files(edition.site, name), ignore_errors=True)
            for file, text in stored.items():
                write(page_files(edition.site, name) / file, text)

    def use_snapshot(app: Sphinx, name: str, source: list[str]) -> None:
        source[0] = sources[name]

    def write_pages(_stale: object, _updated: object, method: str) -> None:
        """Sphinx would rewrite each lettered page every time, and miss a label that has moved."""
        nonlocal targets
        targets = _targets(app.env, edition)  # before writing, which alters exercises' titles
        same = (targets, static) == (last.get("targets"), last.get("static"))
        app.builder.parallel_ok &= not same  # forking costs more than one page does
        write_all(list(sources if same else edition.pages), [], "specific")

    log = io.StringIO()
    nocolor()
    read_glue_cache.cache_clear()
    with patch_docutils(None), docutils_namespace():
        folders = edition.book.source, None, edition.site, edition.book.work / "doctrees"
        app = Sphinx(*folders, "html", _config(edition), status=None, warning=log, parallel=jobs)
        # It only renumbers, after reading, but does not say that it is safe.
        app.extensions["sphinx_multitoc_numbering"].parallel_read_safe = True
        app.connect("env-before-read-docs", prepare)
        app.connect("source-read", use_snapshot, priority=0)
        app.connect("env-get-outdated", lambda *_: edited or [edition.toc["root"]])
        write_all, app.builder.write = app.builder.write, write_pages  # type: ignore[assignment,method-assign]
        app.builder.supported_data_uri_images = False  # so that a pasted image becomes a file
        app.build()
    return app.env, targets, log.getvalue()


def _config(edition: Edition) -> dict[str, Any]:
    book, toc = edition.book, edition.book.work / "toc.yml"
    write(toc, yaml.safe_dump(edition.toc))
    ours = {
        "latex_individualpages": False,
        "external_toc_path": str(toc),
        "external_toc_exclude_missing": False,
        "nb_execution_mode": "off",
        "nb_custom_formats": {".md": ["nbformat.reads", {"as_version": 4}]},
        "include_patterns": [page.file.removeprefix("book/") for page in edition.pages.values()],
    }
    settings = copy.deepcopy(book.settings)
    config, _ = get_final_config(user_yaml=settings, cli_config=ours, sourcedir=book.source)
    config["extensions"] = [name for name in config["extensions"] if name not in _UNWANTED]
    config["extensions"].append("bookkit.content")
    config["html_theme_options"] = {}
    for key in ("comments_config", "use_jupyterbook_latex"):
        del config[key]
    return config


def _targets(env: BuildEnvironment, edition: Edition) -> str:
    """A hash of all that one page can show of another: labels, titles, numbers and outputs."""
    std, math, python = (env.domaindata[name] for name in ("std", "math", "py"))
    cited = {
        key for ref in env.domaindata["cite"]["citation_refs"] for key in map(str, ref.targets)
    }
    tables = [std["labels"], std["anonlabels"], std["objects"], math["objects"], python["objects"]]
    tables += [env.toc_secnumbers, env.toc_fignumbers, {k: v.astext() for k, v in env.tocs.items()}]
    exercises = getattr(env, "sphinx_exercise_registry", {})
    tables += [{label: entry["node"][0].astext() for label, entry in exercises.items()}]
    # A page glues another's output as `other.md::key`, or under `:doc: other.md`.
    glued = {name for page in edition.pages.values() for name in _GLUED.findall(page.text)}
    outputs = edition.outputs.items()
    tables += [{name: fingerprint(path) for name, path in outputs if Path(name).name in glued}]
    return digest([sorted(cited), *(sorted(table.items()) for table in tables)])


def _drop_unused(env: BuildEnvironment, site: Path) -> None:
    """Sphinx leaves the copies of images and downloads that no page shows any longer."""
    for folder, known in (("_images", env.images), ("_downloads", env.dlfiles)):
        for path in set(files(site / folder)) - {
            site / folder / name for _, name in known.values()
        }:
            path.unlink()


def _report(edition: Edition, log: str) -> str:
    """Raise with Sphinx's warnings. Part of a book may refer to the pages left out."""
    log = log.replace(f"{edition.book.root}/", "")
    pages = {page.file: page for page in edition.pages.values()}
    places = rf"({'|'.join(map(re.escape, pages))}):(\d+)"
    log = re.sub(places, lambda hit: pages[hit[1]].place(int(hit[2])), log)
    lines = [line for line in dict.fromkeys(log.splitlines()) if line.strip()]
    if faults := [line for line in lines if not (edition.partial and _DANGLING.search(line))]:
        raise BuildError("\n".join(faults))
    return "".join(line.replace("WARNING", "not in this build") + "\n" for line in lines)
