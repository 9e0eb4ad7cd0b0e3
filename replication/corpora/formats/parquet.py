"""Apache Parquet. A column is read only if it is needed, and vectors go to disk by batches, to be memory-mapped."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from replication.corpora.formats import vector_cells
from replication.corpora.formats.matrix import Numbers, check_held, spooled
from replication.corpora.formats.nesting import flattened
from replication.corpora.formats.source import Source
from replication.corpora.formats.table import Column, DottedPath, Table, first_filled
from replication.io import files

_BATCH = 1024


def read_parquet(source: Source) -> Table:
    from pyarrow import parquet

    stream = source.open_files.enter_context(files.opened_mappable(source.path))
    with files.readable_as(source.path, "Parquet"):
        # Without a buffer, a column's whole row group would be read at once.
        file = parquet.ParquetFile(stream, buffer_size=files.CHUNK, pre_buffer=False)
        size, schema = file.metadata.num_rows, file.schema_arrow
        files.check_limit(source.path, size, files.MAX_ROWS, "rows")
        columns: list[Column] = [column for field in schema for column in _columns(file, source, field, [])]
        _apply_metadata(schema.metadata or {}, columns, size)
    return flattened(Table(columns, range(1, size + 1)), source, source.keys.rows)


class _StoredColumn(Column):
    def __init__(self, file: Any, source: Source, steps: list[str], arrow_type: Any) -> None:
        super().__init__(DottedPath(".".join(steps)) if steps[1:] else steps[0])
        self.file, self.source, self.steps, self.arrow_type = file, source, steps, arrow_type

    def _batches(self, size: int) -> Iterator[Any]:
        from pyarrow import compute

        with files.readable_as(self.source.path, "Parquet"):
            for batch in self.file.iter_batches(size, columns=self.steps[:1], use_threads=False):
                array = batch.column(self.steps[0])
                yield compute.struct_field(array, self.steps[1:]) if self.steps[1:] else array

    @cached_property
    def sample(self) -> list[Any]:
        return first_filled(chain.from_iterable(map(self._decoded, self._batches(_BATCH // 4 + 1))))

    @cached_property
    def values(self) -> list[Any]:
        values, size = [], 0
        for array in self._batches(_BATCH):
            # Repeated values are stored once, so the true size is known only after decoding.
            size += (array.dictionary_decode() if hasattr(array, "dictionary") else array).nbytes
            files.check_limit(self.source.path, size, files.MAX_BYTES, "bytes once unpacked")
            values += self._decoded(array)
        return values

    def _decoded(self, array: Any) -> list[Any]:
        values = _python_values(array)
        return [_class_name(value, self.class_names) for value in values] if self.class_names else values

    def matrix(self, place: Callable[[int], str]) -> Numbers:
        from pyarrow import types

        item = getattr(self.arrow_type, "value_type", self.arrow_type)
        lengths = np.array([len(value) if isinstance(value, list) else 0 for value in self.sample], int)
        if not (types.is_floating(item) or types.is_integer(item)) or lengths.max(initial=0) < 2:
            return super().matrix(place)
        width, size = vector_cells.usual_width(lengths), self.file.metadata.num_rows
        check_held(self.source.path, min(size, self.source.held_rows), width)
        missing = np.zeros(size, bool)

        def blocks() -> Iterator[np.ndarray]:
            start = 0
            for lists in self._batches(_BATCH):
                block = vector_cells.as_matrix(_ragged(lists), lambda row, start=start: place(start + row), width)  # type: ignore[misc]
                missing[start : start + len(lists)] = block.missing
                start += len(lists)
                yield np.asarray(block.values, item.to_pandas_dtype())

        return Numbers(spooled(blocks()), missing=missing)


def _columns(file: Any, source: Source, field: Any, outer: list[str]) -> Iterator[Column]:
    from pyarrow import types

    steps = [*outer, field.name]
    if not types.is_struct(field.type):
        yield _StoredColumn(file, source, steps, field.type)
        return
    for inner in field.type:
        yield from _columns(file, source, inner, steps)


def _apply_metadata(metadata: dict[bytes, bytes], columns: list[Column], size: int) -> None:
    """Hugging Face stores the names of classes there, and pandas an index that is a range."""
    features = json.loads(metadata.get(b"huggingface", "{}")).get("info", {}).get("features", {})
    indexes = json.loads(metadata.get(b"pandas", "{}")).get("index_columns", [])
    for column in columns:
        column.is_index = column.name in indexes
        feature = features.get(column.name, {})
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)  # of a list's items
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
            column.class_names = feature["names"]
    for index in (index for index in indexes if isinstance(index, dict)):
        values = range(index["start"], index["stop"], index["step"])
        # Another program may have dropped rows, and kept the metadata.
        if len(values) == size and (index["name"] or values != range(size)):
            columns.append(Column(str(index["name"] or "index"), values, is_index=True))


def _ragged(lists: Any) -> vector_cells.Ragged:
    """Lists of one item are emptied, so that a placeholder such as [None] cannot change the type of the numbers."""
    lengths = lists.value_lengths().fill_null(0).to_numpy()
    values = lists.filter(lengths > 1).flatten().to_numpy(zero_copy_only=False)
    return vector_cells.Ragged(values, np.where(lengths > 1, lengths, 0))


def _python_values(array: Any) -> list[Any]:
    """Some Arrow values, such as a date after the year 9999, have no Python form. Other columns must still load."""
    with suppress(OverflowError, ValueError):
        return array.to_pylist()
    with suppress(OverflowError, ValueError, NotImplementedError):
        return array.cast("string").to_pylist()
    return [None] * len(array)


def _class_name(value: Any, names: Any) -> Any:
    if isinstance(value, list):
        return [_class_name(item, names) for item in value]
    if value == -1:  # Hugging Face's mark for a hidden label
        return None
    return names[value] if isinstance(value, int) and 0 <= value < len(names) else value
