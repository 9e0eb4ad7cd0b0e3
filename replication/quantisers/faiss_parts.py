"""Faiss's indexes and transforms, made from arrays. Faiss is an extra, so each function imports it."""

from typing import Any

import numpy as np


def product_index(codebooks: np.ndarray, metric: int) -> Any:
    """`codebooks` has the shape (bytes, 256, features per byte)."""
    import faiss

    n_bytes, _, width = codebooks.shape
    index = faiss.IndexPQ(n_bytes * width, n_bytes, 8, metric)
    faiss.copy_array_to_vector(codebooks.astype(np.float32).ravel(), index.pq.centroids)
    index.is_trained = True
    return index


def linear_transform(matrix: np.ndarray, offset: np.ndarray | None = None) -> Any:
    """From x to matrix @ x + offset."""
    import faiss

    transform = faiss.LinearTransform(matrix.shape[1], matrix.shape[0], offset is not None)
    faiss.copy_array_to_vector(matrix.astype(np.float32).ravel(), transform.A)
    if offset is not None:
        faiss.copy_array_to_vector(offset.astype(np.float32), transform.b)
    transform.is_trained = True
    transform.set_is_orthonormal()  # then Faiss can reconstruct vectors
    return transform


def rearrangement(width: int, columns: np.ndarray) -> Any:
    """Takes these columns of a vector, in this order. A column from `width` up is 0."""
    import faiss

    sources = np.where(columns < width, columns, -1).astype(np.int32)
    return faiss.RemapDimensionsTransform(width, len(sources), faiss.swig_ptr(sources))


def with_transforms(transforms: list[Any], index: Any) -> Any:
    """An index that applies the transforms, in order, to all that it stores and to each query."""
    import faiss

    if transforms:  # always a new one: an index that Faiss has read would free our transforms along with its own
        index = faiss.IndexPreTransform(index)
    for transform in reversed(transforms):
        index.prepend_transform(transform)
    return index
