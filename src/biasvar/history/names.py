"""What a column of a log holds, as its name says."""

import re
from collections.abc import Collection
from typing import NamedTuple

ROLES = {
    **dict.fromkeys(["train", "training", "trn", "tr", "learn"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "eval", "dev"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}
CLOCKS = {
    "epoch": ("epoch", "epochs"),
    "step": ("step", "steps", "global step", "trainer global step", "iteration", "iter"),
    "round": ("round", "rounds"),
}
# Lightning ends a name with "step" or "epoch", and the boosters' `cv` with "mean".
SUFFIXES = {"step", "epoch", "mean"}
BOOKKEEPING = re.compile(
    r"\b(lr|learning rate|norm|runtime|time|dur|seconds?|std|stdv|flos|samples|tokens|best|count"
    r"|size|steps)\b"
)
LOSS = re.compile(r"loss|cost")


class Name(NamedTuple):
    """A column's name in parts. XGBoost and LightGBM give a number to each unnamed dataset."""

    role: str | None
    number: int | None
    metric: str
    per_step: bool


def words(name: str) -> list[str]:
    """The words of a name, in lower case."""
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z]{2})(?=[A-Z])", " ", name).lower())


def parse(name: str) -> Name:
    """The parts of a name.

    >>> parse("validation_1-auc")
    Name(role='validation', number=1, metric='auc', per_step=False)
    """
    parts, role, number = words(name), None, None
    if found := [i for i, word in enumerate(parts) if word in ROLES]:
        role = ROLES[parts.pop(at := found[0])]
        if role == "validation" and parts[at:] and parts[at].isdecimal():
            number = int(parts.pop(at))
    per_step = parts[-1:] == ["step"]
    if parts and parts[-1] in SUFFIXES:
        parts.pop()
    return Name(role, number, " ".join(parts), per_step)


def clocks(names: Collection[str]) -> dict[str, str]:
    """The column that counts each of epochs, steps and rounds, where there is one."""
    spelled = {" ".join(words(name)).removeprefix("train "): name for name in names}
    return {
        unit: spelled[spelling]
        for unit, spellings in CLOCKS.items()
        for spelling in reversed(spellings)
        if spelling in spelled
    }


def measures(names: Collection[str]) -> dict[str, Name]:
    """The columns that may hold a metric: all but clocks, learning rates, timings and the like."""
    counting = clocks(names).values()
    parsed = {name: parse(name) for name in names if name not in counting}
    return {name: p for name, p in parsed.items() if not BOOKKEEPING.search(p.metric)}
