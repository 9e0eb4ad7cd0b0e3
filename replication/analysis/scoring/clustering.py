"""The metrics of clustering. A `HeldOut` has each document's cluster in the place of its predicted class."""

import numpy as np
from scipy.special import entr

from replication.analysis.scoring.classification import HeldOut, Value
from replication.tasks.cluster import UNCLUSTERED


def v_measure(held: HeldOut) -> Value:
    """The mutual information of classes and clusters, over the mean of their entropies (Rosenberg and Hirschberg).

    The documents that HDBSCAN leaves out count as one more cluster.
    """
    classes, clusters = held.predictions.truth.astype(np.int64), held.predictions.predicted.astype(np.int64)
    of_both = _entropy(held, classes * (clusters.max() + 1) + clusters)
    apart = _entropy(held, classes) + _entropy(held, clusters)
    return np.clip(2 - 2 * np.where(apart > 0, of_both, 0.5) / np.where(apart > 0, apart, 1), 0, 1)


def unclustered(held: HeldOut) -> Value:
    counts = held.count(held.rows, held.predictions.predicted == UNCLUSTERED, 2)
    return counts[1] / counts.sum(axis=0)


def _entropy(held: HeldOut, values: np.ndarray) -> np.ndarray:
    distinct, bins = np.unique(values, return_inverse=True)
    counts = held.count(held.rows, bins, len(distinct))
    return entr(counts / counts.sum(axis=0)).sum(axis=0)
