"""Turning a user's file into features or codes with an exported model."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from replication.corpora.corpus import count_rows, take
from replication.corpora.formats.source import Keys
from replication.errors import InputError
from replication.experiment.representation import check_spelling
from replication.export.predicting import loaded_model, missing_lines, read_for
from replication.export.row_files import block_size, in_blocks, write_rows
from replication.features.pipeline import as_features
from replication.features.tokens import is_encoder
from replication.io import storage


@dataclass
class Wanted:
    """With none of these, the codes."""

    floats: bool
    queries: bool
    full: bool  # the encoder's embeddings, before the reducer


def transform_file(
    folder: Path, path: Path, to: Path, keys: Keys, wanted: Wanted, tell: Callable[[str], None]
) -> np.ndarray:
    """Writes a row for each row of the file, in its order. Returns what was written, memory-mapped."""
    model = loaded_model(folder)
    if wanted.full and (model.tokenizer is None or not is_encoder(model.tokenizer)):
        raise InputError("--full writes the embeddings of texts, and this model has no encoder.")
    rows, documents = read_for(model, path, keys, tell)
    if rows.missing.any():
        if model.takes_matrix or rows.missing.all():
            kind = "vector" if model.takes_matrix else "text"
            raise InputError(f"{path} has no {kind} in these rows: {missing_lines(rows)}. Fill them in or remove them.")
        tell(f"These rows have no text: {missing_lines(rows)}. They keep their places, and count as empty texts.")

    check_spelling(model.tokenizer, documents)

    def converted(some: np.ndarray) -> np.ndarray:
        if wanted.full:
            return as_features(model.vectors_of(take(documents, some), wanted.queries), dense=True).astype(np.float32)
        features = model.transform(take(documents, some), queries=wanted.queries)
        return features if wanted.floats or wanted.queries else model.to_codes(features)

    count = count_rows(documents)
    blocks = in_blocks(np.arange(count), "Transforming", block_size(documents))
    with storage.creating(to) as file:
        write_rows(file, map(converted, blocks), count)
    return np.load(to, mmap_mode="r")
