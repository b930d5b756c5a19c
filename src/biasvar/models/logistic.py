"""The book's λ in scikit-learn's logistic regression, which changed its settings in 1.10."""

from sklearn.linear_model import LogisticRegression

PENALTY_NAME = "alpha" if "alpha" in LogisticRegression().get_params() else "C"
L1_SOLVER = "auto" if PENALTY_NAME == "alpha" else "liblinear"  # the quickest


def logistic_penalty(penalty: float) -> dict[str, float]:
    """The keyword for a penalty λ: ``alpha`` = λ from scikit-learn 1.10, and ``C`` = 1/λ before.

    Examples
    --------
    >>> logistic_penalty(4) in ({"alpha": 4}, {"C": 0.25})
    True
    """
    return {PENALTY_NAME: penalty if PENALTY_NAME == "alpha" else 1 / penalty}
