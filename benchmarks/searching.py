"""Exact search against Faiss's flat index, both on one thread."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measure import alone, row, seconds
from replication.features.distances import COSINE, unit_length
from replication.features.exact_search import nearest
from replication.quantisers.quantiser import has_faiss

QUERIES, DOCUMENTS, WIDTH, COUNTS = 1000, 100_000, 384, (10, 100, 1000)


def table() -> Iterator[str]:
    vectors = unit_length(np.random.default_rng(0).standard_normal((QUERIES + DOCUMENTS, WIDTH), np.float32))
    queries, documents = np.split(vectors, [QUERIES])
    what = f"exact search, {QUERIES:,} queries in {DOCUMENTS:,} × {WIDTH}"
    nearest(queries[:1], documents[:1], 1, COSINE)  # compiles the kernel
    for k in COUNTS:
        ours = seconds(partial(nearest, queries, documents, k, COSINE), 3)
        yield row(f"{what}, k = {k:,}", ours, "Faiss's `IndexFlatIP`", faiss_seconds(queries, documents, k))
    tracemalloc.start()  # it sees NumPy's arrays, and the kernel allocates nothing
    nearest(queries, documents, max(COUNTS), COSINE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield alone(f"its peak memory beyond the vectors, k = {max(COUNTS):,}", peak / 1e6, "MB")


def faiss_seconds(queries: np.ndarray, documents: np.ndarray, k: int) -> float | None:
    """Without the time to fill the index. Ours includes scaling the rows to unit length."""
    if not has_faiss():
        return None
    import faiss

    index = faiss.IndexFlatIP(WIDTH)
    index.add(documents)
    with threadpool_limits(1):  # again, since Faiss brings its own BLAS and OpenMP
        return seconds(partial(index.search, queries, k), 3)
