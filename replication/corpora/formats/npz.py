"""NumPy's and SciPy's archives."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from replication.corpora.corpus import listing
from replication.corpora.formats.matrix import as_table, check_shape
from replication.corpora.formats.table import Source, Table
from replication.errors import InputError
from replication.io import files


def read_npz(source: Source) -> Table:
    """A dense X, or a matrix as SciPy saves it, with y or labels beside it."""
    return as_table(*_matrix_and_labels(source.path), source.path)


def _matrix_and_labels(path: Path) -> tuple[Any, Any]:
    with (
        files.opened_zip(path, "an npz file of numbers and strings") as stream,
        np.load(stream, allow_pickle=False) as members,
    ):
        for name in {"X", "y", "labels"} & set(members):
            with members.zip.open(f"{name}.npy") as member:
                check_shape(path, _stored_shape(member) or (1,))
        labels = next((members[name] for name in ("y", "labels") if name in members), None)
        if "format" in members:
            check_shape(path, tuple(members["shape"]))
            stream.seek(0)
            matrix = sparse.load_npz(stream)
            if hasattr(matrix, "check_format"):
                matrix.check_format()
            return matrix, labels
        if "X" not in members:
            raise InputError(f"{path} holds {listing(members.files)}. Name the matrix X and the labels y.")
        return members["X"], labels


def _stored_shape(member: Any) -> tuple[int, ...]:
    version = np.lib.format.read_magic(member)
    read_header = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    return read_header(member)[0]
