"""The steps that an exported model takes from raw documents to features, codes or labels.

Exported models name these classes and their attributes, so both must stay as they are.
"""

import warnings
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import Pipeline

from replication.features.contents import change_texts, relocate
from replication.features.distances import comparable
from replication.features.environment import revealed, values_digest
from replication.features.tokens import count_terms, is_encoder

_AT_ONCE = 10_000  # documents, to limit the memory that a prediction takes


def as_features(output: Any, dense: bool) -> Any:
    """A reducer's output in double precision. A sparse output stays sparse unless `dense` is set."""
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


class DocumentTransformer(BaseEstimator):
    """The fitted steps from documents to features, and to their codes if there is a quantiser.

    With a `tokenizer` that splits texts, `vocabulary` lists the terms. With an encoder, or for a ready-made matrix
    (no `tokenizer`), it lists the columns that are used. It is None if the reducer reads the texts itself.
    """

    # Older models lack these attributes.
    layout_: Mapping[str, Any] = MappingProxyType({})  # the names of the training file's columns
    width_: int | None = None  # of a ready-made matrix
    copies_: dict[str, str] | None = None  # where the pretrained files in the model's folder are
    environment_: Mapping[str, Any] = MappingProxyType({})  # the parts with placeholders, and the values' digests
    quantiser_: Any = None
    distance_: str | None = None  # by which the features are compared. For the cosine they get unit length
    reads_titles_ = False  # whether a file's titles go before its texts, as in a collection for search
    takes_dense_ = False  # whether the weights and the reducer get vectors as an array

    def __init__(
        self, tokenizer: Any, vocabulary: np.ndarray | None, weighting: Any, reducer: Any, output: dict[str, Any]
    ) -> None:
        self.tokenizer = tokenizer
        self.vocabulary = vocabulary
        self.weighting = weighting
        self.reducer = reducer
        self.output = output

    def fit(self, X: Any, y: Any = None) -> Self:
        raise TypeError(
            "This model is already fitted. Run fuzzylash export to fit another. "
            "To use it in a Pipeline that you fit, wrap it in sklearn.frozen.FrozenEstimator."
        )

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.reveal_environment()
        if self.copies_:
            self.copies_ = relocate(list(self.get_params(deep=False).values()), self.copies_)

    def reveal_environment(self) -> None:
        """Put this process's values in place of the placeholders."""
        for name, digest in self.environment_.get("digests", {}).items():
            if values_digest([name]) != digest:
                message = f"{name} has changed since the export. Unless it is only a credential, the results may too."
                warnings.warn(message, stacklevel=2)
        for part in self.environment_.get("parts", ()):
            change_texts(getattr(self, part, None), revealed)

    def transform(self, documents: Any, queries: bool = False) -> Any:
        """The features of texts (a list, an array or a table) or of vectors, before any quantiser.

        With `queries`, an encoder treats the texts as queries of a search.
        """
        return self._features(self._checked(documents), queries)[0]

    def encode(self, documents: Any) -> Any:
        """A row of bytes for each document. Without a quantiser, its features."""
        return self.to_codes(self.transform(documents))

    def decode(self, codes: Any) -> Any:
        """The features that the codes stand for."""
        return codes if self.quantiser_ is None else self._comparable(self.quantiser_.decode(codes))

    # The steps one by one. A document's "vector" is what the weights get: its term counts or its embedding.

    def vectors_of(self, documents: Any, queries: bool = False) -> Any:
        if self.tokenizer is None:
            return documents
        if not is_encoder(self.tokenizer):
            return self._term_counts(documents)
        encode = getattr(self.tokenizer, "encode_queries", self.tokenizer.encode) if queries else self.tokenizer.encode
        return rows if sparse.issparse(rows := encode(documents)) else np.atleast_2d(rows)

    def weighted(self, vectors: Any) -> Any:
        are_terms = self.tokenizer is not None and not is_encoder(self.tokenizer)
        if not (are_terms or len(np.asarray(self.vocabulary)) == vectors.shape[1]):
            vectors = vectors[:, self.vocabulary]
        if self.takes_dense_:
            return as_features(vectors, dense=True)
        return self.weighting.transform(sparse.csr_array(as_features(vectors, dense=False), copy=True))

    def reduced(self, vectors: Any) -> Any:
        return self._sliced(self.reducer.transform(self.weighted(vectors)))

    def transform_vectors(self, vectors: Any) -> Any:
        return self._comparable(self.reduced(vectors))

    def finished(self, output: Any) -> Any:
        """The features, from the reducer's output."""
        return self._comparable(self._sliced(output))

    def to_codes(self, features: Any) -> Any:
        return features if self.quantiser_ is None else self.quantiser_.encode(features.astype(np.float32))

    @property
    def takes_matrix(self) -> bool:
        return self.tokenizer is None and self.vocabulary is not None

    @property
    def has_terms(self) -> bool:
        return self._vectorizer is not None if self.tokenizer is None else not is_encoder(self.tokenizer)

    @property
    def _vectorizer(self) -> CountVectorizer | None:
        """That of a reducer which reads the texts itself."""
        first = self.reducer
        while isinstance(first, Pipeline):
            first = first[0]
        return first if isinstance(first, CountVectorizer) else None

    def _term_counts(self, texts: list[str]) -> Any:
        if self.vocabulary is None and self._vectorizer is not None:
            return self._vectorizer.transform(texts)
        return count_terms(texts, self.tokenizer, np.asarray(self.vocabulary).tolist())[0]

    def _checked(self, documents: Any) -> Any:
        return self._rows(documents) if self.takes_matrix else self._texts(documents)

    def _features(self, documents: Any, queries: bool = False) -> tuple[Any, Any]:
        """The features, and the vectors that they came from, if there are any."""
        if self.vocabulary is None:
            return self.finished(self.reducer.transform(documents)), None
        vectors = self.vectors_of(documents, queries)
        return self.transform_vectors(vectors), vectors

    def _sliced(self, output: Any) -> Any:
        return finish(as_features(output, self.output["dense"]), self.output["width"], self.output["decimals"])

    def _comparable(self, features: Any) -> Any:
        return as_features(features, False) if self.distance_ is None else comparable(features, self.distance_)

    def _texts(self, documents: Any) -> list[str]:
        """A missing text becomes an empty one. In a table, where a reader guessed the types, a number is a text too."""
        trained_on = self.layout_.get("text") or ["text"]
        if isinstance(documents, pd.DataFrame):
            options = [trained_on, ["text"]]
            if documents.shape[1] == 1 and all(map(pd.api.types.is_scalar, documents.iloc[:, 0])):
                options.append(list(documents))
            if names := next((names for names in options if set(names) <= set(documents)), None):
                table = documents[names].convert_dtypes().astype(object)  # beside a missing value, 12 was read as 12.0
                return ["\n".join(filter(None, map(str, row))) for row in table.where(table.notna(), "").to_numpy()]
        cells = np.asarray(documents, dtype=object)
        texts = np.where(pd.isna(cells), "", cells).ravel().tolist()
        if cells.shape[1:] not in ((), (1,)) or not all(isinstance(text, str) for text in texts):
            raise ValueError(
                "The model takes texts: a list of strings, a table of one column, "
                f"or a table with {' and '.join(map(repr, trained_on))}."
            )
        return texts

    def _rows(self, documents: Any) -> Any:
        names, given = self.layout_.get("features"), set(getattr(documents, "columns", ()))
        if (column := self.layout_.get("vectors")) in given:
            documents = documents[column]
        if names and given & set(names):
            if lacking := [name for name in names if name not in given]:
                raise ValueError(f"The table lacks columns that the model needs: {', '.join(lacking[:10])}.")
            documents = documents[names]
        elif isinstance(documents, pd.DataFrame | pd.Series) and documents.shape[1:] in ((), (1,)):
            cells = documents.to_numpy().ravel().tolist()
            documents = cells if cells and np.ndim(cells[0]) else documents  # a vector in each cell
        matrix = documents if sparse.issparse(documents) else np.atleast_2d(np.asarray(documents, dtype=np.float64))
        if self.width_ is not None and matrix.shape[1:] != (self.width_,):
            raise ValueError(f"The model takes rows of {self.width_:,} numbers; got {matrix.shape[1]:,}.{self._hint()}")
        return sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix

    def _hint(self) -> str:
        if (first := self.layout_.get("first_index")) is None:
            return ""
        return (
            f" It was fitted on an SVMlight file, which does not record empty columns at either end. Its columns are "
            f"that file's indices {first} to {first + (self.width_ or 0) - 1}: pass those, or use fuzzylash predict."
        )


