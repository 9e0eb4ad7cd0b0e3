"""Matrix Market: a matrix without labels."""

import io
import re

from scipy.io import mminfo, mmread

from replication.corpora.formats.matrix import as_table, check_shape
from replication.corpora.formats.table import Source, Table
from replication.io import files


def read_matrix_market(source: Source) -> Table:
    path = source.path
    with files.skimmed(path, source.encoding) as text, files.readable_as(path, "Matrix Market"):
        head = re.sub("^[^%]*", "", text.read(files.CHUNK))  # without a byte-order mark
        rows, columns, entries, *_ = mminfo(io.StringIO(head + "\n"))
    check_shape(path, (rows, columns))
    files.check_limit(path, entries, files.MAX_BYTES // 8, "entries")
    content = files.read_text(path, source.encoding).rstrip() + "\n"
    with files.readable_as(path, "Matrix Market"):
        matrix = mmread(io.StringIO(content), spmatrix=False)
    return as_table(matrix, None, path)
