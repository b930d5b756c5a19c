"""The command's time and peak memory on tables of growing length, and on one of many categories."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from _timing import header, row

import biasvar as bv

ROWS = (1_000, 10_000, 1_000_000)
FEATURES = 20
CHUNK = 1_000
WIDE_ROWS, WIDE_COLUMNS, LEVELS = 20_000, 190, 30


def write_table(path: Path, rows: int) -> None:
    """Friedman's problem at full precision, in chunks so that this process stays small."""
    world, rng = bv.worlds.friedman(FEATURES), np.random.default_rng(0)
    with path.open("w") as file:
        print(*(f"x{i}" for i in range(FEATURES)), "y", sep=",", file=file)
        for _ in range(rows // CHUNK):
            np.savetxt(file, np.column_stack(world.sample(CHUNK, rng)), "%.17g", ",")


def write_categories(path: Path) -> None:
    """Columns of categories, of which the first and the last add up to the target."""
    rng = np.random.default_rng(0)
    effects = rng.normal(size=LEVELS)
    with path.open("w") as file:
        print(*(f"x{i}" for i in range(WIDE_COLUMNS)), "y", sep=",", file=file)
        for _ in range(WIDE_ROWS):
            codes = rng.integers(LEVELS, size=WIDE_COLUMNS)
            y = effects[codes[0]] + effects[codes[-1]] + rng.normal(0, 0.5)
            print(*(f"c{code}" for code in codes), f"{y:.3f}", sep=",", file=file)


def measure(path: Path, verdict: str) -> list[str]:
    """Run the command in a process of its own, and return its cells of the table."""
    command = [sys.executable, "-m", "biasvar", "diagnose", str(path), "--target", "y", "--json"]
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, "--report", str(path.with_suffix(".html"))], stdout=subprocess.PIPE
    ) as process:
        result = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - start
    if result["verdict"] != verdict:
        raise SystemExit(f"Expected {verdict}, not {result['verdict']}.")
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    cpu = usage.ru_utime + usage.ru_stime
    return [
        f"{path.stat().st_size / 1e6:,.1f} MB",
        f"{result['rows']:,}",
        f"{seconds:.0f} s",
        f"{cpu:.0f} s",
        f"{peak:,.0f} MB",
    ]


def main() -> None:
    header("rows", "features", "file", "rows used", "time", "CPU time", "peak memory")
    with tempfile.TemporaryDirectory() as folder:
        for rows in ROWS:
            write_table(path := Path(folder, "table.csv"), rows)
            # The true function is far from linear.
            row(f"{rows:,}", f"{FEATURES} numbers", *measure(path, "high bias"))
        write_categories(path)
        row(f"{WIDE_ROWS:,}", f"{WIDE_COLUMNS} of categories", *measure(path, "good fit"))


if __name__ == "__main__":
    main()
