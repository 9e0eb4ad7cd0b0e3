"""Apache Parquet."""

import json
from contextlib import suppress
from itertools import accumulate
from typing import Any

from replication.corpora.formats.table import Source, Table, as_text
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
        for batch in file.iter_batches(_BATCH):
            columns = [_values(column) for column in batch.columns]
            for index, names in codes.items():
                columns[index] = [_decoded(value, names) for value in columns[index]]
            rows += map(as_text, zip(*columns, strict=True))
    return Table(file.schema_arrow.names, list(enumerate(rows, 1)), codes=codes)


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
