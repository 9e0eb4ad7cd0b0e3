"""Measuring neighbour recall among all documents of an export, while they stream past."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.extmath import row_norms

from replication.analysis.inference.statistics import Estimate, Scores
from replication.experiment.cell import Cell
from replication.experiment.methods.method import method_of
from replication.export.row_files import in_blocks
from replication.features.distances import EUCLIDEAN
from replication.features.exact_search import NOTHING, Nearest
from replication.features.pipeline import DocumentTransformer
from replication.tasks.neighbour_recall import NEIGHBOURS, RESCORED, count_kept

_QUERIES, _QUERIES_AT_ONCE = 500, 50


@dataclass
class Recall:
    kept: Estimate
    rescored: float
    queries: int
    through_index: bool


class RecallCheck:
    """Some documents are the queries. Each searches all the others, with the full vectors and with the codes."""

    def __init__(self, model: DocumentTransformer, vectors: Any, rows: np.ndarray, queries: np.ndarray, distance: str):
        self._model, self._vectors, self._rows, self._queries, self._distance = model, vectors, rows, queries, distance
        self._true = Nearest(self._full(queries), NEIGHBOURS + 1, distance)
        self._found = Nearest(model.transform_vectors(vectors[queries]), RESCORED + 1, str(model.distance_))

    @classmethod
    def of(cls, model: DocumentTransformer, cell: Cell, vectors: Any, rows: np.ndarray) -> "RecallCheck | None":
        """None if there are no full vectors to compare with, or too few."""
        if vectors is None or len(rows) <= NEIGHBOURS + 1:
            return None
        distance = method_of(cell.task).example.distance
        queries = np.sort(np.random.RandomState(cell.seed).permutation(rows)[:_QUERIES])
        if distance != EUCLIDEAN:  # all documents are equally near to a row of zeros
            queries = queries[row_norms(vectors[queries].astype(np.float32)) > 0]
        return cls(model, vectors, rows, queries, distance) if len(queries) else None

    def add(self, rows: np.ndarray, vectors: Any, codes: np.ndarray | None) -> None:
        """`codes` are None if an index will be searched instead."""
        self._true.add(self._model.weighted(vectors), rows)
        if codes is not None:
            self._found.add(self._model.decode(codes), rows)

    def result(self, index: Any) -> Recall:
        found = self._found.keys() if index is None else self._through(index)
        hits = []
        for query, true, near in zip(self._queries, self._true.keys(), found, strict=True):
            true, near = (own[(own != query) & (own != NOTHING)] for own in (true, near))
            full = map(self._full, ([query], true[:NEIGHBOURS], near[:RESCORED]))
            hits.append(count_kept(*full, self._distance))  # type: ignore[call-arg]
        shares = [(kept / count, rescored / count) for kept, rescored, count in hits if count]
        scores = Scores.of_samples(np.array(shares or [(np.nan, np.nan)]))
        return Recall(scores.estimate(0), float(scores.means[1]), len(shares), index is not None)

    def _through(self, index: Any) -> np.ndarray:
        found = []
        for some in in_blocks(self._queries, "Searching the index", _QUERIES_AT_ONCE):
            places = index.search(np.asarray(self._vectors[some], np.float32), RESCORED + 1)[1]
            found.append(np.where(places < 0, NOTHING, self._rows[places]))
        return np.vstack(found)

    def _full(self, rows: Any) -> Any:
        return self._model.weighted(self._vectors[np.asarray(rows)])
