"""Neighbours: how many of a document's nearest neighbours under the full vectors the small ones still find."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms

from replication.corpora.corpus import Labels
from replication.errors import InputError
from replication.features.distances import COSINE, EUCLIDEAN, angular_spread
from replication.features.exact_search import nearest
from replication.tasks.task import Given, Outputs, Split, Splitter, Task, check_choice, check_count
from replication.wording import counted

NEIGHBOURS, RESCORED = 10, 100
TIED, NEARER = 1, 2
_MOST_HELD_OUT, _FEWEST_DOCUMENTS = 0.2, 20
_QUERIES_AT_ONCE = 32
_SINGLE_ROUNDING, _DOUBLE_ROUNDING = 1e-6, 1e-13  # of a score
_NEARLY_PARALLEL = 0.01  # single precision cannot rank the cosines of such vectors
_SHARE_OF_ANGLE = 1e-4  # of 1 − cosine


@dataclass
class NeighbourRecall(Task):
    """Its outputs, for each query: `neighbours`, how many it has; `ranked`, those found; `kept`, how many of them are
    right; and `rescored`, how many are right once the full vectors have sorted the first hundred.
    """

    distance: str = COSINE
    queries: int = 1000

    needs_labels = teaches = uses_protocol = False
    needs_unreduced = searches = True

    def __post_init__(self) -> None:
        check_choice("distance", self.distance)
        check_count("queries", self.queries)

    def splits(self, protocol: Splitter, labels: Labels, seed: int) -> list[Split]:
        if (n := len(labels.documents)) < _FEWEST_DOCUMENTS:
            raise InputError(f"task=neighbours needs {_FEWEST_DOCUMENTS} documents, and got {counted(n, 'document')}.")
        shuffled, count = np.random.RandomState(seed).permutation(n), min(self.queries, int(_MOST_HELD_OUT * n))
        return [Split(np.sort(shuffled[count:]), {"test": np.sort(shuffled[:count])})]

    def run(self, given: Given, split: Split) -> dict[str, Outputs]:
        full, queries, stored = given.unreduced(), split.held_out["test"], split.train
        true = nearest(full[queries], full[stored], NEIGHBOURS, self.distance, stored, np.float64)
        if given.own_search:
            found = given.own_search(queries, stored, RESCORED)
        else:
            small = given.unquantised[queries], given.features[stored]
            found = nearest(*small, RESCORED, str(given.distance), stored, precision_for(full))
        hits = []
        for batch in gen_batches(len(queries), _QUERIES_AT_ONCE):
            listed = np.hstack([true[batch], found[batch]])
            scores = exact_scores(full[queries[batch]], full[listed.ravel()], self.distance)
            for own, rows in zip(scores, listed, strict=True):
                of_true, of_found = np.split(own[rows >= 0], [true.shape[1]])
                hits.append(count_kept(of_true, of_found, self.distance))
        kept, rescored, neighbours = np.array(hits, np.uint8).T
        if not neighbours.any():
            raise ValueError("No held-out document shares a term with another document, so none has neighbours.")
        outputs = {"row": queries, "ranked": found[:, :NEIGHBOURS].astype(np.int32)}
        outputs |= {"neighbours": neighbours, "kept": kept, "rescored": rescored}
        return {"test": {name: own[neighbours > 0] for name, own in outputs.items()}}


def precision_for(vectors: Any) -> Any:
    return np.float64 if angular_spread(vectors) < _NEARLY_PARALLEL else np.float32


class TrueNeighbours:
    """Those of one query. Documents are given as their `exact_scores`.

    A document that ties with the last true neighbour can take its place, but not that of a nearer one. One that shares
    no term with the query is no neighbour, or any guess would tie with it.
    """

    def __init__(self, scores: np.ndarray, distance: str) -> None:
        scores = scores[scores > -np.inf]
        self.count = len(scores)
        self._last = float(scores.min(initial=np.inf))
        self._margin = _margin(scores, distance) if self.count else 0.0
        self.open_places = int(np.count_nonzero(scores <= self._last + self._margin))

    def grades(self, scores: np.ndarray) -> np.ndarray:
        """NEARER than the last true neighbour, TIED with it, or 0."""
        is_tied = scores >= self._last - self._margin
        return np.where(scores > self._last + self._margin, NEARER, np.where(is_tied, TIED, 0))

    def kept(self, grades: np.ndarray) -> int:
        tied = min(int(np.count_nonzero(grades == TIED)), self.open_places)
        return min(int(np.count_nonzero(grades == NEARER)) + tied, self.count)


def count_kept(true: np.ndarray, found: np.ndarray, distance: str) -> tuple[int, int, int]:
    """How many true neighbours are among the first ten found, how many among all, and how many there are."""
    truth = TrueNeighbours(true, distance)
    grades = truth.grades(found)
    return truth.kept(grades[: len(true)]), truth.kept(grades), truth.count


def _margin(true_scores: np.ndarray, distance: str) -> float:
    """How far a score may be from the last neighbour's, and still tie with it.

    Under the cosine, copies that were rounded differently tie too. But where all vectors point nearly the same way,
    different documents are as close as that, so the margin shrinks with the angle.
    """
    last = true_scores.min()
    if distance == COSINE:
        rounding = _SINGLE_ROUNDING * np.abs(true_scores).max()
        return max(min(rounding, _SHARE_OF_ANGLE * (1 - last)), _DOUBLE_ROUNDING)
    return _DOUBLE_ROUNDING * abs(last)


def exact_scores(queries: Any, documents: Any, distance: str) -> np.ndarray:
    """Of each query's own documents, which are equally many and come in the queries' order.

    They are in double precision, and higher is nearer. A document that shares no term with its query gets −∞.
    """
    n_queries = queries.shape[0]
    queries, documents = queries.astype(np.float64, copy=False), documents.astype(np.float64, copy=False)
    owners = np.repeat(np.arange(n_queries), documents.shape[0] // n_queries)
    if distance == EUCLIDEAN:
        return -row_norms(documents - queries[owners], squared=True).reshape(n_queries, -1)
    if sparse.issparse(documents):
        scores = np.ravel(documents.multiply(queries[owners]).sum(axis=1))
    else:
        scores = np.einsum("qkd,qd->qk", documents.reshape(n_queries, -1, queries.shape[1]), queries).ravel()
    lengths = row_norms(queries)[owners] * row_norms(documents) if distance == COSINE else 1
    return np.divide(scores, lengths, out=np.full(len(scores), -np.inf), where=scores != 0).reshape(n_queries, -1)
