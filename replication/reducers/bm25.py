"""BM25, the usual baseline for search, as weights whose inner product is its score."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator


class BM25(BaseEstimator):
    """Lucene's variant. `fit_transform` weighs the documents' term counts, and `transform` leaves a query's alone.

    `k1` says how slowly repeats of a term stop counting, and `b` how much a long document is held back.
    """

    def __init__(self, k1: float = 1.5, b: float = 0.75) -> None:
        self.k1 = k1
        self.b = b

    def _validate_params(self) -> None:
        if not (self.k1 >= 0 and 0 <= self.b <= 1):
            raise ValueError(f"k1 must be from 0 up, and b from 0 to 1; got {self.k1!r} and {self.b!r}.")

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> sparse.csr_array:
        self._validate_params()
        weights = sparse.csr_array(X, dtype=np.float64, copy=True)
        n, lengths, counts = weights.shape[0], weights.sum(axis=1), weights.data
        holding = np.bincount(weights.indices, minlength=weights.shape[1])
        self.idf_ = np.log1p((n - holding + 0.5) / (holding + 0.5))
        damping = self.k1 * (1 - self.b + self.b * lengths / lengths.mean())
        weights.data = self.idf_[weights.indices] * counts / (counts + np.repeat(damping, np.diff(weights.indptr)))
        return weights

    def transform(self, X: Any) -> sparse.csr_array:
        return sparse.csr_array(X, dtype=np.float64)
