"""Telling which rows of a matrix are equal."""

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
