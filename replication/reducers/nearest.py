"""Each document's nearest anchors by cosine, in time linear in the documents."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

from replication.jit import kernel

_SAME = 1 - 1e-6  # from this cosine on, an anchor is the document itself, or a copy of it
_COSINES_AT_ONCE = 4_000_000


def nearest_anchors(rows: Any, anchors: Any, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices and cosines (rows, count), the nearest first. A place that no anchor fills has a cosine of 0.

    Both matrices have unit rows. Only a positive cosine counts, and a tie goes to the earlier anchor.
    """
    indices, cosines = np.zeros((rows.shape[0], count), np.int32), np.zeros((rows.shape[0], count))
    if sparse.issparse(anchors):
        by_term = sparse.csc_array(anchors)
        _search_sparse(*_arrays(sparse.csr_array(rows)), *_arrays(by_term), anchors.shape[0], indices, cosines)
    else:
        for batch in gen_batches(rows.shape[0], max(1, _COSINES_AT_ONCE // len(anchors))):
            block = rows[batch].toarray() if sparse.issparse(rows) else rows[batch]
            _search_dense(block @ anchors.T, indices[batch], cosines[batch])
    return indices, cosines


def _arrays(matrix: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data


@kernel()
def _search_sparse(
    row_starts: np.ndarray,
    terms: np.ndarray,
    weights: np.ndarray,
    term_starts: np.ndarray,
    holders: np.ndarray,
    holder_weights: np.ndarray,
    n_anchors: int,
    indices: np.ndarray,
    cosines: np.ndarray,
) -> None:
    totals = np.empty(n_anchors)
    for row in range(len(indices)):
        totals[:] = 0.0
        for entry in range(row_starts[row], row_starts[row + 1]):
            term, weight = terms[entry], weights[entry]
            for held in range(term_starts[term], term_starts[term + 1]):
                totals[holders[held]] += weight * holder_weights[held]
        _keep_largest(totals, indices[row], cosines[row])


@kernel()
def _search_dense(totals: np.ndarray, indices: np.ndarray, cosines: np.ndarray) -> None:
    for row in range(len(totals)):
        _keep_largest(totals[row], indices[row], cosines[row])


@kernel()
def _keep_largest(totals: np.ndarray, indices: np.ndarray, cosines: np.ndarray) -> None:
    last, least = len(cosines) - 1, 0.0
    for anchor in range(len(totals)):
        total = totals[anchor]
        if least < total < _SAME:
            place = last
            while place > 0 and cosines[place - 1] < total:
                indices[place], cosines[place] = indices[place - 1], cosines[place - 1]
                place -= 1
            indices[place], cosines[place] = anchor, total
            least = cosines[last]
