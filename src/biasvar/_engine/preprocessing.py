"""From a frame's numbers, dates and categories to complete numbers, by scikit-learn alone."""

from collections.abc import Hashable
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder

# Bounds on the columns that all the categories together become.
MAX_WIDTH, MAX_CELLS = 450, 4_000_000
NO_TIME = -(2.0**63)  # NaT as a float


class Encoding(Enum):
    ONE_HOT = "one-hot"
    TARGET = "target"
    POOLED = "pooled"  # one-hot, with the rarer categories in one column


def imputer(**options: Any) -> SimpleImputer:
    """Fills each gap with the median, and adds a column that says where the gaps were."""
    return SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True, **options)


def encodings(X: pd.DataFrame, n_classes: int) -> tuple[dict[Hashable, Encoding], int]:
    """How each column of categories is encoded, and how wide a pooled one may be.

    Those with the fewest categories are one-hot encoded while there is room. The others become
    the target's mean in each category, which takes a column for each class beyond two.
    """
    text = [name for name, dtype in X.dtypes.items() if dtype.kind not in "biufMm"]
    levels = {name: X[name].nunique(dropna=False) for name in text}
    room = min(MAX_WIDTH, MAX_CELLS // len(X))
    narrow = n_classes if n_classes > 2 else 1
    share = max(2, room // max(1, len(text)))
    fallback, least = (Encoding.TARGET, narrow) if narrow <= share else (Encoding.POOLED, share)
    room -= least * len(text)
    chosen = {}
    for name in sorted(text, key=levels.__getitem__):
        room -= levels[name] - least
        chosen[name] = Encoding.ONE_HOT if room >= 0 or levels[name] <= least else fallback
    return {name: chosen[name] for name in text}, share


def preprocessor(X: pd.DataFrame, n_classes: int, *, scale: bool) -> ColumnTransformer:
    """An unfitted transformer for frames like X. `n_classes` is 0 for regression."""
    if not (X.columns.is_unique and all(isinstance(name, str) for name in X.columns)):
        X = X.set_axis(range(X.shape[1]), axis=1)

    def scaled(*steps: Any) -> Any:
        steps = (*steps, StandardScaler()) if scale else steps
        return make_pipeline(*steps) if len(steps) > 1 else steps[0]

    def seconds(dtype: str) -> Any:
        casts = (FunctionTransformer(np.asarray, kw_args={"dtype": to}) for to in (dtype, "float"))
        return scaled(*casts, imputer(missing_values=NO_TIME))

    def of_kind(kinds: str) -> list[Hashable]:
        return [name for name, dtype in X.dtypes.items() if dtype.kind in kinds]

    chosen, share = encodings(X, n_classes)
    encoded = {way: [name for name in chosen if chosen[name] is way] for way in Encoding}
    one_hot = {"handle_unknown": "infrequent_if_exist", "sparse_output": False}
    means = TargetEncoder(
        target_type="auto" if n_classes else "continuous",
        cv=KFold(5, shuffle=True, random_state=0),
    )
    # NumPy cannot cast dates of several time zones, or with and without one, at once.
    zones = dict.fromkeys(X.dtypes[name] for name in of_kind("M"))
    dates = [[name for name in of_kind("M") if X.dtypes[name] == zone] for zone in zones]
    steps = [
        ("numbers", scaled(imputer()), of_kind("biuf")),
        *((f"dates{i or ''}", seconds("datetime64[s]"), names) for i, names in enumerate(dates)),
        ("durations", seconds("timedelta64[s]"), of_kind("m")),
        ("categories", OneHotEncoder(**one_hot), encoded[Encoding.ONE_HOT]),
        ("target_means", scaled(means), encoded[Encoding.TARGET]),
        ("pooled", OneHotEncoder(max_categories=share, **one_hot), encoded[Encoding.POOLED]),
    ]
    return ColumnTransformer([step for step in steps if step[2]])
