"""Read a log from a file: a table, JSON, or the lines that XGBoost and LightGBM print."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biasvar._engine.dates import is_date
from biasvar._errors import InputError
from biasvar.history.forms import JSON_START, PRINTED_ROUND, as_text
from biasvar.history.reading import Log, from_table, read_log
from biasvar.table.columns import Columns
from biasvar.table.files import file_name, read_bytes
from biasvar.table.layout import Grid, read_grid
from biasvar.table.options import Options

PRINTED_VALUE = re.compile(r"(\S[^\t:]*): ?(-?(?:\d[\d.]*(?:e[-+]?\d+)?|nan|inf))")
REPEATED_BEST = re.compile(r"[Bb]est iteration is:\s+.*")  # LightGBM ends with that round again
INFINITE = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)


def read_file(path: Path, **reading: Any) -> Log:
    """The log in a file. The keywords are those of `Options` that say how to read a table."""
    data = read_bytes(path)
    text = as_text(data)
    if JSON_START.match(text):
        return read_log(_json(text, file_name(path)))
    if rounds := PRINTED_ROUND.findall(REPEATED_BEST.sub("", text)):
        return read_log([{"round": int(n), **_printed(values)} for n, values in rounds])
    options = Options("epoch", **reading)
    return _from_grid(read_grid(path, options, sample=False, data=data), options)


def _json(text: str, name: str) -> Any:
    """One JSON value, or a list of those that follow each other, as in JSON Lines."""
    values, end, decoder = [], 0, json.JSONDecoder()
    try:
        while start := re.compile(r"\S").search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(f"Cannot read {name} as JSON: {error}.") from error
    return values[0] if len(values) == 1 else values


def _printed(line: str) -> dict[str, float]:
    pairs = PRINTED_VALUE.findall(line)
    return {name.replace("'s ", "-"): float(value) for name, value in pairs}


def _from_grid(grid: Grid, options: Options) -> Log:
    cells = pd.DataFrame(grid.columns).drop(columns=[*grid.unnamed], errors="ignore")
    broken = cells.map(lambda cell: bool(INFINITE.fullmatch(cell)))
    if cells.isin(["", "NA"]).any(axis=None):  # gaps have their own mark, so NaN is a result
        broken |= cells.map(str.lower) == "nan"
    finite = cells.mask(broken, "")
    columns = Columns(replace(grid, columns={n: finite[n].tolist() for n in finite}), options)
    table = pd.DataFrame(index=cells.index)
    for name in cells:
        if not is_date(cells[name][0]):  # a timestamp is of no use, and may be ambiguous
            values = columns.read(name, columns.learn(name, quantity=True))
            table[name] = values.astype(object).mask(broken[name], np.inf)
    return from_table(table)
