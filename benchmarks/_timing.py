"""Side-by-side timing, and tables in Markdown."""

import time


def race(*runners, seconds=1.0):
    """Each runner's least wall time and its answer. They take turns, at least twice."""
    least, answers = [float("inf")] * len(runners), [None] * len(runners)
    deadline, turns = time.perf_counter() + seconds, 0
    while turns < 2 or time.perf_counter() < deadline:
        turns += 1
        for i, runner in enumerate(runners):
            start = time.perf_counter()
            answers[i] = runner()
            least[i] = min(least[i], time.perf_counter() - start)
    return least, answers


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
