"""The time and memory of shrinking a large file of vectors, and a check of its recall by a plain script."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import FUZZYLASH, watched

SIZES = ((250_000, 384), (1_000_000, 384))
_BLOCK, _TOPICS, _QUERIES = 10_000, 1000, 200


def write_vectors(path: Path, n: int, width: int) -> None:
    """Unit vectors around a thousand topics, whose variance falls off along hidden axes, as an encoder's does."""
    random = np.random.default_rng(0)
    scales = (np.arange(1, width + 1) ** -0.5).astype(np.float32)
    topics = random.standard_normal((_TOPICS, width), np.float32)
    signs, order = random.choice(np.array([-1, 1], np.float32), width), random.permutation(width)
    file = np.lib.format.open_memmap(path, "w+", np.float32, (n, width))
    for start in range(0, n, _BLOCK):
        rows = topics[random.integers(_TOPICS, size=_BLOCK)] + random.standard_normal((_BLOCK, width), np.float32)
        rows = (rows * scales * signs)[:, order]
        file[start : start + _BLOCK] = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    file.flush()


def plain_recall(vectors: Path, index: Path) -> float:
    import faiss

    X = np.load(vectors, mmap_mode="r")
    rows = np.random.default_rng(1).choice(len(X), _QUERIES, replace=False)
    true = faiss.knn(X[rows], X, 11, faiss.METRIC_INNER_PRODUCT)[1]
    found = faiss.read_index(str(index)).search(X[rows], 11)[1]
    others = [
        [[row for row in own if row != query][:10] for own in pair]
        for query, *pair in zip(rows, true, found, strict=True)
    ]
    return float(np.mean([len(set(one) & set(other)) for one, other in others]) / 10)


def table(sizes: tuple[tuple[int, int], ...] = SIZES) -> Iterator[str]:
    yield "\n| vectors | choosing | exporting at 32 bytes | recall in the study | in the export | by a plain script |"
    yield "|---|--:|--:|--:|--:|--:|"
    for n, width in sizes:
        with tempfile.TemporaryDirectory() as name:
            path, study, small = (Path(name, part) for part in ("vectors.npy", "study", "small"))
            write_vectors(path, n, width)
            keys = ("experiment=shrink", "dataset=custom", f"dataset.path={path}", f"output={study}")
            runs = [watched(*FUZZYLASH, "run", *keys)]
            runs.append(watched(*FUZZYLASH, "export", str(study), "bytes=32", "--to", str(small)))
            results = pd.read_csv(study / "results.csv").query("bytes_per_document <= 32")
            exported = json.loads((small / "export.json").read_text())["index"]["recall"]["kept"]["mean"]
            recalls = results["neighbour_recall"].max(), exported, plain_recall(path, small / "index.faiss")
        costs = (f"{run.seconds:.0f} s, {run.unmapped_gigabytes:.2f} GB" for run in runs)
        yield f"| {n:,} × {width:,} | {' | '.join([*costs, *(f'{recall:.3f}' for recall in recalls)])} |"
