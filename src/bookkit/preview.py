"""Serve the site on this machine alone, and rebuild and reload it when a source changes."""

import subprocess
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from watchfiles import watch

from bookkit.project import Book, BuildError

_RELOAD = """<script>
setInterval(async () => {
  const latest = await fetch("/.built").then((reply) => reply.text(), () => "%(built)s");
  if (latest !== "%(built)s") location.reload();
}, 400);
</script>"""


class _Handler(SimpleHTTPRequestHandler):
    built = "0"  # when the last build ended

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        path = path / "index.html" if path.is_dir() else path
        if self.path == "/.built":
            text = self.built
        elif path.suffix == ".html":
            page = path.read_text("utf-8") if path.is_file() else "<p>This page is not built.</p>"
            text = page + _RELOAD % {"built": self.built}
        else:
            return super().do_GET()
        self.send_response(200 if self.path == "/.built" or path.is_file() else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def serve(book: Book, port: int, command: list[str]) -> None:
    """Run `command` now and after each change. It is a new process, so it sees new code."""
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=book.html))
    except OSError as error:
        raise BuildError(f"Cannot use port {port}: {error.strerror}. Try PORT=0.") from error
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sources = [book.source, book.root / "src", *book.root.glob("_*.yml")]
    # The first timeout starts the first build, so that an edit during it is not missed.
    for turn, changes in enumerate(watch(*sources, rust_timeout=200, yield_on_timeout=True)):
        if changes or turn == 0:
            subprocess.run(command)
            _Handler.built = str(time.time_ns())
            print(f"Watching for changes: http://127.0.0.1:{server.server_port}/", flush=True)
