"""The simplest supervised reduction: a linear classifier's score for each class."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import validate_data

from replication.features.rows import is_mostly_filled
from replication.reducers.sparse_reducer import SparseReducer


class ClassScores(SparseReducer):
    """The centred scores of a linear `classifier`, which by default is a ridge classifier.

    Two classes give one feature. Of more classes than `n_components`, it keeps the scores' principal components.
    """

    def __init__(self, n_components: int = 2, classifier: Any = None) -> None:
        self.n_components = n_components
        self.classifier = classifier

    def _validate_params(self) -> None:
        check_scalar(self.n_components, "n_components", Integral, min_val=1)

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        if sparse.issparse(X) and is_mostly_filled(X):
            X = X.toarray()
        elif sparse.issparse(X):  # liblinear takes only 32-bit indices
            X = sparse.csr_array((X.data, *sparse.safely_cast_index_arrays(X)), X.shape)
        classifier = RidgeClassifier() if self.classifier is None else clone(self.classifier)
        weights = np.atleast_2d(classifier.fit(X, y).coef_)
        if len(weights) > self.n_components:
            axes = np.linalg.eigh(np.cov(X @ weights.T, rowvar=False))[1]
            weights = axes[:, ::-1][:, : self.n_components].T @ weights
        self.components_ = np.asfortranarray(weights)  # by columns, or SciPy would copy them for each query
        self.centre_ = (X @ weights.T).mean(axis=0)
        return self

    def transform(self, X: Any) -> np.ndarray:
        return self._checked(X, reset=False) @ self.components_.T - self.centre_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
