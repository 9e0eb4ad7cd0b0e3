"""Telling which rows of a matrix are equal, and how full they are."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse


def row_contents(matrix: sparse.csr_array | np.ndarray) -> Iterator[bytes]:
    """Equal for equal rows of a matrix in canonical form, and empty for an empty row."""
    if isinstance(matrix, np.ndarray):
        yield from ((row + 0).tobytes() if row.any() else b"" for row in matrix)  # adding 0 turns −0 into 0
        return
    for span in map(slice, matrix.indptr[:-1], matrix.indptr[1:]):
        yield matrix.indices[span].tobytes() + matrix.data[span].tobytes()


def first_equal(contents: Iterable[bytes], empty: int | None = None) -> np.ndarray:
    """For each content, the position of the first that equals it. `empty`, if given, stands for the empty ones."""
    first = {} if empty is None else {b"": empty}
    return np.array([first.setdefault(content, row) for row, content in enumerate(contents)])


def is_mostly_filled(matrix: sparse.csr_array | np.ndarray) -> bool:
    """Whether arithmetic is quicker on its dense form."""
    filled = np.count_nonzero(matrix) if isinstance(matrix, np.ndarray) else matrix.nnz
    return filled > matrix.shape[0] * matrix.shape[1] / 2
