"""MATLAB's files, up to its format 7."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import loadmat, whosmat
from scipy.io.matlab import MatReadError, matfile_version

from replication.corpora.corpus import listing
from replication.corpora.formats.matrix import as_table, check_shape
from replication.corpora.formats.table import Source, Table
from replication.errors import InputError
from replication.io import files

_USUAL_NAMES = {"text": ("x", "fea", "features", "data"), "label": ("y", "gnd", "label", "labels")}


def read_matlab(source: Source) -> Table:
    path = source.path
    with files.opened_at_random(path) as stream, files.readable_as(path, "a MATLAB file"):
        try:
            if matfile_version(stream)[0] > 1:
                raise InputError(f"{path} is in MATLAB's format 7.3, which is HDF5. Save it with the option -v7.")
            variables = {name: (shape, kind) for name, shape, kind in whosmat(stream)}
            matrix_name = _variable(source, list(variables), "text")
            label_name = _variable(source, list(variables), "label") if source.has_labels else None
            names = list(filter(None, (matrix_name, label_name)))
            for shape, kind in map(variables.__getitem__, names):
                check_shape(path, shape)
                files.check_limit(path, 0 if kind == "sparse" else math.prod(shape), files.MAX_BYTES // 8, "entries")
            stored = loadmat(stream, variable_names=names, spmatrix=False)
        except (MatReadError, TypeError) as error:
            raise ValueError(error) from error
    return as_table(stored[matrix_name], _plain(stored[label_name]) if label_name else None, path)


def _variable(source: Source, names: list[str], key: str) -> str:
    asked = getattr(source, key)
    found = [name for name in names if name == asked or (asked is None and name.lower() in _USUAL_NAMES[key])]
    if not found and asked is None and key == "text" and len(names) == 1:
        found = names
    if len(found) != 1:
        raise InputError(
            f"{source.path} holds {listing(names)}. Name the matrix with dataset.text=, and the labels with "
            "dataset.label= or, if they are in a file, dataset.labels=."
        )
    return found[0]


def _plain(labels: Any) -> np.ndarray:
    """A cell array wraps each of its values in an array."""
    labels = labels.toarray() if sparse.issparse(labels) else labels
    if labels.dtype != object:
        return labels
    return np.array([np.ravel(cell)[0] if np.size(cell) else None for cell in labels.ravel()], dtype=object)
