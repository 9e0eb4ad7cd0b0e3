"""Time and memory on many rows, each run in a process of its own."""

import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import process_time
from typing import Any

import numpy as np
import psutil
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.diffusion.fits import vectors
from replication import FuzzyDiffusionEmbedding

ROWS = (20_000, 200_000)


def measured(kind: str, n: int) -> list[dict[str, float]]:
    # A fork server, since a child of this process would inherit its peak of memory.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return [pool.submit(_run, vectors("agnews", kind), n).result()]


def _run(few: Any, n: int) -> dict[str, float]:
    """Each of the n rows mixes three of the few, so that none repeats."""
    rng = np.random.default_rng(0)
    entries = (rng.random(3 * n, np.float32), (np.arange(3 * n) // 3, rng.integers(few.shape[0], size=3 * n)))
    X = sparse.csr_array(entries, (n, few.shape[0])) @ few
    with threadpool_limits(1):
        FuzzyDiffusionEmbedding().fit_transform(few)
        before, start = psutil.Process().memory_info().rss, process_time()
        FuzzyDiffusionEmbedding().fit_transform(X)
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - before
    return {"seconds": process_time() - start, "gigabytes": added / 1e9}
