"""Partial least squares on sparse input, which scikit-learn's would have to make dense."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import validate_data

from replication.reducers.sparse_reducer import SparseReducer

_EXHAUSTED = 1e-10  # of the first covariance


class PartialLeastSquares(SparseReducer):
    """The directions that covary most with the classes, each uncorrelated with the earlier ones.

    The features are those of scikit-learn's ``PLSRegression(scale=False)`` on a column for each class, by Dayal and
    MacGregor's algorithm, which never changes X. Once nothing is left to explain, further features are 0.
    """

    _per_feature = ("components_",)

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def _validate_params(self) -> None:
        check_scalar(self.n_components, "n_components", Integral, min_val=1)

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        classes = (y[:, None] == np.unique(y)).astype(np.float64)
        self.mean_ = np.asarray(X.mean(axis=0)).ravel()
        covariance = X.T @ (classes - classes.mean(axis=0))  # (terms, classes), less what the components explain
        negligible = _EXHAUSTED * np.linalg.norm(covariance)
        self.components_, loadings = np.zeros((2, self.n_components, X.shape[1]))
        for k in range(self.n_components):
            weights = covariance @ np.linalg.eigh(covariance.T @ covariance)[1][:, -1]
            if (length := np.linalg.norm(weights)) <= negligible:
                break
            weights *= np.sign(weights[np.abs(weights).argmax()]) / length
            self.components_[k] = component = weights - (loadings[:k] @ weights) @ self.components_[:k]
            scores = X @ component - self.mean_ @ component
            loadings[k] = X.T @ scores / (scores @ scores)
            covariance -= np.outer(loadings[k], component @ covariance)
        return self

    def transform(self, X: Any) -> np.ndarray:
        return self._checked(X, reset=False) @ self.components_.T - self.mean_ @ self.components_.T

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
