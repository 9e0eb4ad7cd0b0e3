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


def agreement_axes(X: Any, links: sparse.csr_array, k: int, seed: int) -> np.ndarray:
    """The leading eigenvectors (k, columns) of Xᵀ (A − d dᵀ / Σd) X, which is never formed.

    A is the symmetric part of `links` (rows, rows), plus `OWN_LINK` on the diagonal, and d holds its row sums. Taking
    d dᵀ away centres the documents. Past the rank of X the axes are zero.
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
        axes = _within_row_space(X, product, k, seed)
    elif (found := leading_eigenvectors(product, size, k, seed, _RESIDUAL)) is not None:
        axes = found[::-1]
    else:
        start = np.random.default_rng(seed).standard_normal(size)
        axes = eigsh(LinearOperator((size, size), product, dtype=np.float64), k, which="LA", v0=start)[1].T[::-1]
    return with_fixed_signs(axes)


def _within_row_space(X: Any, product: Product, k: int, seed: int) -> np.ndarray:
    """Few documents may agree on fewer than k axes. Those on which they disagree then beat those that none has."""
    values, basis = top_singular(X, min(X.shape), seed)
    basis = basis[values > 1e-7 * values[0]]
    axes = np.zeros((k, X.shape[1]))
    if len(basis):
        rotation = linalg.eigh(basis @ product(basis.T))[1]
        axes[: len(basis)] = rotation.T[::-1][:k] @ basis
    return axes
