"""Apache Parquet."""

import io

from replication.corpora.formats.table import Source, Table, as_text
from replication.io import files


def read_parquet(source: Source) -> Table:
    from pyarrow import parquet

    rows: list[list[str]] = []
    with files.readable_as(source.path, "Parquet"):
        file, size = parquet.ParquetFile(io.BytesIO(files.read_bytes(source.path))), 0
        files.check_limit(source.path, file.metadata.num_rows, files.MAX_ROWS, "rows")
        for batch in file.iter_batches(256):
            size += batch.nbytes
            files.check_limit(source.path, size, files.MAX_BYTES, "bytes once unpacked")
            rows += map(as_text, zip(*(column.to_pylist() for column in batch.columns), strict=True))
    return Table(file.schema_arrow.names, list(enumerate(rows, 1)))
