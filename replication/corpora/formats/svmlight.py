"""SVMlight: a matrix with its labels."""

import io
import re

from replication.corpora.formats.matrix import as_table
from replication.corpora.formats.table import Source, Table, as_text
from replication.errors import InputError
from replication.io import files

_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


def read_svmlight(source: Source) -> Table:
    """Each index is its column, even where they start at 1. Whether they do shows only once all files are read."""
    from sklearn.datasets import load_svmlight_file

    path = source.path
    files.check_lines(path, source.encoding, remarks=("#",))
    with files.skimmed(path, source.encoding) as text:
        while chunk := text.read(files.CHUNK) + text.readline():
            # Only an index with as many digits as the limit can pass it.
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
            if "sorted" in str(error):
                raise InputError(f"{path}: in each row of SVMlight, the indices must rise. Sort them.") from error
            raise
    table = as_table(matrix, None, path, is_open_ended=True)
    names = as_text(map(list, labels) if has_several else labels.tolist())
    rows = [(n, [name]) for (n, _), name in zip(data, names, strict=True)]
    return Table(["label"], rows, numbers=table.numbers, roles={"label": 0})
