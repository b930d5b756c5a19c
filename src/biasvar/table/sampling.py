"""Draw a long file's rows in one pass, without losing a rare class."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from biasvar.table.cells import tidy
from biasvar.table.source import Row

RARE = 50  # examples that a sample keeps of each class, where the file has them
MAX_LABELS = 300  # a target with more spellings holds no classes


@dataclass
class Reservoir:
    """Up to `size` of the rows offered, each with the same chance."""

    size: int
    rng: random.Random
    rows: list[Row] = field(default_factory=list)
    count: int = 0

    def offer(self, row: Row) -> None:
        self.count += 1
        if self.count <= self.size:
            self.rows.append(_compact(row))
        elif (slot := self.rng.randrange(self.count)) < self.size:
            self.rows[slot] = _compact(row)


@dataclass(frozen=True)
class Draw:
    """Rows in the file's order. Those on the `spare` lines are beyond the even sample."""

    rows: list[Row]
    unread: int = 0  # rows with a target that the even sample passed over
    blank: int = 0  # rows without one that are left out
    spare: frozenset[int] = frozenset()
    labels: Counter[str] = field(default_factory=Counter)  # in the whole file


def draw(rows: Iterable[Row], size: int, target: int, seed: int) -> Draw:
    """An even sample of the rows that have a target, and spare rows of each rare value of it."""
    even, rng = Reservoir(size, random.Random(seed)), random.Random(seed + 1)
    blank = Reservoir(size, rng)
    by_label: dict[str, Reservoir] = {}
    for row in rows:
        cell = row.cells[target] if target < len(row.cells) else None
        if cell is None or cell == "":
            blank.offer(row)
            continue
        even.offer(row)
        if len(by_label) <= MAX_LABELS:
            if (label := tidy(cell)) not in by_label:
                by_label[label] = Reservoir(RARE, rng)
            by_label[label].offer(row)
    if even.count <= size:
        return Draw(sorted(even.rows + blank.rows), blank=blank.count - len(blank.rows))
    if len(by_label) > MAX_LABELS:
        by_label = {}
    drawn = {row.line for row in even.rows}
    seen = Counter(tidy(row.cells[target]) for row in even.rows)
    most = min(RARE, size // (2 * len(by_label) or 1))
    spare = []
    for label, kept in by_label.items():
        if kept.count > 1:  # a lone value is as likely a total, and cannot be learned
            others = [row for row in kept.rows if row.line not in drawn]
            spare += rng.sample(others, max(0, min(len(others), most - seen[label])))
    labels = Counter({label: kept.count for label, kept in by_label.items()})
    lines = frozenset(row.line for row in spare)
    return Draw(sorted(even.rows + spare), even.count - size, blank.count, lines, labels)


def _compact(row: Row) -> Row:
    """The row with one object for cells that recur, so that categories take little memory."""
    return Row(row.line, [_shared(cell) if type(cell) is str else cell for cell in row.cells])


@lru_cache(2**14)
def _shared(text: str) -> str:
    return text
