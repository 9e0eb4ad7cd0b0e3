"""From the rows of a CSV file or a spreadsheet to a table: finding the header, and the cells that overflow it."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise

from replication.corpora.formats.table import NumberedRows, Source, Table, as_number, is_number, plain_name, some_lines
from replication.corpora.formats.vector_cells import are_vectors
from replication.errors import WARNING, InputError
from replication.io.files import MAX_ROWS, check_limit
from replication.wording import counted

SAMPLE_ROWS = 200
TITLE_ROWS = 20
_LONGEST_HEADING = 3  # words; a longer cell is taken for a text if nothing else decides
_LONG_RUN = 10  # so many rising numbers in a row are no accident
_UNNAMED = re.compile(r"(Unnamed: \d+)?")  # as pandas writes it


class UnevenRowError(InputError):
    """A row has more cells than its header."""


def find_table(rows: NumberedRows, source: Source) -> Table:
    """Find the header below any title, and drop blank rows and copies of the header."""
    path, notes = source.path, source.notes
    names = {name for name in source.names if not name.isdecimal()}  # any cell may be a number
    rows = [(line, stripped) for line, cells in rows if any(stripped := [cell.strip() for cell in cells])]
    check_limit(path, len(rows) - 1, MAX_ROWS, "rows")
    if len(rows) < (2 if source.must_hold_labels else 1):
        raise InputError(f"{path} has no rows of data. It needs a header and a row for each document.")
    if source.header is False or (source.likely_headerless and not _is_numbered_header(rows[0][1], rows[1:])):
        return _without_header(rows)
    at = _header_index(rows, names)
    header, body = rows[at][1], rows[at + 1 :]
    if at:
        notes.append(f"Skipped {counted(at, 'row')} above the header.")
    is_numeric = len(numbers_in(header)) > max(1, sum(map(bool, header)) / 2)
    may_be_a_row = is_numeric and len(header) < _LONG_RUN and numbers_in(header) == header
    if repeats := 0 if may_be_a_row else sum(cells == header for _, cells in body):
        body = [(line, cells) for line, cells in body if cells != header]
    if _has_row_names(header, body):
        notes.append("Each row has one more cell than the header. The first is taken as the row's name, as in R.")
        header = ["", *header]
    for line, cells in body:
        if any(cells[len(header) :]):
            raise UnevenRowError(f"{path}, line {line}: {len(cells)} cells, but the header has {len(header)}.")
    named = any(plain_name(cell) in names and not _recurs(cell, j, body) for j, cell in enumerate(header))
    if not named and source.header is None:
        is_numbered = is_numeric and _is_numbered_header(header, body)
        is_wordy = not source.must_hold_labels and any(len(cell.split()) > _LONGEST_HEADING for cell in header)
        is_values = is_numeric and (not all(map(str.isdecimal, numbers_in(header))) or len(set(header)) < len(header))
        has_vector = any(are_vectors([cell]) for cell in header)
        has_id = not (source.needs_labels or is_numeric) and _starts_with_id(header, body)
        is_data = is_wordy or is_values or has_vector or has_id
        if not is_numbered and (is_data or _has_repeated_cell(header, body)):
            notes.append(
                "The first row looks like data, so the columns are named 1, 2, … If it is a header, set "
                "dataset.header=true."
            )
            return _without_header(rows[at:])
        if is_numeric and numbers_in(header) == header and not (is_numbered and len(header) >= _LONG_RUN):
            notes.append(
                f"{WARNING}the first row of {path.name} could be a header or a document, and is taken as the header. "
                "Say which with dataset.header=true or dataset.header=false."
            )
        else:
            notes.append("The first row is taken as the header. If it is a document, set dataset.header=false.")
    if repeats:
        notes.append(f"Skipped {counted(repeats, 'copy')} of the header.")
    return Table(header, body)


def numbered_columns(width: int) -> list[str]:
    return [str(j + 1) for j in range(width)]


def _without_header(rows: NumberedRows) -> Table:
    width = max(len(cells) for _, cells in rows)
    while not any(any(cells[width - 1 :]) for _, cells in rows):  # every line may end with the delimiter
        width -= 1
    return Table(numbered_columns(width), rows)


def numbers_in(cells: list[str]) -> list[str]:
    return list(filter(is_number, cells))


def _is_numbered_header(first: list[str], body: NumberedRows) -> bool:
    """Whether the row is pandas' default header 0, 1, 2, …, or a long run of rising numbers such as years."""

    def rises(cells: list[str]) -> bool:
        numbers = [as_number(cell) for cell in numbers_in(cells)[:_LONG_RUN]]
        return len(numbers) == _LONG_RUN and all(a < b for a, b in pairwise(numbers))

    numbers, words = numbers_in(first), ["" if is_number(cell) else cell for cell in first]
    if len(numbers) < (3 if any(words) else 2) or _has_repeated_cell(words, body):
        return False
    counts_from_zero = numbers == [str(j) for j in range(len(numbers))]
    return counts_from_zero or (rises(first) and not any(rises(cells) for _, cells in body[:SAMPLE_ROWS]))


