"""Rows of cells, as CSV files and spreadsheets hold them, to a table with named columns."""

import csv
import io
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from replication.corpora.files import MAX_BYTES, MAX_ROWS, check_limit
from replication.errors import InputError

_DELIMITERS = "\t,;|"
_LOOK_AT = 200
_TITLE_ROWS = 20

NumberedRows = list[tuple[int, list[str]]]


@dataclass
class Table:
    """Every cell is text, and "" is a missing value."""

    header: list[str]
    rows: NumberedRows
    notes: list[str] = field(default_factory=list)

    def column(self, index: int) -> list[str]:
        return [cells[index] if index < len(cells) else "" for _, cells in self.rows]


def plain_name(name: object) -> str:
    """A column's name without its case, spacing and separators."""
    return " ".join(str(name).casefold().replace("_", " ").replace("-", " ").split())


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


def find_table(rows: NumberedRows, path: Path, names: Collection[str]) -> Table:
    """Find the header below any title, and set aside blank rows and repeats of the header."""
    rows = [(line, stripped) for line, cells in rows if any(stripped := [cell.strip() for cell in cells])]
    check_limit(path, len(rows), MAX_ROWS, "rows")
    if len(rows) < 2:
        raise InputError(f"{path} has no rows of data. It needs a header and a row for each document.")
    at = _header_index(rows, names)
    header, body = rows[at][1], rows[at + 1 :]
    notes = [f"Skipped {at} row(s) above the header."] if at else []
    if repeats := sum(cells == header for _, cells in body):
        notes.append(f"Skipped {repeats} repeat(s) of the header.")
        body = [(line, cells) for line, cells in body if cells != header]
    for line, cells in body:
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under a header of {len(header)}. "
                "Put quotes around text that holds the delimiter."
            )
    named = any(plain_name(cell) in names and not _recurs(cell, j, body) for j, cell in enumerate(header))
    if not named and any(cell and _recurs(cell, j, body) for j, cell in enumerate(header)):
        notes.append("The first row looks like data, so the columns are named 1, 2, …")
        return Table([str(j + 1) for j in range(len(header))], rows[at:], notes)
    return Table(header, body, notes)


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
    rows = list(islice(filter(None, reader), _LOOK_AT))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return False, 0.0
    named = any(plain_name(cell) in names for cells in rows[:_TITLE_ROWS] if len(cells) > 1 for cell in cells)
    even = widths.most_common(1)[0][1] / len(rows)
    return named and (even > 0.5 or (len(rows[0]) > 1 and plain_name(rows[0][0]) in names)), even


def _header_index(rows: NumberedRows, names: Collection[str]) -> int:
    filled = [sum(map(bool, cells)) for _, cells in rows[:_LOOK_AT]]
    usual = Counter(filled).most_common(1)[0][0]
    # A header may leave one cell empty, as pandas does above its index.
    wide = [at for at, count in enumerate(filled[:_TITLE_ROWS]) if count >= max(min(usual, 2), usual - 1)] or [0]
    for at in wide:
        below = [row for row in rows[at + 1 :] if row[1] != rows[at][1]]
        cells = rows[at][1]
        short = all(len(cell) <= 80 for cell in cells)
        if short and any(plain_name(cell) in names and not _recurs(cell, j, below) for j, cell in enumerate(cells)):
            return at
    return wide[0]


def _recurs(cell: str, index: int, rows: NumberedRows) -> bool:
    return any(cells[index : index + 1] == [cell] for _, cells in rows)
