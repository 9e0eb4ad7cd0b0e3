"""Apache Parquet."""

from itertools import accumulate
from typing import Any

from replication.corpora.formats.table import Source, Table, as_text
from replication.io import files

_BATCH = 256


def read_parquet(source: Source) -> Table:
    from pyarrow import parquet

    rows: list[list[str]] = []
    with files.opened_at_random(source.path) as stream, files.readable_as(source.path, "Parquet"):
        file = parquet.ParquetFile(stream)
        files.check_limit(source.path, file.metadata.num_rows, files.MAX_ROWS, "rows")
        # Repeated values are stored once, so only unpacking tells the size.
        for size in accumulate(map(_unpacked_size, file.iter_batches(_BATCH))):
            files.check_limit(source.path, size, files.MAX_BYTES, "bytes once unpacked")
        for batch in file.iter_batches(_BATCH):
            rows += map(as_text, zip(*(column.to_pylist() for column in batch.columns), strict=True))
    return Table(file.schema_arrow.names, list(enumerate(rows, 1)))


def _unpacked_size(batch: Any) -> int:
    """A column of categories counts by the values that it stands for."""
    columns = (column.dictionary_decode() if hasattr(column, "dictionary") else column for column in batch.columns)
    return sum(column.nbytes for column in columns)
