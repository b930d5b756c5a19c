import base64
import io

import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image


@pytest.fixture
def notebook(built):
    return nbformat.read(built.html / "files/lines/lines.ipynb", as_version=4)


def test_a_notebook_reads_without_the_build(notebook):
    nbformat.validate(notebook)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert "The slope is 2.0" in prose
    assert "(Breiman, 1996)" in prose
    assert r"\mathbb{E}" in prose
    for markup in ("{glue", "{cite", ":::", "```{", "<div", "<span", r"\E\left"):
        assert markup not in prose
    images = [image for cell in notebook.cells for image in cell.get("attachments", {}).values()]
    assert len(images) == 2
    for image in images:
        assert Image.open(io.BytesIO(base64.b64decode(image["image/png"]))).width > 600


def test_a_notebook_runs_in_a_plain_kernel_without_the_books_tools(built, notebook, tmp_path):
    check = "import sys; assert not {'sphinx', 'myst_nb', 'typst', 'bs4'} & {*sys.modules}"
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    env = built.env | {"IPYTHONDIR": str(tmp_path), "JUPYTER_DATA_DIR": str(tmp_path)}
    del env["MPLBACKEND"]  # set for the other tests
    NotebookClient(notebook, kernel_name="python3").execute(cwd=built.root / "book", env=env)
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    assert sum("image/png" in data for data in shown) == 2
    assert not any("papermill" in kind for data in shown for kind in data)
