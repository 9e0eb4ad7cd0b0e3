"""An example of a method of your own: any scikit-learn transformer will do."""

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin


class FrequentTerms(TransformerMixin, BaseEstimator):
    """Keep the terms that occur in the most documents."""

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def fit(self, X, y=None):
        documents = np.asarray((X != 0).sum(axis=0)).ravel()
        self.columns_ = np.argsort(-documents, kind="stable")[: self.n_components]
        return self

    def transform(self, X):
        return X[:, self.columns_]
