"""Build the book in the current folder. The Makefile is the usual way in."""

import argparse
import gc
import os
import signal
import sys
from pathlib import Path

from bookkit.edition import Edition
from bookkit.folder import claimed, clean, publish
from bookkit.notebooks import write_notebooks
from bookkit.page import BuildError
from bookkit.pdf import build_pdf, current_pdf
from bookkit.project import Book, page_name
from bookkit.run.schedule import Schedule
from bookkit.site import build_site


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bookkit", description=__doc__)
    parser.add_argument("target", choices=["html", "pdf", "serve", "clean"])
    parser.add_argument("--build", type=Path, default=Path("_build"), help="the output folder")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--chapter", nargs="*", default=[], help="update these chapters alone")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    parser.add_argument("--port", type=int, default=8000)
    args = parser.parse_args()
    gc.set_threshold(200_000)  # Sphinx makes many objects that last, and checking them is wasted
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    book = Book(Path.cwd(), args.build.resolve(), args.seed, tuple(map(page_name, args.chapter)))
    schedule = Schedule(max(1, args.jobs))
    try:
        if args.target == "clean":
            clean(book)
        elif args.target == "serve":
            from bookkit.preview import serve  # a web server is slow to import

            serve(book, schedule, args.port)
        else:
            _build(book, schedule, pdf=args.target == "pdf")
    except BuildError as error:
        sys.exit(f"\n{error}\nThe build failed.")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        schedule.stop()


def _build(book: Book, schedule: Schedule, pdf: bool) -> None:
    with claimed(book):
        for file in [] if book.only else book.unlisted:
            print(f"{file} is unlisted in _toc.yml, so it is neither run nor published.")
        edition = Edition.of(book, schedule.outputs(book))
        print(end=build_site(edition, schedule.jobs))
        write_notebooks(edition, schedule.jobs)
        edition.keep()
        try:
            if pdf:
                build_pdf(edition, schedule.jobs)
        finally:
            publish(book, edition.site, current_pdf(edition))
    if edition.pages.keys() - book.pages.keys():
        print("The other chapters stand as they were last built.")
    print(f"Site: {book.build / 'html/index.html'}")
    if pdf:
        print(f"PDF:  {book.build / 'pdf/book.pdf'}")


if __name__ == "__main__":
    main()
