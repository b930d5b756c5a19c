"""Build the site beside stock `jupyter-book build`, on copies of the same chapters.

Stock gets its own theme and execution cache, and the same single BLAS thread.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml
from _timing import duration, header, row

from bookkit.execution import ENVIRONMENT

PROJECT, BIN = Path(__file__).parents[1], Path(sys.executable).parent
CHAPTER = "book/diagnosing.md"
OURS, STOCK = [sys.executable, "-m", "bookkit", "html"], [BIN / "jupyter-book", "build", "."]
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


def timed_steps(command, chapter_ran, page):
    """The seconds that each step takes, and how many chapters it runs."""
    env = os.environ | ENVIRONMENT | {"BOOK_SEED": "0", "PATH": f"{BIN}:{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as name:
        copy_book(folder := Path(name), stock=command is STOCK)
        for addition in STEPS.values():
            with (folder / CHAPTER).open("a", encoding="utf-8") as chapter:
                chapter.write(addition)
            start = time.perf_counter()
            done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
            seconds, log = time.perf_counter() - start, done.stdout + done.stderr
            assert done.returncode == 0, log
            assert "Executing notebook failed" not in log, log
            yield seconds, len(re.findall(chapter_ran, log))
        built = (folder / "_build/html" / page).read_text("utf-8")
        assert all(words in built for words in ("One more.", "a new cell"))


def main():
    ours = list(timed_steps(OURS, r"\] ran ", "diagnosing.html"))
    stock = list(timed_steps(STOCK, "Executed notebook in", "book/diagnosing.html"))
    assert [ran for _, ran in ours] == [ran for _, ran in stock]
    header("step", "chapters run", "`make html`", "`jupyter-book build`", "ratio")
    for step, (mine, ran), (theirs, _) in zip(STEPS, ours, stock, strict=True):
        row(step, ran, duration(mine), duration(theirs), f"{theirs / mine:.1f}×")


if __name__ == "__main__":
    main()
