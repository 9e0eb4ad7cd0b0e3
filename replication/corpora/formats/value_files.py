"""A file of labels or of ids, with one for each document: lines of text, a JSON array or a .npy file."""

import json
from contextlib import suppress
from pathlib import Path

from replication.corpora.formats.lines import read_lines
from replication.corpora.formats.matrix import label_names
from replication.corpora.formats.numpy_files import read_npy_values
from replication.corpora.formats.table import Source, as_text
from replication.errors import InputError
from replication.io import files


def read_values(path: Path, key: str, encoding: str | None, notes: list[str]) -> list[str]:
    """`key` is labels or ids."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. dataset.{key} takes a file with one value per line, or a .npy file.")
    name = files.unpacked_name(path).lower()
    if name.endswith(".npy"):
        values = read_npy_values(path, key)
        return label_names(values) if key == "labels" else as_text(values.ravel().tolist())
    files.refuse_binary(path, encoding, f"Save the {key} one per line, or with np.save as a .npy file.")
    lines = read_lines(Source(path=path, encoding=encoding, notes=notes)).column(0)
    if name.endswith(".json"):
        with suppress(ValueError, RecursionError):
            if isinstance(listed := json.loads("\n".join(lines)), list):
                return as_text(listed)
    return lines
