"""Hard spherical k-means, the crisp counterpart of the paper's method."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state, check_scalar

from replication.reducers import spherical
from replication.reducers.sparse_reducer import SparseReducer


class SphericalKMeans(SparseReducer):
    """Reduce each document to its cosines to k prototypes, each the mean direction of its nearest documents.

    Parameters and attributes mean what they do in `FuzzySphericalKMeans`.
    """

    def __init__(self, n_components: int = 2, max_iter: int = 100, tol: float = 1e-5, random_state: Any = None) -> None:
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _validate_params(self) -> None:
        for name in ("n_components", "max_iter"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)

    def fit(self, X: Any, y: Any = None) -> Self:
        self._validate_params()
        X = spherical.unit_rows(self._checked(X, reset=True))
        X = X[spherical.has_terms(X)]
        start = spherical.random_documents(X, self.n_components, check_random_state(self.random_state))
        solution = spherical.iterate(X, start, 1.0, self.max_iter, self.tol)
        self.components_, self.objective_ = solution.prototypes, solution.objective
        self.n_iter_, self.converged_ = solution.n_iter, solution.converged
        self.n_distinct_ = spherical.count_distinct(self.components_)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Cosines (n_samples, k)."""
        return spherical.unit_rows(self._checked(X, reset=False)) @ self.components_.T
