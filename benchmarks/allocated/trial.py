"""One fit of one method, scored by the product's own tasks and metrics."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from benchmarks.allocated.vector_sets import VectorSet
from replication.analysis.scoring import retrieval
from replication.analysis.scoring.samples import Sample
from replication.features.distances import COSINE, comparable
from replication.tasks.neighbour_recall import NeighbourRecall
from replication.tasks.search import Search
from replication.tasks.task import Given, Split

HALVES = VALIDATION, TEST = ("validation", "test")
_MOST_QUERIES = 500  # in each half


def scores(data: VectorSet, reducer: Any, quantiser: Any, halves: Sequence[str]) -> list[dict[str, Any]]:
    """A row for each of these halves of the queries. Without a quantiser, the features stay 32-bit floats."""
    start, fitted, features = time.process_time(), data.fitted, data.unseen
    if reducer is not None:
        fitted = comparable(reducer.fit_transform(fitted), COSINE)
    if quantiser is not None:
        quantiser.fit(fitted)
    cost = {"fitted_rows": len(fitted), "fit_seconds": time.process_time() - start}
    if reducer is not None:
        features = comparable(reducer.transform(features), COSINE)
    decoded = features if quantiser is None else comparable(quantiser.decode(quantiser.encode(features)), COSINE)
    given = Given(decoded, features, COSINE, data.labels, 0, lambda *_: None, lambda: data.unseen)
    return [cost | {"half": half} | _neighbours(given, half) | _search(given, half) for half in halves]


def _neighbours(given: Given, half: str) -> dict[str, Any]:
    """A quarter of the documents are this half's queries, and search the others."""
    documents = given.labels.documents
    queries = np.sort(_half_of(documents, half)[: min(len(documents) // 4, _MOST_QUERIES)])
    outputs = NeighbourRecall().run(given, Split(np.setdiff1d(documents, queries), {"test": queries}))["test"]
    return {"neighbour_queries": len(queries), "neighbour_recall": retrieval.neighbour_recall(Sample(outputs))}


def _search(given: Given, half: str) -> dict[str, Any]:
    if not len(queries := given.labels.queries):
        return {}
    outputs = Search(depth=100).run(given, Split(given.labels.documents, {"test": queries}))["test"]
    own = _half_of(np.arange(len(queries)), half)
    sample = Sample({name: values[own] for name, values in outputs.items()})
    return {"search_queries": len(own), "ndcg_at_10": retrieval.ndcg_at_10(sample)}


def _half_of(rows: np.ndarray, half: str) -> np.ndarray:
    return np.random.RandomState(0).permutation(rows)[HALVES.index(half) :: 2]
