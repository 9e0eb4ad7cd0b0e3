"""Matrix Market: a matrix without labels."""

import io
import re
from pathlib import Path
from typing import Any

from scipy.io import mminfo, mmread

from replication.corpora.formats.matrix import check_shape
from replication.io import files


def read_matrix_market(path: Path) -> tuple[Any, Any]:
    with files.skimmed(path) as text, files.readable_as(path, "Matrix Market"):
        head = re.sub("^[^%]*", "", text.read(files.CHUNK))  # without a byte-order mark
        rows, columns, entries, *_ = mminfo(io.StringIO(head + "\n"))
    check_shape(path, (rows, columns))
    files.check_limit(path, entries, files.MAX_BYTES // 8, "entries")
    content = files.read_text(path).rstrip() + "\n"
    with files.readable_as(path, "Matrix Market"):
        return mmread(io.StringIO(content), spmatrix=False), None
