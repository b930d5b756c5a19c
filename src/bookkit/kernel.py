"""Run one chapter's cells in IPython, in a process of its own, and send back their outputs."""

import base64
import io
import os
import sys
import traceback
import warnings
from multiprocessing.connection import Connection
from typing import Any

import matplotlib
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib_inline.backend_inline import set_matplotlib_formats
from traitlets.config import Config

_outputs: list[dict[str, Any]] = []


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *args: Any, **kwargs: Any) -> None:
        _note_printed()
        data = {
            k: base64.b64encode(v).decode() if isinstance(v, bytes) else v for k, v in data.items()
        }
        _outputs.append({"output_type": "display_data", "data": data, "metadata": metadata or {}})


class _LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        InteractiveShell.instance().display_pub.publish(format_dict, md_dict)


class _Shell(InteractiveShell):
    def enable_gui(self, gui: Any = None) -> None:
        pass

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        pass


def run(cells: list[str], folder: str, seed: int, parent: Connection) -> None:
    """Send each cell's list of outputs, or a string that says why the chapter stopped."""
    os.environ["BOOK_SEED"] = str(seed)
    os.chdir(folder)
    config = Config({"HistoryManager": {"enabled": False}})
    shell = _Shell.instance(
        config=config, display_pub_class=_Publisher, displayhook_class=_LastValue
    )
    matplotlib.use("module://matplotlib_inline.backend_inline")
    shell.enable_matplotlib("inline")
    set_matplotlib_formats("svg", metadata={"Date": None, "Creator": None})
    matplotlib.rcParams["svg.hashsalt"] = "bookkit"
    warnings.simplefilter("default")
    for cell in cells:
        _outputs.clear()
        with capture_output(display=False) as captured:
            result = shell.run_cell(cell, store_history=True)
            _note_printed()
        if error := result.error_before_exec or result.error_in_exec:
            return parent.send(_explain(error))
        if captured.stderr:
            return parent.send(f"The cell gave a warning:\n{captured.stderr}")
        parent.send(_outputs)


def _note_printed() -> None:
    """Move what was printed so far into the outputs, to keep its place among displays."""
    stream: Any = sys.stdout
    if isinstance(stream, io.StringIO) and (text := stream.getvalue()):
        _outputs.append({"output_type": "stream", "name": "stdout", "text": text})
        stream.seek(0)
        stream.truncate()


def _explain(error: BaseException) -> str:
    """The traceback from the cell down, without IPython's frame or the body of `claim`."""
    report = traceback.TracebackException.from_exception(error)
    ours = ("interactiveshell.py", "compilerop.py", "authoring.py")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.endswith(ours)]
    return "".join(report.format())
