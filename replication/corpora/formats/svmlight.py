"""SVMlight: a matrix with its labels."""

import io
from pathlib import Path
from typing import Any

from sklearn.datasets import load_svmlight_file

from replication.io import files


def read_svmlight(path: Path) -> tuple[Any, Any]:
    with files.readable_as(path, "SVMlight"):
        return load_svmlight_file(io.BytesIO(files.read_text(path).encode()))
