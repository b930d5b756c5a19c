"""Build the site beside stock `jupyter-book build`, on copies of the same chapters.

Stock gets its own theme and execution cache, and the same single BLAS thread. A preview's edit
is timed from the save until Chromium shows the new words; stock's time leaves the browser out.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml
from _timing import duration, header, row
from playwright.sync_api import sync_playwright

from bookkit.run.kernel import ENVIRONMENT

PROJECT, BIN = Path(__file__).parents[1], Path(sys.executable).parent
CHAPTER = "book/diagnosing.md"
OURS, STOCK = [sys.executable, "-m", "bookkit", "html"], [BIN / "jupyter-book", "build", "."]
ENV = os.environ | ENVIRONMENT | {"BOOK_SEED": "0", "PATH": f"{BIN}:{os.environ['PATH']}"}
STEPS = {
    "cold": "",
    "prose edit": "\nA new sentence.\n",
    "another prose edit": "\nOne more.\n",
    "cell edit": "\n```{code-cell} python\nprint('a new cell')\n```\n",
}


def copy_book(folder, stock):
    for name in ("book", "src"):
        shutil.copytree(PROJECT / name, folder / name)
    shutil.copy(PROJECT / "_toc.yml", folder)
    config = yaml.safe_load((PROJECT / "_config.yml").read_text("utf-8"))
    if stock:
        extensions = config["sphinx"]["extra_extensions"]
        config["sphinx"] = {"extra_extensions": [e for e in extensions if "bookkit" not in e]}
        config["bibtex_bibfiles"] = ["book/references.bib"]
        config["execute"]["raise_on_error"] = True
    (folder / "_config.yml").write_text(yaml.safe_dump(config), "utf-8")


def append(folder, text):
    with (folder / CHAPTER).open("a", encoding="utf-8") as chapter:
        chapter.write(text)


def timed_steps(folder, command, chapter_ran, page):
    """The seconds that each step takes, and how many chapters it runs."""
    for addition in STEPS.values():
        append(folder, addition)
        start = time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=ENV, capture_output=True, text=True)
        seconds, log = time.perf_counter() - start, done.stdout + done.stderr
        assert done.returncode == 0, log
        assert "Executing notebook failed" not in log, log
        yield seconds, len(re.findall(chapter_ran, log))
    built = (folder / "_build/html" / page).read_text("utf-8")
    assert all(words in built for words in ("One more.", "a new cell"))


def timed_previews(folder, edits=7):
    command = [*OURS[:-1], "serve", "--port", "0"]
    with (
        sync_playwright() as playwright,
        subprocess.Popen(command, cwd=folder, env=ENV, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            idle = (line.split()[-1] for line in server.stdout if line.startswith("Watching"))
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(next(idle) + "diagnosing.html")
            for edit in range(edits):
                time.sleep(2)  # as an author would
                start = time.perf_counter()
                append(folder, f"\nPreviewed edit {edit}.\n")
                page.wait_for_function(
                    f"document.body?.textContent.includes('Previewed edit {edit}.')"
                )
                yield time.perf_counter() - start
                next(idle)
        finally:
            server.terminate()


def main():
    with tempfile.TemporaryDirectory() as mine, tempfile.TemporaryDirectory() as theirs:
        copy_book(Path(mine), stock=False)
        copy_book(Path(theirs), stock=True)
        ours = list(timed_steps(Path(mine), OURS, r"\] ran ", "diagnosing.html"))
        previews = list(timed_previews(Path(mine)))
        stock = list(
            timed_steps(Path(theirs), STOCK, "Executed notebook in", "book/diagnosing.html")
        )
    assert [ran for _, ran in ours] == [ran for _, ran in stock]
    header("step", "chapters run", "ours", "`jupyter-book build`", "ratio")
    for step, (mine, ran), (theirs, _) in zip(STEPS, ours, stock, strict=True):
        row(step, ran, duration(mine), duration(theirs), f"{theirs / mine:.2f}×")
    theirs = min(seconds for seconds, ran in stock if not ran)
    for name, mine in (("median", statistics.median(previews)), ("slowest", max(previews))):
        row(
            f"prose edit in the preview, {name}",
            0,
            duration(mine),
            duration(theirs),
            f"{theirs / mine:.2f}×",
        )


if __name__ == "__main__":
    main()
