"""What every reader returns: named columns, each of which can tell what kind of values it holds."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

from replication.corpora.formats import names, vector_cells
from replication.corpora.formats.cells import Nested, as_text, is_fraction
from replication.corpora.formats.matrix import Numbers

NumberedRows = list[tuple[int, list[Any]]]
SAMPLE_ROWS = 200
# Also spellings that we refuse, such as 0,5 or (0.5), so that the error can name the cell.
_LIKE_A_NUMBER = re.compile(r"[-+\u2212(]?[\d.,]+(e[-+\u2212]?\d+)?[-)]?", re.IGNORECASE)
_BASE64 = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*[\d+/])[A-Za-z\d+/]{20,}={0,2}")
_RAW_BYTES = re.compile(
    r"""\\x[\da-f]{16}|b['"].{0,40}(\\x[01][\da-f]|\\xb[\da-f][^\\]*\\x)|.*?[\0\ufffd].*[\0\ufffd]"""
)


class Kind(Enum):
    EMPTY = auto()
    OBJECTS = auto()
    VECTORS = auto()
    NUMBERS = auto()
    ENCODED = auto()  # bytes, base64, or lines that are mostly numbers
    PROSE = auto()
    WORDS = auto()


class Column:
    """`role` is one that the format defines. `is_index` marks what the format stores as the names of its rows."""

    class_names: Sequence[str] = ()  # of the labels that the file stores as 0, 1, …
    list_path: str | None = None  # the list of objects, in each row, from whose items its values were gathered

    def __init__(self, name: str, values: Sequence[Any] = (), role: str | None = None, is_index: bool = False) -> None:
        self.name, self._values, self.role, self.is_index = name, values, role, is_index

    @cached_property
    def values(self) -> Sequence[Any]:
        return self._values

    @cached_property
    def cells(self) -> list[str]:
        return as_text(self.values)

    @cached_property
    def sample(self) -> list[Any]:
        return first_filled(self.values)

    @property
    def word(self) -> str:
        """Its name as the usual names are written. Of a dotted path, the last step."""
        return names.plain_name(self.name.rpartition(".")[2] if self.is_nested else self.name)

    @property
    def is_nested(self) -> bool:
        return isinstance(self.name, DottedPath)

    @cached_property
    def kind(self) -> Kind:
        if not self.sample:
            return Kind.EMPTY
        # Whole numbers under a text's name are the ids of its words.
        if vector_cells.are_vectors(self.sample, with_whole_numbers=self.word not in names.TEXT):
            return Kind.VECTORS
        cells = as_text(self.sample[: vector_cells.SAMPLE_CELLS])
        if any(isinstance(cell, Nested) and not cell.is_plain_list for cell in cells):
            return Kind.OBJECTS
        if _holds_for_most(_LIKE_A_NUMBER.fullmatch, cells):
            return Kind.NUMBERS
        if _holds_for_most(_is_encoded, cells):
            return Kind.ENCODED
        return Kind.PROSE if _is_prose(as_text(self.sample)) else Kind.WORDS

    def matrix(self, place: Callable[[int], str]) -> Numbers:
        """Of a column with a vector in each cell. `place` names a row for a message."""
        return vector_cells.as_matrix(vector_cells.parsed(self.values, place), place)


class DottedPath(str):
    """The name of a value inside an object."""


@dataclass
class Table:
    columns: list[Column]
    lines: Sequence[int] | None = None  # of each row. None if the rows are just counted
    has_header: bool = True  # if not, the columns are named 1, 2, …


def table_of_rows(header: Sequence[str] | None, rows: NumberedRows) -> Table:
    """Rows that are too short are filled up, and those that are too long are cut."""
    by_column = list(zip_longest(*(cells for _, cells in rows), fillvalue=""))
    headings = header or [str(number) for number in range(1, len(by_column) + 1)]
    by_column += [("",) * len(rows)] * (len(headings) - len(by_column))
    columns = [Column(name, values) for name, values in zip(headings, by_column, strict=False)]
    return Table(columns, [line for line, _ in rows], has_header=header is not None)


def first_filled(values: Iterable[Any]) -> list[Any]:
    filled = (value for value in values if isinstance(value, list | dict) or as_text([value]) != [""])
    return list(islice(filled, SAMPLE_ROWS))


def _holds_for_most(test: Callable[[str], object], cells: list[str]) -> bool:
    return sum(bool(test(cell)) for cell in cells) > len(cells) / 2


def _is_encoded(cell: str) -> bool:
    start = cell[:400]
    items = re.findall(r"[^\s,;\[\]]+", start)
    fractions = sum(is_fraction(item.rpartition(":")[2]) for item in items)
    is_numbers = fractions >= 3 and fractions >= 0.7 * len(items)
    return is_numbers or bool(_BASE64.fullmatch(cell)) or bool(_RAW_BYTES.match(start) and " " not in start[:3])


def _is_prose(cells: list[str]) -> bool:
    """Whether they are varied, rich in letters, and several words long or in a script without spaces."""
    joined = "".join(cell[:200] for cell in cells)
    is_wordy = joined.count(" ") >= 2 * len(cells) or (not joined.isascii() and len(joined) >= 10 * len(cells))
    return is_wordy and len(set(cells)) > len(cells) / 4 and sum(map(str.isalpha, joined)) > len(joined) / 3
