"""Which reader takes which suffix."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from replication.corpora.formats.delimited import read_delimited
from replication.corpora.formats.json_lines import read_json_lines
from replication.corpora.formats.matrix_market import read_matrix_market
from replication.corpora.formats.npz import read_npz
from replication.corpora.formats.parquet import read_parquet
from replication.corpora.formats.svmlight import read_svmlight
from replication.corpora.formats.table import Source, Table
from replication.corpora.formats.weka import read_arff
from replication.corpora.formats.workbook import read_workbook

TABLE_READERS: dict[str, Callable[[Source], Table]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), read_delimited),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json_lines),
    ".parquet": read_parquet,
    ".xlsx": read_workbook,
    ".arff": read_arff,
}
# Each returns the matrix and its labels, if it has any.
MATRIX_READERS: dict[str, Callable[[Path], tuple[Any, Any]]] = {
    **dict.fromkeys((".svm", ".svmlight", ".libsvm"), read_svmlight),
    ".mtx": read_matrix_market,
    ".npz": read_npz,
}
