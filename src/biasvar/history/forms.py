"""Tell which form of log a file holds, if any, without loading a heavy library."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from biasvar._errors import InputError
from biasvar.history.names import LOSS, clocks, measures, parse
from biasvar.table.files import read_bytes
from biasvar.table.layout import read_grid
from biasvar.table.options import Options

JSON_START = re.compile(r'\s*\[?\s*\{\s*["}]')
JSON_KEY = re.compile(r'"([^"]+)"\s*:')
PRINTED_ROUND = re.compile(r"^\[(\d+)\]\s+(\S.*:.*)$", re.MULTILINE)
SNIFFED_BYTES = 200_000


def as_text(data: bytes) -> str:
    """JSON or printed lines, in whichever Unicode form they were saved."""
    return data.decode(json.detect_encoding(data), errors="replace")


def holds_log(path: Path, options: Options) -> bool:
    """Whether a file starts like a training log. One that cannot be read does not."""
    if not path.is_file():
        return False
    try:
        text = as_text(start := read_bytes(path)[:SNIFFED_BYTES])
        if JSON_START.match(text):
            return any(key == "log_history" or parse(key).role for key in JSON_KEY.findall(text))
        return bool(PRINTED_ROUND.search(text)) or is_log(
            read_grid(path, replace(options, target="epoch"), sample=False, data=start).columns
        )
    except InputError:
        return False


def is_log(columns: Mapping[str, Sequence[str]]) -> bool:
    """Whether a table is a log and no dataset: a validation loss, and no column of features.

    A table of many runs' hyperparameters and losses is a dataset. Unlike a log with the same
    columns, it has no epoch or step that counts up.
    """
    names, counting = measures(columns).values(), clocks(columns).values()
    held_out = {name.metric for name in names if name.role in ("validation", "test")}
    others = {name.metric for name in names if not name.role and not LOSS.search(name.metric)}
    counts_up = any(_counts_up(columns[name]) for name in counting)
    return (
        any(map(LOSS.search, held_out))
        and others - {"1"} <= held_out  # "1" is the index that pandas writes without a name
        and (counts_up or len(names) == len(columns))
    )


def _counts_up(cells: Sequence[str]) -> bool:
    counts = [float(cell) for cell in cells if re.fullmatch(r"\d+(\.\d+)?", cell)]
    return len(set(counts)) > 1 and counts == sorted(counts)
