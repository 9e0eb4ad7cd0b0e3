"""scikit-fuzzy's Euclidean c-means as a transformer."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from skfuzzy.cluster import cmeans
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from replication.reducers.fuzzy import CollapseWarning

_SAME_WITHIN = 0.01  # of the documents' typical distance from their mean


class FuzzyCMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Memberships in Euclidean fuzzy clusters, for dense input. It warns if their centres merge.

    Fitted: ``cluster_centers_``, ``n_distinct_``, ``n_iter_``, ``converged_``.
    """

    def __init__(
        self,
        n_components: int = 2,
        fuzzifier: float = 1.5,
        max_iter: int = 100,
        tol: float = 1e-5,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.fuzzifier = fuzzifier
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _validate_params(self) -> None:
        if not self.fuzzifier > 1:
            raise ValueError(f"fuzzifier must be above 1; got {self.fuzzifier!r}.")

    def fit(self, X: Any, y: Any = None) -> Self:
        self._validate_params()
        X = validate_data(self, X, dtype=np.float64)
        if len(X) < self.n_components:
            raise ValueError(f"n_components={self.n_components} exceeds n_samples={len(X)}.")
        # Given no start, cmeans would reseed NumPy globally.
        chosen = check_random_state(self.random_state).choice(len(X), self.n_components, replace=False)
        start = self._memberships(X, X[chosen]).T
        fitted = cmeans(X.T, self.n_components, self.fuzzifier, self.tol, self.max_iter, init=start)
        self.cluster_centers_, self.n_iter_ = fitted[0], fitted[5]
        self.converged_ = self.n_iter_ < self.max_iter
        is_close = cdist(fitted[0], fitted[0]) <= _SAME_WITHIN * np.sqrt(X.var(axis=0).sum())
        self.n_distinct_ = int(np.count_nonzero(~np.tril(is_close, -1).any(axis=1)))
        if self.n_distinct_ < self.n_components:
            message = (
                f"Only {self.n_distinct_} of the {self.n_components} centres of c-means are distinct. Scale the rows "
                "to unit length, and use a fuzzifier closer to 1."
            )
            warnings.warn(message, CollapseWarning, stacklevel=2)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._memberships(validate_data(self, X, dtype=np.float64, reset=False), self.cluster_centers_)

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _memberships(self, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
        distances = np.maximum(cdist(X, centers), np.finfo(np.float64).eps)
        shares = (distances.min(axis=1, keepdims=True) / distances) ** (2 / (self.fuzzifier - 1))
        return shares / shares.sum(axis=1, keepdims=True)
