"""Turn a finished page into a notebook that reads well, and runs, in plain Jupyter."""

import base64
import mimetypes
import re
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pypandoc
import typst
from bs4 import BeautifulSoup
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bookkit.edition import Edition
from bookkit.files import write
from bookkit.outputs import executed
from bookkit.project import notebook_path

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_NO_FONTS = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False)


def write_notebooks(edition: Edition, jobs: int) -> None:
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(partial(_write_notebook, edition), edition.outputs))


def _write_notebook(edition: Edition, page: str) -> None:
    path, html = notebook_path(edition.site, page), edition.site / f"{page}.html"
    if path.exists() and path.stat().st_mtime_ns > html.stat().st_mtime_ns:
        return
    cells = executed(edition.pages[page], edition.outputs[page])[0].cells
    code = {index: cell for index, cell in enumerate(cells) if cell.cell_type == "code"}
    body = edition.article(page)
    images = _embed_images(body, html.parent)
    # Alternately prose and the index of a cell that the page shows.
    first, *rest = re.split(r"^BOOKKIT-CELL-(\d+)$", _markdown(body), flags=re.MULTILINE)
    shown = [int(index) for index in rest[::2]]
    note = (
        f"This is a chapter of *{edition.book.settings['title']}*. To run it, install its library "
        "with `pip install .` in a clone of the book. Folded cells draw figures and check claims."
    )
    result = [new_markdown_cell(note)]
    # A cell that the page hides follows the shown cell before it, so code keeps its order.
    for start, stop, prose in zip(
        [0, *shown], [*shown, len(cells)], [first, *rest[1::2]], strict=True
    ):
        result += [_code_cell(code[index]) for index in range(start, stop) if index in code]
        if prose.strip():
            result.append(new_markdown_cell(prose.strip()))
            if used := re.findall(r"attachment:(figure-\d+)", prose):
                result[-1]["attachments"] = {name: images[name] for name in used}
    for index, cell in enumerate(result):
        cell.id = f"cell-{index}"
    write(path, nbformat.writes(new_notebook(cells=result, metadata={"kernelspec": _KERNEL})))


def _code_cell(cell: NotebookNode) -> NotebookNode:
    tags = set(cell.metadata.get("tags", []))
    outputs = [out for out in cell.outputs if "scrapbook" not in out.get("metadata", {})]
    for out in outputs:
        if "text/html" in out.get("data", {}):  # a Styler's ids and address differ at each run
            html = re.sub(r"T_[0-9a-f]{5}", "T_table", out.data["text/html"])
            out.data = {"text/html": html}
    folded = tags & {"hide-input", "remove-input", "remove-cell"}
    metadata: dict[str, object] = {"jupyter": {"source_hidden": True}} if folded else {}
    if kept := sorted(tags & {"raises-exception", "skip-execution"}):
        metadata["tags"] = kept
    return new_code_cell(cell.source, outputs=outputs, metadata=metadata)


def _embed_images(body: BeautifulSoup, folder: Path) -> dict[str, dict[str, str]]:
    """Point each image at an attachment, and return those."""
    for unwanted in body.select(".on-dark, .plate-tools, .cell img, source, svg, input, script"):
        unwanted.decompose()
    images = {}
    for number, image in enumerate(body.select("img:not([src*='://'])"), 1):
        path = folder / unquote(str(image["src"]))
        kind, data = str(mimetypes.guess_type(path)[0]), path.read_bytes()
        if path.suffix == ".svg":  # which Jupyter will not show until the notebook is trusted
            kind, data = "image/png", _png(data)
        images[f"figure-{number}"] = {kind: base64.b64encode(data).decode()}
        image.attrs = {"src": f"attachment:figure-{number}", "alt": str(image.get("alt", ""))}
        image.wrap(body.new_tag("p"))
    return images


@lru_cache(maxsize=200)
def _png(svg: bytes) -> bytes:
    source = b'#set page(width: auto, height: auto, margin: 4pt)\n#image("figure.svg")'
    return typst.compile(  # type: ignore[call-overload]
        {"main.typ": source, "figure.svg": svg}, font_paths=_NO_FONTS, format="png", ppi=124
    )


def _markdown(body: BeautifulSoup) -> str:
    for cell in body.select(".cell"):
        index = next(name[5:] for name in cell["class"] if name.startswith("cell-"))
        if caption := cell.select_one("caption"):
            caption.name = "p"
            cell.insert_after(caption)
        cell.name, cell.attrs, cell.string = "p", {}, f"BOOKKIT-CELL-{index}"
    for unwanted in body.select(".headerlink"):
        unwanted.decompose()
    for title in body.select(".admonition-title, .caption-number"):
        title.string = title.get_text()
        title.contents[0].wrap(body.new_tag("strong"))
        title.name = "span" if title.name == "span" else "p"
    for maths in body.select(".maths"):
        kind = "math/tex; mode=display" if maths.name == "div" else "math/tex"
        maths.string = " ".join(str(maths["data-tex"]).split())
        if maths.name == "div" and (number := maths.find_next_sibling("span")):
            maths.append(rf" \tag{{{number.extract().text.strip('()')}}}")
        maths.name, maths.attrs = "script", {"type": kind}
    for link in body.select("a"):
        if not str(link.get("href")).startswith(("http:", "https:")):
            link.unwrap()
    for block in body.select("[class*=highlight-] > div > pre"):
        holder = " ".join(block.find_parents("div")[1]["class"])
        block.string, block["class"] = block.get_text(), re.findall(r"highlight-(\S+)", holder)[0]
    for caption in body.select("caption"):
        caption.name = "p"
        caption.find_parents("table")[0].insert_before(caption)
    for tag in body.select("table, a"):
        tag.attrs = {"href": tag["href"]} if tag.name == "a" else {}
    for wrapper in body.select("details, figure, figcaption, aside"):
        wrapper.name = "div"
    return pypandoc.convert_text(
        str(body),
        "gfm-tex_math_gfm+tex_math_dollars",
        "html-native_divs-native_spans",
        ["--wrap=none"],
        verify_format=False,
    )
