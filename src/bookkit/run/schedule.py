"""Run the chapters that are due, side by side, and follow edits made meanwhile."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from bookkit.files import changed
from bookkit.page import BuildError
from bookkit.project import Book
from bookkit.run.cache import Inputs, Recipe, Runs, named, recipe

if TYPE_CHECKING:
    from bookkit.run.kernel import Kernel


@dataclass
class _Attempt:
    recipe: Recipe
    kernel: "Kernel"
    future: Future
    started: float = field(default_factory=time.monotonic)
    inputs: Inputs = field(default_factory=dict)  # once it has ended


class Schedule:
    """Lasts from build to build in a preview, so that a run goes on while other pages are saved."""

    def __init__(self, jobs: int) -> None:
        self.jobs, self._pool = (
            jobs,
            ThreadPoolExecutor(2 * jobs + 2),
        )  # stopped runs linger a little
        self.running: dict[str, _Attempt] = {}
        self._failed: dict[str, _Attempt] = {}
        self._used: dict[str, Inputs] = {}
        self._named: list[str] = []

    def inputs(self) -> set[str]:
        """Every file that a chapter is known to read."""
        reading = [attempt.kernel.inputs() for attempt in self.running.values()]
        return {name for inputs in [self._named, *self._used.values(), *reading] for name in inputs}

    def outputs(self, book: Book, pause: Callable[[], None] = lambda: None) -> dict[str, Path]:
        """Each chapter's file of outputs. `pause` is called while any runs, and may raise."""
        self._named = [file for page in book.pages.values() for file in named(book, page)]
        recipes = {name: recipe(book, page) for name, page in book.pages.items() if page.code}
        self._drop_outdated(book, recipes)
        found: dict[str, Path] = {}
        due = [name for name in recipes if not self._look_up(book, name, recipes[name], found)]
        due = sorted(set(due) - self._failed.keys(), key=lambda name: self._order(book, name))
        total, waiting = len(due), [name for name in due if name not in self.running]
        while waiting or self.running:
            while waiting and len(self.running) < self.jobs:
                name = waiting.pop(0)
                self._start(book, name, recipes[name])
            pause()
            futures = {attempt.future: name for name, attempt in self.running.items()}
            for name in map(futures.__getitem__, wait(futures, 0.05, FIRST_COMPLETED).done):
                outcome = self._finish(book, name)
                print(f"[{total - len(waiting) - len(self.running)}/{total}] {outcome}", flush=True)
                if name not in self._failed and not self._look_up(book, name, recipes[name], found):
                    file = book.pages[name].file
                    raise BuildError(f"{file}: {Runs(book, name).why(recipes[name])} while it ran")
        if self._failed:
            raise BuildError("\n".join(str(a.future.exception()) for a in self._failed.values()))
        return found

    def stop(self) -> None:
        for name in list(self.running):
            self._stop(name)

    def _look_up(self, book: Book, name: str, wanted: Recipe, found: dict[str, Path]) -> bool:
        if kept := Runs(book, name).find(wanted):
            found[name], self._used[name] = kept
        return bool(kept)

    def _order(self, book: Book, name: str) -> tuple[float, int]:
        """Slow chapters first, so that no core waits at the end."""
        slow = book.settings.get("slow_chapters", [])
        guess = 3600 - slow.index(name) if name in slow else 0
        return -Runs(book, name).latest().get("seconds", guess), -len(book.pages[name].code)

    def _start(self, book: Book, name: str, wanted: Recipe) -> None:
        from bookkit.run.kernel import Kernel  # slow to import, and most builds run nothing

        print(f"Running {name}: {Runs(book, name).why(wanted)}", flush=True)
        kernel = Kernel(book, book.pages[name])
        self.running[name] = _Attempt(wanted, kernel, self._pool.submit(kernel.run))

    def _finish(self, book: Book, name: str) -> str:
        attempt = self.running.pop(name)
        attempt.inputs, seconds = attempt.kernel.inputs(), time.monotonic() - attempt.started
        attempt.kernel.close()
        self._used[name] = attempt.inputs
        if isinstance(attempt.future.exception(), BuildError):
            self._failed[name] = attempt
            return f"FAILED {name}"
        Runs(book, name).keep(attempt.recipe, attempt.inputs, attempt.future.result(), seconds)
        return f"ran {name} in {seconds:.1f} s"

    def _stop(self, name: str) -> None:
        attempt = self.running.pop(name)
        attempt.kernel.stop()
        attempt.future.add_done_callback(lambda _: attempt.kernel.close())

    def _drop_outdated(self, book: Book, recipes: dict[str, Recipe]) -> None:
        for name, attempt in list(self.running.items()):
            if attempt.recipe != recipes.get(name) or changed(book.root, attempt.kernel.inputs()):
                print(f"Stopped {name}, which has changed", flush=True)
                self._stop(name)
        for name, attempt in list(self._failed.items()):
            if attempt.recipe != recipes.get(name) or changed(book.root, attempt.inputs):
                del self._failed[name]
