"""A corpus's vectors, and a reducer's features of them. UMAP's are expensive, so they are kept on disk."""

from functools import cache
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.design_data import embeddings, sample
from replication.experiment.cell import Choice, Settings, fingerprint
from replication.experiment.methods.building import build
from replication.experiment.shipped import shipped_choice
from replication.features.tokens import count_terms

INPUTS = ("tf-idf", "MiniLM")
KEPT = Path("studies/diffusion")
_WARM_UP_ROWS = 300
_compiled: set[tuple[str, str]] = set()


@cache
def vectors(corpus: str, kind: str) -> Any:
    """MiniLM's embeddings, or the benchmark's tf-idf."""
    if kind == "MiniLM":
        return embeddings(sample(corpus))
    counts = count_terms(sample(corpus).documents, build(shipped_choice("tokens", "words")))[0]
    return sparse.csr_matrix(build(shipped_choice("weighting", "tfidf_sublinear")).fit_transform(counts))


def reducer(name: str, dim: int, seed: int = 0, **changes: Any) -> Choice:
    """A shipped reducer, with some settings changed."""
    followed, settings = {"${dim}": dim, "${seed}": seed}, Settings()
    for key, value in (shipped_choice("reducer", name).settings | changes).items():
        settings[key] = followed.get(value, value)
    return Choice(name, settings)


def features(choice: Choice, corpus: str, kind: str) -> tuple[np.ndarray, float]:
    """Of all the documents, and the CPU seconds that they took on one thread, after compilation."""
    if not choice.target.startswith("umap."):
        return _timed(choice, corpus, kind)
    path = KEPT / f"{corpus}-{kind}-{choice.name}-{fingerprint(choice.arguments)[:12]}.npz"
    if not path.exists():
        found, seconds = _timed(choice, corpus, kind)
        KEPT.mkdir(parents=True, exist_ok=True)
        np.savez(unfinished := path.with_suffix(".part.npz"), features=found, seconds=seconds)
        unfinished.replace(path)
    with np.load(path) as kept:
        return kept["features"], float(kept["seconds"])


def _timed(choice: Choice, corpus: str, kind: str) -> tuple[np.ndarray, float]:
    X = vectors(corpus, kind)
    if (choice.target, kind) not in _compiled:
        build(choice).fit_transform(X[:_WARM_UP_ROWS])
        _compiled.add((choice.target, kind))
    model, start = build(choice), process_time()
    return model.fit_transform(X), process_time() - start
