"""Supervised features for the training documents that never saw those documents' own labels."""

from typing import Any, Self

import numpy as np
from scipy.linalg import orthogonal_procrustes
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.model_selection import check_cv
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data


class CrossFitted(TransformerMixin, BaseEstimator):
    """A supervised reducer whose ``fit_transform`` gives each row the features of a fit that left that row out.

    Otherwise the training rows look easier than new ones, and a classifier learns to trust features that only
    memorised their labels. The axes of each such fit are first rotated onto those of the fit on all rows, which is the
    one that ``transform`` uses. `cv` is the number of stratified folds, or a splitter.
    """

    def __init__(self, reducer: Any, cv: Any = 5) -> None:
        self.reducer = reducer
        self.cv = cv

    def _validate_params(self) -> None:
        check_cv(self.cv)

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr")
        self.reducer_ = clone(self.reducer).fit(X, y)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.reducer_.transform(validate_data(self, X, accept_sparse="csr", reset=False))

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        whole = self.fit(X, y).transform(X)
        X, y = validate_data(self, X, y, accept_sparse="csr", reset=False)
        features = np.empty_like(whole)
        for kept, left_out in check_cv(self.cv, y, classifier=True).split(X, y):
            found = clone(self.reducer).fit(X[kept], y[kept]).transform(X)
            own = np.pad(found, [(0, 0), (0, whole.shape[1] - found.shape[1])])  # a fold may lack a class
            features[left_out] = own[left_out] @ orthogonal_procrustes(own[kept], whole[kept])[0]
        return features

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return self.reducer_.get_feature_names_out()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags
