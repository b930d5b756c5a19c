"""Set the PDF from the site's finished pages, so that it runs no cell and keeps their numbers."""

import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pypandoc
import typst

from bookkit.edition import Edition
from bookkit.files import digest, fingerprint, write
from bookkit.fonts import unpacked
from bookkit.page import BuildError
from bookkit.pdf import equations, placing
from bookkit.pdf.prepare import prepared

_HERE = Path(__file__).parent
_quoted = partial(json.dumps, ensure_ascii=False)


def current_pdf(edition: Edition) -> Path | None:
    """The PDF, if one has been set from the site as it now stands."""
    return path if (path := _path(edition)).exists() else None


def build_pdf(edition: Edition, jobs: int) -> None:
    if current_pdf(edition):
        return
    folder = _path(edition).parent
    shutil.rmtree(folder, ignore_errors=True)
    printed = [
        name for name in edition.pages if name not in edition.book.settings["pdf"]["site_only"]
    ]
    with ThreadPoolExecutor(jobs) as pool:
        for name, text in zip(
            printed, pool.map(partial(_translate, edition, printed), printed), strict=True
        ):
            write(folder / _file(edition, name), text)
    write(folder / "book.typ", _main(edition, printed))
    for template in _HERE.glob("*.typ"):
        shutil.copy(template, folder)
    for path in edition.book.source.glob("_static/fonts/*.woff"):
        unpacked(path, folder)
    try:
        write(_path(edition), _compile(folder))
    except typst.TypstError as error:
        raise BuildError(f"The PDF cannot be set.\n{_explain(edition, error)}") from error


def _path(edition: Edition) -> Path:
    book = edition.book
    sources = [book.work / "site.record", book.root / "LICENSE"]
    return book.work / "typst" / f"{digest([version('biasvar'), *map(fingerprint, sources)])}.pdf"


def _file(edition: Edition, name: str) -> str:
    return edition.pages[name].file.replace("/", ".") + ".typ"


def _translate(edition: Edition, printed: list[str], name: str) -> str:
    page = edition.pages[name]
    command = [pypandoc.get_pandoc_path(), "--from=html", "--to=typst", "--fail-if-warnings"]
    command += [f"--lua-filter={_HERE / 'filter.lua'}", f"--variable=page={name}"]
    command.append(f"--variable=depth={_depths(edition.toc).get(name, 0)}")
    html = prepared(name, page, edition.article(name), printed)
    done = subprocess.run(command, input=html, capture_output=True, encoding="utf-8")
    if done.returncode or done.stderr:
        tex = re.search(r"Could not convert TeX math (\S+)", done.stderr)
        place = page.place_of(tex[1].rstrip(",")) if tex else page.file
        raise BuildError(f"{place}: the PDF cannot be set.\n{done.stderr}")
    return '#import "pages.typ": *\n' + equations.after_pandoc(done.stdout)


def _depths(node: dict[str, Any], depth: int = 0) -> dict[str, int]:
    """How far below a chapter each page lies in the contents."""
    found = {node["file"]: depth} if "file" in node else {}
    for key in ("parts", "chapters", "sections"):
        for child in node.get(key, []):
            found |= _depths(child, depth + ("file" in node))
    return found


def _main(edition: Edition, printed: list[str]) -> str:
    """The Typst file that orders the pages."""
    settings, licence = edition.book.settings, edition.book.root / "LICENSE"
    parts = {
        part["chapters"][0].get("file"): part.get("caption")
        for part in edition.toc.get("parts", [])
    }
    seconds = os.environ.get("SOURCE_DATE_EPOCH")
    today = datetime.fromtimestamp(int(seconds), UTC) if seconds else datetime.now()
    facts = {
        "title": settings["title"],
        "subtitle": settings["pdf"]["subtitle"],
        "author": settings["author"],
        "version": version("biasvar"),
        "date": f"{today.day} {today:%B %Y}",
        "seed": edition.book.seed,
        "licence": licence.read_text("utf-8") if licence.exists() else "",
        "pages": [
            {
                "name": name,
                "file": _file(edition, name),
                "source": edition.pages[name].file,
                "part": parts.get(name),
                "nested": bool(_depths(edition.toc).get(name)),
                "one-page": name in settings["pdf"]["one_page"],
                "at-back": name in settings["pdf"].get("at_back", []),
            }
            for name in printed
        ],
    }
    return f'#import "pages.typ": book\n#book(json(bytes({_quoted(_quoted(facts))})))'


def _compile(folder: Path) -> bytes:
    compiler = typst.Compiler(
        folder / "book.typ", root=folder.parent, font_paths=[folder], ignore_system_fonts=True
    )
    places: dict[str, int] = {}
    while True:
        write(folder / "places.json", json.dumps(places))
        # Under this standard, a character that no font has is an error.
        pdf, problems = compiler.compile_with_warnings(pdf_standards="a-2b")
        if not (moved := placing.moves(json.loads(compiler.query("<mark>", field="value")))):
            break
        places |= moved
    if problems:
        raise BuildError("\n".join(["The PDF cannot be set.", *(p.diagnostic for p in problems)]))
    return pdf  # type: ignore[return-value]


def _explain(edition: Edition, error: typst.TypstError) -> str:
    """Typst's message, with a character that it quotes traced to the author's line."""
    if quoted := re.search(r'the text `?"(.+?)"', error.message):
        for page in edition.pages.values():
            if quoted[1] in page.text:
                return f"{page.place_of(quoted[1])}: {error.message}"
    return error.message if error.message.startswith("panicked") else error.diagnostic
