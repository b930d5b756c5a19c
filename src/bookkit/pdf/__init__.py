"""Set the PDF from the site's finished pages, so that it runs no cell and keeps their numbers."""

import shutil
from pathlib import Path

import typst
from fontTools.ttLib import TTFont

from bookkit.pdf.markup import Page, escape, resolve, string
from bookkit.project import Book, BuildError, write


def build_pdf(book: Book) -> None:
    """Write the PDF and the site's copy, unless they are there: a changed site removes them."""
    if all(path.exists() for path in book.pdfs):
        return
    folder = book.build / "typst"
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in _sources(book).items():
        write(folder / name, text)
    for template in Path(__file__).parent.glob("*.typ"):
        shutil.copy(template, folder)
    for path in book.source.glob("_static/fonts/SourceSans*.woff"):
        font = TTFont(path, recalcBBoxes=False)
        font.flavor = None  # Typst reads no web fonts
        font.save(folder / f"{path.stem}.otf")
    pdf = _compile(book, folder)
    for path in book.pdfs:
        write(path, pdf)


def _sources(book: Book) -> dict[str, str]:
    """A Typst file for each page and its solutions, and `book.typ`, which orders them."""
    options = book.settings["pdf"]
    bodies = {name: book.article(name) for name in book.pages if name not in options["site_only"]}
    places = {f"{name}#{tag['id']}" for name, body in bodies.items() for tag in body.select("[id]")}
    linked = {
        resolve(name, str(link.get("href") or link["data-exercise"]))
        for name, body in bodies.items()
        for link in body.select("a[href], [data-exercise]")
    }
    targets = (places & linked) | set(bodies)
    parts = {part["chapters"][0]["file"]: part.get("caption") for part in book.toc.get("parts", [])}
    sources: dict[str, str] = {}
    main: list[str] = []
    solutions: list[str] = []
    last: list[str] = []

    def include(name: str, markup: str) -> str:
        file = f"{name.replace('/', '.')}.typ"
        sources[file] = f'#import "pages.typ": *\n#import "blocks.typ": *\n{markup}'
        return f"include {string(file)}"

    for name, body in bodies.items():
        page = Page(name, body, targets)
        try:
            text = include(f"{name}.md", page.markup())
        except BuildError as error:
            raise BuildError(f"book/{name}.md: {error}") from error
        if caption := parts.get(name):
            main.append(f"#part[{escape(caption)}]")
        text = f"#one-page({page.source}, {text})" if name in options["one_page"] else f"#{text}"
        placed = last if body.select(".citation-list") else main
        placed += ["#pagebreak(weak: true)", text]
        if page.solutions:
            text = include(f"{name}.md.solutions", "".join(page.solutions))
            solutions += [f"#solutions-to({string(name)})", f"#{text}"]
    if solutions:
        main += [
            '#pagebreak(weak: true)\n#title-at(1, "", [])[Solutions to the exercises]',
            *solutions,
        ]
    cover = ", ".join(
        map(string, (book.settings["title"], options["subtitle"], book.settings["author"]))
    )
    lines = ['#import "pages.typ": *', f"#show: book.with({cover})", *main, *last]
    return sources | {"book.typ": "\n".join(lines)}


def _compile(book: Book, folder: Path) -> bytes:
    try:
        pdf, problems = typst.compile_with_warnings(
            folder / "book.typ",
            root=book.build,
            font_paths=[folder],
            ignore_system_fonts=True,
            pdf_standards="a-2b",  # under which a character that no font has is an error
        )
    except typst.TypstError as error:
        raise BuildError(f"The PDF cannot be set.\n{error.diagnostic}") from error
    if problems:
        raise BuildError("\n".join(["The PDF cannot be set.", *(p.diagnostic for p in problems)]))
    return pdf
