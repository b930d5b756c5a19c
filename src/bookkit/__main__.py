"""Build the book in the current folder. The Makefile is the usual way in."""

import argparse
import gc
import os
import sys
from pathlib import Path

from bookkit.execution import run_chapters
from bookkit.pdf import build_pdf
from bookkit.preview import serve
from bookkit.project import Book, BuildError
from bookkit.site import build_site


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bookkit", description=__doc__)
    parser.add_argument("target", choices=["html", "pdf", "serve"])
    parser.add_argument("--build", type=Path, default=Path("_build"), help="the output folder")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--chapter", nargs="*", default=[], help="build these chapters alone")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    parser.add_argument("--port", type=int, default=8000)
    args = parser.parse_args()
    gc.set_threshold(200_000)  # Sphinx makes many objects that last, and checking them is wasted
    book = Book(Path.cwd(), args.build.resolve(), args.seed, tuple(args.chapter))
    try:
        if args.target == "serve":
            serve(book, args.port, [sys.executable, "-m", "bookkit", "html", *sys.argv[2:]])
        else:
            _build(book, args.jobs, pdf=args.target == "pdf")
    except BuildError as error:
        sys.exit(f"\n{error}\nThe build failed.")
    except KeyboardInterrupt:
        sys.exit(130)


def _build(book: Book, jobs: int, pdf: bool) -> None:
    for name in [] if book.only else book.unlisted:
        print(f"book/{name} is unlisted in _toc.yml, so it is neither run nor published.")
    run_chapters(book, jobs)
    build_site(book, jobs)
    if pdf:
        build_pdf(book)
    print(f"Site: {book.html / 'index.html'}")
    if pdf:
        print(f"PDF:  {book.pdfs[0]}")


if __name__ == "__main__":
    main()
