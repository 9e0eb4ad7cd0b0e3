"""SVD after scaling down the commonest terms."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state, check_scalar

from replication.features.rows import is_mostly_filled
from replication.reducers.singular import top_singular
from replication.reducers.sparse_reducer import SparseReducer, check_rank
from replication.reducers.spherical import unit_rows


def term_scales(X: sparse.csr_array) -> np.ndarray:
    """Halfway to whitening, or the commonest terms would dominate the first axes."""
    return (1 + np.bincount(X.indices, X.data**2, X.shape[1])) ** -0.25


class ScaledSVD(SparseReducer):
    """Truncated SVD of unit-length rows, with each term scaled by (1 + its sum of squares) ** −0.25.

    The first features do not depend on `n_components`. Fitted: ``components_`` (n_components, n_features), which
    include the scales.
    """

    _per_feature = ("components_",)

    def __init__(self, n_components: int = 2, *, random_state: Any = 0) -> None:
        self.n_components = n_components
        self.random_state = random_state

    def _validate_params(self) -> None:
        check_scalar(self.n_components, "n_components", Integral, min_val=1)

    def fit(self, X: Any, y: Any = None) -> Self:
        self._validate_params()
        X = unit_rows(self._checked(X, reset=True))
        check_rank(self.n_components, X.shape)
        scales = term_scales(X)
        scaled = X.toarray() * scales if is_mostly_filled(X) else X @ sparse.diags_array(scales)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        values, axes = top_singular(scaled, self.n_components, seed)
        axes[values <= 1e-12 * values[0]] = 0  # past the rank there is only rounding noise
        self.components_ = np.asfortranarray(axes * scales)  # by columns, or SciPy would copy them for each query
        return self

    def transform(self, X: Any) -> np.ndarray:
        return unit_rows(self._checked(X, reset=False)) @ self.components_.T
