"""Checking a ready-made matrix, which has a row per document."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from replication.errors import InputError
from replication.io import files


def checked(matrix: Any, origin: Path | str) -> sparse.csr_array:
    """The one form that all formats share, so that equal content has an equal digest."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(f"{origin} must hold a two-dimensional matrix of real numbers.")
    check_shape(origin, matrix.shape)
    matrix = sparse.csr_array(matrix.astype(np.float64))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if not np.isfinite(matrix.data).all():
        row = np.searchsorted(matrix.indptr, np.isfinite(matrix.data).argmin(), side="right")
        raise InputError(f"{origin}, row {row}: a value is missing or infinite. Fill it in or remove the row.")
    if not matrix.nnz:
        raise InputError(f"{origin} holds no value other than zero.")
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)  # scikit-learn's trees need 32 bits
    return matrix


def check_shape(origin: Path | str, shape: tuple[int, ...]) -> None:
    files.check_limit(origin, shape[0], files.MAX_ROWS, "rows")
    files.check_limit(origin, shape[-1], files.MAX_COLUMNS, "columns")