class DocumentClassifier(DocumentTransformer):
    """The fitted steps from documents to labels."""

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
        super().__init__(tokenizer, vocabulary, weighting, reducer, output)
        self.classifier = classifier
        self.labels = labels

    def predict(self, documents: Any) -> np.ndarray:
        """The label of each document. It is None where the text is missing or blank, or has no known term."""
        labels = self.answers(documents, probabilities=False)["predicted"]
        return labels.to_numpy(object if labels.isna().any() else self.labels.dtype)

    def predict_proba(self, documents: Any) -> np.ndarray:
        """A column for each of ``labels``. A row is NaN where the document gets no label."""
        if not self.gives_probabilities:
            raise AttributeError("This model's classifier gives no probabilities.")
        return self.answers(documents).filter(regex="^probability_").to_numpy(np.float64, na_value=np.nan)

    def answers(
        self, documents: Any, probabilities: bool = True, tell: Callable[[str], None] = warnings.warn
    ) -> pd.DataFrame:
        """Each document's label, the probabilities if there are any, and its number of known terms if there are terms.

        All ways of predicting go through here, so they agree. `tell` gets the counts of doubtful documents.
        """
        documents = self._checked(documents)
        n = documents.shape[0] if self.takes_matrix else len(documents)
        rows = list(range(n)) if self.takes_matrix else [row for row, text in enumerate(documents) if text.strip()]
        names = [f"probability_{label}" for label in self.labels] if probabilities and self.gives_probabilities else []
        labels, shares, known = np.full(n, None), np.full((n, len(names)), np.nan), np.zeros(n, dtype=int)
        is_unknown = np.zeros(n, bool)
        for batch in (rows[start : start + _AT_ONCE] for start in range(0, len(rows), _AT_ONCE)):
            given = documents[batch] if self.takes_matrix else [documents[i] for i in batch]
            features, counts = self._features(given)
            features = self.decode(self.to_codes(features))
            labels[batch] = self.labels[self.classifier.predict(features)]
            if names:
                shares[batch] = self.classifier.predict_proba(features)
            if self.has_terms:
                known[batch] = np.diff((self._term_counts(given) if counts is None else counts).indptr)
                is_unknown[batch] = known[batch] == 0
            elif hasattr(self.tokenizer, "can_spell"):
                is_unknown[batch] = ~self.tokenizer.can_spell(given)
        labels[is_unknown], shares[is_unknown] = None, np.nan
        if len(rows) < n:
            tell(f"Rows that have no text, and get no label: {n - len(rows):,} of {n:,}.")
        if is_unknown.any():
            tell(f"Texts with no term that the model knows, which get no label: {is_unknown.sum():,} of {n:,}.")
        # In JSON, a missing value of Float64 becomes null. NaN would make a server's whole response invalid.
        table = pd.DataFrame(shares, columns=names, dtype="Float64" if np.isnan(shares).any() else "float64")
        table.insert(0, "predicted", pd.Series(labels, dtype=object))
        return table.assign(known_terms=known) if self.has_terms else table

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.classifier, "predict_proba")
