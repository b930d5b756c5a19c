"""One page's source, Markdown or notebook, and how to name a place in it."""

import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import nbformat
from myst_nb.core.read import (
    MystMetadataParsingError,
    _LoadFileParsingError,
    read_myst_markdown_notebook,
)
from myst_parser.config.main import MdParserConfig
from nbformat import NotebookNode, ValidationError

_CELL = 10_000  # MyST-NB numbers a notebook's lines as this times the cell's number, plus the line


class BuildError(Exception):
    """A fault in the book, worded for its author."""


@dataclass(frozen=True)
class Page:
    root: Path
    file: str  # from the root
    text: str

    @cached_property
    def notebook(self) -> NotebookNode:
        """The page's cells, to read but not to change."""
        try:
            notebook = _parse(self.root / self.file, self.text)
        except (
            MystMetadataParsingError,
            _LoadFileParsingError,
            ValueError,
            ValidationError,
        ) as error:
            raise BuildError(f"{self.file}: {getattr(error, 'message', error)}") from error
        for cell in notebook.cells:
            if "load" in cell.metadata:
                cell.source = read(self.root, self._beside(cell.metadata.load))
        return notebook

    @property
    def code(self) -> dict[int, NotebookNode]:
        """The code cells, by their places among all cells."""
        return {i: cell for i, cell in enumerate(self.notebook.cells) if cell.cell_type == "code"}

    @property
    def loaded(self) -> list[str]:
        """The files that cells take their code from."""
        return [self._beside(c.metadata.load) for c in self.code.values() if "load" in c.metadata]

    def blank(self) -> NotebookNode:
        """A copy of the notebook, to fill with outputs."""
        return copy.deepcopy(self.notebook)

    def place(self, line: int) -> str:
        """A line, as MyST-NB numbers it, in the words of an error message."""
        if self.file.endswith(".ipynb"):
            return f"{self.file}: cell {line // _CELL}, line {max(line % _CELL, 1)}"
        return f"{self.file}:{line}"

    def place_in_cell(self, index: int, line: int = 1) -> str:
        cell = self.notebook.cells[index]
        if "load" in cell.metadata:
            return f"{self._beside(cell.metadata.load)}:{line}"
        return self.place(self.notebook.metadata.source_map[index] + 1 + line)

    def place_of(self, words: str) -> str:
        """Where some words first stand, or just the file if a cell computed them."""
        for index, cell in enumerate(self.notebook.cells):
            if words in cell.source:
                return self.place_in_cell(index, cell.source.partition(words)[0].count("\n") + 1)
        return self.file

    def _beside(self, name: str) -> str:
        return str(Path(self.file).parent / name)


def read(root: Path, file: str) -> str:
    try:
        return (root / file).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise BuildError(f"{file}: cannot be read as UTF-8 text: {error}") from error


@lru_cache(maxsize=200)
def _parse(path: Path, text: str) -> NotebookNode:
    if path.suffix == ".md":
        config = MdParserConfig(enable_extensions={"colon_fence", "dollarmath"})
        notebook = read_myst_markdown_notebook(
            text or "\n%", config, add_source_map=True, path=path
        )
    else:
        notebook = nbformat.reads(text, as_version=4)
        notebook.metadata.pop("widgets", None)
    lines, rough = text.split("\n"), notebook.metadata.get("source_map")
    # MyST-NB adds 2 to these to get each cell's first line. Its own miss blank lines and options.
    notebook.metadata.source_map = [
        (_first_line(cell, lines, rough[index]) if path.suffix == ".md" else (index + 1) * _CELL)
        - 1
        for index, cell in enumerate(notebook.cells)
    ]
    for index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{index}"
        if cell.cell_type == "code":
            cell.outputs = []
    notebook.nbformat_minor = 5
    return notebook


def _first_line(cell: NotebookNode, lines: list[str], start: int) -> int:
    own = [line.strip() for line in cell.source.split("\n")[:3]]
    there = (
        n for n in range(start, len(lines)) if [*map(str.strip, lines[n : n + len(own)])] == own
    )
    return next(there, start)
