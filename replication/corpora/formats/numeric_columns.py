"""A table without texts, whose numeric columns are the matrix."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
from scipy import sparse

from replication.corpora.corpus import listing
from replication.corpora.formats.columns import LABEL_NAMES, label_column
from replication.corpora.formats.matrix import checked
from replication.corpora.formats.table import Numbers, Source, Table, as_number, plain_name
from replication.errors import InputError

# Also spellings that we refuse, such as 0,5 or (0.5), so that the error can name the cell.
_NUMBER = re.compile(r"[-+\u2212(]?[\d.,]+(e[-+\u2212]?\d+)?[-)]?", re.IGNORECASE)
_ID_NAME = re.compile(r"|(.*\W|doc|row)?id|index( level \d)?|unnamed: 0|docs?|document|file|(file|row.?)?names?")
_SHORTEST_RUN = 10  # so many consecutive whole numbers in a column must be row numbers
_SAMPLE_ROWS = 50
_SURELY_A_MATRIX = 20  # numeric columns


def is_numeric(table: Table, taken: Collection[int], needs_label: bool) -> bool:
    """Whether the table holds only numbers, apart from a label and row names."""
    free = _free(table, taken)
    words = [j for j in free if not looks_numeric(table, j)]
    is_label = needs_label and len(words) == 1 and len(set(table.column(words[0]))) < len(table.rows)
    if words and not is_label and len(free) - len(words) >= _SURELY_A_MATRIX:
        raise InputError(
            f"This looks like a matrix, but there are words in {listing([table.header[j] for j in words])}. Name the "
            "label with dataset.label= and the row names with dataset.id=, and leave other columns out with "
            "dataset.ignore=. If the vectors' columns are numbered, name the first with dataset.vectors=. If the file "
            "has texts, name their column with dataset.text=."
        )
    return (not words or is_label) and (table.numbers is not None or len(free) - len(words) >= 2)


def numeric_label_column(table: Table, taken: Collection[int]) -> int:
    """A column of words is preferred to one named "class" or "label", which may be the counts of that term."""
    free = _free(table, taken)
    candidates = [j for j in free if not looks_numeric(table, j)]
    candidates = candidates or [j for j in free if plain_name(table.header[j]) in LABEL_NAMES] or free
    return candidates[0] if len(candidates) == 1 else label_column(table, taken)


def numbers_of(table: Table, taken: Collection[int], source: Source, wanted: list[str] | None = None) -> Numbers:
    """`wanted` are the column names of the training matrix, if this file must match one."""
    columns, by_position = [j for j in _free(table, taken) if looks_numeric(table, j)], False
    if wanted is not None:
        names, own = set(wanted), [table.header[j] for j in columns]
        by_position = len(own) == len(wanted) and set(own) != names and _are_positions(own)
        if by_position:
            source.notes.append("The columns have no names, so they are matched to the training columns by position.")
        else:
            columns = [j for j, heading in enumerate(table.header) if heading in names and j not in taken]
    if table.numbers is not None and not columns:
        return table.numbers
    blocks = [sparse.csc_array(_converted(table, j, source.path)[:, None]) for j in columns]
    headings = wanted if wanted and by_position else [table.header[j] for j in columns]
    if table.numbers is not None:
        blocks, headings = [table.numbers.values, *blocks], [*(table.numbers.names or []), *headings]
    if not blocks:
        raise InputError(f"{source.path} has none of the training matrix's columns.")
    matrix = checked(sparse.hstack([sparse.csc_array(block) for block in blocks]), source.path)
    assert not isinstance(matrix, np.ndarray)
    return Numbers(matrix.toarray() if table.numbers is None else matrix, headings)


def row_names(table: Table, taken: Collection[int]) -> list[int]:
    """The columns that name or number the rows. In a sorted file, they would give the labels away."""

    def names_rows(j: int) -> bool:
        values, n = set(table.column(j)), len(table.rows)
        if _ID_NAME.fullmatch(plain_name(table.header[j])) and (len(values) > 0.9 * n or values == {""}):
            return True
        if len(values) < max(n, _SHORTEST_RUN):
            return False
        return any(values == set(map(str, range(first, first + n))) for first in (0, 1))

    return [j for j in range(len(table.header)) if j not in taken and names_rows(j)]


def _are_positions(names: list[str]) -> bool:
    return any(names == [str(first + j) for j in range(len(names))] for first in (0, 1, 2))


def _free(table: Table, taken: Collection[int]) -> list[int]:
    excluded = {*taken, *row_names(table, taken)}
    return [j for j in range(len(table.header)) if j not in excluded]


def looks_numeric(table: Table, index: int) -> bool:
    cells = [cells[index] for _, cells in table.rows[:_SAMPLE_ROWS] if index < len(cells) and cells[index]]
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells) / 2


def _converted(table: Table, index: int, path: Path) -> np.ndarray:
    values = np.empty(len(table.rows))
    for row, cell in enumerate(table.column(index)):
        try:
            values[row] = as_number(cell)
        except ValueError:
            raise InputError(
                f"{path}, line {table.rows[row][0]}: {table.header[index]!r} is {cell[:40]!r}. The file was taken "
                "for a matrix, which needs a number such as 0.5 there. If it has texts, name them with dataset.text=."
            ) from None
    return values
