"""Exact truncated SVD and PCA of sparse matrices."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar
from sklearn.utils.sparsefuncs import mean_variance_axis

from replication.reducers.singular import LessRankOne, of_dense_rows, top_singular
from replication.reducers.sparse_reducer import SparseReducer, check_rank


class _Decomposition(SparseReducer):
    n_components: int
    scores: str
    random_state: Any
    _per_feature = ("components_", "singular_values_")

    def _validate_params(self) -> None:
        check_scalar(self.n_components, "n_components", Integral, min_val=1)
        if self.scores not in ("us", "u"):
            raise ValueError(f"scores must be 'us' or 'u'; got {self.scores!r}.")

    def _decompose(self, matrix: Any) -> None:
        self._validate_params()
        check_rank(self.n_components, matrix.shape)
        found = of_dense_rows(matrix, self.n_components) or top_singular(matrix, self.n_components, self.random_state)
        # By columns, or SciPy would copy them for each query.
        self.singular_values_, self.components_ = found[0], np.asfortranarray(found[1])

    def _scores(self, matrix: Any) -> np.ndarray:
        values = self.singular_values_
        # Past the rank there is only rounding noise, which standardising would blow up into a feature.
        factor = (values > 1e-12 * values[0]).astype(np.float64)
        if self.scores == "u":
            np.divide(factor, values, out=factor, where=factor > 0)
        return (matrix @ self.components_.T) * factor


class ExactSVD(_Decomposition):
    """Truncated SVD (LSA), solved to convergence. `scores` is "us" for UΣ or "u" for U alone.

    Fitted: ``components_`` (n_components, n_features) and ``singular_values_``.
    """

    _takes_dense = True

    def __init__(self, n_components: int = 2, *, scores: str = "us", random_state: Any = 0) -> None:
        self.n_components = n_components
        self.scores = scores
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        self._decompose(self._checked(X, reset=True))
        return self

    def transform(self, X: Any) -> np.ndarray:
        return self._scores(self._checked(X, reset=False))


class ExactPCA(_Decomposition):
    """`ExactSVD` of the centred matrix, which is never formed. `scale` gives the columns unit variance.

    Also fitted: ``mean_`` and ``scale_``, (n_features,) each.
    """

    _takes_dense = True

    def __init__(
        self, n_components: int = 2, *, scale: bool = False, scores: str = "us", random_state: Any = 0
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.scores = scores
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._checked(X, reset=True)
        self.mean_, variance = mean_variance_axis(X, 0) if sparse.issparse(X) else (X.mean(0), X.var(0))
        varies = variance > (1e-12 * self.mean_) ** 2
        self.scale_ = np.where(varies & bool(self.scale), np.sqrt(variance), 1.0)
        self._decompose(self._centred(X))
        return self

    def transform(self, X: Any) -> np.ndarray:
        return self._scores(self._centred(self._checked(X, reset=False)))

    def _centred(self, X: Any) -> Any:
        scaled = X @ sparse.diags_array(1 / self.scale_) if self.scale else X
        return LessRankOne(scaled, np.ones(X.shape[0]), self.mean_ / self.scale_)
