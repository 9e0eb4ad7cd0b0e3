"""The fuzzifiers above which prototypes merge. docs/fuzzifier.md derives them."""

from typing import Any

import numpy as np
from scipy import sparse

from replication.reducers.singular import LessRankOne, top_singular
from replication.reducers.spherical import has_terms, unit_rows

LARGEST_AUTOMATIC = 2.0
_NEGLIGIBLE = 1e-10


def critical_fuzzifiers(X: Any, k: int) -> np.ndarray:
    """m_1 ≥ … ≥ m_k: above m_r, prototypes near the mean direction merge along its r-th unstable axis.

    An entry is inf where no fuzzifier merges them, and 1 where the data has no r-th axis.
    """
    X = unit_rows(X)
    X = X[has_terms(X)]
    total = X.sum(axis=0)
    length = np.linalg.norm(total)
    if length <= _NEGLIGIBLE * X.shape[0]:  # signed data without a mean direction to merge into
        return np.full(k, np.inf)
    mean = total / length
    cosines = X @ mean
    # A document on the mean direction pulls no prototype sideways.
    weights = np.divide(1, (1 - cosines) * length, out=np.zeros(len(cosines)), where=1 - cosines > _NEGLIGIBLE)
    root = np.sqrt(weights)
    # M = AᵀA for A = diag(root) X (I - mean meanᵀ)
    weighted = LessRankOne(sparse.diags_array(root) @ X, root * cosines, mean)
    values, _ = top_singular(weighted, min(k, *X.shape), random_state=0, residual=1e-7)
    eigenvalues = np.zeros(k)
    eigenvalues[: len(values)] = np.where(values**2 > _NEGLIGIBLE, values**2, 0)
    return np.divide(1, 1 - eigenvalues, out=np.full(k, np.inf), where=eigenvalues < 1)


def automatic_fuzzifier(critical: Any) -> float:
    """m_k; the last threshold that exists if k is above the rank; and never more than the customary 2."""
    return float(critical[critical > 1].min(initial=LARGEST_AUTOMATIC))
