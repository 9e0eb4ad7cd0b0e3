"""What every reader of a user's file is given, and what it returns."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from replication.corpora.corpus import Vectors
from replication.errors import InputError
from replication.io import files

NumberedRows = list[tuple[int, list[str]]]
_LONG_LIST = 50
_NUMBER = re.compile(r"[-+\u2212]?(\d+(\.\d*)?|\.\d+)(e[-+\u2212]?\d+)?|nan", re.IGNORECASE)


@dataclass
class Keys:
    """The keys of conf/dataset/custom.yaml that say how a file is read."""

    text: Any = None
    label: Any = None
    labels: Any = None
    group: Any = None
    split: Any = None
    id: Any = None
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    header: bool | None = None
    ignore: Any = None
    vectors: Any = None
    ids: Any = None

    def __post_init__(self) -> None:
        if self.header not in (None, True, False):
            raise InputError(f"dataset.header must be true or false; got {self.header!r}.")

    @property
    def text_columns(self) -> list[Any]:
        return _as_list(self.text)

    @property
    def ignored_columns(self) -> list[Any]:
        return _as_list(self.ignore)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


@dataclass(kw_only=True)
class Source(Keys):
    """A file with its keys, and with what else a reader must know."""

    path: Path
    names: Collection[str] = ()  # column names that a header is likely to have
    asked: Collection[str] = ()  # the plain names of the columns that keys name
    has_labels: bool = True  # false if they are in another file, or are to be predicted
    needs_labels: bool = True  # if false, no column is guessed to be the label unless it has a usual name
    vector_column: str | None = None  # that dataset.vectors names, or that held the training file's vectors
    held_rows: int = 0  # at most so many rows of a memory-mapped file will be copied into memory
    likely_headerless: bool = False  # because the training file had no header
    caveat: str = ""  # set by a reader: a flaw of the file that may be the real cause of a later error
    notes: list[str] = field(default_factory=list)  # for the user, on how the file was read

    @property
    def must_hold_labels(self) -> bool:
        return self.has_labels and self.needs_labels

    def read_text(self) -> str:
        return files.read_text(self.path, self.encoding, self.notes)


@dataclass
class Numbers:
    """A user's matrix, with a row per document."""

    values: Vectors
    names: list[str] | None = None  # of its columns, if they have any
    is_open_ended: bool = False  # SVMlight states neither the number of columns nor the first index
    missing: np.ndarray | None = None  # marks the rows that have no vector; their values are zeros


@dataclass
class Ragged:
    """Lists of numbers, one after another."""

    values: np.ndarray
    lengths: np.ndarray


@dataclass
class Table:
    """Every cell is text, and "" is a missing value. A row's number is its line, where the format has lines."""

    header: list[str]
    rows: NumberedRows
    numbers: Numbers | None = None  # numeric columns that are kept as a matrix, not as cells
    roles: dict[str, int] = field(default_factory=dict)  # the columns whose role the format defines
    codes: dict[int, list[str]] = field(default_factory=dict)  # by column: the names that the file stores as 0, 1, …
    ragged: dict[int, Ragged] = field(default_factory=dict)  # by column: lists that are kept out of the cells
    cells: dict[str, list[str]] = field(default_factory=dict)  # by role, for a matrix that needs no `rows`

    @property
    def lines(self) -> Sequence[int]:
        if self.numbers is not None and not self.rows:
            return range(1, self.numbers.values.shape[0] + 1)
        return [line for line, _ in self.rows]

    def column(self, index: int) -> list[str]:
        return [cells[index] if index < len(cells) else "" for _, cells in self.rows]

    def add_column(self, heading: str, values: Sequence[str]) -> int:
        width = len(self.header)
        for (_, cells), value in zip(self.rows, values, strict=True):
            cells[width:] = [*[""] * (width - len(cells)), value]
        self.header = [*self.header, heading]
        return width


def plain_name(name: object) -> str:
    """A column's name without its case, spacing and separators."""
    return " ".join(str(name).casefold().replace("_", " ").replace("-", " ").split())


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def as_number(cell: str) -> float:
    return float(cell.replace("\N{MINUS SIGN}", "-"))


def some_lines(lines: Sequence[object], most: int = 5) -> str:
    """The first few line numbers or names, for a message."""
    shown = ", ".join(map(str, lines[:most]))
    return f"{shown}, …" if len(lines) > most else shown


class Nested(str):
    """A list or an object in a cell."""

    value: Any

    def __new__(cls, value: Any) -> Self:
        # Spelling out a long vector would take most of the time of reading it. The hash keeps the cells distinct.
        is_vector = isinstance(value, list) and len(value) > _LONG_LIST and set(map(type, value)) == {float}
        self = super().__new__(cls, f"[{value[0]}, … {hash(tuple(value))}]" if is_vector else value)
        self.value = value
        return self

    @property
    def is_plain_list(self) -> bool:
        return isinstance(self.value, list) and not any(isinstance(item, list | dict) for item in self.value)


def as_text(values: Iterable[Any]) -> list[str]:
    def convert(value: Any) -> str:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return ""
        if isinstance(value, list | dict):
            return Nested(value)
        text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
        # JSON can spell half of a surrogate pair, which no file can hold.
        return text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n").strip()

    return [convert(value) for value in values]
