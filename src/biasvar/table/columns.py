"""Learn the type of a column of text, and read a column by a type. Where it is ambiguous, ask."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from math import isfinite, nan

import pandas as pd

from biasvar._engine import dates
from biasvar._errors import InputError
from biasvar.table.cells import DURATION, Number, folded, is_gap, is_missing, number
from biasvar.table.layout import Grid
from biasvar.table.options import Options, counted, listed

FEW_LEVELS = 12  # "0", "1", "2", "3+" are levels, not numbers with a typing slip
FEW_SLIPS = 3
MARKS = ("point", "comma")
CURRENCY_SIGNS = set("$€£¥₹₩₽")
MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
PADDED = re.compile(r"0\d+")
WHOLE = re.compile(r"(-?\d+)[.,]00?")
SHORT_CODE = re.compile(r"(?!NA|NO|OK)[A-Z]{2}")


@dataclass(frozen=True)
class Numbers:
    mark: str | None  # None until a cell shows it
    units: frozenset[str]
    lenient: bool  # any other cell is missing


@dataclass(frozen=True)
class Dates:
    order: str | None  # None until a cell shows it


@dataclass(frozen=True)
class Durations:
    """Read as seconds."""


@dataclass(frozen=True)
class Labels:
    usual: dict[str, str]  # each label's commonest spelling, by the form that others share
    exact: bool = False  # every cell but an empty one is a label, as it is spelled
    has_na: bool = False  # "NA" is a label, as in North America


ColumnType = Numbers | Dates | Durations | Labels


class Columns:
    """Reads a grid's columns on demand, so that one which is dropped cannot stop the run."""

    def __init__(self, grid: Grid, options: Options) -> None:
        self.grid = grid
        self.options = options
        self.notes: list[str] = []
        self._scanned: dict[str, tuple[Counter[str], dict[str, Number]]] = {}

    def learn(self, name: str, quantity: bool = False) -> ColumnType:
        """The type that the flags or the cells point to. A `quantity` is never a code."""
        grid, options = self.grid, self.options
        lenient = name in map(grid.find, options.numeric)
        stored = name in grid.categorical and not lenient and not quantity
        if stored or name in map(grid.find, options.categorical):
            cells = self._counts(name)
            return Labels({_whole(c): c for c in cells} | {c: c for c in cells}, exact=True)
        present, numbers = self._scan(name)
        if not lenient and not quantity and (code := _padded_code(present, numbers)):
            self.notes.append(
                f"{name!r} is read as categories, since {code!r} has a leading zero (--numeric)"
            )
            return self._labels(name)
        units = _usual_units(numbers, present)
        numbers = _in_units(numbers, units)
        if lenient or self._fits(name, present, numbers, "number"):
            return Numbers(self._decimal_mark(name, numbers), units, lenient)
        if self._fits(name, present, found := [*filter(dates.is_date, present)], "date"):
            return Dates(self._date_order(name, found))
        if self._fits(name, present, [*filter(DURATION.fullmatch, present)], "duration"):
            return Durations()
        return self._labels(name)

    def read(self, name: str, kind: ColumnType) -> pd.Series:
        """The column as floats, datetimes or text, with NaN for each missing value."""
        cells = pd.Series(self.grid.columns[name], dtype=object)
        match kind:
            case Numbers():
                return cells.map(self._read_numbers(name, kind)).astype(float)
            case Dates():
                return cells.map(self._read_dates(name, kind)).astype("datetime64[us]")
            case Durations():
                return cells.map(self._read_durations(name)).astype(float)
            case Labels():
                # As objects the labels stay shared; each encoder would copy those of Arrow anew.
                labels = self._read_labels(name, kind)
                return pd.Series([labels.get(cell, nan) for cell in cells], dtype=object)

    def _counts(self, name: str) -> Counter[str]:
        """The cells that are not empty or marked by --missing, which -999.0 is by -999."""
        counts, marks = Counter(self.grid.columns[name]), self.options.missing
        marked = {"", *marks}
        if values := {n.point for n in _numbers(marks).values() if not n.unit} - {None}:
            marked |= {c for c, n in _numbers(counts).items() if values & {n.point, n.comma}}
        return Counter({cell: n for cell, n in counts.items() if cell not in marked})

    def _present(self, name: str) -> Counter[str]:
        """The cells that must be values, if the column is not one of labels."""
        return Counter({cell: n for cell, n in self._counts(name).items() if not is_gap(cell)})

    def _scan(self, name: str) -> tuple[Counter[str], dict[str, Number]]:
        """`_present`, and the numbers among them. Kept from learning a column to reading it."""
        if name not in self._scanned:
            self._scanned = {name: (present := self._present(name), _numbers(present))}
        return self._scanned[name]

    def _fits(self, name: str, counts: Counter[str], read: Collection[str], kind: str) -> bool:
        """Whether all the cells are of a kind. A few that are not are slips, to be put right."""
        readable = set(read)
        odd = [cell for cell in counts if cell not in readable]
        if not read or not odd:
            return bool(read)
        share = 1 - sum(counts[cell] for cell in odd) / counts.total()
        levels = len(counts) <= FEW_LEVELS and min(counts[cell] for cell in odd) > 1
        where = self.grid.where(name, odd[0])
        if not levels and (share >= 0.9 or (share >= 0.5 and len(odd) <= FEW_SLIPS)):
            like = f"is not a {kind} like the rest, such as {next(iter(read))!r}"
            raise InputError(
                f"In column {name!r}, {where} {like}: correct it, mark it with --missing, "
                "or pass the column to --categorical or --drop."
            )
        if share >= 0.2 or len(read) > FEW_LEVELS:
            flag = " (--numeric)" if kind == "number" else ""
            self.notes.append(f"{name!r} mixes {kind}s with {where}, so is read as text{flag}")
        return False

    def _require(self, name: str, cells: Iterable[str], read: Collection[str], what: str) -> None:
        for cell in cells:
            if cell not in read:
                raise InputError(
                    f"In column {name!r}, {self.grid.where(name, cell)} is not {what}."
                )

    def _read_numbers(self, name: str, kind: Numbers) -> dict[str, float]:
        present, numbers = self._scan(name)
        numbers, unit = _in_units(numbers, kind.units), max(kind.units)
        if not kind.lenient:
            what = f"a number in {unit!r}" if unit else "a plain number"
            self._require(name, present, numbers, f"{what}, as the training file has")
        mark = self.options.decimal or kind.mark or self._decimal_mark(name, numbers) or "point"
        values = {c: v for c, n in numbers.items() if (v := getattr(n, mark)) is not None}
        self._require(
            name, numbers, values, f"a number with a decimal {mark}: correct it, or set --decimal"
        )
        if mark == "comma" and any(n.point != n.comma for n in numbers.values()):
            self.notes.append("numbers have a decimal comma (--decimal)")
        if unit:
            self.notes.append(f"{name!r} is read as numbers, in {unit!r} (--categorical)")
        return values

    def _decimal_mark(self, name: str, numbers: dict[str, Number]) -> str | None:
        """The mark that the user, the column, the other columns or the separator points to."""
        if mark := self.options.decimal or _proven_mark(numbers.values()):
            return mark
        doubtful = [cell for cell, reading in numbers.items() if reading.point != reading.comma]
        if not doubtful:
            return None
        if len(self._marks_in_file) == 1:
            return next(iter(self._marks_in_file))
        if self.grid.decimal and not self._marks_in_file:
            return self.grid.decimal
        either = [c for c in doubtful if None not in numbers[c]]
        if not either:  # as many cells need one mark as the other
            return "point"
        point, comma, _ = numbers[either[0]]
        raise InputError(
            f"In column {name!r}, {self.grid.where(name, either[0])} could be {point:g} or "
            f"{comma:g}: pass --decimal point for the first, or --decimal comma for the second."
        )

    @cached_property
    def _marks_in_file(self) -> set[str]:
        marks = set()
        for cells in self.grid.columns.values():
            present = {cell for cell in cells[:1000] if not is_gap(cell)}
            if len(numbers := _numbers(present)) == len(present):
                marks.add(_proven_mark(numbers.values()))
        return {mark for mark in marks if mark}

    def _date_order(self, name: str, cells: list[str]) -> str | None:
        if self.options.dates:
            return self.options.dates
        shown = dates.shown_order(cells)
        doubtful = [*filter(dates.depends_on_order, cells)]
        orders = [shown] if shown else ["day-first", "month-first"] if doubtful else []
        if dates.may_start_with_year(cells):
            orders = [*(orders or ["day-first"]), "year-first"]
        if len(orders) > 1:
            parts = " or the ".join(order.removesuffix("-first") for order in orders)
            raise InputError(
                f"In column {name!r}, {self.grid.where(name, (doubtful or cells)[0])} could start "
                f"with the {parts}: pass --dates {' or --dates '.join(orders)}."
            )
        return shown

    def _read_dates(self, name: str, kind: Dates) -> dict[str, pd.Timestamp]:
        cells = [*filter(dates.is_date, present := self._present(name))]
        order = self.options.dates or kind.order or self._date_order(name, cells)
        read = dates.parse_dates(cells, order).dropna().to_dict()
        cure = "correct it, mark it with --missing, or set --dates"
        self._require(name, present, read, f"a date in the order of the rest: {cure}")
        if order and any(map(dates.depends_on_order, cells)):
            self.notes.append(f"{name!r} has the {order.replace('-', ' ')} (--dates)")
        if any(map(dates.has_short_year, cells)):
            years = [date.year for date in read.values()]
            span = f"{min(years)} to {max(years)}"
            self.notes.append(f"{name!r} has two-digit years, read as {span}")
        return read

    def _read_durations(self, name: str) -> dict[str, float]:
        present = self._present(name)
        spelled = {
            cell: cell if parts["seconds"] else f"{cell}:00"
            for cell in present
            if (parts := DURATION.fullmatch(cell))
        }
        durations = pd.to_timedelta(pd.Series(spelled, dtype=object), errors="coerce").dropna()
        self._require(name, present, durations.index, "a duration such as 1:30:00")
        self.notes.append(f"{name!r} is read as hours:minutes, in seconds (--categorical)")
        return durations.dt.total_seconds().to_dict()

    def _labels(self, name: str) -> Labels:
        counts = self._counts(name)
        has_na = "NA" in counts and any(map(SHORT_CODE.fullmatch, counts))
        if has_na:
            self.notes.append(f"in {name!r}, 'NA' is a code like the others (--missing NA)")
        commonest_last = reversed(counts.most_common())
        return Labels({_spelling_key(cell): cell for cell, _ in commonest_last}, has_na=has_na)

    def _read_labels(self, name: str, kind: Labels) -> dict[str, str]:
        counts = self._counts(name)
        if kind.exact:
            return {c: kind.usual.get(c) or kind.usual.get(_whole(c), c) for c in counts}
        usual = dict(kind.usual)
        labels = {
            cell: usual.setdefault(_spelling_key(cell), cell)
            for cell, _ in counts.most_common()
            if not is_missing(cell) or (kind.has_na and cell == "NA")
        }
        if merged := [cell for cell, label in labels.items() if cell != label]:
            self.notes.append(
                f"{name!r}: {counted(len(merged), 'spelling')} merged with a commoner one, "
                f"{listed(merged, most=3)} (--categorical)"
            )
        return labels


