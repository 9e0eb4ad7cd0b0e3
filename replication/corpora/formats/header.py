"""Finding the header among rows of cells, as CSV files and spreadsheets hold them."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from replication.corpora.formats.table import NumberedRows, Table, plain_name
from replication.errors import InputError
from replication.io.files import MAX_ROWS, check_limit

LOOK_AT = 200
TITLE_ROWS = 20


def find_table(rows: NumberedRows, path: Path, names: Collection[str]) -> Table:
    """Find the header below any title, and set aside blank rows and repeats of the header."""
    rows = [(line, stripped) for line, cells in rows if any(stripped := [cell.strip() for cell in cells])]
    check_limit(path, len(rows) - 1, MAX_ROWS, "rows")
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


def _header_index(rows: NumberedRows, names: Collection[str]) -> int:
    filled = [sum(map(bool, cells)) for _, cells in rows[:LOOK_AT]]
    usual = Counter(filled).most_common(1)[0][0]
    # A header may leave one cell empty, as pandas does above its index.
    wide = [at for at, count in enumerate(filled[:TITLE_ROWS]) if count >= max(min(usual, 2), usual - 1)] or [0]
    for at in wide:
        below = [row for row in rows[at + 1 :] if row[1] != rows[at][1]]
        cells = rows[at][1]
        short = all(len(cell) <= 80 for cell in cells)
        if short and any(plain_name(cell) in names and not _recurs(cell, j, below) for j, cell in enumerate(cells)):
            return at
    return wide[0]


def _recurs(cell: str, index: int, rows: NumberedRows) -> bool:
    return any(cells[index : index + 1] == [cell] for _, cells in rows)
