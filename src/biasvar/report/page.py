"""The report: one HTML page that needs no other file."""

from collections.abc import Sequence
from functools import partial
from math import floor, log10

from jinja2 import Environment, PackageLoader, StrictUndefined

from biasvar import plot
from biasvar._printing import quoted
from biasvar.diagnosis.result import Diagnosis
from biasvar.history.result import ONE_RUN, HistoryDiagnosis
from biasvar.plot import style
from biasvar.report.figures import svg
from biasvar.table.decisions import Decision, by_topic


def to_html(
    diagnosis: Diagnosis, title: str = "Diagnosis", decisions: Sequence[Decision] = ()
) -> str:
    """The report on a diagnosis, as the text of a self-contained HTML page.

    Parameters
    ----------
    diagnosis : Diagnosis
        What `diagnose` returned.
    title : str
        The problem in a few words.
    decisions : sequence of (str, str)
        Topics and notes on how the data was prepared, listed at the end.

    Examples
    --------
    >>> import biasvar as bv
    >>> from sklearn.datasets import make_regression
    >>> from sklearn.linear_model import Ridge
    >>> X, y = make_regression(40, 2, noise=10, random_state=0)
    >>> page = to_html(bv.diagnose(Ridge(), X, y), "A small example")
    >>> page.splitlines()[0]
    '<!doctype html>'
    """
    d, display = diagnosis, diagnosis.learning_curve.display
    figures = {
        "evidence": svg(
            plot.evidence, d, "Training and validation error against training examples"
        ),
        "remedies": svg(plot.remedies, d, "The largest gains, with their intervals", 3.8),
        "forecast": svg(
            plot.forecast, d, "Validation error, forecast to ten times the examples", 2.6
        ),
    }
    if d.validation_curve is not None:
        alt = "Training and validation error against the model's main hyperparameter"
        errors = d.validation_curve.validation_mean
        draw = partial(
            plot.curve, log=not display.rises and bool(errors.max() > 20 * errors.min() > 0)
        )
        figures["setting"] = svg(draw, d.validation_curve, alt, 2.6)
    like = d.validation_error or d.constant_error
    if display.rises:  # in three digits, a score just short of 1 would show as 1
        like = max(like, 1e-4)
    pages = _pages()
    pages.filters.update(
        score=display.quote,
        quoted=partial(quoted, display),
        aligned=lambda value: _aligned(value, like=like),
        count="{:,}".format,
    )
    return pages.get_template("report.html").render(
        d=d,
        metric=display,
        title=title,
        figures=figures,
        decisions=by_topic(decisions),
    )


def history_html(history: HistoryDiagnosis, title: str = "Training log") -> str:
    """The report on what `diagnose_history` returned, as a self-contained HTML page."""
    metric = history.metrics[0]
    alt = f"The {metric.display.label} against the {metric.unit}: {history.verdict}"
    draw = partial(svg, plot.history, history, alt)
    page = _pages().get_template("history.html")
    return page.render(
        d=history, title=title, wide=draw(3.2), narrow=draw(2.8, phone=True), caveat=ONE_RUN
    )


def _pages() -> Environment:
    pages = Environment(
        loader=PackageLoader("biasvar.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["sentence"] = lambda text: text[:1].upper() + text[1:]
    pages.globals["style"] = style
    return pages


def _aligned(value: float, like: float) -> str:
    """A table's number, with the decimal places that give `like` three digits or more."""
    if not 1e-4 <= abs(like) < 1e6 or not abs(value) < 1e9:
        return f"{value:z.3g}".replace("-", "−")
    places = max(0, 2 - floor(log10(abs(like) / 3)))
    return f"{value:z,.{places}f}".replace("-", "−")
