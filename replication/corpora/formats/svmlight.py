"""SVMlight: a matrix with its labels."""

import io
import re
from pathlib import Path
from typing import Any

from sklearn.datasets import load_svmlight_file

from replication.io import files

_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


def read_svmlight(path: Path) -> tuple[Any, Any]:
    files.check_lines(path, remarks=("#",))
    with files.skimmed(path) as text:
        while chunk := text.read(files.CHUNK) + text.readline():
            # Only an index with as many digits as the limit can pass it.
            if b"0" * len(str(files.MAX_COLUMNS)) + b":" in chunk.encode().translate(_DIGITS_AS_ZEROS):
                indices = re.findall(r"(?<![\d.])(\d{1,20}):", re.sub("#.*", "", chunk))
                files.check_limit(path, max(map(int, indices), default=0), files.MAX_COLUMNS, "columns")
    with files.readable_as(path, "SVMlight"):
        return load_svmlight_file(io.BytesIO(files.read_text(path).encode()))