def _starts_with_id(first: list[str], body: NumberedRows) -> bool:
    """Whether its first cell differs from the next row's only in its digits, as q1 does from q2."""
    forms = [re.sub(r"\d+", "0", cells[0]) for cells in (first, *(cells for _, cells in body[:1]))]
    return len(first) > 1 and "0" in forms[0] and forms[1:] == forms[:1]


def _has_repeated_cell(cells: list[str], rows: NumberedRows) -> bool:
    return any(cell and _recurs(cell, j, rows) for j, cell in enumerate(cells))


def _has_row_names(header: list[str], body: NumberedRows) -> bool:
    if len(header) < 2 or len(body) < 2 or not all(len(cells) == len(header) + 1 for _, cells in body):
        return False
    names = {cells[0] for _, cells in body if " " not in cells[0]}
    return len(names) == len(body) and any(cells[-1] for _, cells in body)


def _header_index(rows: NumberedRows, names: Collection[str]) -> int:
    filled = [sum(map(bool, cells)) for _, cells in rows[:SAMPLE_ROWS]]
    usual = Counter(filled).most_common(1)[0][0]
    # A header may leave one cell empty, as pandas does above its index.
    wide = [at for at, count in enumerate(filled[:TITLE_ROWS]) if count >= max(min(usual, 2), usual - 1)] or [0]
    for at in wide:
        others = [row for row in rows[wide[0] :] if row[1] != rows[at][1]]
        cells = rows[at][1]
        short = all(len(cell) <= 80 for cell in cells)
        # Rows above the header are dropped as a title. If they are as wide as the data, leave no room for doubt.
        if at != wide[0] and (usual < 2 or _has_repeated_cell(cells, others)):
            continue
        if short and any(plain_name(cell) in names and not _recurs(cell, j, others) for j, cell in enumerate(cells)):
            return at
    return wide[0]


def _recurs(cell: str, index: int, rows: NumberedRows) -> bool:
    return any(cells[index : index + 1] == [cell] for _, cells in rows)


def gather_spilled_cells(table: Table, delimiter: str, notes: list[str]) -> None:
    """A text that holds the delimiter may have spilled into unnamed columns when a spreadsheet opened it.

    Such cells are joined to the text again, unless they are all in one column, which may hold remarks.
    """
    width = max((j + 1 for j, heading in enumerate(table.header) if not _UNNAMED.fullmatch(heading)), default=0)
    spilled = [(line, cells) for line, cells in table.rows if any(cells[width:])]
    if width < 2 or not spilled or len(spilled) >= len(table.rows) / 2:
        return
    last = table.column(width - 1)
    is_text = len(set(last)) > len(last) / 2
    outcome = "left out, so check those rows"
    if is_text and any(cells[width] and any(cells[width + 1 :]) for _, cells in spilled):
        outcome = f"joined to {table.header[width - 1]!r}"
        for _, cells in spilled:
            cells[width - 1] = f"{delimiter} ".join(filter(None, cells[width - 1 :]))
    lines = some_lines([line for line, _ in spilled])
    notes.append(
        f"There are cells beyond the named columns in {counted(len(spilled), 'row')}: {lines}. They were {outcome}."
    )
    table.header = table.header[:width]
