"""Serve the site on this machine alone, and rebuild and reload it when a source changes."""

import asyncio
import dataclasses
import functools
import gc
import os
import socket
import sys
import threading
import time
import traceback
from html import escape
from pathlib import Path

import pybtex.plugin
import sphinx.theming
import uvicorn
from sphinx.pycode import ModuleAnalyzer
from sphinx_autobuild.filter import IgnoreFilter
from sphinx_autobuild.middleware import JavascriptInjectorMiddleware
from sphinx_autobuild.server import RebuildServer
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from bookkit.edition import Edition
from bookkit.files import changed, files, fingerprints, recall, stamp
from bookkit.folder import claimed, publish
from bookkit.notebooks import write_notebooks
from bookkit.page import BuildError
from bookkit.pdf import current_pdf
from bookkit.project import PACKAGE, Book
from bookkit.run.schedule import Schedule
from bookkit.site import build_site

_NOTICE = """<pre role="alert" style="position: fixed; inset: auto 0 0; z-index: 9; margin: 0;
max-height: 80vh; padding: 1em; overflow: auto; white-space: pre-wrap; color: #fff;
background: {colour}">{text}</pre>"""


class _Pages(StaticFiles):
    """The site, with a notice on each page while the build is waiting or has failed."""

    notice = ""

    async def check_config(self) -> None:
        """The folder need not exist yet."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        path = "index.html" if path == "." else path
        if path.endswith(".html"):
            file, found = self.lookup_path(path)
            page = (
                Path(file).read_text("utf-8") if found else "<!doctype html><title>Preview</title>"
            )
            notice = self.notice or ("" if found else "<p>There is no such page.</p>")
            response: Response = HTMLResponse(page + notice, 200 if found or self.notice else 404)
        else:
            response = await super().get_response(path, scope)
        # Sphinx puts a checksum in the address of each style sheet and script.
        lasting = path.startswith("_static") and scope["query_string"]
        response.headers["Cache-Control"] = "max-age=86400" if lasting else "no-cache"
        return response


class Browser:
    """sphinx-autobuild's reloading, in a thread. Its own watcher cannot interrupt a build."""

    def __init__(self, site: Path, port: int) -> None:
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise BuildError(f"Cannot use port {port}: {error.strerror}. Try PORT=0.") from error
        self.port = listener.getsockname()[1]
        self._pages, self._loop = _Pages(directory=site, check_dir=False), asyncio.new_event_loop()
        self._reloader = RebuildServer([], IgnoreFilter([], []), lambda _: None)
        app = Starlette(
            routes=[WebSocketRoute("/websocket-reload", self._reloader), Mount("/", self._pages)],
            middleware=[Middleware(JavascriptInjectorMiddleware, ws_url=f"127.0.0.1:{self.port}")],
        )
        serving = uvicorn.Server(uvicorn.Config(app, log_level="critical")).serve([listener])
        threading.Thread(target=self._loop.run_until_complete, args=[serving], daemon=True).start()

    def show(self, text: str = "", colour: str = "#00466e", changed: bool = False) -> None:
        """Reload each open page, if the site or the notice has changed."""
        notice = text and _NOTICE.format(text=escape(text), colour=colour)
        if changed or notice != self._pages.notice:
            self._pages.notice = notice
            self._loop.call_soon_threadsafe(self._reloader.flag.set)


class _Saved(Exception):
    """A source was saved during a build."""


class _Watch:
    """Notices a save to any file that the build reads, wherever it lies, and to no other."""

    def __init__(self, book: Book, schedule: Schedule) -> None:
        self._book, self._schedule = book, schedule
        self._stamps: dict[Path, object] = {}
        self.widen()

    def widen(self) -> bool:
        """Take in the files that the build has since been seen to read. Says if there were any."""
        book = self._book
        read = [*self._schedule.inputs(), *recall(book.work / "reads.record").get("files", [])]
        paths = [
            book.root / name for name in ["_config.yml", "_toc.yml", "requirements.lock", *read]
        ]
        # A folder's stamp changes when a file is added to it.
        paths += [book.source, *book.source.rglob("*"), *files(PACKAGE)]
        new = {path: stamp(path) for path in paths if path not in self._stamps}
        self._stamps |= new
        return bool(new)

    def wait(self, seconds: float = float("inf")) -> bool:
        """Wait for a save, and say if one came in time."""
        end = time.monotonic() + seconds
        while not (saved := self.saved()) and time.monotonic() < end:
            time.sleep(0.02)
        return saved

    def saved(self) -> bool:
        return any(stamp(path) != was for path, was in self._stamps.items())


def serve(book: Book, schedule: Schedule, port: int) -> None:
    with claimed(book):
        browser = Browser(book.build / "html", port)
    browser.show("Building the book. This page will reload when it is ready.")
    address = f"http://127.0.0.1:{browser.port}/"
    print(f"Serving {address}", flush=True)
    # At each build, extensions walk every object and read every installed package's metadata.
    gc.freeze()
    for module in (pybtex.plugin, sphinx.theming):
        vars(module)["entry_points"] = functools.cache(vars(module)["entry_points"])
    own_code = fingerprints(book.root, files(PACKAGE))
    while not changed(book.root, own_code):
        book = dataclasses.replace(book)  # which reads each file anew
        watch = _Watch(book, schedule)
        try:
            _rebuild(book, schedule, browser, watch)
        except _Saved:
            continue
        except Exception as error:  # the preview outlives any build, and shows why it failed
            cause = str(error) if isinstance(error, BuildError) else traceback.format_exc()
            print(f"\n{cause}\nThe build failed.", flush=True)
            browser.show(f"The build failed.\n\n{cause}", "#8a1c00")
        _forget_library(book)
        if not watch.widen():  # else a new file may have been saved since it was read
            print(f"Watching for changes: {address}", flush=True)
            watch.wait()
    schedule.stop()
    os.execv(sys.executable, [*sys.orig_argv, "--port", str(browser.port)])


def _forget_library(book: Book) -> None:
    """The API page imports and parses the library, and must see its next version."""
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") or ""
        if file.startswith(str(book.root / "src")) and not file.startswith(str(PACKAGE)):
            del sys.modules[name]
    ModuleAnalyzer.cache.clear()
    gc.collect()  # now, rather than during the next build


def _rebuild(book: Book, schedule: Schedule, browser: Browser, watch: _Watch) -> None:
    def pause() -> None:
        if watch.saved():
            raise _Saved
        watch.widen()
        browser.show(
            f"Running {', '.join(schedule.running)}. This page will reload when it is ready."
        )

    with claimed(book):
        edition = Edition.of(book, schedule.outputs(book, pause))
        print(end=build_site(edition, schedule.jobs))
        browser.show(changed=publish(book, edition.site, current_pdf(edition)))
        edition.keep()
        # Notebooks can wait until the browser has been served, or until after the next build.
        if not watch.wait(1.0):
            write_notebooks(edition, schedule.jobs)
            publish(book, edition.site, current_pdf(edition))
