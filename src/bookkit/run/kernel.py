"""Run one chapter in a Jupyter kernel of its own, through nbclient."""

import logging
import os
import re
import signal
import subprocess
import tempfile
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from bookkit.page import BuildError, Page
from bookkit.project import Book
from bookkit.run import tracking

ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "BIASVAR_PROGRESS": "0",
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "MATPLOTLIBRC": os.devnull,  # the user's own settings must not reach the figures
}
_ARGUMENTS = ["--HistoryManager.enabled=False", "--InteractiveShell.xmode=Plain"]
_QUIET = logging.Logger("kernel", logging.CRITICAL)  # failures are reported below, with their lines
_FRAME = re.compile(r"Cell In\[(\d+)\](?::|, line )(\d+)")


class Kernel:
    """`run` blocks, and another thread may ask for `inputs` so far or `stop` it."""

    def __init__(self, book: Book, page: Page) -> None:
        self._book, self._page, self._stopped = book, page, False
        self._scratch = tempfile.TemporaryDirectory()
        self._log = Path(self._scratch.name, "opened")
        self._log.touch()
        self._manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # so it is this very Python
            transport="ipc",
            connection_file=f"{self._scratch.name}/kernel.json",
            ip=f"{self._scratch.name}/socket",
            log=_QUIET,
        )

    def inputs(self) -> dict[str, str | None]:
        return tracking.inputs(self._log, self._book.root)

    def stop(self) -> None:
        self._stopped = True
        if group := getattr(self._manager.provisioner, "pgid", None):
            with suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)

    def close(self) -> None:
        self._scratch.cleanup()

    def run(self) -> list[list[NotebookNode]]:
        """Each code cell's outputs."""
        notebook = self._page.blank()
        timeout = self._book.settings.get("execute", {}).get("timeout", 30)
        notebook.cells.append(new_code_cell("__import__('bookkit.run.prelude');"))
        client = NotebookClient(
            notebook,
            km=self._manager,
            kernel_name="python3",
            timeout=timeout,
            coalesce_streams=True,
            shutdown_kernel="immediate",
            extra_arguments=_ARGUMENTS,
            log=_QUIET,
        )
        options = {"cwd": self._book.source, "env": self._environment(), "cleanup_kc": True}
        with client.setup_kernel(**options, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            client.execute_cell(notebook.cells[-1], -1)
            for index in self._page.code:
                if self._stopped:
                    raise BuildError("stopped")
                try:
                    cell = client.execute_cell(notebook.cells[index], index)
                except CellExecutionError as error:
                    raise self._traceback(notebook, index, error.evalue) from None
                except CellTimeoutError:
                    cause = f"The cell ran past the timeout of {timeout} s that _config.yml sets."
                    raise self._fault(index, 1, cause) from None
                except DeadKernelError:
                    raise self._fault(index, 1, "Python died while it ran the cell.") from None
                self._refuse_warnings(cell, index)
        return [notebook.cells[index].outputs for index in self._page.code]

    def _environment(self) -> dict[str, str]:
        path = [str(Path(__file__).with_name("startup")), os.environ.get("PYTHONPATH")]
        ours = {
            "PYTHONPATH": os.pathsep.join(filter(None, path)),
            # Bytecode is matched by the second, so it could hide a quick second edit.
            "PYTHONDONTWRITEBYTECODE": "1",
            "BOOK_SEED": str(self._book.seed),
            "BOOK_LOG": str(self._log),
            "BOOK_WORK": str(self._book.work),
            "MPLCONFIGDIR": str(self._book.work / "matplotlib"),
            "IPYTHONDIR": self._scratch.name,
            "JOBLIB_TEMP_FOLDER": self._scratch.name,
        }
        return os.environ | ENVIRONMENT | ours

    def _fault(self, index: int, line: int, cause: str) -> BuildError:
        cause = textwrap.indent(cause.strip("\n").replace(f"{self._book.root}/", ""), "    ")
        return BuildError(f"{self._page.place_in_cell(index, line)}:\n{cause}")

    def _traceback(self, notebook: NotebookNode, index: int, cause: str) -> BuildError:
        """The error under its line in the chapter, without the body of `claim`."""
        cells = {notebook.cells[i].get("execution_count"): i for i in self._page.code}
        shown = [line for out in notebook.cells[index].outputs for line in out.get("traceback", [])]
        frames = [re.sub(r"\x1b\[[\d;]*m", "", frame).rstrip() for frame in shown or [cause]]
        text = "\n".join(frame for frame in frames if "bookkit/authoring.py" not in frame)
        first = _FRAME.search(text)

        def place(hit: Any) -> str:
            return self._page.place_in_cell(cells.get(int(hit[1]), index), int(hit[2]))

        return self._fault(index, int(first[2]) if first else 1, _FRAME.sub(place, text))

    def _refuse_warnings(self, cell: NotebookNode, index: int) -> None:
        text = "".join(out.text for out in cell.outputs if out.get("name") == "stderr")
        if text and "remove-stderr" not in cell.metadata.get("tags", []):
            own = re.match(r"\S*ipykernel_\d+/\d+\.py:(\d+): ", text)
            here = own and text.splitlines()[-1].strip() in cell.source
            line, text = (int(own[1]), text[own.end() :]) if own and here else (1, text)
            raise self._fault(index, line, f"The cell gave a warning:\n{text}")
