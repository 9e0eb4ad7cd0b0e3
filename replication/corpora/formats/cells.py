"""The values of a table as text. "" is a missing value."""

import math
import re
from collections.abc import Iterable
from typing import Any, Self

_NUMBER = re.compile(r"[-+\u2212]?(\d+(\.\d*)?|\.\d+)(e[-+\u2212]?\d+)?|nan", re.IGNORECASE)


class Nested(str):
    """A list or an object in a cell."""

    value: Any

    def __new__(cls, value: Any) -> Self:
        self = super().__new__(cls, value)
        self.value = value
        return self

    @property
    def is_plain_list(self) -> bool:
        return isinstance(self.value, list) and not any(isinstance(item, list | dict) for item in self.value)


def as_text(values: Iterable[Any]) -> list[str]:
    return list(map(_text, values))


def _text(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list | dict):
        return Nested(value)
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    # JSON can spell half of a surrogate pair, which no file can hold.
    return text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n").strip()


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_fraction(cell: str) -> bool:
    return is_number(cell) and not as_number(cell).is_integer()


def as_number(cell: str) -> float:
    return float(cell.replace("\N{MINUS SIGN}", "-"))
