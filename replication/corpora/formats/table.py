"""What every reader of documents is given, and what it returns."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

NumberedRows = list[tuple[int, list[str]]]


@dataclass
class Source:
    path: Path
    names: Collection[str]  # of columns that a header is likely to have
    encoding: str | None = None
    sheet: str | None = None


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


class Nested(str):
    """A list or object in a cell, which can be neither a text nor a label."""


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
