import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pymupdf
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
PROJECT = HERE.parents[1]
SQUARE = """<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40">
<rect width="40" height="40" fill="#aa0003"/></svg>"""


class TinyBook:
    """The book in tiny/ with the real book's settings and styles, in a folder of its own."""

    def __init__(self, root):
        self.root = root
        self.html = root / "_build" / "html"
        self.command = [sys.executable, "-m", "bookkit"]
        self.env = os.environ | {"PYTHONPATH": str(root / "src"), "PYTHONDONTWRITEBYTECODE": "1"}

    def make(self, *arguments, fails=False):
        done = subprocess.run(
            [*self.command, *arguments], cwd=self.root, env=self.env, capture_output=True, text=True
        )
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout + done.stderr

    def ran(self, *arguments):
        """Build the site, and return the chapters that ran, each with the reason given."""
        return dict(re.findall(r"Running (\S+): (.*)", self.make("html", *arguments)))

    def start(self, *arguments):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        # A shell's background job ignores Ctrl-C, and its children would inherit that.
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        return subprocess.Popen([*self.command, *arguments], cwd=self.root, env=self.env, **options)

    def edit(self, file, old, new):
        text = (self.root / file).read_text("utf-8")
        assert old in text
        (self.root / file).write_text(text.replace(old, new), "utf-8")

    def add_chapter(self, name, prose="", code=None):
        cell = f"```{{code-cell}} python\n{code}\n```\n" if code else ""
        (self.root / f"book/{name}.md").write_text(f"# {name}\n\n{prose}\n\n{cell}", "utf-8")
        entry = "      - file: book/deep/pictures\n"
        if f"book/{name}\n" not in (self.root / "_toc.yml").read_text():
            self.edit("_toc.yml", entry, f"{entry}      - file: book/{name}\n")

    def text(self, page):
        soup = BeautifulSoup((self.html / f"{page}.html").read_text("utf-8"), "html.parser")
        return " ".join(soup.article.get_text().split())

    def pdf(self):
        return pymupdf.open(stream=(self.root / "_build/pdf/book.pdf").read_bytes())

    def pdf_text(self):
        return " ".join(" ".join(page.get_text() for page in self.pdf()).split())


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The tiny book, built once. Tests only read it."""
    root = tmp_path_factory.mktemp("books") / "un café [tiny]"
    shutil.copytree(HERE / "tiny", root)
    shutil.copytree(PROJECT / "book/_static", root / "book/_static")
    for file in ("_config.yml", "LICENSE", "book/references.bib", "book/bibliography.md"):
        shutil.copy(PROJECT / file, root / file)
    (root / "book/deep/square.svg").write_text(SQUARE)
    (root / "book/scratch.md").write_text("# Scratch\n```{code-cell} python\n1 / 0\n```\n")
    book = TinyBook(root)
    book.log = book.make("pdf", "--jobs", "2")
    return book


@pytest.fixture
def book(built, tmp_path):
    """A copy of the built book, to edit."""
    return TinyBook(shutil.copytree(built.root, tmp_path / "copy"))
