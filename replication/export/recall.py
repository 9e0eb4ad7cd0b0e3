"""Measuring neighbour recall among all documents of an export, while they stream past."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from replication.analysis.inference.statistics import Estimate, Scores
from replication.experiment.cell import Cell
from replication.experiment.methods.fitting import fit_transformer
from replication.experiment.methods.method import method_of
from replication.export.row_files import in_blocks
from replication.features.distances import EUCLIDEAN
from replication.features.exact_search import NOTHING, Nearest
from replication.features.pipeline import DocumentTransformer, as_features
from replication.features.tokens import count_terms, frequent_terms
from replication.tasks.neighbour_recall import NEIGHBOURS, RESCORED, count_kept

_QUERIES, _QUERIES_AT_ONCE = 500, 50


@dataclass
class Recall:
    kept: Estimate
    rescored: float
    queries: int
    through_index: bool


@dataclass
class Truth:
    """The full vectors of the whole file. A model that was fitted on a sample lacks the columns that the sample did."""

    vectors: Any
    weighting: Any  # None if the vectors count as they are
    distance: str

    @classmethod
    def of(cls, model: DocumentTransformer, cell: Cell, vectors: Any, content: Any, rows: np.ndarray) -> Self:
        if model.has_terms:
            vectors = count_terms(content, model.tokenizer)[0]
            vectors = vectors[:, frequent_terms(vectors, getattr(model.tokenizer, "min_documents", 1))]
        method, weighting = method_of(cell.weighting), None
        if not method.takes_dense:
            weighting = fit_transformer(method, cell.seed, _as_counts(vectors[rows]), None).estimator
        return cls(vectors, weighting, method_of(cell.task).example.distance)

    def rows(self, rows: Any) -> Any:
        block = self.vectors[np.asarray(rows, int)]
        return block if self.weighting is None else self.weighting.transform(_as_counts(block))


def _as_counts(block: Any) -> sparse.csr_array:
    return sparse.csr_array(as_features(block, dense=False))


class RecallCheck:
    """Some documents are the queries. Each searches all the others, with the full vectors and with the codes."""

    def __init__(self, model: DocumentTransformer, vectors: Any, truth: Truth, rows: np.ndarray, queries: np.ndarray):
        self._model, self._vectors, self._truth, self._rows, self._queries = model, vectors, truth, rows, queries
        self._true = Nearest(truth.rows(queries), NEIGHBOURS + 1, truth.distance, np.float64)
        self._found = Nearest(model.transform_vectors(vectors[queries]), RESCORED + 1, str(model.distance_))

    @classmethod
    def of(cls, model: DocumentTransformer, cell: Cell, vectors: Any, content: Any, rows: np.ndarray) -> Self | None:
        """None if there are no full vectors to compare with, or too few. `content` is what the file holds."""
        if vectors is None or len(rows) <= NEIGHBOURS + 1:
            return None
        truth = Truth.of(model, cell, vectors, content, rows)
        queries = np.sort(np.random.RandomState(cell.seed).permutation(rows)[:_QUERIES])
        if truth.distance != EUCLIDEAN:  # all documents are equally near to a row of zeros
            queries = queries[row_norms(truth.rows(queries).astype(np.float32)) > 0]
        return cls(model, vectors, truth, rows, queries) if len(queries) else None

    def add(self, rows: np.ndarray, codes: np.ndarray | None) -> None:
        """`codes` are None if an index will be searched instead."""
        self._true.add(self._truth.rows(rows), rows)
        if codes is not None:
            self._found.add(self._model.decode(codes), rows)

    def result(self, index: Any) -> Recall:
        found = self._found.keys() if index is None else self._through(index)
        hits = []
        for query, true, near in zip(self._queries, self._true.keys(), found, strict=True):
            true, near = (own[(own != query) & (own != NOTHING)] for own in (true, near))
            full = map(self._truth.rows, ([query], true[:NEIGHBOURS], near[:RESCORED]))
            hits.append(count_kept(*full, self._truth.distance))  # type: ignore[call-arg]
        shares = [(kept / count, rescored / count) for kept, rescored, count in hits if count]
        scores = Scores.of_samples(np.array(shares or [(np.nan, np.nan)]))
        return Recall(scores.estimate(0), float(scores.means[1]), len(shares), index is not None)

    def _through(self, index: Any) -> np.ndarray:
        found = []
        for some in in_blocks(self._queries, "Searching the index", _QUERIES_AT_ONCE):
            places = index.search(np.asarray(self._vectors[some], np.float32), RESCORED + 1)[1]
            found.append(np.where(places < 0, NOTHING, self._rows[places]))
        return np.vstack(found)
