"""Turning a user's file into features or codes with an exported model."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from replication.corpora.corpus import count_rows, take
from replication.corpora.formats.table import Keys
from replication.errors import InputError
from replication.export.predicting import loaded_model, missing_lines, read_for
from replication.export.row_files import block_size, in_blocks, write_rows


def transform_file(
    folder: Path, path: Path, to: Path, keys: Keys, floats: bool, queries: bool, tell: Callable[[str], None]
) -> np.ndarray:
    """Writes a row for each row of the file, in its order. Returns what was written, memory-mapped."""
    model = loaded_model(folder)
    rows, documents = read_for(model, path, keys, tell)
    if rows.missing.any():
        if model.takes_matrix or rows.missing.all():
            kind = "vector" if model.takes_matrix else "text"
            raise InputError(f"{path} has no {kind} in these rows: {missing_lines(rows)}. Fill them in or remove them.")
        tell(f"These rows have no text: {missing_lines(rows)}. They keep their places, and count as empty texts.")

    def converted(some: np.ndarray) -> np.ndarray:
        features = model.transform(take(documents, some), queries=queries)
        return features if floats or queries else model.to_codes(features)

    count = count_rows(documents)
    write_rows(to, map(converted, in_blocks(np.arange(count), "Transforming", block_size(documents))), count)
    return np.load(to, mmap_mode="r")
