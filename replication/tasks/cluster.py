"""Clustering: group the documents without their labels, to compare the groups with the classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from replication.corpora.corpus import Labels
from replication.tasks.task import Given, Outputs, Split, Splitter, Task, check_choice, check_count

UNCLUSTERED = 0  # HDBSCAN's noise. Clusters count from 1
_MOST_FOR_SPARSE_HDBSCAN = 20_000  # documents, whose distances it holds all at once


@dataclass
class Cluster(Task):
    """Its outputs: each labelled document's class as `truth` and its cluster as `predicted`, for each `repeat`."""

    algorithm: str = "kmeans"
    starts: int = 10
    min_cluster_size: int = 10

    teaches = uses_protocol = False

    def __post_init__(self) -> None:
        check_choice("algorithm", self.algorithm, ("kmeans", "hdbscan"))
        check_count("starts", self.starts)
        check_count("min_cluster_size", self.min_cluster_size, 2)

    def splits(self, protocol: Splitter, labels: Labels, seed: int) -> list[Split]:
        return [Split(labels.documents, {"all": labels.labelled})]

    def run(self, given: Given, split: Split) -> dict[str, Outputs]:
        rows, labels = split.held_out["all"], given.labels
        X = given.features[rows]
        found = [self._hdbscan(X)] if self.algorithm == "hdbscan" else self._kmeans(X, len(labels.classes), given.seed)
        outputs = {"row": rows, "truth": labels.y[rows]} | (
            {} if labels.groups is None else {"group": labels.groups[rows]}
        )
        repeats = np.repeat(np.arange(len(found)), len(rows))
        outputs = {name: np.tile(own, len(found)) for name, own in outputs.items()}
        return {"all": outputs | {"predicted": np.concatenate(found) + 1, "repeat": repeats}}

    def _kmeans(self, X: Any, n_classes: int, seed: int) -> list[np.ndarray]:
        from sklearn.cluster import KMeans  # slow to import

        if sparse.issparse(X):
            X.indices, X.indptr = sparse.safely_cast_index_arrays(X)
        starts = np.random.RandomState(seed).randint(2**31 - 1, size=self.starts)
        return [KMeans(n_classes, n_init=1, random_state=start).fit_predict(X) for start in starts]

    def _hdbscan(self, X: Any) -> np.ndarray:
        from sklearn.cluster import HDBSCAN

        if sparse.issparse(X) and X.shape[0] > _MOST_FOR_SPARSE_HDBSCAN:
            raise ValueError(f"HDBSCAN takes at most {_MOST_FOR_SPARSE_HDBSCAN:,} unreduced documents.")
        if X.shape[0] < self.min_cluster_size:
            raise ValueError(f"task.min_cluster_size={self.min_cluster_size} exceeds the {X.shape[0]:,} documents.")
        return HDBSCAN(self.min_cluster_size, copy=True).fit_predict(X)
