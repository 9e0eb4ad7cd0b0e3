"""The leading singular vectors of a well-conditioned matrix, by block Lanczos on its Gram matrix."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.utils import gen_batches

from replication.reducers.block_kernels import BLOCK, add_product, add_transposed_product, gram_product, project_out

_CONDITION = 1e7  # of the Gram matrix, which squares the matrix's own
_SAME = 1e-6  # eigenvalues so close count as one that is repeated

Product = Callable[[np.ndarray], np.ndarray]


def gram_operator(X: Any, left: np.ndarray, right: np.ndarray) -> Product:
    """Multiplication of a block (columns, BLOCK) by AᵀA, for A = X − left·rightᵀ."""

    def dense(block: np.ndarray) -> np.ndarray:
        z = X @ block - np.outer(left, right @ block)
        return np.ascontiguousarray(X.T @ z - np.outer(right, left @ z))

    if not sparse.issparse(X):
        return dense
    arrays, is_shifted = _arrays(X), left.any()

    def fused(block: np.ndarray) -> np.ndarray:
        out = _zero_block(len(block))
        along_left = gram_product(*arrays, left, (right @ block)[None], block, out)
        if is_shifted:
            out -= right[:, None] * along_left
        return out

    return fused


def multiplications(X: Any) -> tuple[Product, Product]:
    """By X and by Xᵀ. They take any operand, and are quicker than SciPy's on a block."""
    arrays = _arrays(X) if sparse.issparse(X) else None

    def multiply(matrix: Any, add: Callable[..., None], operand: np.ndarray) -> np.ndarray:
        if arrays is None or operand.shape[1:] != (BLOCK,):
            return matrix @ operand
        out = _zero_block(matrix.shape[0])
        add(*arrays, np.ascontiguousarray(operand, np.float64), out)
        return out

    return partial(multiply, X, add_product), partial(multiply, X.T, add_transposed_product)


def leading_eigenvectors(product: Product, size: int, k: int, seed: int, residual: float) -> np.ndarray | None:
    """Rows (k, size) whose residuals are below `residual` times the k-th value, or None where it could go wrong.

    That is on a matrix of low rank or with tiny values, and on a value that is repeated as often as a block is wide,
    since a block finds no more copies than that.
    """
    most = min(size - BLOCK, max(8 * k, 800))
    basis, projected = [_zero_block(size)], np.zeros((most, most))
    basis[0][:] = np.linalg.qr(np.random.default_rng(seed).standard_normal((size, BLOCK)))[0]
    next_check, earlier = 3.0 * k + 10 * BLOCK, None
    for end in range(BLOCK, most + 1, BLOCK):
        block, newest = product(basis[-1]), slice(end - BLOCK, end)
        weights = np.zeros((len(basis), BLOCK, BLOCK))
        # In exact arithmetic the last two would do. Rounding brings converged directions back.
        for index in (*range(len(basis))[-2:], *range(len(basis))):
            project_out(block, basis[index], weights[index])
        projected[newest, :end] = weights.reshape(end, BLOCK).T
        if (step := _orthonormalise(block, projected[:end].diagonal().max())) is None:
            return None
        basis.append(block)
        if end < next_check and end + BLOCK <= most:
            continue
        values, vectors = linalg.eigh(projected[:end, :end], driver="evd")
        values, vectors = values[-k:], vectors[:, -k:]
        if values[0] * _CONDITION < values[-1]:
            return None
        excess = np.log(np.linalg.norm(step.T @ vectors[newest], axis=0).max() / (residual * values[0]) + 1e-300)
        if excess <= 0:
            is_repeated = values[BLOCK - 1 :] < (1 + _SAME) * values[: max(k - BLOCK + 1, 0)]
            return None if is_repeated.any() else _combined(basis[:-1], vectors).T
        next_check, earlier = _next_check(end, excess, earlier), (end, excess)
    return None


def _orthonormalise(block: np.ndarray, scale: float) -> np.ndarray | None:
    """In place, by Cholesky twice. The old block is the new times Lᵀ. Returns L, or None for dependent columns."""
    factor = np.eye(BLOCK)
    for least in (scale / _CONDITION, 0):
        gram = block.T @ block
        extremes = np.linalg.eigvalsh(gram)[[0, -1]]
        if extremes[0] <= max(least**2, 1e-12 * extremes[1]):
            return None
        lower = np.linalg.cholesky(gram)
        block[:] = block @ np.linalg.inv(lower).T
        factor = factor @ lower
    return factor


def _next_check(end: int, excess: float, earlier: tuple[int, float] | None) -> float:
    """A check costs several steps, so aim at where the residuals, falling as they have, will be small enough."""
    furthest = max(end / 4, 2 * BLOCK)
    if earlier is None or earlier[1] <= excess:
        return end + furthest
    return end + min(0.7 * excess * (end - earlier[0]) / (earlier[1] - excess), furthest)


def _combined(basis: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """A few blocks at a time, so that the basis is not held twice."""
    total = np.zeros((len(basis[0]), weights.shape[1]))
    for part in gen_batches(len(basis), 16):
        total += np.hstack(basis[part]) @ weights[BLOCK * part.start : BLOCK * part.stop]
    return total


def _arrays(X: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    X = sparse.csr_array(X)
    return X.indptr.astype(np.int64), X.indices.astype(np.uint32), X.data.astype(np.float64, copy=False)


def _zero_block(rows: int) -> np.ndarray:
    """With each row in one cache line."""
    memory = np.zeros((rows + 1) * BLOCK)
    offset = -memory.ctypes.data % 64 // 8
    return memory[offset : offset + rows * BLOCK].reshape(rows, BLOCK)
