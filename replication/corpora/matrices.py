"""Ready-made matrices with a row per document. Each reader returns the matrix and its labels, if it has any."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import mminfo, mmread
from sklearn.datasets import load_svmlight_file

from replication.corpora import files
from replication.corpora.corpus import listing
from replication.errors import InputError


def read_svmlight(path: Path) -> tuple[Any, Any]:
    with files.readable_as(path, "SVMlight"):
        return load_svmlight_file(io.BytesIO(files.read_text(path).encode()))


def read_matrix_market(path: Path) -> tuple[Any, Any]:
    text = files.read_text(path).rstrip() + "\n"
    with files.readable_as(path, "Matrix Market"):
        rows, columns, entries, *_ = mminfo(io.StringIO(text))
        _check_shape(path, (rows, columns))
        files.check_limit(path, entries, files.MAX_BYTES // 8, "entries")
        return mmread(io.StringIO(text), spmatrix=False), None


def read_npz(path: Path) -> tuple[Any, Any]:
    """A dense X, or a matrix as SciPy saves it, with y or labels beside it."""
    stream = files.read_zip(path, "npz")
    with files.readable_as(path, "an npz file of numbers and strings"), np.load(stream, allow_pickle=False) as members:
        labels = next((members[name] for name in ("y", "labels") if name in members), None)
        if "format" in members:
            _check_shape(path, tuple(members["shape"]))
            stream.seek(0)
            matrix = sparse.load_npz(stream)
            if hasattr(matrix, "check_format"):
                matrix.check_format()
            return matrix, labels
        if "X" not in members:
            raise InputError(f"{path} holds {listing(members.files)}. Name the matrix X and the labels y.")
        return members["X"], labels


READERS: dict[str, Callable[[Path], tuple[Any, Any]]] = {
    **dict.fromkeys((".svm", ".svmlight", ".libsvm"), read_svmlight),
    ".mtx": read_matrix_market,
    ".npz": read_npz,
}


def checked(matrix: Any, path: Path) -> sparse.csr_array:
    """The one form that all formats share, so that equal content has an equal digest."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(f"{path} must hold a two-dimensional matrix of real numbers.")
    _check_shape(path, matrix.shape)
    matrix = sparse.csr_array(matrix.astype(np.float64))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if not np.isfinite(matrix.data).all():
        row = np.searchsorted(matrix.indptr, np.isfinite(matrix.data).argmin(), side="right")
        raise InputError(f"{path}, row {row}: a value is missing or infinite. Fill it in or remove the row.")
    if not matrix.nnz:
        raise InputError(f"{path} holds no value other than zero.")
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)  # scikit-learn's trees need 32 bits
    return matrix


def _check_shape(path: Path, shape: tuple[int, ...]) -> None:
    files.check_limit(path, shape[0], files.MAX_ROWS, "rows")
    files.check_limit(path, shape[-1], files.MAX_COLUMNS, "columns")
