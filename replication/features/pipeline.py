"""The steps that an exported model takes from raw documents to labels.

Exported models name these classes and their attributes, so both must stay as they are.
"""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from replication.features.tokens import Tokenizer, count_terms

_DENSE_ABOVE = 0.5


def is_mostly_filled(matrix: Any) -> bool:
    return matrix.nnz > _DENSE_ABOVE * matrix.shape[0] * matrix.shape[1]


def as_features(output: Any, dense: bool) -> Any:
    """A reducer's output in double precision; sparse only if it was, and need not be `dense`."""
    if not sparse.issparse(output):
        return np.asarray(output, dtype=np.float64)
    output = sparse.csr_array(output, dtype=np.float64)
    return output.toarray() if dense else output


def finish(features: Any, width: int | None, decimals: int | None) -> Any:
    """The first `width` features, rounded."""
    features = features[:, :width] if width else features
    if decimals is None:
        return features
    if sparse.issparse(features):
        return sparse.csr_array((features.data.round(decimals), features.indices, features.indptr), features.shape)
    return features.round(decimals)


class DocumentClassifier(BaseEstimator):
    """Fitted steps, chained. With a tokenizer, `vocabulary` lists terms; without, a matrix's columns."""

    def __init__(
        self,
        tokenizer: Tokenizer | None,
        vocabulary: np.ndarray,
        weighting: Any,
        reducer: Any,
        output: dict[str, Any],
        classifier: Any = None,
        labels: Any = None,
    ) -> None:
        self.tokenizer = tokenizer
        self.vocabulary = vocabulary
        self.weighting = weighting
        self.reducer = reducer
        self.output = output
        self.classifier = classifier
        self.labels = labels

    def fit(self, X: Any, y: Any = None) -> Self:
        raise TypeError("An exported model is already fitted. Run fuzzylash export to fit another.")

    def transform(self, documents: Any) -> Any:
        """The reduced features of texts (a list, an array or a one-column table), or of a matrix's rows."""
        if self.tokenizer is None:
            matrix = documents if sparse.issparse(documents) else np.atleast_2d(documents)
            counts = sparse.csr_array(matrix, dtype=np.float64)[:, self.vocabulary]
        else:
            counts, _ = count_terms(_texts(documents), self.tokenizer, self.vocabulary.tolist())
        features = as_features(self.reducer.transform(self.weighting.transform(counts)), self.output["dense"])
        return finish(features, self.output["width"], self.output["decimals"])

    def predict(self, documents: Any) -> np.ndarray:
        return self.labels[self.classifier.predict(self.transform(documents))]

    def predict_proba(self, documents: Any) -> np.ndarray:
        """A column for each of ``labels``."""
        return self.classifier.predict_proba(self.transform(documents))


def _texts(documents: Any) -> list[str]:
    table = np.asarray(documents, dtype=object)
    texts = table.ravel().tolist()
    if table.shape[1:] not in ((), (1,)) or not all(isinstance(text, str) for text in texts):
        raise ValueError("The model takes texts: a list of strings, or a table with one column of them.")
    return texts
