"""A book on disk: its settings, its pages, and hashes of what they depend on."""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from bs4 import BeautifulSoup

PACKAGE = Path(__file__).parent


class BuildError(Exception):
    """A fault in the book, worded for its author."""


@dataclass(frozen=True)
class Book:
    """One build's view of the book. Each file is read once, so a later edit cannot split it."""

    root: Path
    build: Path
    seed: int = 0
    only: tuple[str, ...] = ()  # the chapters to build alone, if any

    @property
    def source(self) -> Path:
        return self.root / "book"

    @property
    def html(self) -> Path:
        return self.build / "html"

    @property
    def pdfs(self) -> tuple[Path, Path]:
        """The PDF, and the copy that the site links to."""
        return self.build / "pdf" / "book.pdf", self.html / "book.pdf"

    @cached_property
    def settings(self) -> dict[str, Any]:
        return yaml.safe_load((self.root / "_config.yml").read_text("utf-8"))

    @cached_property
    def toc(self) -> dict[str, Any]:
        """The table of contents, with pages named from the book folder as on the site."""
        if self.only:
            first, *others = dict.fromkeys([*self.only, "bibliography"])
            parts = [{"chapters": [{"file": name} for name in others]}] if others else []
            return {"format": "jb-book", "root": first} | ({"parts": parts} if parts else {})
        toc = yaml.safe_load((self.root / "_toc.yml").read_text("utf-8"))
        toc["root"] = _page_name(toc["root"])
        for entry in _entries(toc):
            entry["file"] = _page_name(entry["file"])
        return toc

    @cached_property
    def pages(self) -> dict[str, str]:
        """The text of every page, by name, in reading order."""
        names = [self.toc["root"], *(entry["file"] for entry in _entries(self.toc))]
        paths = {name: self.source / f"{name}.md" for name in names}
        if missing := [f"book/{name}.md" for name, path in paths.items() if not path.is_file()]:
            raise BuildError(f"There is no {', '.join(missing)}.")
        return {name: path.read_text("utf-8") for name, path in paths.items()}

    @cached_property
    def unlisted(self) -> list[str]:
        """Pages and notebooks in the book folder that this build leaves out."""
        found = [p for p in files(self.source) if p.suffix in (".md", ".ipynb")]
        listed = {f"{name}.md" for name in self.pages}
        return sorted({p.relative_to(self.source).as_posix() for p in found} - listed)

    @cached_property
    def inputs(self) -> str:
        """A hash of all that a cell's output depends on, apart from the chapter's own code."""
        library = [p for p in files(self.root / "src") if not p.is_relative_to(PACKAGE)]
        data = [
            p
            for p in files(self.source)
            if p.suffix not in (".md", ".ipynb", ".bib")
            and not p.is_relative_to(self.source / "_static")
        ]
        tools = [PACKAGE / "authoring.py", PACKAGE / "kernel.py", *self.root.glob("*.lock")]
        return digest([self.seed, sys.version, *library, *data, *tools])

    def article(self, page: str) -> BeautifulSoup:
        """The text of a built page, without the site around it."""
        html = (self.html / f"{page}.html").read_text("utf-8")
        return BeautifulSoup(
            html.partition("<article>")[2].rpartition("</article>")[0], "html.parser"
        )


def page_files(outdir: str | Path, page: str) -> Path:
    """The folder on the site for one page's figures, attachments and notebook."""
    return Path(outdir, "files", page.replace("/", "."))


def notebook_path(outdir: str | Path, page: str) -> Path:
    return page_files(outdir, page) / f"{Path(page).name}.ipynb"


def files(folder: Path) -> list[Path]:
    """Every file under a folder, apart from hidden ones, editors' backups and bytecode."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not path.name.endswith("~")
        and not any(p.startswith((".", "__pycache__")) for p in path.relative_to(folder).parts)
    )


def digest(items: Iterable[object]) -> str:
    """A short hash of some values. A path stands for the file's name and contents."""
    parts = [(item.name, item.read_bytes()) if isinstance(item, Path) else item for item in items]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def write(path: Path, content: str | bytes) -> None:
    """Write a whole file or none of it, so that an interrupted build leaves no half."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content.encode() if isinstance(content, str) else content)
    draft.replace(path)


def _page_name(file: str) -> str:
    return file.removeprefix("book/").removesuffix(".md")


def _entries(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for key in ("parts", "chapters", "sections"):
        for child in node.get(key, []):
            if "file" in child:
                yield child
            yield from _entries(child)
