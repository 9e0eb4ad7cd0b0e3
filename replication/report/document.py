"""The parts of a report. All text in them is plain, and each renderer escapes it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass
class Code:
    lines: list[str]


@dataclass
class Table:
    name: str
    caption: str
    data: pd.DataFrame
    formats: dict[str, str] = field(default_factory=dict)  # by column; other decimals get three places
    rows_in_page: int = 40


@dataclass
class Figure:
    name: str
    caption: str
    data: pd.DataFrame
    draw: Callable[[Any, pd.DataFrame], None]  # draws the data on a matplotlib figure, and sets its height
    in_page: bool = True


Block = str | Code | Table | Figure


@dataclass
class Section:
    title: str
    blocks: list[Block]
    findings: list[str] = field(default_factory=list)  # for the top of the report


def formatted(table: Table) -> pd.DataFrame:
    """Every cell as the text that a reader sees."""

    def spell(value: Any, pattern: str) -> str:
        if isinstance(value, str):
            return value
        if pd.isna(value):
            return ""
        return format(value, pattern if isinstance(value, float) else ",").replace("-", "−")

    columns = table.data.items()
    return pd.DataFrame({name: [spell(v, table.formats.get(str(name), ".3f")) for v in c] for name, c in columns})


def percent(value: float) -> str:
    return f"{100 * value:.2f}%"


def signed(value: float, digits: int = 2) -> str:
    return f"{value:+.{digits}f}".replace("-", "−")
