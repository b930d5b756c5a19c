"""Put a chapter's kept outputs into its notebook, in a form that a static page can hold."""

import json
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bookkit.page import BuildError, Page

# Elements that need a browser, or another host, to show anything.
LIVE = re.compile(
    r"<(script|iframe|video|audio|canvas|object|embed|form|input|button|select|textarea|svg|img)\b",
    re.I,
)
_UNSHOWABLE = re.compile(r"application/(javascript|vnd\.)")


def executed(page: Page, outputs: Path | None) -> tuple[NotebookNode, dict[str, str]]:
    """The page with its outputs, and the files that its cells stored for the site."""
    notebook = page.blank()
    stored: dict[str, str] = {}
    for cell in notebook.cells:
        for name, bundle in cell.pop("attachments", {}).items():
            kind, data = next(iter(bundle.items()))
            cell.source = cell.source.replace(f"attachment:{name}", f"data:{kind};base64,{data}")
    kept = json.loads(outputs.read_bytes()) if outputs else []
    for index, results in zip(page.code, kept, strict=True):
        cell = notebook.cells[index]
        for result in results:
            stored |= result.get("metadata", {}).get("bookkit", {}).pop("files", {})
        cell.outputs = nbformat.from_dict(results)
        notebook.metadata["language_info"] = {"name": "python", "pygments_lexer": "ipython3"}
        if {"remove-cell", "remove-output"}.isdisjoint(cell.metadata.get("tags", [])):
            for data in (output.data for output in cell.outputs if "data" in output):
                _keep_static(data, page, index)
    return notebook, stored


def _keep_static(data: NotebookNode, page: Page, index: int) -> None:
    if live := [kind for kind in data if _UNSHOWABLE.match(kind)]:
        raise BuildError(f"{page.place_in_cell(index)}: a book cannot show a widget ({live[0]})")
    # An estimator's diagram is such HTML, and its plain text says the same.
    if LIVE.search(data.get("text/html", "")) and not data.get("text/plain", "<").startswith("<"):
        del data["text/html"]


def caption_tables(page: Page, notebook: NotebookNode) -> None:
    """Hand the table of each cell that has a `:caption:` to the directive that numbers it."""
    for index in page.code:
        cell = notebook.cells[index]
        if "caption" not in cell.metadata:
            continue
        shown = [
            out.data for out in cell.outputs if "<table" in out.get("data", {}).get("text/html", "")
        ]
        if sum(data["text/html"].count("<table") for data in shown) != 1:
            raise BuildError(
                f"{page.place_in_cell(index)}: a cell with a caption must show one table"
            )
        caption = " ".join(str(cell.metadata.caption).split())
        name = f":name: {cell.metadata.name}\n" if "name" in cell.metadata else ""
        html = shown[0].pop("text/html")
        shown[0]["text/markdown"] = f"~~~~~{{output-table}} {caption}\n{name}\n{html}\n~~~~~"
        cell.metadata.setdefault("mystnb", {})["markdown_format"] = "myst"
