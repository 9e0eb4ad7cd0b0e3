"""From the rows of a CSV file or a spreadsheet to a table: finding the header, and the cells that overflow it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from replication.corpora.corpus import listing
from replication.corpora.formats.cells import as_number, is_number
from replication.corpora.formats.names import plain_name
from replication.corpora.formats.source import Source
from replication.corpora.formats.table import SAMPLE_ROWS, NumberedRows, Table, table_of_rows
from replication.corpora.formats.vector_cells import are_vectors
from replication.errors import InputError
from replication.io.files import MAX_ROWS, check_limit
from replication.wording import counted, some_lines

TITLE_ROWS = 20
_LONGEST_HEADING = 3  # words
_EDGE = 10  # columns at each end of a wide table are enough to tell its header
_LONG_RUN = 10  # so many rising numbers in a row are no accident
_IDENTIFIER = re.compile(r"[A-Za-z]+(_[A-Za-z]+)+")
_UNNAMED = re.compile(r"(Unnamed: \d+)?")  # as pandas writes it


class UnevenRowError(InputError):
    """A row has more cells than its header."""


def find_table(rows: NumberedRows, source: Source, delimiter: str) -> Table:
    """Find the header below any title, and drop blank rows and copies of the header."""
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in rows]
    rows = [(line, cells) for line, cells in rows if any(cells)]
    check_limit(source.path, len(rows) - 1, MAX_ROWS, "rows")
    if not rows:
        return Table([], [])
    at = _header_index(rows, source.names)
    header = rows[at][1]
    body = [(line, cells) for line, cells in rows[at + 1 :] if cells != header or all(map(is_number, cells))]
    has_row_names = _has_row_names(header, body)
    if not _is_header(header, body, source, has_row_names):
        source.notes.append(f"{source.path.name} has no header, so its columns are named 1, 2, …")
        comments = sum(cells[0].startswith("#") for _, cells in rows[:at])
        return _table_of_texts(None, _without_last_empty_column(rows[at if comments == at else 0 :]))
    if at:
        source.notes.append(f"Skipped {counted(at, 'row')} above the header.")
    if copies := len(rows) - at - 1 - len(body):
        source.notes.append(f"Skipped {counted(copies, 'copy')} of the header.")
    if has_row_names:
        source.notes.append("Each row has one more cell than the header. The first is its name, as in R.")
        header = ["", *header]
    for line, cells in body:
        if any(cells[len(header) :]):
            raise UnevenRowError(f"{source.path}, line {line}: {len(cells)} cells, but the header has {len(header)}.")
    return _table_of_texts(_with_spills_gathered(header, body, delimiter, source.notes), body)


def _table_of_texts(header: list[str] | None, rows: NumberedRows) -> Table:
    table = table_of_rows(header, rows)
    for column in table.columns:
        column.cells = list(column.values)  # they need no conversion
    return table


def _is_header(first: list[str], body: NumberedRows, source: Source, has_row_names: bool) -> bool:
    if source.keys.header is not None:
        return source.keys.header
    if _has_usual_name(first, body, source.names):
        return True
    if _rises(first) and not any(_rises(cells) for _, cells in body[:SAMPLE_ROWS]):
        return True  # pandas' 0, 1, 2, …, or years
    verdicts = set(_verdicts(["", *first] if has_row_names else first, body))
    if len(verdicts) == 1:
        return verdicts.pop()
    if source.likely_headerless:
        return False
    raise InputError(
        f"The first row of {source.path} ({listing(first, 5)}) could be a header or data. Say which with "
        "dataset.header=true or dataset.header=false."
    )


def _verdicts(first: list[str], body: NumberedRows) -> Iterator[bool]:
    """For each column that can tell, whether its first cell is a heading: one that is unlike the cells below it."""
    numbers = [int(cell) for cell in first if cell.isdecimal() and len(cell) < 10]
    may_count_columns = len(numbers) > 1 and all(a + 1 == b for a, b in pairwise(numbers))
    for index, cell in enumerate(first):
        if _EDGE <= index < len(first) - _EDGE:
            continue
        below = Counter(cells[index] for _, cells in body if cells[index : index + 1] not in ([], [""]))
        forms = {_form(other) for other in list(below)[:SAMPLE_ROWS]}
        singles = sum(count == 1 for count in below.values())
        if not cell:
            if index == 0 and singles == len(body):
                yield True  # above pandas' index
        elif may_count_columns and cell.isdecimal():
            if not any(other.removesuffix(".0").lstrip("-").isdecimal() for other in below):
                yield True
        elif cell in below:
            yield False
        elif len(forms) == 1 and None not in forms:
            yield _form(cell) not in forms
        elif singles < below.total() / 100:
            yield True  # every other value of the column recurs, as labels do
        elif _IDENTIFIER.fullmatch(cell) and all(" " in other for other in list(below)[:5]):
            yield True
        elif len(cell.split()) > _LONGEST_HEADING or re.search(r"[^\0-\u2e7f]{10}", cell) or _form(cell) == "vector":
            yield False


def _form(cell: str) -> str | None:
    """What the cells of a column of numbers, vectors or ids such as q1 have in common."""
    if is_number(cell):
        return "number"
    if are_vectors([cell]):
        return "vector"
    return re.sub(r"\d+", "0", cell) if re.fullmatch(r"\S*\d\S*", cell[:80]) else None


def _rises(cells: list[str]) -> bool:
    numbers = [as_number(cell) for cell in cells[: 5 * _LONG_RUN] if is_number(cell)][:_LONG_RUN]
    return len(numbers) == _LONG_RUN and all(a < b for a, b in pairwise(numbers))


def _has_usual_name(cells: list[str], others: NumberedRows, names: set[str]) -> bool:
    named = [j for j, cell in enumerate(cells) if plain_name(cell) in names]
    return any(not _recurs(cells, j, others) for j in named)


def _recurs(cells: list[str], index: int, rows: NumberedRows) -> bool:
    return any(other[index : index + 1] == [cells[index]] and other != cells for _, other in rows)


def _header_index(rows: NumberedRows, names: set[str]) -> int:
    # A header may leave its first cell empty, as pandas does above its index.
    filled = [1 + sum(map(bool, cells[1:])) for _, cells in rows[:SAMPLE_ROWS]]
    usual = Counter(filled).most_common(1)[0][0]
    wide = [at for at, count in enumerate(filled[:TITLE_ROWS]) if count >= max(min(usual, 2), usual - 1)] or [0]
    for at in wide if usual > 1 else []:
        cells = rows[at][1]
        is_named = all(len(cell) <= 80 for cell in cells) and _has_usual_name(cells, rows, names)
        # The rows above it are dropped as a title. If they are as wide as the data, leave no room for doubt.
        if is_named and (at == wide[0] or not any(cell and _recurs(cells, j, rows) for j, cell in enumerate(cells))):
            return at
    return wide[0]


def _has_row_names(header: list[str], body: NumberedRows) -> bool:
    if len(header) < 2 or len(body) < 2 or not all(len(cells) == len(header) + 1 for _, cells in body):
        return False
    names = {cells[0] for _, cells in body if " " not in cells[0]}
    return len(names) == len(body) and any(cells[-1] for _, cells in body)


def _without_last_empty_column(rows: NumberedRows) -> NumberedRows:
    """Every line may end with the delimiter."""
    return rows if any(cells[-1] for _, cells in rows) else [(line, cells[:-1]) for line, cells in rows]


def _with_spills_gathered(header: list[str], body: NumberedRows, delimiter: str, notes: list[str]) -> list[str]:
    """A text that holds the delimiter may have spilled into unnamed columns when a spreadsheet opened it.

    Such cells are joined to the text again, unless they are all in one column, which may hold remarks.
    """
    width = max((j + 1 for j, heading in enumerate(header) if not _UNNAMED.fullmatch(heading)), default=0)
    spilled = [(line, cells) for line, cells in body if any(cells[width:])]
    if width < 2 or not spilled or len(spilled) >= len(body) / 2:
        return header
    is_text = len({"".join(cells[width - 1 : width]) for _, cells in body}) > len(body) / 2
    outcome = "left out, so check those rows"
    if is_text and any(cells[width] and any(cells[width + 1 :]) for _, cells in spilled):
        outcome = f"joined to {header[width - 1]!r}"
        for _, cells in spilled:
            cells[width - 1] = f"{delimiter} ".join(filter(None, cells[width - 1 :]))
    lines = some_lines([line for line, _ in spilled])
    notes.append(
        f"There are cells beyond the named columns in {counted(len(spilled), 'row')}: {lines}. They were {outcome}."
    )
    return header[:width]
