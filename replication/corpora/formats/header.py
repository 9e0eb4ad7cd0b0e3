"""Finding the header among rows of cells, as CSV files and spreadsheets hold them."""

from collections import Counter
from collections.abc import Collection

from replication.corpora.formats.table import NumberedRows, Source, Table, plain_name
from replication.errors import InputError
from replication.io.files import MAX_ROWS, check_limit

LOOK_AT = 200
TITLE_ROWS = 20
_LONGEST_HEADING = 3  # in words, where nothing else tells a header from a text


class UnevenRowError(InputError):
    """A row has more cells than its header."""


def find_table(rows: NumberedRows, source: Source) -> Table:
    """Find the header below any title, and set aside blank rows and repeats of the header."""
    path, names = source.path, source.names
    rows = [(line, stripped) for line, cells in rows if any(stripped := [cell.strip() for cell in cells])]
    check_limit(path, len(rows) - 1, MAX_ROWS, "rows")
    if len(rows) < (2 if source.has_labels else 1):
        raise InputError(f"{path} has no rows of data. It needs a header and a row for each document.")
    if source.header is False:
        return Table(numbered_columns(max(len(cells) for _, cells in rows)), rows)
    at = _header_index(rows, names)
    header, body = rows[at][1], rows[at + 1 :]
    notes = [f"Skipped {at} row(s) above the header."] if at else []
    if repeats := sum(cells == header for _, cells in body):
        body = [(line, cells) for line, cells in body if cells != header]
    if _has_row_names(header, body):
        notes.append("Each row has one cell more than the header, which is taken as its name, as R writes it.")
        header = ["", *header]
    for line, cells in body:
        if any(cells[len(header) :]):
            raise UnevenRowError(f"{path}, line {line}: {len(cells)} cells under a header of {len(header)}.")
    named = any(plain_name(cell) in names and not _recurs(cell, j, body) for j, cell in enumerate(header))
    is_wordy = not source.has_labels and any(len(cell.split()) > _LONGEST_HEADING for cell in header)
    if not named and source.header is None:
        if is_wordy or _has_repeated_cell(header, body):
            notes.append("The first row looks like data, so the columns are named 1, 2, …")
            return Table(numbered_columns(len(header)), rows[at:], notes)
        notes.append("The first row is taken as the header. If it is a document, set dataset.header=false.")
    if repeats:
        notes.append(f"Skipped {repeats} repeat(s) of the header.")
    return Table(header, body, notes)


def numbered_columns(width: int) -> list[str]:
    return [str(j + 1) for j in range(width)]


def _has_repeated_cell(cells: list[str], rows: NumberedRows) -> bool:
    return any(cell and _recurs(cell, j, rows) for j, cell in enumerate(cells))


def _has_row_names(header: list[str], body: NumberedRows) -> bool:
    if len(header) < 2 or len(body) < 2 or not all(len(cells) == len(header) + 1 for _, cells in body):
        return False
    names = {cells[0] for _, cells in body if " " not in cells[0]}
    return len(names) == len(body) and any(cells[-1] for _, cells in body)


def _header_index(rows: NumberedRows, names: Collection[str]) -> int:
    filled = [sum(map(bool, cells)) for _, cells in rows[:LOOK_AT]]
    usual = Counter(filled).most_common(1)[0][0]
    # A header may leave one cell empty, as pandas does above its index.
    wide = [at for at, count in enumerate(filled[:TITLE_ROWS]) if count >= max(min(usual, 2), usual - 1)] or [0]
    for at in wide:
        others = [row for row in rows[wide[0] :] if row[1] != rows[at][1]]
        cells = rows[at][1]
        short = all(len(cell) <= 80 for cell in cells)
        # Below rows of its own width, a row must be a header beyond doubt, or those would be lost as a title.
        if at != wide[0] and (usual < 2 or _has_repeated_cell(cells, others)):
            continue
        if short and any(plain_name(cell) in names and not _recurs(cell, j, others) for j, cell in enumerate(cells)):
            return at
    return wide[0]


def _recurs(cell: str, index: int, rows: NumberedRows) -> bool:
    return any(cells[index : index + 1] == [cell] for _, cells in rows)
