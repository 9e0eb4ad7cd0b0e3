"""Fisher's discriminant for a matrix with more terms than documents."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import validate_data

from replication.reducers.linear import ExactSVD
from replication.reducers.sparse_reducer import SparseReducer


class FisherDiscriminant(SparseReducer):
    """Linear discriminant analysis of `n_axes` SVD components, however few features are wanted.

    It gives `n_components` features, or one fewer than there are classes if that is less.
    """

    def __init__(self, n_components: int = 2, n_axes: int = 300) -> None:
        self.n_components = n_components
        self.n_axes = n_axes

    def _validate_params(self) -> None:
        for name in ("n_components", "n_axes"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        svd = ExactSVD(min(self.n_axes, *X.shape), random_state=0).fit(X)
        discriminant = LinearDiscriminantAnalysis().fit(svd.transform(X), y)
        directions = discriminant.scalings_[:, : self.n_components]
        self.components_, self.centre_ = (svd.components_.T @ directions).T, discriminant.xbar_ @ directions
        return self

    def transform(self, X: Any) -> np.ndarray:
        return self._checked(X, reset=False) @ self.components_.T - self.centre_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
