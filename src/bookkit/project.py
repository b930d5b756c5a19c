"""A book on disk: its settings, its contents and its pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from sphinx_external_toc.parsing import MalformedError, parse_toc_data

from bookkit.files import files
from bookkit.page import BuildError, Page, read

PACKAGE = Path(__file__).parent
SUFFIXES = (".md", ".ipynb")


@dataclass(frozen=True)
class Book:
    """One build's view of the book. Each file is read once, so a later edit cannot split it."""

    root: Path
    build: Path
    seed: int = 0
    only: tuple[str, ...] = ()  # the chapters to bring up to date, if not all

    @property
    def source(self) -> Path:
        return self.root / "book"

    @property
    def work(self) -> Path:
        """Where the build keeps all that it does not publish."""
        return self.build / "bookkit"

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self._yaml("_config.yml")

    @cached_property
    def toc(self) -> dict[str, Any]:
        """The table of contents, with pages named from the book folder as on the site."""
        toc = self._yaml("_toc.yml")
        try:
            parse_toc_data(toc)
        except (MalformedError, TypeError) as error:
            raise BuildError(f"_toc.yml:{self._toc_line(str(error))}: {error}") from error
        toc["root"] = page_name(toc["root"])
        self._expand_globs(toc)
        for entry in entries(toc):
            entry["file"] = page_name(entry["file"])
        return toc

    @cached_property
    def listed(self) -> list[str]:
        """The pages' names, in reading order."""
        return [self.toc["root"], *(entry["file"] for entry in entries(self.toc))]

    @cached_property
    def pages(self) -> dict[str, Page]:
        """The pages that this build brings up to date."""
        names = [*self.only, *self.settings.get("with_every_chapter", [])]
        return {name: self._page(name) for name in (names if self.only else self.listed)}

    @property
    def unlisted(self) -> list[str]:
        found = {path for path in files(self.source) if path.suffix in SUFFIXES}
        found -= {self.root / page.file for page in self.pages.values()}
        return sorted(path.relative_to(self.root).as_posix() for path in found)

    def _expand_globs(self, node: dict[str, Any]) -> None:
        for children in filter(None, map(node.get, ("parts", "chapters", "sections"))):
            for child in list(children):
                self._expand_globs(child)
                if "glob" in child:
                    found = sorted(self.root.glob(f"{child['glob']}*".replace("**", "*")))
                    pages = [
                        path.relative_to(self.root) for path in found if path.suffix in SUFFIXES
                    ]
                    at = children.index(child)
                    children[at : at + 1] = [{"file": path.as_posix()} for path in pages]

    def _page(self, name: str) -> Page:
        for file in (f"book/{name}{suffix}" for suffix in SUFFIXES):
            if (self.root / file).is_file():
                return Page(self.root, file, read(self.root, file))
        entry = re.search(rf"\b{re.escape(name)}(\.\w+)?\W*$", read(self.root, "_toc.yml"), re.M)
        where = f"_toc.yml:{entry.string[: entry.start()].count(chr(10)) + 1}: " if entry else ""
        raise BuildError(f"{where}there is no book/{name}.md or book/{name}.ipynb")

    def _yaml(self, file: str) -> dict[str, Any]:
        try:
            data = yaml.load(read(self.root, file), yaml.CSafeLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise BuildError(f"{file}:{line}: {error.problem}") from error
        if not isinstance(data, dict):
            raise BuildError(f"{file}:1: expected lines of the form `key: value`")
        return data

    def _toc_line(self, complaint: str) -> int:
        """The line at the path that ends a complaint, as in `@ '/parts/0/chapters/2/'`."""
        node = yaml.compose(read(self.root, "_toc.yml"))
        for step in re.findall(r"\w+", complaint.partition("@ ")[2].partition(":")[0]):
            if isinstance(node, yaml.SequenceNode) and step.isdigit():
                node = node.value[int(step)]
            elif isinstance(node, yaml.MappingNode):
                node = {key.value: value for key, value in node.value}.get(step, node)
        return node.start_mark.line + 1


def page_name(file: str) -> str:
    return re.sub(r"^book/|\.(md|ipynb)$", "", file)


def entries(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The entries for pages under a node of the table of contents."""
    for key in ("parts", "chapters", "sections"):
        for child in node.get(key, []):
            if "file" in child:
                yield child
            yield from entries(child)


def page_files(site: str | Path, page: str) -> Path:
    """The folder on the site for one page's figures, attachments and notebook."""
    return Path(site, "files", page.replace("/", "."))


def notebook_path(site: str | Path, page: str) -> Path:
    return page_files(site, page) / f"{Path(page).name}.ipynb"
