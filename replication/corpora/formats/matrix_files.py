"""Formats that hold a matrix: MATLAB, Matrix Market and SVMlight."""

import io
import math
import re
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import loadmat, mminfo, mmread, whosmat
from scipy.io.matlab import MatReadError, matfile_version

from replication.corpora.corpus import listing
from replication.corpora.formats.matrix import as_table, check_shape, checked
from replication.corpora.formats.table import Numbers, Source, Table, as_text
from replication.errors import InputError, first_line
from replication.io import files

_USUAL_NAMES = {"text": ("x", "fea", "features", "data"), "label": ("y", "gnd", "label", "labels")}
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


def read_matlab(source: Source) -> Table:
    """MATLAB's formats up to 7."""
    path = source.path
    with files.opened_seekable(path) as stream, files.readable_as(path, "a MATLAB file"):
        try:
            if matfile_version(stream)[0] > 1:
                raise InputError(f"{path} is in MATLAB's format 7.3, which is HDF5. Save it with the option -v7.")
            variables = {name: (shape, kind) for name, shape, kind in whosmat(stream)}
            matrix_name = _matlab_variable(source, list(variables), "text")
            usual = any(name.lower() in _USUAL_NAMES["label"] for name in variables)
            has_labels = source.has_labels and (source.needs_labels or usual)
            label_name = _matlab_variable(source, list(variables), "label") if has_labels else None
            names = list(filter(None, (matrix_name, label_name)))
            for shape, kind in map(variables.__getitem__, names):
                check_shape(path, shape)
                files.check_limit(path, 0 if kind == "sparse" else math.prod(shape), files.MAX_BYTES // 8, "entries")
            stored = loadmat(stream, variable_names=names, spmatrix=False)
        except (MatReadError, TypeError) as error:
            raise ValueError(error) from error
    return as_table(stored[matrix_name], _matlab_labels(stored[label_name]) if label_name else None, path)


def _matlab_variable(source: Source, names: list[str], key: str) -> str:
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


def _matlab_labels(labels: Any) -> np.ndarray:
    """Unwrap the labels. A cell array wraps each of its values in an array."""
    labels = labels.toarray() if sparse.issparse(labels) else labels
    if labels.dtype != object:
        return labels
    return np.array([np.ravel(cell)[0] if np.size(cell) else None for cell in labels.ravel()], dtype=object)


def read_matrix_market(source: Source) -> Table:
    path = source.path
    with files.opened_for_scan(path, source.encoding) as text, files.readable_as(path, "Matrix Market"):
        head = re.sub("^[^%]*", "", text.read(files.CHUNK))  # without a byte-order mark
        rows, columns, entries, *_ = mminfo(io.StringIO(head + "\n"))
    check_shape(path, (rows, columns))
    files.check_limit(path, entries, files.MAX_BYTES // 8, "entries")
    content = files.read_text(path, source.encoding).rstrip() + "\n"
    with files.readable_as(path, "Matrix Market"):
        matrix = mmread(io.StringIO(content), spmatrix=False)
    return as_table(matrix, None, path)


def read_svmlight(source: Source) -> Table:
    """Index j becomes column j. Whether the indices start at 0 or 1 is decided once all files are read."""
    from sklearn.datasets import load_svmlight_file

    path = source.path
    files.check_lines(path, source.encoding, comments=("#",))
    with files.opened_for_scan(path, source.encoding) as text:
        while chunk := text.read(files.CHUNK) + text.readline():
            # Only an index with as many digits as the limit can exceed it.
            if b"0" * len(str(files.MAX_COLUMNS)) + b":" in chunk.encode().translate(_DIGITS_AS_ZEROS):
                indices = re.findall(r"(?<![\d.])(\d{1,20}):", re.sub("#.*", "", chunk))
                files.check_limit(path, max(map(int, indices), default=0), files.MAX_COLUMNS, "columns")
    content = files.read_text(path, source.encoding)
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
    names = as_text(map(list, labels) if has_several else labels.tolist())
    rows = [(n, [name]) for (n, _), name in zip(data, names, strict=True)]
    return Table(["label"], rows, Numbers(checked(matrix, path), is_open_ended=True), roles={"label": 0})
