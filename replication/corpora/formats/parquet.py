"""Apache Parquet."""

import json
from contextlib import suppress
from itertools import accumulate
from typing import Any

import numpy as np

from replication.corpora.formats.columns import LABEL_NAMES, VECTOR_NAMES
from replication.corpora.formats.table import Ragged, Source, Table, as_text, plain_name
from replication.io import files

_BATCH = 256


def read_parquet(source: Source) -> Table:
    from pyarrow import parquet

    rows: list[list[str]] = []
    with files.opened_seekable(source.path) as stream, files.readable_as(source.path, "Parquet"):
        file = parquet.ParquetFile(stream)
        files.check_limit(source.path, file.metadata.num_rows, files.MAX_ROWS, "rows")
        # Repeated values are stored once, so the true size is known only after decoding.
        for size in accumulate(map(_unpacked_size, file.iter_batches(_BATCH))):
            files.check_limit(source.path, size, files.MAX_BYTES, "bytes once unpacked")
        codes = _class_names(file.schema_arrow)
        lists: dict[int, list[Ragged]] = {j: [] for j, one in enumerate(file.schema_arrow) if _is_vector(one, source)}
        for batch in file.iter_batches(_BATCH):
            for index, parts in lists.items():
                parts.append(_ragged(batch.column(index)))
            columns = [[None] * len(own) if j in lists else _values(own) for j, own in enumerate(batch.columns)]
            for index, names in codes.items():
                columns[index] = [_decoded(value, names) for value in columns[index]]
            rows += map(as_text, zip(*columns, strict=True))
    ragged = {
        index: Ragged(np.concatenate([one.values for one in parts]), np.concatenate([one.lengths for one in parts]))
        for index, parts in lists.items()
        if parts
    }
    return Table(file.schema_arrow.names, list(enumerate(rows, 1)), codes=codes, ragged=ragged)


def _is_vector(column: Any, source: Source) -> bool:
    """Whether it has lists of numbers that can only be vectors. Whole numbers may be labels, or the ids of words."""
    from pyarrow import types

    kind, name = column.type, plain_name(column.name)
    if not (types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind)):
        return False
    is_float, is_whole = types.is_floating(kind.value_type), types.is_integer(kind.value_type)
    if source.vector_column is not None and name == plain_name(source.vector_column):
        return is_float or is_whole
    return name not in (*source.asked, *LABEL_NAMES) and (is_float or (is_whole and name in VECTOR_NAMES))


def _ragged(lists: Any) -> Ragged:
    """Lists of one item are emptied, so that a placeholder such as [None] cannot change the type of the numbers."""
    lengths = lists.value_lengths().fill_null(0).to_numpy()
    values = lists.filter(lengths > 1).flatten().to_numpy(zero_copy_only=False)
    return Ragged(values, np.where(lengths > 1, lengths, 0))


def _values(column: Any) -> list[Any]:
    """Some Arrow values, such as a date after the year 9999, have no Python form. Other columns must still load."""
    with suppress(OverflowError, ValueError):
        return column.to_pylist()
    with suppress(OverflowError, ValueError, NotImplementedError):
        return column.cast("string").to_pylist()
    return [None] * len(column)


def _class_names(schema: Any) -> dict[int, list[str]]:
    """Hugging Face stores a class as a number, and the class names in the metadata."""
    features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    found = {}
    for index, heading in enumerate(schema.names):
        feature = features.get(heading, {})
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)  # of a list's items
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
            found[index] = feature["names"]
    return found


def _decoded(value: Any, names: list[str]) -> Any:
    if isinstance(value, list):
        return [_decoded(item, names) for item in value]
    if value == -1:  # Hugging Face's mark for a hidden label
        return None
    return names[value] if isinstance(value, int) and 0 <= value < len(names) else value


def _unpacked_size(batch: Any) -> int:
    """A categorical column is measured by its values, not by its codes."""
    columns = (column.dictionary_decode() if hasattr(column, "dictionary") else column for column in batch.columns)
    return sum(column.nbytes for column in columns)
