"""Give a column of text its type: numbers, dates or categories. Where it is ambiguous, ask."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property
from math import isfinite

import pandas as pd

from biasvar.table.cells import YEAR_LAST, Number, folded, is_date, is_gap, is_missing, number
from biasvar.table.layout import Table
from biasvar.table.options import Options, TableError, counted, listed

FEW_LEVELS = 12  # "0", "1", "2", "3+" are levels, not numbers with a typing slip
FEW_SLIPS = 3
MARKS = ("point", "comma")


class Columns:
    """Reads a table's columns on demand, so that one which is dropped cannot stop the run."""

    def __init__(self, table: Table, options: Options) -> None:
        self.table = table
        self.options = options
        self.numeric = set(map(table.find, options.numeric))
        self.categorical = set(map(table.find, options.categorical))
        self.notes: list[str] = []

    def read(self, name: str) -> pd.Series:
        """The column as floats, datetimes or text, with NaN for each missing value."""
        cells = self.table.columns[name]
        counts = Counter(c for c in cells if not is_missing(c) and c not in self.options.missing)
        if name not in self.categorical:
            present = Counter({cell: n for cell, n in counts.items() if not is_gap(cell)})
            numbers = _numbers(present)
            if name in self.numeric or (numbers and self._fits(name, present, numbers, "number")):
                return pd.Series(cells).map(self._values(name, numbers)).astype(float)
            dates = [cell for cell in present if is_date(cell)]
            if dates and self._fits(name, present, dates, "date"):
                return pd.to_datetime(pd.Series(cells).map(self._dates(name, dates)))
        return pd.Series(cells).map(self._labels(name, counts))

    def _where(self, name: str, cell: str) -> str:
        line = self.table.lines[self.table.columns[name].index(cell)]
        return f"{cell[:40]!r} on line {line}"

    def _fits(self, name: str, counts: Counter[str], read: Collection[str], kind: str) -> bool:
        """Whether all the cells are of a kind. A few that are not are slips, to be put right."""
        readable = set(read)
        odd = [cell for cell in counts if cell not in readable]
        if not odd:
            return True
        share = 1 - sum(counts[cell] for cell in odd) / counts.total()
        levels = len(counts) <= FEW_LEVELS and min(counts[cell] for cell in odd) > 1
        where = self._where(name, odd[0])
        if not levels and (share >= 0.9 or (share >= 0.5 and len(odd) <= FEW_SLIPS)):
            like = f"is not a {kind} like the rest, such as {next(iter(read))!r}"
            raise TableError(
                f"In column {name!r}, {where} {like}: correct it, mark it with --missing, "
                "or pass the column to --categorical or --drop."
            )
        if share >= 0.2 or len(read) > FEW_LEVELS:
            flag = " (--numeric)" if kind == "number" else ""
            self.notes.append(f"{name!r} mixes {kind}s with {where}, so is read as text{flag}")
        return False

    def _values(self, name: str, numbers: dict[str, Number]) -> dict[str, float]:
        mark = self._decimal_mark(name, numbers)
        values = {cell: getattr(reading, mark) for cell, reading in numbers.items()}
        for cell, value in values.items():
            if value is None or not isfinite(value):
                raise TableError(
                    f"In column {name!r}, {self._where(name, cell)} is not a number with a "
                    f"decimal {mark}: correct it, or set --decimal."
                )
        if mark == "comma" and any(n.point != n.comma for n in numbers.values()):
            self.notes.append("numbers have a decimal comma (--decimal)")
        if unit := max((reading.unit for reading in numbers.values()), default=""):
            self.notes.append(f"{name!r} is read as numbers, in {unit!r} (--categorical)")
        return values

    def _decimal_mark(self, name: str, numbers: dict[str, Number]) -> str:
        """The mark that the user, the column, the other columns or the separator points to."""
        if mark := self.options.decimal or _proven_mark(numbers.values()):
            return mark
        doubtful = [cell for cell, reading in numbers.items() if reading.point != reading.comma]
        if not doubtful:
            return "point"
        if len(self._marks_in_file) == 1:
            return next(iter(self._marks_in_file))
        if self.table.decimal and not self._marks_in_file:
            return self.table.decimal
        point, comma, _ = numbers[doubtful[0]]
        raise TableError(
            f"In column {name!r}, {self._where(name, doubtful[0])} could be {point:g} or "
            f"{comma:g}: pass --decimal point for the first, or --decimal comma for the second."
        )

    @cached_property
    def _marks_in_file(self) -> set[str]:
        marks = set()
        for cells in self.table.columns.values():
            present = Counter(cell for cell in cells[:1000] if not is_gap(cell))
            if len(numbers := _numbers(present)) == len(present):
                marks.add(_proven_mark(numbers.values()))
        return {mark for mark in marks if mark}

    def _dates(self, name: str, cells: list[str]) -> dict[str, pd.Timestamp]:
        """Each date, in UTC. Those that end in the year share one order of day and month."""
        parts = {cell: match for cell in cells if (match := YEAR_LAST.fullmatch(cell))}
        day_first = self.options.dates == "day-first"
        if parts and not self.options.dates:
            day_first = any(int(p[1]) > 12 or p[2] == "." for p in parts.values())
            doubtful = [cell for cell, p in parts.items() if int(p[1]) != int(p[3])]
            if doubtful and not day_first and all(int(p[3]) <= 12 for p in parts.values()):
                raise TableError(
                    f"In column {name!r}, {self._where(name, doubtful[0])} could start with the "
                    "day or the month: pass --dates day-first or --dates month-first."
                )
        spelled = dict(zip(cells, cells, strict=True))
        for cell, p in parts.items():
            day, month = (p[1], p[3]) if day_first else (p[3], p[1])
            # Left alone, pandas would swap an impossible month with the day.
            spelled[cell] = f"{month}/{day}/{cell[p.end(3) + 1 :]}" if int(month) <= 12 else ""
        dates = pd.to_datetime(pd.Series(spelled), format="mixed", errors="coerce", utc=True)
        if dates.isna().any():
            raise TableError(
                f"In column {name!r}, {self._where(name, dates.isna().idxmax())} is no date in the "
                "order of the rest: correct it, mark it with --missing, or set --dates."
            )
        if parts:
            self.notes.append(f"{name!r} has the {'day' if day_first else 'month'} first (--dates)")
        return dates.dt.tz_localize(None).to_dict()

    def _labels(self, name: str, counts: Counter[str]) -> dict[str, str]:
        """Each label's commonest spelling: "Yes", "yes" and "yes." are one, "Aa" and "AA" two."""
        usual: dict[str, str] = {}
        labels = {}
        for cell, _ in counts.most_common():
            key = folded(cell).removesuffix(".")
            exact = name in self.categorical or (len(key) <= 2 and key != "no")
            labels[cell] = cell if exact else usual.setdefault(key, cell)
        if merged := [cell for cell, label in labels.items() if cell != label]:
            self.notes.append(
                f"{name!r}: {counted(len(merged), 'spelling')} merged with a commoner one, "
                f"{listed(merged, most=3)} (--categorical)"
            )
        return labels


def _numbers(counts: Counter[str]) -> dict[str, Number]:
    """The cells that are numbers in the column's commonest unit."""
    numbers = {cell: reading for cell in counts if (reading := number(cell))}
    units: Counter[str] = Counter()
    for cell, reading in numbers.items():
        units[reading.unit] += counts[cell]
    usual = max(units, key=units.__getitem__, default="")
    # Zero needs no unit, and a currency sign is often left off.
    signs = {unit for unit in units if unit}
    optional = len(signs) == 1 and signs <= set("$€£¥₹₩₽")
    return {c: n for c, n in numbers.items() if n.unit == usual or n.point == 0 or optional}


def _proven_mark(numbers: Collection[Number]) -> str | None:
    """The decimal mark under which more of the cells can be read, if either."""
    point, comma = (sum(getattr(n, mark) is not None for n in numbers) for mark in MARKS)
    return None if point == comma else "point" if point > comma else "comma"
