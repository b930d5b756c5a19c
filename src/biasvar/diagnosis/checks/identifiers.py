"""Columns that name the examples, or the entities that they belong to."""

from collections.abc import Iterator

from biasvar._engine.identifiers import Identifier, identifier
from biasvar.diagnosis.checks.case import Case, column_label


def check(case: Case) -> Iterator[str]:
    if case.frame.shape[1] == 1:  # a lone column of whole numbers is the x of a curve
        return
    for name, column in case.frame.items():
        found, start = (
            identifier(name, column),
            f"The {column_label(name)} looks like an identifier",
        )
        if found is Identifier.UNIQUE:
            yield (
                f"{start}: nearly every example has its own value. A model can only memorize it, "
                "or read the examples' order from it: drop it."
            )
        elif found is Identifier.REPEATED and case.study.data.groups is None:
            yield (
                f"{start} that repeats. If examples that share it belong together, they should "
                "not be split between training and validation: use it as groups."
            )
