"""Indices for choosing the number of fuzzy clusters, under the cosine distance, with no n × n matrix."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import normalize

from replication.reducers.spherical import has_terms, unit_rows


def fuzzy_silhouette(X: Any, memberships: np.ndarray) -> float:
    """Campello and Hruschka's index; higher is better.

    It is the silhouette of each document in its top cluster, weighted by the gap between its two largest
    memberships. NaN if all documents have the same top cluster.
    """
    X, memberships = _non_empty(X, memberships)
    rows = np.arange(X.shape[0])
    _, own, sizes = np.unique(memberships.argmax(axis=1), return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return float("nan")
    sums = (sparse.csr_array((np.ones(len(own)), (own, rows))) @ X).toarray()
    # The distances to a cluster's documents add up to its size less the product with their sum.
    totals = np.maximum(sizes - X @ sums.T, 0)
    within = totals[rows, own] / np.maximum(sizes[own] - 1, 1)
    totals[rows, own] = np.inf
    between = (totals / sizes).min(axis=1)
    larger = np.maximum(within, between)
    widths = np.divide(between - within, larger, out=np.zeros(len(own)), where=(sizes[own] > 1) & (larger > 0))
    second, first = np.partition(memberships, -2, axis=1)[:, -2:].T
    return float(np.average(widths, weights=first - second)) if (first > second).any() else float("nan")


def xie_beni(X: Any, memberships: np.ndarray, prototypes: np.ndarray, fuzzifier: float = 2.0) -> float:
    """Σ u^m d over n times the least distance between prototypes; lower is better, inf if two coincide."""
    X, memberships = _non_empty(X, memberships)
    if len(prototypes) < 2:
        return float("nan")
    prototypes = normalize(prototypes)
    compactness = np.sum(memberships**fuzzifier * np.maximum(1 - X @ prototypes.T, 0))
    # 1 - cos is half the squared distance, which centring keeps accurate for merged prototypes.
    gaps = euclidean_distances(prototypes - prototypes.mean(axis=0), squared=True) / 2
    separation = gaps[np.triu_indices(len(gaps), 1)].min()
    return float(compactness / (X.shape[0] * separation)) if separation > 0 else float("inf")


def partition_coefficient(memberships: np.ndarray) -> float:
    """The mean of Σ_j u²: 1 for a crisp partition, 1/k for a uniform one."""
    return float(np.square(memberships).sum(axis=1).mean())


def effective_rank(features: np.ndarray) -> float:
    """The exponential of the entropy of the centred matrix's normalised singular values."""
    centred = features - features.mean(axis=0)
    values = np.sqrt(np.maximum(np.linalg.eigvalsh(centred.T @ centred), 0))
    shares = values[values > 0] / (values.sum() or 1)
    return float(np.exp(-shares @ np.log(shares))) if len(shares) else 0.0


def _non_empty(X: Any, memberships: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    X, memberships = unit_rows(X), np.asarray(memberships)
    if memberships.ndim != 2 or len(memberships) != X.shape[0]:
        raise ValueError(f"memberships needs a row for each of {X.shape[0]} documents; got {memberships.shape}.")
    kept = has_terms(X)
    return X[kept], memberships[kept]


def count_stuck(memberships: np.ndarray, fuzzifier: float) -> int:
    """How many prototypes are nearly a copy of one document: it outweighs all others together in their sums."""
    weights = memberships**fuzzifier
    return int(np.count_nonzero(2 * weights.max(axis=0) > weights.sum(axis=0)))
