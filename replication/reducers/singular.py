"""Leading singular values and vectors of a matrix that is only ever multiplied."""

from typing import Any

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, aslinearoperator, svds
from sklearn.utils import check_random_state, gen_batches

from replication.reducers.block_lanczos import gram_operator, leading_eigenvectors

_SMALL_SIDE, _WIDEST_EMBEDDING = 200, 4096
_TOLERANCE = 1e-7


class LessRankOne(LinearOperator):
    """X − left·rightᵀ, without forming it."""

    def __init__(self, X: Any, left: np.ndarray, right: np.ndarray) -> None:
        super().__init__(np.float64, X.shape)
        self.X, self.left, self.right = X, left, right

    def _matmat(self, vectors: np.ndarray) -> np.ndarray:
        product = self.X @ vectors
        if self.left.any():
            product -= np.multiply.outer(self.left, self.right @ vectors)
        return product

    _matvec = _matmat

    def _adjoint(self) -> "LessRankOne":
        return LessRankOne(self.X.T, self.right, self.left)

    def _rmatvec(self, vector: np.ndarray) -> np.ndarray:
        return self.H @ vector


def top_singular(matrix: Any, k: int, random_state: Any, residual: float = 1e-11) -> tuple[np.ndarray, np.ndarray]:
    """The k largest singular values, descending, and their right vectors (k, columns), with fixed signs.

    A vector's error is in proportion to `residual`, and a value's to its square.
    """
    if not isinstance(matrix, LessRankOne):
        matrix = LessRankOne(matrix, *map(np.zeros, matrix.shape))
    if min(matrix.shape) <= max(_SMALL_SIDE, 2 * k):
        values, vectors = _by_gram_matrix(matrix, k)
    else:
        seed = check_random_state(random_state).randint(2**31 - 1)
        values, vectors = _by_blocks(matrix, k, seed, residual) or _with_repeats(matrix, k, seed)
    order = np.argsort(-values, kind="stable")
    return values[order], with_fixed_signs(vectors[order])


def of_dense_rows(matrix: Any, k: int) -> tuple[np.ndarray, np.ndarray] | None:
    """As `top_singular`, by a quicker way for embeddings: a dense matrix with at least as many rows as columns.

    None for any other matrix, and for one whose k-th value is too small to survive being squared.
    """
    X = matrix.X if isinstance(matrix, LessRankOne) else matrix
    if not (isinstance(X, np.ndarray) and X.shape[1] <= min(len(X), _WIDEST_EMBEDDING)):
        return None
    if isinstance(matrix, LessRankOne):
        X = X - np.multiply.outer(matrix.left, matrix.right)
    squares, vectors = linalg.eigh(X.T @ X, driver="evd")
    squares, vectors = squares[::-1][:k], vectors[:, ::-1][:, :k].T
    return (np.sqrt(squares), with_fixed_signs(vectors)) if squares[-1] > _TOLERANCE * squares[0] else None


def with_fixed_signs(vectors: np.ndarray) -> np.ndarray:
    """Each row with its largest entry positive, since a solver may return either sign."""
    return vectors * np.sign(vectors[np.arange(len(vectors)), np.abs(vectors).argmax(axis=1)])[:, None]


def _by_blocks(matrix: LessRankOne, k: int, seed: int, residual: float) -> tuple[np.ndarray, np.ndarray] | None:
    """The quick way, on the shorter side. It declines the matrices that need a careful one."""
    is_wide = matrix.shape[0] < matrix.shape[1]
    tall = matrix.H if is_wide else matrix
    vectors = leading_eigenvectors(gram_operator(tall.X, tall.left, tall.right), tall.shape[1], k, seed, residual)
    if vectors is None:
        return None
    images = tall @ vectors.T
    values = np.sqrt(np.einsum("ij,ij->j", images, images))
    return values, (images / values).T if is_wide else vectors


def _with_repeats(operator: LinearOperator, k: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Lanczos can find a repeated value once only, so look for larger values in what it has left."""
    values, vectors = _by_lanczos(operator, k, seed)
    while values.min() > _TOLERANCE * values.max():
        seed += 1
        rest = operator - operator @ aslinearoperator(vectors.T) @ aslinearoperator(vectors)
        # Where nothing but rounding is left, ARPACK has nothing to work on.
        if np.linalg.norm(rest @ _probe(operator, seed)) <= _TOLERANCE * values.max():
            break
        if svds(rest, 1, tol=0.03, rng=seed, return_singular_vectors=False)[0] <= values.min() * (1 + _TOLERANCE):
            break
        more, others = _by_lanczos(rest, k, seed)
        values, vectors = np.concatenate([values, more]), np.vstack([vectors, others])
        largest = np.argsort(-values)[:k]
        values, vectors = values[largest], vectors[largest]
    return values, vectors


def _probe(operator: LinearOperator, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal(operator.shape[1])


def _by_lanczos(operator: LinearOperator, k: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    # PROPACK is the faster, but on a matrix of low rank it fails or returns the same vector twice.
    try:
        _, values, vectors = svds(
            operator, k, solver="propack", rng=seed, maxiter=max(10 * k, 300), return_singular_vectors="vh"
        )
        orthonormal = np.abs(vectors @ vectors.T - np.eye(k)).max() < _TOLERANCE
        lengths = np.linalg.norm(operator @ vectors.T, axis=0)
        if orthonormal and np.abs(lengths - values).max() < _TOLERANCE * values.max():
            return values, vectors
    except linalg.LinAlgError:
        pass
    if not (operator @ _probe(operator, seed)).any():
        return np.zeros(k), np.eye(k, operator.shape[1])  # ARPACK refuses the zero matrix
    return svds(operator, k, solver="arpack", rng=seed, return_singular_vectors="vh")[1:]


def _by_gram_matrix(operator: LinearOperator, k: int) -> tuple[np.ndarray, np.ndarray]:
    wide = operator.shape[0] < operator.shape[1]
    tall = operator.H if wide else operator
    side = tall.shape[1]
    identity = np.eye(side)
    gram = np.hstack([tall.H @ (tall @ identity[:, batch]) for batch in gen_batches(side, 32)])
    basis = linalg.eigh(gram)[1][:, side - k :]
    # The Gram matrix squares the condition number, so the values come from the projected matrix.
    left, values, rotation = linalg.svd(tall @ basis, full_matrices=False)
    return values, left.T if wide else rotation @ basis.T
