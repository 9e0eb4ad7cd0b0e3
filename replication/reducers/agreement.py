"""The directions on which linked documents agree."""

from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from replication.reducers.block_lanczos import Product, leading_eigenvectors, multiplications
from replication.reducers.singular import top_singular, with_fixed_signs

OWN_LINK = 1e-3  # of each document to itself: where no neighbours agree, the axes become principal components
_SMALL_SIDE = 200
_RESIDUAL = 1e-5
_LARGEST_DIRECT_SIDE = 5000
_FLAT = 1e-4  # of the largest coordinates; the solver's error stays below it


def agreement_axes(X: Any, links: sparse.csr_array, k: int, seed: int) -> np.ndarray:
    """The leading eigenvectors (k, columns) of Xᵀ (A − d dᵀ / Σd) X, which is never formed.

    A is the symmetric part of `links` (rows, rows), plus `OWN_LINK` on the diagonal, and d holds its row sums. Taking
    d dᵀ away centres the documents. An axis on which all rows have the same coordinate is left out: it does not tell
    them apart, and new rows would be far out on it. Where that leaves fewer than k axes, the last are zero.
    """
    degrees = (links.sum(axis=0) + links.sum(axis=1)) / 2 + OWN_LINK
    to_documents, to_terms = multiplications(X)
    along_links, against_links = multiplications(links)

    def product(block: np.ndarray) -> np.ndarray:
        scores = to_documents(block)
        linked = (along_links(scores) + against_links(scores)) / 2 + OWN_LINK * scores
        return np.ascontiguousarray(to_terms(linked - np.multiply.outer(degrees, degrees @ scores / degrees.sum())))

    size = X.shape[1]
    if min(X.shape) <= max(_SMALL_SIDE, 4 * k):
        return _within_row_space(X, product, k, seed)
    if (found := leading_eigenvectors(product, size, k, seed, _RESIDUAL)) is not None:
        axes = found[::-1]
    else:
        start = np.random.default_rng(seed).standard_normal(size)
        axes = eigsh(LinearOperator((size, size), product, dtype=np.float64), k, which="LA", v0=start)[1].T[::-1]
    if (varies := _varies(X, axes)).all() or min(X.shape) > _LARGEST_DIRECT_SIDE:
        return _padded(axes[varies], k)
    return _within_row_space(X, product, k, seed)


def _within_row_space(X: Any, product: Product, k: int, seed: int) -> np.ndarray:
    """Few documents may agree on fewer than k axes. Those on which they disagree then beat those that none has."""
    values, basis = top_singular(X, min(X.shape), seed)
    basis = basis[values > 1e-7 * values[0]]
    if not len(basis):
        return _padded(basis, k)
    axes = linalg.eigh(basis @ product(basis.T))[1].T[::-1][: k + 1] @ basis  # only one axis can be constant here
    return _padded(axes[_varies(X, axes)][:k], k)


def _varies(X: Any, axes: np.ndarray) -> np.ndarray:
    coordinates = X @ axes.T
    return coordinates.std(axis=0) > _FLAT * np.sqrt((coordinates**2).mean(axis=0)).max()


def _padded(axes: np.ndarray, k: int) -> np.ndarray:
    return np.vstack([with_fixed_signs(axes), np.zeros((k - len(axes), axes.shape[1]))])
