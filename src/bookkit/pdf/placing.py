"""Choose where figures stand: between blocks, where they neither interrupt nor leave a hole.

A float at the top or foot of a page would cut whichever sentence runs over the page's end.
So each figure stands in the text. If it does not fit on its page, it moves down the text to
the first slot that lets the page fill.
"""

from itertools import groupby, pairwise
from typing import Any

_FOOT = (10 - 0.85) * 72  # points from the top of the page to the foot of its text
_TOLERATED = 60  # points of empty page

Mark = dict[str, Any]  # a slot, or the end of a figure if it has a "figure"


def moves(marks: list[Mark]) -> dict[str, int]:
    """New slots for figures. A move shifts all that follows, so each run of pages gets one."""
    moved: dict[str, int] = {}
    for _, run in groupby(marks, lambda mark: mark["run"]):
        moved |= _first_move(list(run))
    return moved


def _first_move(marks: list[Mark]) -> dict[str, int]:
    for index, (before, end) in enumerate(pairwise(marks), 1):
        hole = _FOOT - before["y"] - _TOLERATED
        if "figure" not in end or end["page"] == before["page"] or hole <= 0:
            continue
        later = [mark for mark in marks[index:] if mark["flow"] == end["flow"]]
        slot, text = end["slot"], 0.0
        for above, mark in pairwise(later):
            if "figure" not in mark and text < hole:
                slot = mark["slot"]
                text += mark["y"] - above["y"] if mark["page"] == above["page"] else hole
        if slot > end["slot"]:
            return {
                mark["figure"]: slot for mark in later if "figure" in mark and mark["slot"] < slot
            }
    return {}
