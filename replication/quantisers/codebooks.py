"""Finding each row's nearest centroid, and moving centroids by k-means. Made for few columns and many rows."""

import numpy as np

_ROWS_AT_ONCE = 512  # so that their distances stay in the processor's cache


def nearest_centroids(rows: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """Of at most 256 centroids."""
    scale = np.abs(centroids).max() or 1  # or the squares could leave the range of single precision
    centroids = centroids / scale
    # With a column of ones, one product gives the squared distance less the row's own squared length.
    factors = np.vstack([-2 * centroids.T, (centroids**2).sum(axis=1)]).astype(np.float32)
    extended = np.ones((len(rows), len(factors)), np.float32)
    np.divide(rows, scale, out=extended[:, :-1])
    found = np.empty(len(rows), np.uint8)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        found[start : start + _ROWS_AT_ONCE] = (extended[start : start + _ROWS_AT_ONCE] @ factors).argmin(axis=1)
    return found


def refined(centroids: np.ndarray, rows: np.ndarray, steps: int) -> np.ndarray:
    """After so many steps of k-means. A centroid that is nearest to no row stays, because a new row may need it."""
    centroids = centroids.astype(np.float32)
    for _ in range(steps):
        nearest = nearest_centroids(rows, centroids)
        counts = np.bincount(nearest, minlength=len(centroids))[:, None]
        sums = np.column_stack([np.bincount(nearest, column, len(centroids)) for column in rows.T])
        np.divide(sums, counts, out=centroids, where=counts > 0)
    return centroids
