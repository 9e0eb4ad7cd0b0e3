"""The spherical k-means iteration, soft or hard, on sparse unit rows."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from replication.reducers.spherical_kernels import accumulate, assign

DISTINCT_BELOW_COSINE = 0.999
# The blocks are the same for any number of threads, and so is the order of every sum.
_BLOCKS = 8


@dataclass
class Solution:
    prototypes: np.ndarray  # (k, terms), unit rows
    objective: float
    n_iter: int
    converged: bool


def unit_rows(X: Any) -> sparse.csr_array:
    """A sparse copy whose rows have unit length, or no entry at all."""
    X = sparse.csr_array(X, dtype=np.float64, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    return normalize(X, copy=False)


def has_terms(X: sparse.csr_array) -> np.ndarray:
    return np.diff(X.indptr) > 0


def random_documents(X: sparse.csr_array, k: int, random_state: np.random.RandomState) -> np.ndarray:
    if X.shape[0] < k:
        raise ValueError(f"n_components={k} needs as many non-empty documents; got n_samples={X.shape[0]}.")
    return X[random_state.choice(X.shape[0], k, replace=False)].toarray()


def memberships(X: sparse.csr_array, prototypes: np.ndarray, fuzzifier: float) -> np.ndarray:
    """(n, k) memberships of unit rows. An empty row is equally far from all prototypes, so it gets 1/k."""
    n, k = X.shape[0], len(prototypes)
    out = np.empty((n, k))
    assign(*_arrays(X), np.ascontiguousarray(prototypes.T), np.ones(k), float(fuzzifier), False, out, 0, n)
    return out


def count_distinct(prototypes: np.ndarray) -> int:
    """How many prototypes remain when each one that is close to an earlier survivor is dropped."""
    close = prototypes @ prototypes.T >= DISTINCT_BELOW_COSINE
    kept: list[int] = []
    for j in range(len(prototypes)):
        if not close[j, kept].any():
            kept.append(j)
    return len(kept)


def iterate(
    X: sparse.csr_array,
    start: np.ndarray,
    fuzzifier: float,
    max_iter: int,
    tol: float,
    relative: bool = True,
    threads: int = 1,
) -> Solution:
    """Alternate memberships and prototypes, for non-empty unit rows X. A fuzzifier of 1 is hard k-means."""
    by_row, by_term = _arrays(X), _arrays(X.tocsc())
    sums, scale = np.array(start.T, order="C"), np.ones(len(start))
    next_sums, weights = np.empty_like(sums), np.empty((X.shape[0], len(start)))
    row_blocks, term_blocks = _blocks(by_row[0]), _blocks(by_term[0])
    previous = np.inf
    with ThreadPoolExecutor(threads) as pool:
        spread: Callable[..., Any] = pool.map if threads > 1 else map
        for n_iter in range(1, max_iter + 1):
            weigh = partial(assign, *by_row, sums, scale, float(fuzzifier), True, weights)
            mass = sum(spread(weigh, *row_blocks))
            lengths = np.sqrt(sum(spread(partial(accumulate, *by_term, weights, next_sums), *term_blocks)))
            objective = float(mass - lengths.sum())
            converged = abs(previous - objective) < (tol * (abs(previous) + tol) if relative and tol else tol)
            if converged or n_iter == max_iter:
                break
            deserted = lengths == 0  # such a prototype stays where it was
            next_sums[:, deserted] = sums[:, deserted]
            scale = np.divide(1, lengths, out=scale, where=~deserted)
            sums, next_sums, previous = next_sums, sums, objective
    sums *= scale
    return Solution(sums.T, objective, n_iter, converged)


def _arrays(X: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # One signature to compile, and unsigned indices need no wrap-around test.
    return X.indptr.astype(np.int64), X.indices.astype(np.uint32), X.data


def _blocks(indptr: np.ndarray) -> tuple[tuple[int, ...], ...]:
    """Starts and stops of row ranges of about equal work."""
    work = indptr + 4 * np.arange(len(indptr))
    edges = np.searchsorted(work, np.linspace(0, work[-1], _BLOCKS + 1)).tolist()
    return tuple(zip(*pairwise(edges), strict=True))
