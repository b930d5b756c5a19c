"""The output folder. A list names each file that the build put there, and it touches no other."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bookkit.files import stamp, write
from bookkit.page import BuildError
from bookkit.project import Book

_ADVICE = "Move it, or choose another folder with BUILD=."


@contextmanager
def claimed(book: Book) -> Iterator[None]:
    """Hold the folder against other builds. One that a build would harm is refused."""
    if book.build.is_relative_to(book.source) or book.build.is_file():
        raise BuildError(
            f"Cannot build in {book.build}. Choose a folder outside book/ with BUILD=."
        )
    if not _list_path(book).exists():
        made = _made_by_version_0_1(book.build)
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


def _made_by_version_0_1(build: Path) -> set[str]:
    """That version kept no list. Its record marks the folder, and its doctrees name the pages."""
    record = build / "site.json"
    if not (record.is_file() and record.read_bytes().startswith(b'{"setup":')):
        return set()
    pages = (tree.relative_to(build / "doctrees") for tree in build.glob("doctrees/**/*.doctree"))
    names = "index.html search.html searchindex.js objects.inv .buildinfo .nojekyll book.pdf"
    site = [*names.split(), *(str(page.with_suffix(".html")) for page in pages)]
    folders = "html/files html/_static html/_images doctrees jupyter_execute ipython"
    found = [path for folder in folders.split() for path in (build / folder).rglob("*")]
    for pattern in ("outputs/*/*.json", "outputs/*/*.done", "typst/*.typ", "typst/*.otf"):
        found += build.glob(pattern)
    found += [
        record,
        build / "toc.yml",
        build / "pdf/book.pdf",
        *(build / "html" / n for n in site),
    ]
    return {path.relative_to(build).as_posix() for path in found if path.is_file()}
