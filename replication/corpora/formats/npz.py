"""NumPy's and SciPy's archives."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from replication.corpora.corpus import listing
from replication.corpora.formats.matrix import check_shape
from replication.errors import InputError
from replication.io import files


def read_npz(path: Path) -> tuple[Any, Any]:
    """A dense X, or a matrix as SciPy saves it, with y or labels beside it."""
    stream = files.read_zip(path, "npz")
    with files.readable_as(path, "an npz file of numbers and strings"), np.load(stream, allow_pickle=False) as members:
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
