"""Preparing features for methods that are penalised, work in single precision or need dense input."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags

MAX_DENSE_ENTRIES = 10**8
_SPARSE_ROW_LENGTH = 10.0
# The largest spread that counts as rounding: as a share of the largest column, and in itself. The second limit keeps
# a huge column, such as a timestamp, from making the others count as constant.
_DOUBLE_ROUNDING, _SINGLE_ROUNDING = (2e-13, 1e-9), (1e-6, 1e-5)


class Standardizer(TransformerMixin, BaseEstimator):
    """Standardise dense columns in double precision; scale a sparse matrix by one common factor.

    Unit variance per term would inflate rare terms and undo the weighting. The common factor gives sparse
    rows the root mean square length of 100 standardised features, so one penalty suits both.

    A dense column that varies only by rounding becomes 0. Scaled up, its noise would pass for a feature, and any real
    value of a new row would dwarf all other features.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        if sparse.issparse(X):
            self.factor_ = _SPARSE_ROW_LENGTH / (np.sqrt(X.data @ X.data / X.shape[0]) or 1.0)
        else:
            self.scaler_ = StandardScaler().fit(X)
            self.scaler_.scale_[_is_rounding_noise(np.asarray(X), self.scaler_)] = np.inf
        return self

    def transform(self, X: Any) -> Any:
        return X * self.factor_ if sparse.issparse(X) else self.scaler_.transform(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _is_rounding_noise(X: np.ndarray, scaler: StandardScaler) -> np.ndarray:
    """Rounding errors are relative to the largest column, but scikit-learn compares a column only with its own mean."""
    is_single = np.array_equal(X, X.astype(np.float32))  # as from a reducer that works in single precision
    relative, absolute = _SINGLE_ROUNDING if is_single else _DOUBLE_ROUNDING
    spread = np.sqrt(scaler.var_)
    return (spread == scaler.scale_) & (spread <= min(relative * np.hypot(scaler.mean_, spread).max(), absolute))


class Densifier(TransformerMixin, BaseEstimator):
    """A dense copy, for a method that takes nothing else, as long as it is of a harmless size."""

    def fit(self, X: Any, y: Any = None) -> Self:
        self.n_features_in_ = X.shape[1]
        return self

    def transform(self, X: Any) -> np.ndarray:
        if X.shape[0] * X.shape[1] > MAX_DENSE_ENTRIES:
            raise ValueError(
                f"This method needs dense input, and {X.shape[0]:,} × {X.shape[1]:,} is too large for that. "
                "Reduce first, drop rare terms with tokens.min_documents=, or choose a method for sparse input."
            )
        return X.toarray() if sparse.issparse(X) else X
