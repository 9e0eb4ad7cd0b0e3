"""Formats that hold a matrix: MATLAB, Matrix Market and SVMlight."""

import io
import math
import re
from functools import partial
from typing import Any

import numpy as np
from scipy.io import loadmat, mminfo, mmread, whosmat
from scipy.io.matlab import MatReadError, matfile_version

from replication.corpora.formats.arrays import ArrayColumn, matrix_table
from replication.corpora.formats.matrix import check_shape
from replication.corpora.formats.source import Source
from replication.corpora.formats.table import Column, Kind, Table
from replication.errors import InputError, first_line
from replication.io import files

_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


def read_matlab(source: Source) -> Table:
    """MATLAB's formats up to 7."""
    path = source.path
    stream = source.open_files.enter_context(files.opened_seekable(path))

    def parsed(read: Any, **settings: Any) -> Any:
        with files.readable_as(path, "a MATLAB file"):
            try:
                return read(stream, **settings)
            except (MatReadError, TypeError) as error:
                raise ValueError(error) from error

    def load(name: str, shape: tuple[int, ...], kind: str) -> Any:
        check_shape(path, shape)
        files.check_limit(path, 0 if kind == "sparse" else math.prod(shape), files.MAX_BYTES // 8, "entries")
        array = parsed(loadmat, variable_names=[name], spmatrix=False)[name]
        if kind != "cell":
            return array
        return np.array([np.ravel(cell)[0] if np.size(cell) else None for cell in array.ravel()], dtype=object)

    if parsed(matfile_version)[0] > 1:
        raise InputError(f"{path} is in MATLAB's format 7.3, which is HDF5. Save it with the option -v7.")
    columns: list[Column] = []
    for name, shape, kind in parsed(whosmat):
        content = Kind.VECTORS if min(shape, default=0) > 1 else Kind.OBJECTS
        columns.append(ArrayColumn(name, partial(load, name, shape, kind), path, content))
        columns[-1].role = "label" if name.lower() in ("y", "gnd", "label", "labels") else None
    return Table(columns)


def read_matrix_market(source: Source) -> Table:
    path = source.path
    with files.opened_for_scan(path, source.keys.encoding) as text, files.readable_as(path, "Matrix Market"):
        head = re.sub("^[^%]*", "", text.read(files.CHUNK))  # without a byte-order mark
        rows, columns, entries, *_ = mminfo(io.StringIO(head + "\n"))
    check_shape(path, (rows, columns))
    files.check_limit(path, entries, files.MAX_BYTES // 8, "entries")
    content = files.read_text(path, source.keys.encoding).rstrip() + "\n"
    with files.readable_as(path, "Matrix Market"):
        matrix = mmread(io.StringIO(content), spmatrix=False)
    return matrix_table(matrix, path)


def read_svmlight(source: Source) -> Table:
    """Index j becomes column j. Whether the indices start at 0 or 1 is decided once all files are read."""
    from sklearn.datasets import load_svmlight_file

    path = source.path
    files.check_lines(path, source.keys.encoding, comments=("#",))
    with files.opened_for_scan(path, source.keys.encoding) as text:
        while chunk := text.read(files.CHUNK) + text.readline():
            # Only an index with as many digits as the limit can exceed it.
            if b"0" * len(str(files.MAX_COLUMNS)) + b":" in chunk.encode().translate(_DIGITS_AS_ZEROS):
                indices = re.findall(r"(?<![\d.])(\d{1,20}):", re.sub("#.*", "", chunk))
                files.check_limit(path, max(map(int, indices), default=0), files.MAX_COLUMNS, "columns")
    content = files.read_text(path, source.keys.encoding)
    data = [(n, line) for n, line in enumerate(content.split("\n"), 1) if line.partition("#")[0].strip()]
    has_several = any("," in line.split(None, 1)[0] for _, line in data)
    with files.readable_as(path, "SVMlight"):
        try:
            matrix, labels = load_svmlight_file(io.BytesIO(content.encode()), zero_based=True, multilabel=has_several)
        except ValueError as error:
            raise InputError(
                f"{path} is not valid SVMlight ({first_line(error)[:200]}). Each line needs a label, and then "
                "INDEX:VALUE pairs with the indices in increasing order."
            ) from error
    column = ArrayColumn("matrix", lambda: matrix, path, Kind.VECTORS)
    column.role, column.is_open_ended = "vectors", True
    names = list(map(list, labels)) if has_several else labels.tolist()
    return Table([column, Column("label", names, role="label")], [line for line, _ in data])
