"""What goes on the site: the pages just brought up to date, and any others as last built."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup

from bookkit.files import digest, fingerprint, recall, remember
from bookkit.page import Page
from bookkit.project import Book, entries


@dataclass(frozen=True)
class Edition:
    book: Book
    pages: dict[str, Page]  # in reading order
    outputs: dict[str, Path]  # of the pages that have code

    @classmethod
    def of(cls, book: Book, outputs: dict[str, Path]) -> "Edition":
        pages, outputs = dict(book.pages), dict(outputs)
        last = recall(book.work / "edition.record") if book.only else {}
        for name, (file, text, run) in last.items():
            whole = (book.root / file).exists() and (not run or (book.work / run).exists())
            if whole and name in book.listed and name not in pages:
                pages[name] = Page(book.root, file, text)
                outputs |= {name: book.work / run} if run else {}
        order = dict.fromkeys([*book.listed, *pages])
        return cls(book, {name: pages[name] for name in order if name in pages}, outputs)

    def keep(self) -> None:
        runs = {name: str(path.relative_to(self.book.work)) for name, path in self.outputs.items()}
        record = {name: [page.file, page.text, runs.get(name)] for name, page in self.pages.items()}
        remember(self.book.work / "edition.record", record)

    @property
    def site(self) -> Path:
        """Where the site is built, before it is published."""
        return self.book.work / "site"

    @property
    def partial(self) -> bool:
        return not self.pages.keys() >= set(self.book.listed)

    @property
    def toc(self) -> dict[str, Any]:
        """The book's contents, with a last part for any chapter asked for but not listed."""
        toc = self.book.toc
        if self.partial:
            toc = {"format": "jb-book", "root": self.book.only[0]}
        placed = {toc["root"], *(entry["file"] for entry in entries(toc))}
        if others := [{"file": name} for name in self.pages if name not in placed]:
            return toc | {"parts": [*toc.get("parts", []), {"chapters": others}]}
        return toc

    def source(self, name: str) -> str:
        """A hash of a page's text and outputs."""
        page, outputs = self.pages[name], self.outputs.get(name)
        return digest([page.file, page.text, outputs and (outputs.name, fingerprint(outputs))])

    def article(self, name: str) -> BeautifulSoup:
        """The text of a built page for pandoc: no site around it, no MathML, and plain code."""
        html = (self.site / f"{name}.html").read_text("utf-8")
        html = re.sub(r"(?s)<math.*?</math>", "", html.partition("<article>")[2])
        html = re.sub(r'(<span class="linenos">[^<]*)', r"\1  ", html.rpartition("</article>")[0])
        html = re.sub(
            r"(?s)<pre>.*?</pre>", lambda hit: re.sub(r"</?(span|a)\b[^>]*>", "", hit[0]), html
        )
        return BeautifulSoup(html, "html.parser")
