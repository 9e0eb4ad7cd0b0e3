"""The steps that an exported model takes from raw documents to labels.

Exported models name these classes and their attributes, so both must stay as they are.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from replication.features.tokens import count_terms, is_encoder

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
    """Fitted steps, chained.

    `vocabulary` lists a tokenizer's terms, or the columns of an encoder's matrix or, without a `tokenizer`,
    of a ready-made one. It is None for a reducer that reads the texts itself.
    """

    # The first release's models lack these.
    layout_: Mapping[str, Any] = MappingProxyType({})  # the names of the training file's columns
    width_: int | None = None  # of a ready-made matrix

    def __init__(
        self,
        tokenizer: Any,
        vocabulary: np.ndarray | None,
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
        """The reduced features of texts (a list, an array or a table), or of a matrix's rows."""
        return reduce(self, self._reducer_input(documents))

    def predict(self, documents: Any) -> np.ndarray:
        return self.labels[self.classifier.predict(self.transform(documents))]

    def predict_proba(self, documents: Any) -> np.ndarray:
        """A column for each of ``labels``."""
        return self.classifier.predict_proba(self.transform(documents))

    @property
    def takes_matrix(self) -> bool:
        return self.tokenizer is None and self.vocabulary is not None

    def _reducer_input(self, documents: Any) -> Any:
        if self.vocabulary is None:
            return self._texts(documents)
        if self.tokenizer is None:
            matrix = _columns(self._rows(documents), self.vocabulary)
        elif is_encoder(self.tokenizer):
            matrix = _columns(self.tokenizer.encode(self._texts(documents)), self.vocabulary)
        else:
            matrix, _ = count_terms(self._texts(documents), self.tokenizer, self.vocabulary.tolist())
        return self.weighting.transform(matrix)

    def _texts(self, documents: Any) -> list[str]:
        trained_on = self.layout_.get("text") or ["text"]
        for names in (trained_on, ["text"]):
            if set(names) <= set(getattr(documents, "columns", ())) and len(documents.columns) > 1:
                parts = documents[names].fillna("").to_numpy().tolist()
                documents = ["\n".join(filter(None, map(str, own))) for own in parts]
        table = np.asarray(documents, dtype=object)
        texts = table.ravel().tolist()
        if table.shape[1:] not in ((), (1,)) or not all(isinstance(text, str) for text in texts):
            raise ValueError(
                "The model takes texts: a list of strings, or a table with one column of them, "
                f"or with the column(s) {', '.join(trained_on)}."
            )
        return texts

    def _rows(self, documents: Any) -> Any:
        names, given = self.layout_.get("features"), set(getattr(documents, "columns", ()))
        if names and given & set(names):
            if lacking := [name for name in names if name not in given]:
                raise ValueError(f"The table lacks the column(s) {', '.join(lacking[:10])}.")
            documents = documents[names]
        matrix = documents if sparse.issparse(documents) else np.atleast_2d(np.asarray(documents, dtype=np.float64))
        if self.width_ is not None and matrix.shape[1:] != (self.width_,):
            raise ValueError(f"The model takes rows of {self.width_:,} numbers; got {matrix.shape[1]:,}.{self._hint()}")
        return matrix

    def _hint(self) -> str:
        if (first := self.layout_.get("first_index")) is None:
            return ""
        return (
            f" It was fitted on an SVMlight file, which does not record empty columns at either end. Its columns are "
            f"that file's indices {first} to {first + (self.width_ or 0) - 1}: pass those, or use fuzzylash predict."
        )


def reduce(model: DocumentClassifier, reducer_input: Any) -> Any:
    features = as_features(model.reducer.transform(reducer_input), model.output["dense"])
    return finish(features, model.output["width"], model.output["decimals"])


def _columns(rows: Any, columns: np.ndarray) -> sparse.csr_array:
    matrix = rows if sparse.issparse(rows) else np.atleast_2d(rows)
    return sparse.csr_array(matrix, dtype=np.float64)[:, columns]
