"""Time and memory at multiples of Reuters, each fit in a process of its own.

A larger corpus stacks copies of Reuters. In each further copy, a fifth of the non-zeros move to a term drawn by
document frequency, so that no document repeats. The vocabulary stays as it is.
"""

import resource
import tempfile
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.data import counts
from benchmarks.measure import FUZZYLASH, seconds, watched
from replication import ExactForestClassifier, ExactSVD, FuzzyNeighbourEmbedding, FuzzySphericalKMeans

MODELS = {
    "FC-1.5, 10 rounds": lambda: FuzzySphericalKMeans(100, max_iter=10, tol=0, random_state=0, advise=False),
    "SVD": lambda: ExactSVD(100),
    "fuzzy neighbours": lambda: FuzzyNeighbourEmbedding(100),
    "forest on that SVD": lambda: ExactForestClassifier(random_state=0),
}


def enlarged(times: int) -> tuple[sparse.csr_array, np.ndarray]:
    (X, y), rng = counts("reuters"), np.random.default_rng(0)
    copies = [X]
    for _ in range(times - 1):
        terms = np.where(rng.random(X.nnz) < 0.2, rng.permutation(X.indices), X.indices)
        copies.append(sparse.csr_array((X.data.copy(), terms, X.indptr.copy()), X.shape))
        copies[-1].sum_duplicates()
    return sparse.vstack(copies, format="csr"), np.tile(y, times)


def fit(name: str, folder: Path) -> str:
    warnings.simplefilter("ignore")
    X = np.load(folder / "svd.npy") if "forest" in name else sparse.load_npz(folder / "corpus.npz")
    y, model = np.loadtxt(folder / "labels.txt"), MODELS[name]()
    with threadpool_limits(1):
        MODELS[name]().fit(X[:1000], y[:1000])
        before = psutil.Process().memory_info().rss
        elapsed = seconds(lambda: model.fit(X, y))
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - before
    if name == "SVD":
        np.save(folder / "svd.npy", model.transform(X))
    return f"{elapsed:.1f} s, {added / 1e9:.2f} GB"


def table() -> Iterator[str]:
    yield f"| size | documents | non-zeros | {' | '.join(MODELS)} |\n|---|--:|--:|{'--:|' * len(MODELS)}"
    # A fork server, since a child of this process would inherit its peak of memory.
    pool = ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as name, pool:
        folder = Path(name)
        for times in (1, 3, 10):
            X, y = enlarged(times)
            sparse.save_npz(folder / "corpus.npz", X, compressed=False)
            np.savetxt(folder / "labels.txt", y, "%d")
            fits = [pool.submit(fit, model, folder).result() for model in MODELS]
            yield f"| {times}× | {X.shape[0]:,} | {X.nnz:,} | {' | '.join(fits)} |"
        corpus = ["dataset=custom", f"dataset.path={folder}/corpus.npz", f"dataset.labels={folder}/labels.txt"]
        run = watched(*FUZZYLASH, "run", *corpus, "protocol=paper", "dim=100", f"output={folder}/study")
    yield (
        f"\nOne whole cell at 10× (SVD, 100 dims, forest, 5 folds) takes {run.seconds:.0f} s and "
        f"{run.gigabytes:.2f} GB."
    )
