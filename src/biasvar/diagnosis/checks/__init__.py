"""Checks for what makes curves lie. Each file's `check` yields sentences that name the cause."""

from biasvar.diagnosis.checks import (
    convergence,
    duplicates,
    identifiers,
    leaks,
    outliers,
    rare_classes,
    time_order,
)
from biasvar.diagnosis.checks.case import Case

__all__ = ["Case", "pitfalls"]

CHECKS = (leaks, identifiers, duplicates, time_order, rare_classes, outliers, convergence)


def pitfalls(case: Case) -> list[str]:
    """What every check finds, the gravest kind first."""
    return [sentence for module in CHECKS for sentence in module.check(case)]
