"""A fit that did not converge."""

import textwrap
from collections.abc import Iterator

from biasvar.diagnosis.checks.case import Case
from biasvar.diagnosis.hyperparameters import has_iteration_limit
from biasvar.diagnosis.settings import parts_of


def check(case: Case) -> Iterator[str]:
    """Libraries raise this warning for other causes too, so their own words are passed on."""
    if not case.unconverged:
        return
    said = textwrap.shorten(case.unconverged[0].partition("\n")[0], 260, placeholder=" ...")
    if any(map(has_iteration_limit, parts_of(case.model).values())):
        yield (
            "The fit did not converge, and an unfinished fit looks like high bias: raise "
            f'max_iter, or scale the features. It warned: "{said.rstrip(":")}"'
        )
    else:
        yield f'The fit may not have reached its optimum. It warned: "{said.rstrip(":")}"'
