"""Naive Bayes for either kind of features that a sweep gives."""

from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from replication.features.scaling import Densifier


class NaiveBayes(ClassifierMixin, BaseEstimator):
    """Multinomial on a sparse matrix of term weights, smoothed by `alpha`; Gaussian on dense or signed features."""

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def _validate_params(self) -> None:
        check_scalar(self.alpha, "alpha", Real, min_val=0)

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        if sparse.issparse(X) and X.min() >= 0:
            self.model_ = MultinomialNB(alpha=self.alpha).fit(X, y)
        else:
            self.model_ = GaussianNB().fit(Densifier().transform(X), y)
            # Its smoothing is a share of the largest variance, so constant features would leave 0/0.
            if not self.model_.var_.any():
                self.model_.var_[:] = 1.0
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.model_.predict(rows)

    def predict_proba(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.model_.predict_proba(rows)

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return Densifier().transform(X) if isinstance(self.model_, GaussianNB) else X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
