"""Reads whether numbers that were logged elsewhere are errors or scores, from their name."""

import re

from sklearn.metrics import get_scorer_names

from biasvar._errors import InputError
from biasvar._inputs import Array
from biasvar._printing import Display

SCORES = """
    acc accuracy ap auc aucpr auprc auroc bleu correlation d2 dice explained f1 fbeta gain iou
    jaccard kappa likelihood map mcc miou ndcg precision psnr r2 r² recall reward roc rouge score
    sensitivity specificity ssim
"""
ERRORS = "brier cost deviance entropy err error fid gap loss mae missed mse nll rmse"
# Words that say where or how a metric was taken, and not which one it is.
QUALIFIERS = """
    average balanced binary categorical eval macro mean micro sparse test train training val valid
    validation weighted
"""
# Whole names, without their qualifiers, spaces and punctuation. A number is a cut-off, as in mAP50.
SCORE_NAME = re.compile(
    rf"({'|'.join(SCORES.split())}|rocauc|aucroc|prauc|rsquared|explainedvariance|loglikelihood"
    r"|(pearson|spearman|matthews)(correlation)?|top\d+(acc|accuracy)?)\d*(score)?"
)


def is_score(label: str) -> bool:
    """Whether the whole label is a known score's name. One that only looks like it is refused."""
    words, negated = _words(label), _is_negated(label)
    name = "".join(word for word in words if word not in QUALIFIERS.split())
    if label in get_scorer_names() or (not negated and SCORE_NAME.fullmatch(name)):
        return True
    if _suggests_score(label):
        raise InputError(
            f"{label!r} could name a score or an error. Pass greater_is_better=True or False."
        )
    return False


def read_label(label: str, greater_is_better: bool | None, logged: Array) -> Display:
    """How numbers with this name are quoted. None asks for a guess from its words."""
    if not (_suggests_score(label) if greater_is_better is None else greater_is_better):
        return Display(label)
    return Display(label, 1 if logged.max() <= 1 and not _is_negated(label) else 0)


def _suggests_score(label: str) -> bool:
    error, score = (not set(_words(label)).isdisjoint(known.split()) for known in (ERRORS, SCORES))
    return error if _is_negated(label) else score and not error


def _is_negated(label: str) -> bool:
    return bool(re.match(r"(1 ?)?[-−]", label) or {"neg", "negative"} & set(_words(label)))


def _words(label: str) -> list[str]:
    return re.split(r"[\W_]+", re.sub("(?=[A-Z][a-z])", " ", label).lower())
