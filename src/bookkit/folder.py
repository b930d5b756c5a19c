"""The output folder. A list names each file that the build put there, and it touches no other."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bookkit.files import files, stamp, write
from bookkit.page import BuildError
from bookkit.project import Book, page_files

_ADVICE = "Move it, or choose another folder with BUILD=."


@contextmanager
def claimed(book: Book) -> Iterator[None]:
    """Hold the folder against other builds. One that a build would harm is refused."""
    if book.build.is_relative_to(book.source) or book.build.is_file():
        raise BuildError(
            f"Cannot build in {book.build}. Choose a folder outside book/ with BUILD=."
        )
    if not _list_path(book).exists():
        made = _made_by_version_0_1(book)
        for folder in [book.work] if made else [book.work, book.build / "html"]:
            if folder.is_file() or any(folder.glob("*")):
                raise BuildError(f"{folder} holds files that the build did not make. {_ADVICE}")
        _write_list(book, made)
    with (book.work / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(f"Waiting for another build in {book.build}", flush=True)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def publish(book: Book, site: Path, pdf: Path | None) -> bool:
    """Copy the finished site to html/, and any PDF there and to pdf/. Says if a file was new."""
    wanted = {
        f"html{folder.removeprefix(str(site))}/{name}": f"{folder}/{name}"
        for folder, _, names in os.walk(site)
        for name in names
    }
    if pdf:
        wanted |= dict.fromkeys(["html/book.pdf", "pdf/book.pdf"], str(pdf))
    made = _read_list(book)
    for name in wanted.keys() - made:
        if os.path.lexists(book.build / name):
            raise BuildError(f"{book.build / name} is not the build's to replace. {_ADVICE}")
    _write_list(book, made | wanted.keys())
    _remove(book.build, made - wanted.keys())
    # A copy keeps its source's size and time.
    new = [
        n for n in wanted if (stamp(f"{book.build}/{n}") or ())[:2] != (stamp(wanted[n]) or ())[:2]
    ]
    for name in new:
        (book.build / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(wanted[name], book.build / name)
    _write_list(book, set(wanted))
    return bool(new)


def clean(book: Book) -> None:
    with claimed(book):
        _remove(book.build, _read_list(book))
        shutil.rmtree(book.work)
    if not any(book.build.iterdir()):
        book.build.rmdir()


def _remove(build: Path, names: set[str]) -> None:
    """Remove files, and the folders that this leaves empty."""
    for name in names:
        (build / name).unlink(missing_ok=True)
        for folder in (build / parent for parent in Path(name).parents[:-1]):
            if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
                folder.rmdir()


def _list_path(book: Book) -> Path:
    return book.work / "published.txt"


def _read_list(book: Book) -> set[str]:
    return set(_list_path(book).read_text("utf-8", "replace").splitlines())


def _write_list(book: Book, names: set[str]) -> None:
    write(_list_path(book), "\n".join(sorted(names)))


# What version 0.1 wrote, beside the pages and its copy of book/_static.
_VERSION_0_1 = """site.json toc.yml pdf/book.pdf html/book.pdf html/index.html html/search.html
    html/searchindex.js html/objects.inv html/.buildinfo html/.nojekyll html/_images/*
    doctrees/**/* jupyter_execute/**/* ipython/**/* outputs/*/*.json outputs/*/*.done
    typst/*.md.typ typst/*.solutions.typ typst/book.typ typst/blocks.typ typst/pages.typ
    typst/SourceSans*.otf"""
_SPHINX_STATIC = """basic.css doctools.js documentation_options.js exercise.css file.png minus.png
    language_data.js mystnb.*.css plus.png pygments.css searchtools.js sphinx_highlight.js"""


def _made_by_version_0_1(book: Book) -> set[str]:
    """That version kept no list. Its record marks the folder, and its doctrees name the pages."""
    build, record = book.build, book.build / "site.json"
    if not (record.is_file() and record.read_bytes().startswith(b'{"setup":')):
        return set()
    patterns = [*_VERSION_0_1.split(), *(f"html/_static/{name}" for name in _SPHINX_STATIC.split())]
    found = [path for pattern in patterns for path in build.glob(pattern)]
    found += (build / "html" / p.relative_to(book.source) for p in files(book.source / "_static"))
    for tree in build.glob("doctrees/**/*.doctree"):
        page = tree.relative_to(build / "doctrees").with_suffix("").as_posix()
        found += [build / f"html/{page}.html", *page_files(build / "html", page).glob("*")]
    return {path.relative_to(build).as_posix() for path in found if path.is_file()}
