"""What was decided about a table, gathered by topic."""

import textwrap
from collections.abc import Sequence
from itertools import groupby

Decision = tuple[str, str]  # a topic, and what was decided about it


def by_topic(decisions: Sequence[Decision]) -> list[tuple[str, list[str]]]:
    """Neighbouring decisions on one topic, gathered under it."""
    return [(topic, [d[1] for d in run]) for topic, run in groupby(decisions, lambda d: d[0])]


def decisions_text(decisions: Sequence[Decision]) -> str:
    """The decisions in two columns.

    >>> print(decisions_text([("Dropped", "'id'"), ("Dropped", "'notes'")]))
    Dropped   'id'
              'notes'
    """
    return "\n".join(
        textwrap.fill(
            note,
            78,
            initial_indent=f"{'' if i else topic:<10}",
            subsequent_indent=" " * 12,
            break_on_hyphens=False,
        )
        for topic, notes in by_topic(decisions)
        for i, note in enumerate(notes)
    )
