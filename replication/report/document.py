"""The parts of a report. All text in them is plain, and each renderer escapes it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from replication.analysis.inference.statistics import Estimate
from replication.analysis.tables.keys import with_labels
from replication.io.text import visible
from replication.report.glossary import definitions

MOST_OPENING = 5
P_VALUE = "p"  # as a column's format
_RELEASED_HEADINGS = {"split": "ground", "condition": "context", "preprocessing": "preparation"}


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
    headings: dict[str, str] = field(default_factory=dict)  # for readers; programs rely on the columns' own names
    bold: set[tuple[int, int]] = field(default_factory=set)  # places: a row and a column

    @property
    def exported(self) -> pd.DataFrame:
        """As its CSV file and `load_tables` have it."""
        return with_labels(self.data).reset_index(drop=True)


@dataclass
class Figure:
    name: str
    caption: str
    data: pd.DataFrame
    draw: Callable[[Any, pd.DataFrame], None]  # draws the data on a matplotlib figure, and sets its height
    in_page: bool = True

    @property
    def exported(self) -> pd.DataFrame:
        """As its CSV file and `load_tables` have it."""
        return with_labels(self.data).rename(columns=_RELEASED_HEADINGS).reset_index(drop=True)


@dataclass
class Explorer:
    """The leaderboard that sorts and filters. Only the HTML page has it, so its data is made when that is."""

    data: Callable[[], list[dict[str, Any]]]
    caption: str


Block = str | Code | Table | Figure | Explorer


@dataclass
class Section:
    title: str
    blocks: list[Block]
    findings: list[str] = field(default_factory=list)  # for the top of the report
    report_title: str = ""  # set if this section is the study's main subject
    is_folded: bool = False  # in the HTML page, until the reader opens it
    explorer: Explorer | None = None  # for the very top of the page


@dataclass
class Page:
    title: str
    opening: list[str]
    sections: list[Section]
    explorer: Explorer | None = None

    @classmethod
    def of(cls, sections: list[Section], usual_title: str) -> Self:
        """The first findings open the page. Any further ones open their own sections."""
        opening, filled, room = list[str](), [], MOST_OPENING
        for section in sections:
            fits = len(section.findings) <= room
            taken = section.findings[:room] if fits or room > 1 else []  # one finding without the rest may mislead
            opening, room = opening + taken, room - len(taken) if fits else 0
            if blocks := [*section.findings[len(taken) :], *section.blocks]:
                filled.append(replace(section, blocks=blocks))
        titles = [section.report_title for section in sections if section.report_title]
        explorer = next((section.explorer for section in sections if section.explorer), None)
        return cls([*titles, usual_title][0], opening, filled, explorer)

    @property
    def terms(self) -> dict[str, str]:
        """The definitions of the terms that occur in its text, tables and legends."""
        texts: list[Any] = [*self.opening]
        for block in (block for section in self.sections for block in section.blocks):
            if isinstance(block, str):
                texts.append(block)
            elif isinstance(block, Table | Figure):
                texts += [block.caption, *set(block.data.select_dtypes(exclude="number").to_numpy().ravel())]
                texts += list(block.data) if isinstance(block, Table) else []
        return definitions("\n".join(map(str, texts)))


def formatted(table: Table) -> pd.DataFrame:
    """Every value as the text that a reader sees."""

    def spell(value: Any, pattern: str) -> str:
        if isinstance(value, str):
            return value
        if pd.isna(value):
            return ""
        if pattern == P_VALUE:
            return "<0.001" if value < 0.001 else f"{value:.3f}"
        return format(value, pattern if isinstance(value, float) else ",").replace("-", "−")

    columns = table.exported.items()
    return pd.DataFrame({name: [spell(v, table.formats.get(str(name), ".3f")) for v in c] for name, c in columns})


def with_visible_text(data: pd.DataFrame) -> pd.DataFrame:
    data = with_labels(data)
    texts = data.select_dtypes(include=["object", "string"])
    return data.assign(**texts.map(lambda value: visible(value) if isinstance(value, str) else value))


def percent(value: float) -> str:
    return f"{100 * value:.2f}%"


def signed(value: float, digits: int = 2) -> str:
    return f"{value:+.{digits}f}".replace("-", "−")


def rounded_up(bound: float, digits: int) -> str:
    """A bound on a loss, which rounding must not shrink."""
    return f"{math.ceil(round(max(bound, 0) * 10**digits, 6)) / 10**digits:.{digits}f}"


def with_interval(estimate: Estimate, digits: int = 3, explained: bool = False) -> str:
    """Such as +0.012 (−0.004 to +0.028). The first in a passage should be `explained` as a 95% interval."""
    ends = f"{'95% interval ' if explained else ''}{signed(estimate.low, digits)} to {signed(estimate.high, digits)}"
    return signed(estimate.mean, digits) + ("" if pd.isna(estimate.low) else f" ({ends})")