def _whole(cell: str) -> str:
    """A label without the ".0" that pandas gives whole numbers in a column with a gap."""
    return parts[1] if (parts := WHOLE.fullmatch(cell)) else cell


def _spelling_key(cell: str) -> str:
    """Equal for "Yes", "yes" and "yes.", but not for the short codes "Aa" and "AA"."""
    cell = _whole(cell)
    if cell.isdecimal():  # a spreadsheet drops a postcode's leading zero
        return cell.lstrip("0")
    key = folded(cell).removesuffix(".")
    return cell if len(key) <= 2 and key != "no" else key


def _numbers(cells: Collection[str]) -> dict[str, Number]:
    """The cells that are finite numbers. pandas reads all but the dressed and the doubtful."""
    values = pd.to_numeric(pd.Series([*cells], dtype=object), errors="coerce").astype(float)
    numbers = {}
    for cell, value in zip(cells, values, strict=True):
        if isfinite(value) and not MAYBE_THOUSANDS.fullmatch(cell):
            numbers[cell] = Number(value, None if "." in cell else value, "")
        elif (reading := number(cell)) and isfinite(reading.point or reading.comma or 0):
            numbers[cell] = reading
    return numbers


def _padded_code(counts: Counter[str], numbers: Collection[str]) -> str | None:
    """A cell whose leading zero shows that the column's digits are codes, such as postcodes."""
    padded = [cell for cell in numbers if PADDED.fullmatch(cell)]
    if not padded or not all(cell.isdecimal() for cell in numbers):
        return None
    slip = sum(counts[cell] for cell in padded) == 1 and len({*map(len, numbers)}) > 1
    return None if slip else padded[0]


def _usual_units(numbers: dict[str, Number], counts: Counter[str]) -> frozenset[str]:
    """The column's commonest unit. A currency sign is often left off, so it need not be there."""
    units: Counter[str] = Counter()
    for cell, reading in numbers.items():
        units[reading.unit] += counts[cell]
    signs = set(units) - {""}
    if len(signs) == 1 and signs <= CURRENCY_SIGNS:
        return frozenset({"", *signs})
    return frozenset({max(units, key=units.__getitem__, default="")})


def _in_units(numbers: dict[str, Number], units: frozenset[str]) -> dict[str, Number]:
    return {cell: n for cell, n in numbers.items() if n.unit in units or n.point == 0}


def _proven_mark(numbers: Collection[Number]) -> str | None:
    """The decimal mark under which more of the cells can be read, if either."""
    point, comma = (sum(getattr(n, mark) is not None for n in numbers) for mark in MARKS)
    return None if point == comma else "point" if point > comma else "comma"
