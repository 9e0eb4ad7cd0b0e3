"""Keeping the first dimensions of an embedding."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar

from replication.reducers.sparse_reducer import SparseReducer


class Truncation(SparseReducer):
    """The first `n_components` columns. It suits a Matryoshka embedding, whose first dimensions say the most."""

    _takes_dense = True

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def _validate_params(self) -> None:
        check_scalar(self.n_components, "n_components", Integral, min_val=1)

    def fit(self, X: Any, y: Any = None) -> Self:
        self._validate_params()
        if self.n_components > (width := self._checked(X, reset=True).shape[1]):
            raise ValueError(f"n_components={self.n_components} exceeds n_features={width}.")
        return self

    def transform(self, X: Any) -> np.ndarray:
        first = self._checked(X, reset=False)[:, : self.n_components]
        return first.toarray() if sparse.issparse(first) else first.copy()

    @property
    def _n_features_out(self) -> int:
        return self.n_components
