"""Run the chapters whose code or inputs changed, side by side, and keep their outputs."""

import json
import multiprocessing
import os
import shutil
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import nbformat
from myst_nb.core.read import MystMetadataParsingError, read_myst_markdown_notebook
from myst_parser.config.main import MdParserConfig
from nbformat import NotebookNode

from bookkit.project import Book, BuildError, digest, write

# Imported once and shared by forking, which saves every chapter a few seconds.
_PRELOAD = ["bookkit.kernel", "matplotlib.pyplot", "pandas", "sklearn.ensemble"]
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "BIASVAR_PROGRESS": "0",
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
    "MATPLOTLIBRC": os.devnull,  # the user's own settings must not reach the figures
}


def cache_folder(book: Book) -> Path:
    return book.build / "outputs" / book.inputs


def executed(text: str, cache: str | Path) -> NotebookNode:
    """A page as a notebook, with the outputs that `run_chapters` left in the cache."""
    notebook = _parse(text)
    if cells := _code_cells(notebook):
        saved = json.loads(_cache_file(Path(cache), notebook).read_text("utf-8"))
        for cell, outputs in zip(cells, saved, strict=True):
            cell.outputs = nbformat.from_dict(outputs)
        notebook.metadata["language_info"] = {"name": "python"}
    return notebook


def run_chapters(book: Book, jobs: int) -> None:
    """Fill the cache for every page, or raise with the failure of each chapter that has one."""
    cache = cache_folder(book)
    # An empty file marks each text whose outputs are all there, so that it need not be parsed.
    marks = {name: cache / f"{digest([text])}.done" for name, text in book.pages.items()}
    notebooks = {n: _parse(book.pages[n], n) for n, mark in marks.items() if not mark.exists()}
    due = [
        n for n, nb in notebooks.items() if _code_cells(nb) and not _cache_file(cache, nb).exists()
    ]
    if due:
        _run_all(book, {name: notebooks[name] for name in due}, jobs)
    for name in notebooks:
        write(marks[name], "")


def _run_all(book: Book, notebooks: dict[str, NotebookNode], jobs: int) -> None:
    cache = cache_folder(book)
    # Slow chapters first, so that no core waits at the end.
    due = sorted(notebooks, key=lambda name: name not in book.settings["slow_chapters"])
    for old in set(cache.parent.glob("*")) - {cache}:
        shutil.rmtree(old)
    os.environ.update(ENVIRONMENT, IPYTHONDIR=str(book.build / "ipython"))
    (book.build / "ipython").mkdir(parents=True, exist_ok=True)
    multiprocessing.set_forkserver_preload(_PRELOAD)
    failures = []
    pool = ThreadPoolExecutor(jobs)
    try:
        running = {pool.submit(_run, book, name, notebooks[name]): name for name in due}
        for count, future in enumerate(as_completed(running), 1):
            try:
                outcome = f"ran {running[future]} in {future.result():.1f} s"
            except BuildError as error:
                outcome = f"FAILED {running[future]}"
                failures.append(str(error))
            print(f"[{count}/{len(due)}] {outcome}", flush=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for child in multiprocessing.active_children():
            child.kill()
    if failures:
        raise BuildError("\n".join(failures))


def _run(book: Book, name: str, notebook: NotebookNode) -> float:
    """Run one chapter and cache its outputs. Returns the seconds it took."""
    from bookkit import kernel  # slow to import, and most builds run nothing

    timeout = book.settings["execute"]["timeout"]
    cells = [cell.source for cell in _code_cells(notebook)]
    places = zip(notebook.metadata.source_map, notebook.cells, strict=True)
    lines = [line for line, cell in places if cell.cell_type == "code"]
    context = multiprocessing.get_context("forkserver")
    ours, theirs = context.Pipe(duplex=False)
    folder = str(book.source)  # the same for all, so that equal code has equal outputs
    child = context.Process(target=kernel.run, args=(cells, folder, book.seed, theirs))
    child.start()
    started = time.monotonic()
    theirs.close()
    outputs = []
    with ours:
        for line in lines:
            reply = _reply(ours, timeout)
            if isinstance(reply, str):
                child.kill()
                raise BuildError(f"book/{name}.md:{line}:\n{textwrap.indent(reply, '    ')}")
            outputs.append(reply)
    write(_cache_file(cache_folder(book), notebook), json.dumps(outputs))
    return time.monotonic() - started


def _reply(child: Connection, timeout: float) -> Any:
    if not child.poll(timeout):
        return f"The cell ran past the timeout of {timeout} s that _config.yml sets."
    try:
        return child.recv()
    except EOFError:
        return "Python died while it ran the cell."


def _parse(text: str, name: str = "") -> NotebookNode:
    config = MdParserConfig(enable_extensions={"colon_fence", "dollarmath"})
    try:
        return read_myst_markdown_notebook(text or "\n%", config, add_source_map=True)
    except MystMetadataParsingError as error:
        raise BuildError(f"book/{name}.md: {error}") from error


def _code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _cache_file(cache: Path, notebook: NotebookNode) -> Path:
    return cache / f"{digest(cell.source for cell in _code_cells(notebook))}.json"
