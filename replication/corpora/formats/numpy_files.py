"""NumPy's files: one array in .npy, which is memory-mapped, or several in .npz. Nothing is ever unpickled."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse

from replication.corpora.corpus import listing
from replication.corpora.formats.matrix import as_table, check_finite, check_shape
from replication.corpora.formats.table import Numbers, Source, Table, as_text, plain_name
from replication.errors import InputError
from replication.io import files
from replication.wording import counted

MAX_MAPPED_COLUMNS = 4096  # of a file over files.MAX_BYTES
MAX_HELD_ENTRIES = 2**28  # 1 GiB as float32
USUAL_SAMPLE = 20_000
_USUAL_NAMES = {  # the likeliest first
    "vectors": ("x", "embeddings", "embedding", "vectors", "features", "emb", "data"),
    "label": ("y", "labels", "label", "target", "targets", "classes"),
    "id": ("ids", "id", "doc ids", "doc id"),
}
_SPARSE_PARTS = {"format", "shape", "data", "indices", "indptr", "row", "col", "coords", "offsets", "_is_array"}


class TooLargeToHoldError(files.LimitError):
    """The file can be used, but only with dataset.sample."""


@dataclass
class _Header:
    shape: tuple[int, ...]
    is_by_column: bool
    dtype: np.dtype


def read_npy(source: Source) -> Table:
    path = source.path
    with files.opened_mappable(path) as stream, files.readable_as(path, "a .npy file"):
        header = _header(stream)
        _check_matrix(header, path)
        rows, columns = header.shape
        if rows * columns * header.dtype.itemsize > files.MAX_BYTES and columns > MAX_MAPPED_COLUMNS:
            raise files.LimitError(
                f"{path} has {columns:,} columns. The limit for a file over 1 GiB is {MAX_MAPPED_COLUMNS:,}. "
                "Save fewer rows or, if most values are zero, use scipy.sparse.save_npz."
            )
        check_held(path, min(rows, source.held_rows), columns)
        values = _mapped(stream, header)
    check_finite(values, path)
    return Table([], [], Numbers(values))


def check_held(path: Path | str, rows: int, columns: int) -> None:
    if rows * columns > MAX_HELD_ENTRIES:
        most = MAX_HELD_ENTRIES // columns
        raise TooLargeToHoldError(
            f"{path}: {rows:,} rows of {columns:,} numbers are too many to hold in memory; the limit is {most:,} such "
            f"rows. Use a sample of them, as with dataset.sample={min(most, USUAL_SAMPLE)}."
        )


def read_npy_values(path: Path, key: str) -> np.ndarray:
    """The labels or the ids that dataset.`key` names."""
    with files.opened_mappable(path) as stream, files.readable_as(path, "a .npy file"):
        header = _header(stream)
        _check_values(header, str(path), key)
        files.check_limit(path, math.prod(header.shape) * header.dtype.itemsize, files.MAX_BYTES, "bytes")
        return np.array(_mapped(stream, header))


def read_npz(source: Source) -> Table:
    """A sparse matrix as SciPy saves it, or named arrays."""
    path = source.path
    with files.opened_zip(path, "an npz file of numbers and strings") as stream:
        with np.load(stream, allow_pickle=False) as members:
            headers = {}
            for name in (name for name in members.zip.namelist() if name.endswith(".npy")):
                with members.zip.open(name) as member:
                    headers[name.removesuffix(".npy")] = _header(member)
            is_sparse = {"format", "shape", "data"} <= headers.keys() and source.vectors is None
            if is_sparse:
                check_shape(path, tuple(members["shape"]))
                headers = {name: header for name, header in headers.items() if name not in _SPARSE_PARTS}
            else:
                name = _matrix_name(source, headers)
                _check_matrix(headers[name], f"The array {name!r} in {path}")
                matrix = members[name]
            names = _role_names(source, headers)
            for role, name in names.items():
                _check_values(headers[name], f"The array {name!r} in {path}", f"{role}s")
            stored = {role: members[name] for role, name in names.items()}
        if is_sparse:
            stream.seek(0)
            matrix = sparse.load_npz(stream)
            if hasattr(matrix, "check_format"):
                matrix.check_format()
    table = as_table(matrix, stored.pop("label", None), path)
    for role, values in stored.items():
        if values.size != matrix.shape[0]:
            raise InputError(
                f"{path} has {counted(matrix.shape[0], 'row')}, but its array {names[role]!r} has "
                f"{counted(values.size, 'value')}. Give one for each row."
            )
        table.cells[role] = as_text(values.ravel().tolist())
    return table


def _matrix_name(source: Source, headers: dict[str, _Header]) -> str:
    if source.vectors is not None:
        return _stated_name(source, headers, "vectors")
    labels = {source.label, *_usual(headers, "label")}
    matrices = [name for name, header in headers.items() if len(header.shape) == 2 and name not in labels]
    usual = ["X"] if "X" in headers else _usual(headers, "vectors")
    for found in ([name for name in usual if name in matrices], matrices, usual):
        if len(found) == 1:
            return found[0]
    raise InputError(
        f"It is not clear which array in {source.path} is the matrix. Name it with dataset.vectors=, and any labels "
        f"with dataset.label=. The arrays are {listing(list(headers))}."
    )


def _role_names(source: Source, headers: dict[str, _Header]) -> dict[str, str]:
    """By role, the array that a key names, or else the one with a usual name."""
    stated = [role for role in ("label", "id", "split", "group") if getattr(source, role) is not None]
    names = {role: _stated_name(source, headers, role) for role in stated}
    wanted = {"label": source.has_labels, "id": source.ids is None and not source.must_hold_labels}
    for role in (role for role, is_wanted in wanted.items() if is_wanted and role not in names):
        found = [name for name in _usual(headers, role) if name not in (*names.values(), source.vectors)]
        if found and headers[found[0]].dtype.hasobject and not source.must_hold_labels:
            source.notes.append(f"Left out the array {found[0]!r}: it holds Python objects. Save it with .astype(str).")
        elif found:
            names[role] = found[0]
    others = [name for name, header in headers.items() if len(header.shape) == 1 and name not in names.values()]
    if others and source.must_hold_labels and "label" not in names:
        source.caveat = f"if one of the arrays {listing(others)} holds the labels, name it with dataset.label=."
    return names


def _usual(headers: dict[str, _Header], role: str) -> list[str]:
    return [name for usual in _USUAL_NAMES[role] for name in sorted(headers, reverse=True) if plain_name(name) == usual]


def _stated_name(source: Source, headers: dict[str, _Header], key: str) -> str:
    if (name := str(getattr(source, key))) not in headers:
        raise InputError(f"dataset.{key}={name} is not in {source.path}. Its arrays are {listing(list(headers))}.")
    return name


def _header(stream: IO[bytes]) -> _Header:
    version = np.lib.format.read_magic(stream)
    read = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    return _Header(*read(stream))


def _mapped(stream: IO[bytes], header: _Header) -> np.ndarray:
    start, size = stream.tell(), math.prod(header.shape) * header.dtype.itemsize
    if (found := os.fstat(stream.fileno()).st_size - start) < size:
        raise ValueError(f"it has {found:,} of its {size:,} bytes of data")
    if found > size and stream.seek(start + size) and stream.read(6) == np.lib.format.MAGIC_PREFIX:
        raise InputError(f"{stream.name} holds several arrays, saved one after another. Join them with np.concatenate.")
    order: Any = "F" if header.is_by_column else "C"
    return np.memmap(stream, header.dtype, "r", start, header.shape, order)  # type: ignore[call-overload]


def _check_matrix(header: _Header, origin: Path | str) -> None:
    if header.dtype.hasobject:
        raise InputError(
            f"{origin} holds Python objects, which are not loaded because that could run code. Save the vectors as "
            "numbers: np.stack(vectors).astype('float32'), or scipy.sparse.save_npz for a sparse matrix."
        )
    if len(header.shape) != 2 or header.dtype.kind not in "biuf" or min(header.shape) < 1:
        raise InputError(
            f"{origin} must be a two-dimensional matrix of real numbers, with a row for each document. It has the "
            f"shape {header.shape} and the type {header.dtype}."
        )
    check_shape(origin, header.shape)


def _check_values(header: _Header, origin: str, key: str) -> None:
    if header.dtype.hasobject:
        raise InputError(
            f"{origin} holds Python objects, which are not loaded because that could run code. Save the {key} as "
            f"strings: np.asarray({key}).astype(str)."
        )
    if header.dtype.kind not in "biufSU" or not math.prod(header.shape) * header.dtype.itemsize:
        raise InputError(
            f"{origin} must hold the {key} as numbers or strings. It has {header.shape} of {header.dtype}."
        )
    check_shape(origin, header.shape or (1,))
