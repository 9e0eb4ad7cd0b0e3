"""Whether a user's matrix holds terms or vectors. From here on, terms are a sparse matrix and vectors an array."""

import numpy as np
from scipy import sparse

from replication.corpora.corpus import Vectors, listing, row_blocks
from replication.corpora.formats.matrix import Numbers, checked
from replication.errors import Flaw, InputError
from replication.features.rows import is_mostly_filled
from replication.features.scaling import MAX_DENSE_ENTRIES
from replication.wording import as_override, some_lines

TERMS, VECTORS = KINDS = ("terms", "vectors")
_CHOOSE = f"Set dataset.matrix={TERMS} for term counts, or dataset.matrix={VECTORS} for embeddings."
_UNPACK = "If they are packed bits, save np.unpackbits(X.astype('uint8'), axis=1).astype('int8') * 2 - 1, and use that."
_UNPACK_WORDS = _UNPACK.replace("X.astype('uint8')", "X.view('uint8')")


def of_its_kind(numbers: Numbers, stated: str | None, notes: list[str], is_file: bool) -> Vectors:
    if stated not in (None, *KINDS):
        raise InputError(f"dataset.matrix must be {TERMS} or {VECTORS}; got {stated!r}.")
    matrix = as_kind(numbers.values, stated or _kind(numbers.values, notes))
    if isinstance(matrix, np.ndarray) and matrix.dtype.kind == "f" and not (stated or numbers.are_stated):
        notes += _whole_columns(matrix, numbers.names, is_file)
    return matrix


def _whole_columns(matrix: np.ndarray, names: list[str] | None, is_file: bool) -> list[str]:
    """An id or a year among the coordinates would decide every distance."""
    is_whole = np.ones(matrix.shape[1], bool)
    for rows in row_blocks(matrix):
        is_whole[is_whole] = ~(matrix[rows][:, is_whole] % 1).any(axis=0)
    whole = [j for j in np.flatnonzero(is_whole).tolist() if matrix[:, j].any()]
    if not whole or is_whole.all():
        return []
    shown = listing([names[j] for j in whole]) if names else f"{some_lines([j + 1 for j in whole])} (counting from 1)"
    remedy = "Remove them from the matrix."
    if names and is_file:
        remedy = f"Leave them out, as with {as_override('dataset.ignore', [names[j] for j in whole[:12]])}."
    note = f"These columns hold only whole numbers, beside columns of fractions: {shown}. They may be ids or labels."
    return [Flaw(note, f"{remedy} If they are coordinates, set dataset.matrix={VECTORS}.")]


def as_kind(matrix: Vectors, kind: str) -> Vectors:
    if isinstance(matrix, np.ndarray):
        return matrix if kind == VECTORS else checked(sparse.csr_array(matrix.astype(np.float64)), "The matrix")
    if kind == TERMS:
        return matrix
    if matrix.shape[0] * matrix.shape[1] > max(MAX_DENSE_ENTRIES, matrix.nnz):
        raise InputError(f"The matrix is too large to be read as vectors. Set dataset.matrix={TERMS}.")
    return matrix.toarray()


def kind_of(matrix: Vectors) -> str:
    return VECTORS if isinstance(matrix, np.ndarray) else TERMS


def _kind(matrix: Vectors, notes: list[str]) -> str:
    """By how it is stored, and by its values. Many zeros never make an array terms: ReLU features are half zeros."""
    if not isinstance(matrix, np.ndarray):
        # Some programs write only sparse formats, such as SVMlight, even for vectors.
        is_full = matrix.nnz == matrix.shape[0] * matrix.shape[1]
        return VECTORS if is_full or (matrix.data.min() < 0 and is_mostly_filled(matrix)) else TERMS
    if matrix.dtype.kind == "f" and any((matrix[rows] % 1).any() for rows in row_blocks(matrix)):
        return VECTORS
    low, high = int(matrix.min()), int(matrix.max())
    fits_a_byte = (low >= 0 and high <= 255) or (low >= -128 and high <= 127)
    if fits_a_byte and high - low > 127:
        notes.append(Flaw(f"The matrix holds bytes, from {low} to {high}.", f"{_CHOOSE} {_UNPACK}"))
    elif matrix.dtype.kind in "iu" and max(high, -low) >= 2**30:
        notes.append(Flaw(f"The matrix holds huge whole numbers, up to {high}.", f"{_CHOOSE} {_UNPACK_WORDS}"))
    elif low >= 0:
        text = "The matrix holds whole numbers from 0 up, as term counts do."
        notes.append(Flaw(text, _CHOOSE, with_labels=False))
    return TERMS if low >= 0 else VECTORS
