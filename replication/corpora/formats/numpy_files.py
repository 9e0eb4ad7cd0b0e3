"""NumPy's files: one array in .npy, which is memory-mapped, or several in .npz. Nothing is ever unpickled."""

import math
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse

from replication.corpora.formats.arrays import ArrayColumn, matrix_table
from replication.corpora.formats.matrix import check_held, check_shape
from replication.corpora.formats.source import Source
from replication.corpora.formats.table import Column, Kind, Table
from replication.errors import InputError
from replication.io import files

MAX_MAPPED_COLUMNS = 4096  # of a file over files.MAX_BYTES
_NPZ = "an npz file of numbers and strings"
_SPARSE_PARTS = {"format", "shape", "data", "indices", "indptr", "row", "col", "coords", "offsets", "_is_array"}


@dataclass
class _Header:
    shape: tuple[int, ...]
    is_by_column: bool
    dtype: np.dtype

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


def read_npy(source: Source) -> Table:
    path = source.path
    with files.opened_mappable(path) as stream, files.readable_as(path, "a .npy file"):
        header = _header(stream)
        _check(header, path)
        if len(header.shape) != 2 or header.dtype.kind not in "biuf" or not header.size:
            raise InputError(
                f"{path} must be a two-dimensional matrix of real numbers, with a row for each document. It has the "
                f"shape {header.shape} and the type {header.dtype}."
            )
        rows, columns = header.shape
        if header.size > files.MAX_BYTES and columns > MAX_MAPPED_COLUMNS:
            raise files.LimitError(
                f"{path} has {columns:,} columns. The limit for a file over 1 GiB is {MAX_MAPPED_COLUMNS:,}. "
                "Save fewer rows or, if most values are zero, use scipy.sparse.save_npz."
            )
        check_held(path, min(rows, source.held_rows), columns)
        return matrix_table(_mapped(stream, header), path)


def read_npy_values(source: Source) -> Table:
    """Labels or ids."""
    path = source.path
    with files.opened_mappable(path) as stream, files.readable_as(path, "a .npy file"):
        header = _header(stream)
        _check(header, path)
        files.check_limit(path, header.size, files.MAX_BYTES, "bytes")
        values = np.array(_mapped(stream, header))
    return Table([ArrayColumn("values", lambda: values, path)])


def read_npz(source: Source) -> Table:
    """A sparse matrix as SciPy saves it, or named arrays."""
    path = source.path
    stream = source.open_files.enter_context(files.opened_zip(path, _NPZ))
    members = source.open_files.enter_context(np.load(stream, allow_pickle=False))
    headers = {}
    for name in (name for name in members.zip.namelist() if name.endswith(".npy")):
        with members.zip.open(name) as member:
            headers[name.removesuffix(".npy")] = _header(member)

    def load(name: str) -> np.ndarray:
        _check(headers[name], f"The array {name!r} in {path}")
        return members[name]

    def column(name: str) -> Column:
        header = headers[name]
        kind = Kind.OBJECTS if header.dtype.hasobject else Kind.VECTORS if len(header.shape) > 1 else None
        array = ArrayColumn(name, partial(load, name), path, kind)
        array.role = {"X": "vectors", "y": "label"}.get(name)
        return array

    if not {"format", "shape", "data"} <= headers.keys() or source.keys.vectors is not None:
        return Table(list(map(column, headers)))
    check_shape(path, tuple(members["shape"]))
    stream.seek(0)
    matrix = sparse.load_npz(stream)
    if hasattr(matrix, "check_format"):
        matrix.check_format()
    return matrix_table(matrix, path, *(column(name) for name in headers if name not in _SPARSE_PARTS))


def _header(stream: IO[bytes]) -> _Header:
    version = np.lib.format.read_magic(stream)
    read = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    return _Header(*read(stream))


def _mapped(stream: IO[bytes], header: _Header) -> np.ndarray:
    start, size = stream.tell(), header.size
    if (found := os.fstat(stream.fileno()).st_size - start) < size:
        raise ValueError(f"it has {found:,} of its {size:,} bytes of data")
    if found > size and stream.seek(start + size) and stream.read(6) == np.lib.format.MAGIC_PREFIX:
        raise InputError(f"{stream.name} holds several arrays, saved one after another. Join them with np.concatenate.")
    order: Any = "F" if header.is_by_column else "C"
    return np.memmap(stream, header.dtype, "r", start, header.shape, order)  # type: ignore[call-overload]


def _check(header: _Header, origin: Path | str) -> None:
    if header.dtype.hasobject:
        raise InputError(
            f"{origin} holds Python objects, which are not loaded because that could run code. Save vectors as "
            "np.stack(vectors).astype('float32') or with scipy.sparse.save_npz, and labels or ids with .astype(str)."
        )
    if header.dtype.kind not in "biufSU":
        raise InputError(f"{origin} must hold numbers or strings. It has the type {header.dtype}.")
    check_shape(origin, header.shape or (1,))
