"""Checks on a user's matrix, which has a row per document."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from replication.corpora.corpus import Layout, Vectors, listing, row_blocks
from replication.corpora.formats.table import Numbers, Table, as_text
from replication.errors import InputError
from replication.io import files
from replication.wording import counted


def checked(matrix: Any, origin: Path | str) -> Vectors:
    """Validate the matrix. A dense one stays as it is, and any other gets one canonical form."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(f"{origin} must hold a two-dimensional matrix of real numbers.")
    check_shape(origin, matrix.shape)
    if not sparse.issparse(matrix):
        check_finite(matrix := np.asarray(matrix), origin)
        if not any(matrix[rows].any() for rows in row_blocks(matrix)):
            raise InputError(f"{origin} holds no value other than zero.")
        is_usual = matrix.dtype.isnative and matrix.dtype.itemsize <= 8
        return matrix if is_usual else matrix.astype(f"{matrix.dtype.kind}{min(matrix.dtype.itemsize, 8)}")
    matrix = sparse.csr_array(matrix.astype(np.float64))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if not np.isfinite(matrix.data).all():
        row = np.searchsorted(matrix.indptr, np.isfinite(matrix.data).argmin(), side="right")
        raise _not_finite(origin, int(row))
    if not matrix.nnz:
        raise InputError(f"{origin} holds no value other than zero.")
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)  # scikit-learn's trees need 32 bits
    return matrix


def check_finite(matrix: np.ndarray, origin: Path | str) -> None:
    """It goes by blocks, since the matrix may be larger than the memory."""
    for rows in row_blocks(matrix) if matrix.dtype.kind == "f" else ():
        if not (is_finite := np.isfinite(matrix[rows])).all():
            raise _not_finite(origin, rows.start + int(is_finite.all(axis=1).argmin()) + 1)


def _not_finite(origin: Path | str, row: int) -> InputError:
    return InputError(f"{origin}, row {row}: a value is missing or infinite. Fill it in or remove the row.")


def stacked(parts: list[Vectors]) -> Vectors:
    if len(parts) == 1:
        return parts[0]
    if all(isinstance(part, np.ndarray) for part in parts):
        if not any(getattr(part, "filename", None) for part in parts):
            return np.vstack(parts)
        shape = (sum(part.shape[0] for part in parts), parts[0].shape[1])
        with tempfile.TemporaryFile() as file:  # memory-mapped parts may not fit in memory
            return np.concatenate(parts, out=np.memmap(file, np.result_type(*parts), "w+", shape=shape))
    return sparse.vstack([sparse.csr_array(part.astype(np.float64)) for part in parts], "csr")


def check_shape(origin: Path | str, shape: tuple[int, ...]) -> None:
    files.check_limit(origin, shape[0], files.MAX_ROWS, "rows")
    files.check_limit(origin, shape[-1], files.MAX_COLUMNS, "columns")


def as_table(matrix: Any, labels: Any, path: Path) -> Table:
    """`labels` are those that the file stores, if any."""
    table = Table([], [], Numbers(checked(matrix, path)))
    if labels is not None:
        table.cells["label"] = label_names(labels)
        check_label_count(path, matrix.shape, len(table.cells["label"]))
    return table


def label_names(labels: np.ndarray) -> list[str]:
    has_column_per_class = labels.ndim == 2 and min(labels.shape) > 1 and np.isin(labels, (-1, 0, 1)).all()
    if has_column_per_class:
        return as_text((1 + np.flatnonzero(row == 1)).tolist() for row in labels)
    return as_text(np.ravel(labels).tolist())


def check_label_count(
    path: Path, shape: tuple[int, ...], labels: int, has_header_key: bool = False, kind: str = "label"
) -> None:
    if labels != shape[0]:
        advice = f"Give one {kind} per row, with no header."
        if has_header_key and abs(labels - shape[0]) == 1:
            advice += (
                f" If the first row of {path.name} was misread, set dataset.header={str(labels < shape[0]).lower()}."
            )
        elif shape[1:] == (labels,):
            advice = f"It has as many columns as {kind}s: transpose it, so that each document is a row."
        raise InputError(f"{path} has {counted(shape[0], 'row')} for {counted(labels, kind)}. {advice}")


def aligned(numbers: Numbers, path: Path | str, layout: Layout, width: int) -> Vectors:
    """The matrix with the same columns as the training matrix, which had this layout and width."""
    values = numbers.values
    if numbers.is_open_ended:
        assert not isinstance(values, np.ndarray)
        first = layout.first_index or 0
        if values[:, :first].nnz:
            raise InputError(f"{path} counts its columns from 0, and the training file counted them from 1.")
        values = values[:, first:]
        values.resize(values.shape[0], width)  # drop the columns beyond the last that training used
    elif numbers.names and layout.features and numbers.names != layout.features:
        place = {name: j for j, name in enumerate(numbers.names)}
        if lacking := [name for name in layout.features if name not in place]:
            raise InputError(
                f"{path} lacks {counted(len(lacking), 'column')} of the training matrix: {listing(lacking)}."
            )
        values = values[:, [place[name] for name in layout.features]]
    elif values.shape[1] != width:
        raise InputError(f"{path} has {counted(values.shape[1], 'column')}, and the training matrix had {width:,}.")
    return values
