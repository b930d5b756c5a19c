"""Reads whether numbers that were logged elsewhere are errors or scores, from their name."""

import re

from biasvar._inputs import Array
from biasvar._printing import Display

SCORES = """
    acc accuracy ap auc aucpr auprc auroc bleu correlation d2 dice explained f1 fbeta gain iou
    jaccard kappa likelihood map mcc miou ndcg precision psnr r2 r² recall reward roc rouge score
    sensitivity specificity ssim
"""
ERRORS = "brier cost deviance entropy err error loss mae mse nll rmse"


def read_label(label: str, greater_is_better: bool | None, logged: Array) -> Display:
    """How numbers with this name are quoted. Unless told, a score is known by its words."""
    if greater_is_better is None:
        words = set(re.split(r"[\W_]+", re.sub("(?=[A-Z][a-z])", " ", label).lower()))
        error, score = (not words.isdisjoint(known.split()) for known in (ERRORS, SCORES))
        negated = bool(re.match(r"(1 ?)?[-−]", label)) or not words.isdisjoint(("neg", "negative"))
        greater_is_better = error if negated else score and not error
        if negated and error:
            return Display(label, 0)
    if not greater_is_better:
        return Display(label)
    return Display(label, 1 if logged.max() <= 1 else 0)
