"""The parts of a report. All text in them is plain, and each renderer escapes it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from replication.analysis.tables.keys import with_labels
from replication.io.text import visible
from replication.report.wording import definitions

MOST_OPENING = 3  # sentences
P_VALUE = "p"  # as a column's format


@dataclass
class Code:
    lines: list[str]


@dataclass(eq=False)
class _Data:
    name: str
    caption: str
    data: pd.DataFrame

    @property
    def exported(self) -> pd.DataFrame:
        """As its CSV file and `load_tables` have it."""
        return with_labels(self.data).reset_index(drop=True)


@dataclass(eq=False)
class Table(_Data):
    formats: dict[str, str] = field(default_factory=dict)  # by column; other decimals get three places
    rows_in_page: int = 40
    bold: set[tuple[int, int]] = field(default_factory=set)  # places: a row and a column


@dataclass(eq=False)
class Figure(_Data):
    draw: Callable[[Any, pd.DataFrame], None]  # draws the data on a matplotlib figure, and sets its height
    in_page: bool = True
    metric: str = ""  # on its vertical axis, if it shows a score against size


@dataclass
class Explorer:
    """The leaderboard that sorts and filters. Only the HTML page has it, so its data is made when that is."""

    data: Callable[[], list[dict[str, Any]]]
    caption: str


Block = str | Code | Table | Figure


@dataclass
class Section:
    title: str
    blocks: list[Block]
    findings: list[str] = field(default_factory=list)  # the first three are one short sentence each
    report_title: str = ""  # set if this section is the study's main subject
    summary: Table | None = None  # a few rows, for the top of the report
    commands: list[str] = field(default_factory=list)  # what to type next
    explorer: Explorer | None = None
    is_warning: bool = False
    task: str = ""  # set if the study has several

    @property
    def data(self) -> list[Table | Figure]:
        return [block for block in (self.summary, *self.blocks) if isinstance(block, Table | Figure)]


@dataclass
class Page:
    """It opens with one picture, a few sentences, any warnings and what to type next. The sections are folded."""

    title: str
    opening: Section
    figure: Figure | None
    warnings: list[str]
    sections: list[Section]

    @classmethod
    def of(cls, sections: list[Section], usual_title: str) -> Self:
        """The first section with findings opens it. What that lacks comes from the first of its task that has it."""
        answering = [section for section in sections if not section.is_warning]
        first = next((section for section in answering if section.findings), Section("", []))
        ordered = [first, *(section for section in answering if section.task in ("", first.task))]
        opening = Section("", [], first.findings[:MOST_OPENING], explorer=first.explorer)
        opening.summary = next((section.summary for section in ordered if section.summary), None)
        opening.commands = next((section.commands for section in ordered if section.commands), [])
        figures = (block for section in ordered for block in section.blocks if isinstance(block, Figure))
        figure = next(figures, None)
        rest = []
        for section in sections:
            findings = section.findings[MOST_OPENING:] if section is first else section.findings
            every = section.blocks if section.is_warning else [*findings, section.summary, *section.blocks]
            blocks = [block for block in every if block and block not in (figure, opening.summary)]
            explorer = None if section is first else section.explorer
            if blocks:
                rest.append(replace(section, blocks=blocks, summary=None, explorer=explorer))
        titles = [section.report_title for section in sections if section.report_title]
        warnings = [text for section in sections if section.is_warning for text in section.findings]
        return cls([*titles, usual_title][0], opening, figure, warnings, rest)

    @property
    def data(self) -> Iterator[Table | Figure]:
        yield from filter(None, [self.figure])
        for section in (self.opening, *self.sections):
            yield from section.data

    @property
    def terms(self) -> dict[str, str]:
        """The definitions of the terms that occur in its text, tables and legends."""
        texts: list[Any] = [*self.opening.findings]
        texts += [block for section in self.sections for block in section.blocks if isinstance(block, str)]
        for block in self.data:
            shown = block.data[: block.rows_in_page] if isinstance(block, Table) else block.data
            texts += [block.caption, *shown.columns, *set(shown.select_dtypes(exclude="number").to_numpy().ravel())]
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
        text = format(value, pattern if isinstance(value, float) else ",")
        is_zero = not text.strip("+-0.%")
        return text.lstrip("+-") if is_zero else text.replace("-", "−")

    columns = table.exported.items()
    return pd.DataFrame({name: [spell(v, table.formats.get(str(name), ".3f")) for v in c] for name, c in columns})


def by_size(name: str, caption: str, scores: pd.DataFrame, direction: int, competes: list[bool]) -> Table:
    """`scores` has a column for each size. Its index ends with the method, and any level before that is a corpus."""
    merits = pd.DataFrame(direction * scores.round(3).to_numpy()).where(pd.Series(competes), axis=0)
    corpora = scores.index.codes[0] if scores.index.nlevels > 1 else [0] * len(scores)
    is_best = merits == merits.groupby(pd.Series(corpora)).transform("max")
    places = zip(*is_best.to_numpy().nonzero(), strict=True)
    bold = {(int(row), int(column) + scores.index.nlevels) for row, column in places}
    return Table(name, caption, scores.rename(columns=str).rename_axis(columns=None).reset_index(), {}, 60, bold)


def with_visible_text(data: pd.DataFrame) -> pd.DataFrame:
    data = with_labels(data)
    texts = data.select_dtypes(include=["object", "string"])
    return data.assign(**texts.map(lambda value: visible(value) if isinstance(value, str) else value))
