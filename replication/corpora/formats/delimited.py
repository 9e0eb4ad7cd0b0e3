"""CSV and its relatives."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from replication.corpora.formats.header import LOOK_AT, TITLE_ROWS, find_table
from replication.corpora.formats.table import NumberedRows, Source, Table, plain_name
from replication.errors import InputError
from replication.io import files

_DELIMITERS = "\t,;|"
_SAMPLE = 2**25  # characters, from which the delimiter is chosen


def read_delimited(source: Source) -> Table:
    if files.may_have_too_many_rows(source.path):
        _count_rows(source)
    notes: list[str] = []
    text = files.read_text(source.path, source.encoding, notes)
    table = find_table(split_delimited(text, source.path, source.names), source.path, source.names)
    return Table(table.header, table.rows, notes + table.notes)


def split_delimited(text: str, path: Path, names: Collection[str]) -> NumberedRows:
    delimiter = _delimiter(text, names)
    try:
        return _split(text, path, delimiter, csv.QUOTE_MINIMAL)
    except InputError:
        if delimiter != "\t":
            raise
        return _split(text, path, delimiter, csv.QUOTE_NONE)  # many programs write TSV without quoting


def _count_rows(source: Source) -> None:
    """A quoted text may span lines, so lines are not rows."""
    with files.skimmed(source.path, source.encoding) as lines:
        delimiter = _delimiter(lines.read(_SAMPLE), source.names)
    csv.field_size_limit(_SAMPLE)  # an open quote must not swallow the file
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
        with files.skimmed(source.path, source.encoding) as text, suppress(csv.Error):
            rows = filter(any, _reader(files.filled_lines(text), delimiter, quoting))
            return files.check_rows(source.path, islice(rows, 1, None))


def _delimiter(text: str, names: Collection[str]) -> str:
    """The one that sets one of the expected `names` apart, or else gives the most even rows."""
    csv.field_size_limit(files.MAX_BYTES)
    return max(_DELIMITERS, key=lambda candidate: _fit(text, candidate, names))


def _reader(lines: Iterable[str], delimiter: str, quoting: Any) -> Any:
    return csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)


def _split(text: str, path: Path, delimiter: str, quoting: Any) -> NumberedRows:
    reader = _reader(io.StringIO(text), delimiter, quoting)
    rows, line = [], 1
    try:
        for cells in reader:
            if any(cells):
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'{path}, line {line}: a quote is left open or is followed by text ({error}). Inside quotes, write " as "".'
        ) from error
    return rows


def _fit(text: str, delimiter: str, names: Collection[str]) -> tuple[bool, float]:
    reader = csv.reader(io.StringIO(text[:_SAMPLE]), delimiter=delimiter, skipinitialspace=True)
    rows = list(islice(filter(None, reader), LOOK_AT))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return False, 0.0
    named = any(plain_name(cell) in names for cells in rows[:TITLE_ROWS] if len(cells) > 1 for cell in cells)
    even = widths.most_common(1)[0][1] / len(rows)
    return named and (even > 0.5 or (len(rows[0]) > 1 and plain_name(rows[0][0]) in names)), even
