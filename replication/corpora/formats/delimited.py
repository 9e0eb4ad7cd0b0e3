"""CSV and its relatives."""

import csv
import io
from collections import Counter
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import Any

from replication.corpora.formats.header import LOOK_AT, TITLE_ROWS, find_table
from replication.corpora.formats.table import NumberedRows, Source, Table, plain_name
from replication.errors import InputError
from replication.io import files
from replication.io.files import MAX_BYTES, MAX_ROWS, check_limit

_DELIMITERS = "\t,;|"


def read_delimited(source: Source) -> Table:
    notes: list[str] = []
    text = files.read_text(source.path, source.encoding, notes)
    table = find_table(split_delimited(text, source.path, source.names), source.path, source.names)
    return Table(table.header, table.rows, notes + table.notes)


def split_delimited(text: str, path: Path, names: Collection[str]) -> NumberedRows:
    """Split at the delimiter that sets one of the expected `names` apart, or else gives the most even rows."""
    csv.field_size_limit(MAX_BYTES)
    check_limit(path, text.count("\n"), 20 * MAX_ROWS, "lines")
    delimiter = max(_DELIMITERS, key=lambda candidate: _fit(text, candidate, names))
    try:
        return _split(text, path, delimiter, csv.QUOTE_MINIMAL)
    except InputError:
        if delimiter != "\t":
            raise
        return _split(text, path, delimiter, csv.QUOTE_NONE)  # many programs write TSV without quoting


def _split(text: str, path: Path, delimiter: str, quoting: Any) -> NumberedRows:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'{path}, line {line}: a quote is left open or is followed by text ({error}). Inside quotes, write " as "".'
        ) from error
    return rows


def _fit(text: str, delimiter: str, names: Collection[str]) -> tuple[bool, float]:
    reader = csv.reader(io.StringIO(text[: 2**25]), delimiter=delimiter, skipinitialspace=True)
    rows = list(islice(filter(None, reader), LOOK_AT))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return False, 0.0
    named = any(plain_name(cell) in names for cells in rows[:TITLE_ROWS] if len(cells) > 1 for cell in cells)
    even = widths.most_common(1)[0][1] / len(rows)
    return named and (even > 0.5 or (len(rows[0]) > 1 and plain_name(rows[0][0]) in names)), even
