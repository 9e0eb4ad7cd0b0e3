"""Inference from cross-validation, where folds share training data and so are not independent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

ALPHA = 0.05
TIE = 1e-9  # results.csv holds ten digits


@dataclass(frozen=True)
class Estimate:
    """With a single value there is no interval, and all but the mean are NaN."""

    mean: float
    low: float
    high: float
    p: float  # two-sided, against a mean of 0


def corrected_t(values: pd.Series) -> Estimate:
    """Nadeau and Bengio's t-test and pointwise 95% interval, for values indexed by seed and fold."""
    mean, n = float(values.mean()), len(values)
    if (folds := _n_folds(values.index)) < 2:
        return Estimate(mean, np.nan, np.nan, np.nan)
    if (values.abs() < TIE).all():
        return Estimate(0.0, 0.0, 0.0, 1.0)
    error = float(_standard_error(values.to_numpy(), folds))
    half = stdtrit(n - 1, 1 - ALPHA / 2) * error
    return Estimate(mean, mean - half, mean + half, float(2 * stdtr(n - 1, -abs(mean) / error)) if error else 0.0)


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Adjusted p-values, in the order given."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)]


def against_the_best(scores: pd.DataFrame) -> pd.DataFrame:
    """Simultaneous 95% intervals for each column's gap to the truly best column, whichever that is.

    This is Edwards and Hsu's construction. With probability 95%, the Bonferroni intervals of all m − 1
    differences from the true best hold at once. The columns that could then be the best are the contenders,
    and a gap is bounded by its extremes over them. `scores` has a row per seed and fold; higher is better.
    """
    values, (n, m) = scores.to_numpy(), scores.shape
    means, critical = values.mean(axis=0), stdtrit(n - 1, 1 - ALPHA / (2 * max(m - 1, 1)))
    folds = _n_folds(scores.index)
    contender, low, high = np.zeros(m, bool), np.full(m, np.inf), np.full(m, -np.inf)
    for j in range(m):  # a column at a time, since all pairs at once would not fit in memory
        gaps, half = means - means[j], critical * _standard_error(values - values[:, [j]], folds)
        if (gaps - half <= TIE).all():
            contender[j], low, high = True, np.minimum(low, gaps - half), np.maximum(high, gaps + half)
    bounds = {"gap": means - means.max(), "low": low, "high": np.minimum(high, 0)}
    return pd.DataFrame(bounds | {"contender": contender}, scores.columns)


def _n_folds(index: pd.Index) -> int:
    return index.get_level_values("fold").nunique()


def _standard_error(values: np.ndarray, folds: int) -> np.ndarray:
    return np.sqrt(values.var(axis=0, ddof=1) * (1 / len(values) + 1 / (folds - 1)))
