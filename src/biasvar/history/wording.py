"""A finding in words: the reason for it, and what to try next."""

from biasvar._printing import quoted
from biasvar.history.metrics import Metric, finite
from biasvar.history.verdict import FEWEST, Finding

# Each remedy for a network, and for a booster.
REGULARIZE = (
    "more regularization (weight decay, dropout or augmentation), a smaller network or more data",
    "shallower trees, larger leaves, subsampling, a lower learning rate or more data",
)
ENLARGE = (
    "a larger network, less regularization or better features",
    "deeper trees, less regularization or better features",
)
STEADY = (
    "Lower the learning rate tenfold, standardize the features, and clip the gradients.",
    "Lower the learning rate, and check the target for extreme values.",
)


def place(metric: Metric, at: float) -> str:
    """An epoch, step or round as the log numbers it."""
    return f"{metric.unit} {at:.10g}" if at % 1 == 0 else f"{metric.unit} {at:.5g}"


def reason(metric: Metric, finding: Finding) -> str:
    """What the run shows, with the values that show it."""
    display, train, errors = metric.display, finite(metric.train), finite(metric.validation)
    name = display.label

    if finding.sign == "not finite":
        side = metric.train if len(train) < len(metric.train) else metric.validation
        sound = finite(side)
        after = f"after {place(metric, sound.index[-1])}" if len(sound) else "from the start"
        return f"The {name} is NaN or infinite {after}."
    if finding.verdict == "diverged":
        which, side = ("training", train) if len(train) else ("validation", errors)
        first, last = (quoted(display, side.iloc[i]) for i in (0, -1))
        return f"The {which} {name} ends at {last}, far worse than the {first} at which it began."
    if finding.sign == "no validation":
        return f"The log has no validation {name}, and training alone cannot show overfitting."
    if finding.sign == "too short":
        return f"A direction takes {FEWEST} validation values, and the log has {len(errors)}."

    assert metric.best is not None
    best = f"{quoted(display, errors.min())} at {place(metric, metric.best)}"
    last = quoted(display, errors.iloc[-1])
    if finding.verdict == "overfitting":
        beside = (
            f"The training {name} did not worsen with it, and ends at "
            f"{quoted(display, train.iloc[-1])}."
            if len(train)
            else f"The log has no training {name} to rule out an unstable run."
        )
        return f"The validation {name} was best, {best}, and has worsened to {last}. {beside}"
    shows = {
        "still improving": "is still improving as the log ends",
        "levelled off": "has all but stopped changing",
        "both rose": f"has worsened, but so has the training {name}, which points to an unstable "
        "run more than to overfitting",
        "unclear": "has no trend of late that stands clear of its own ups and downs",
    }[finding.sign or finding.verdict]
    near = errors.index[errors <= errors.min() + 0.01 * abs(errors.min())][0]
    if finding.verdict == "levelled off" and near < 0.8 * metric.best:
        best += f", and by {place(metric, near)} the error was within 1% of that"
    return f"The validation {name} {shows}. Its best is {best}."


def advice(metric: Metric, finding: Finding, target_error: float | None) -> str:
    """What to keep, and what to try next. None of it was tried: a log cannot be rerun."""
    boosted, keep = metric.unit == "round", _keep(metric)
    if finding.verdict == "diverged":
        return f"{STEADY[boosted]} {keep and f'Until then, k{keep[1:]}'}".strip()
    if finding.sign == "no validation":
        return "Hold out a validation set, and log the same metric on it as training goes on."
    lowest = finite(metric.validation).min()
    if target_error is not None and lowest <= target_error:
        more = " Training longer may do better still." * (finding.verdict == "still improving")
        return f"{keep} It meets your target: confirm that on a test set.{more}"
    if finding.verdict == "still improving":
        return f"Train for twice as long, with early stopping. Until then, k{keep[1:]}"
    if finding.sign == "too short":
        return f"Train longer, or validate more often. Until then, k{keep[1:]}"
    if finding.verdict == "cannot tell":
        steadier = "a lower learning rate, and a larger validation set if you can"
        return f"{keep} To see a trend, train for twice as long with {steadier}."

    stop = "Early stopping would find it for you." if finding.verdict == "overfitting" else ""
    stop = stop or "More of the same training is unlikely to help."
    train = finite(metric.train)
    if target_error is not None and len(train):
        if train.iloc[-max(1, len(train) // 10) :].median() > target_error:
            then = f"Even the training set misses your target, so try {ENLARGE[boosted]}."
        else:
            then = f"Only the training set meets your target, so try {REGULARIZE[boosted]}."
    elif finding.verdict == "overfitting":
        then = f"To do better, try {REGULARIZE[boosted]}."
    else:
        then = (
            f"If the training {metric.display.label} is itself not good enough, try a lower "
            f"learning rate, {ENLARGE[boosted]}. If it is, try {REGULARIZE[boosted]}."
        )
    return f"{keep} {stop} {then}"


def _keep(metric: Metric) -> str:
    if (best := metric.best) is None:
        return ""
    first = min(side.index[0] for side in (metric.train, metric.validation) if len(side))
    if metric.unit == "round":
        return f"Keep the first {best + (first == 0):.10g} rounds."
    notes = (
        ["counting from 0"]
        if first == 0 and metric.unit == "epoch" and isinstance(best, int)
        else []
    )
    if metric.unit != "step" and best in metric.steps.index:
        notes.append(f"step {metric.steps.loc[best]:.10g}")
    return f"Keep the weights from {place(metric, best)}" + (
        f" ({'; '.join(notes)})." if notes else "."
    )
