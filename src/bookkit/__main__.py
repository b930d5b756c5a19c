"""Build the book in the current folder. The Makefile is the usual way in."""

import argparse
import os
import sys
from pathlib import Path

from bookkit.execution import run_chapters
from bookkit.project import Book, BuildError
from bookkit.site import build_site


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bookkit", description=__doc__)
    parser.add_argument("target", choices=["html"])
    parser.add_argument("--build", type=Path, default=Path("_build"), help="the output folder")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--chapter", nargs="*", default=[], help="build these chapters alone")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    args = parser.parse_args()
    book = Book(Path.cwd(), args.build.resolve(), args.seed, tuple(args.chapter))
    try:
        run_chapters(book, args.jobs)
        build_site(book, args.jobs)
    except BuildError as error:
        sys.exit(f"\n{error}\nThe build failed.")
    print(f"Site: {book.html / 'index.html'}")


if __name__ == "__main__":
    main()
