"""Matrix Market: a matrix without labels."""

import io
from pathlib import Path
from typing import Any

from scipy.io import mminfo, mmread

from replication.corpora.formats.matrix import check_shape
from replication.io import files


def read_matrix_market(path: Path) -> tuple[Any, Any]:
    text = files.read_text(path).rstrip() + "\n"
    with files.readable_as(path, "Matrix Market"):
        rows, columns, entries, *_ = mminfo(io.StringIO(text))
        check_shape(path, (rows, columns))
        files.check_limit(path, entries, files.MAX_BYTES // 8, "entries")
        return mmread(io.StringIO(text), spmatrix=False), None
