"""Queries with their true neighbours among all documents of an export, and the recall of what a search finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

from replication.errors import InputError
from replication.experiment.cell import Cell
from replication.experiment.methods.building import build
from replication.experiment.methods.method import method_of
from replication.experiment.representation import embedded
from replication.export.collection import Collection, Documents
from replication.export.row_files import block_size, in_blocks
from replication.features.distances import EUCLIDEAN
from replication.features.exact_search import NOTHING, Nearest
from replication.features.pipeline import as_features
from replication.tasks.neighbour_recall import NEARER, NEIGHBOURS, TIED, TrueNeighbours, exact_scores, precision_for
from replication.wording import counted

NEAR = 128  # documents that are noted for each query
_GRADED = 20  # of those. Only copies of the tenth neighbour can lie beyond and count
_CHOOSING, _CHECKING = 1000, 2000
_MANY_DOCUMENTS = 500_000  # among more, checking a slow index would take minutes
_FEWEST_OWN, _ENOUGH_TO_DIVIDE = 20, 150
_QUERIES_AT_ONCE = 100


class QueryKind(Enum):
    HELD_OUT = auto()
    OWN = auto()  # the user's
    FITTED = auto()  # documents that the model was fitted on


@dataclass
class HeldOut:
    """Rows of the user's file that serve as queries. They stay in the index, but no model is fitted on them."""

    choosing: np.ndarray
    checking: np.ndarray

    @classmethod
    def of(cls, documents: Documents, seed: int) -> Self:
        """At most three tenths of the documents. Where it can, it takes those that no study has seen."""
        # A study's own queries are the first in this order.
        order = documents.rows[np.random.RandomState(seed).permutation(len(documents.rows))[::-1]]
        order = order[np.argsort(np.isin(order, documents.sample), kind="stable")]
        checking = min(_CHECKING if len(order) <= _MANY_DOCUMENTS else _CHECKING // 2, len(order) // 5)
        choosing = min(_CHOOSING, len(order) // 10)
        return cls(np.sort(order[checking : checking + choosing]), np.sort(order[:checking]))

    def training_rows(self, documents: Documents) -> np.ndarray:
        """The other documents of the corpus."""
        return np.flatnonzero(~np.isin(documents.sample, np.concatenate([self.choosing, self.checking])))


@dataclass
class Queries:
    collection: Collection
    vectors: Any
    true_vectors: Any
    selves: np.ndarray  # the position of a query that is a document, or −1
    near: np.ndarray  # the positions of each one's nearest other documents, the nearest first, or −1
    grades: np.ndarray  # theirs
    truths: list[TrueNeighbours]

    def __len__(self) -> int:
        return len(self.selves)

    def first(self, count: int) -> "Queries":
        parts: Any = (self.vectors, self.true_vectors, self.selves, self.near, self.grades, self.truths)
        return Queries(self.collection, *(part[:count] for part in parts))

    def shares_kept(self, found: np.ndarray, depths: Sequence[int] | np.ndarray, others_weigh: float = 1) -> np.ndarray:
        """For each query and depth, the share of its true neighbours that are among so many of the first `found`.

        If only a sample was searched that holds all `near` documents, each other one stands for `others_weigh`.
        """
        found = _without(found, self.selves)
        is_near, grades = self._look_up(found)
        weights = np.where(is_near, 1, np.float32(others_weigh))
        ahead = np.cumsum(weights, axis=1) - weights
        queries, places = np.nonzero(grades)
        shares = np.empty((len(self), len(depths)))
        open_places, counts = np.array([(truth.open_places, truth.count) for truth in self.truths]).T
        for column, depth in enumerate(depths):
            reached = np.where(ahead[queries, places] < depth, grades[queries, places], 0)
            nearer = np.bincount(queries, reached == NEARER, len(self))
            tied = np.bincount(queries, reached == TIED, len(self))
            shares[:, column] = np.minimum(nearer + np.minimum(tied, open_places), counts) / counts
        return shares

    def _look_up(self, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether each found document is among its query's near ones, and its grade."""
        offsets = np.arange(len(self))[:, None] * (len(self.collection) + 1)
        known = (self.near + offsets).ravel()
        order = np.argsort(known)
        places = order[np.searchsorted(known[order], found + offsets).clip(max=len(order) - 1)]
        is_near = (known[places] == found + offsets) & (found >= 0)
        grades = np.where(is_near, self.grades.ravel()[places], 0)
        for query in np.flatnonzero(self.grades[:, min(_GRADED, self.near.shape[1]) - 1]):
            first = np.flatnonzero(found[query, :_GRADED] >= 0)
            documents = self.collection.true_vectors(found[query, first])
            scores = exact_scores(self.true_vectors[[query]], documents, self.collection.distance)
            grades[query, first] = self.truths[query].grades(scores[0])
            is_near[query] |= grades[query] > 0
        return is_near, grades


def query_vectors(queries: Any, cell: Cell, collection: Collection) -> np.ndarray:
    """Of the user's own queries, which are vectors or, like the documents, texts."""
    if not collection.is_dense:
        raise InputError("Your own queries need documents that are dense vectors, or texts with an encoder.")
    if isinstance(queries, list):
        if not method_of(cell.tokens).is_encoder:
            raise InputError("The queries are texts, and the documents are vectors. Give the queries as vectors too.")
        queries = embedded(cell.tokens, build(cell.tokens), queries, are_queries=True)
    vectors, width = as_features(queries, dense=True), collection.vectors(np.arange(1)).shape[1]
    if vectors.shape[1] != width:
        raise InputError(f"The queries have {counted(vectors.shape[1], 'column')}, and the documents have {width:,}.")
    return vectors[vectors.any(axis=1) | (collection.distance == EUCLIDEAN)]


def choosing_and_checking(
    collection: Collection, held_out: HeldOut, own: np.ndarray | None
) -> tuple[Queries, Queries] | None:
    """The user's `own` vectors take the place of documents, as far as they suffice. None if there are too few."""
    if not collection.has_vectors or len(collection) <= NEIGHBOURS + 1:
        return None
    sets = []
    for rows in (held_out.choosing, held_out.checking):
        # In random order, so that the first few are a sample too.
        positions = np.random.RandomState(0).permutation(np.flatnonzero(np.isin(collection.rows, rows)))
        sets.append((collection.vectors(positions), collection.true_vectors(positions), positions))
    if own is not None:
        if len(own) < _FEWEST_OWN:
            raise InputError(f"{counted(len(own), 'query')} cannot show a recall. Give {_FEWEST_OWN} or more, or none.")
        own = own[np.random.RandomState(0).permutation(len(own))[: _CHOOSING + _CHECKING]]
        choosing, checking = np.split(own, [len(own) // 3 if len(own) >= _ENOUGH_TO_DIVIDE else 0])
        sets[1] = (checking, checking, np.full(len(checking), -1))
        if len(choosing):
            sets[0] = (choosing, choosing, np.full(len(choosing), -1))
    if not all(len(selves) for *_, selves in sets):
        return None
    stack = sparse.vstack if sparse.issparse(sets[0][1]) else np.vstack
    near = np.split(_nearest(collection, stack([true for _, true, _ in sets])), [len(sets[0][2])])
    first, second = (_graded(collection, *parts, positions) for parts, positions in zip(sets, near, strict=True))
    return (first, second) if len(first) and len(second) else None


def _nearest(collection: Collection, queries: Any) -> np.ndarray:
    found = Nearest(queries, min(NEAR + 1, len(collection)), collection.distance, precision_for(queries))
    for positions in in_blocks(np.arange(len(collection)), "Finding true neighbours", block_size(queries)):
        found.add(collection.true_vectors(positions), positions)
    return np.where(found.keys() == NOTHING, -1, found.keys())


def _graded(collection: Collection, vectors: Any, true_vectors: Any, selves: np.ndarray, near: np.ndarray) -> Queries:
    """Without the queries that have no neighbours, such as a text that shares no term with another."""
    near = _without(near, selves)[:, :-1]
    grades = np.zeros(near.shape, np.int8)
    count = min(_GRADED, near.shape[1])
    truths = []
    for batch in gen_batches(len(near), _QUERIES_AT_ONCE):
        block = collection.true_vectors(near[batch, :count].ravel())
        for query, scores in enumerate(exact_scores(true_vectors[batch], block, collection.distance), batch.start):
            truths.append(TrueNeighbours(scores[:NEIGHBOURS], collection.distance))
            grades[query, :count] = truths[-1].grades(scores)
    kept = np.flatnonzero([truth.count for truth in truths])
    truths = [truths[query] for query in kept]
    return Queries(collection, vectors[kept], true_vectors[kept], selves[kept], near[kept], grades[kept], truths)


def _without(found: np.ndarray, selves: np.ndarray) -> np.ndarray:
    """A query does not count as its own neighbour. Its place goes to the end, as −1."""
    is_itself = found == selves[:, None]
    return np.take_along_axis(np.where(is_itself, -1, found), is_itself.argsort(axis=1, kind="stable"), axis=1)
