"""What `benchmark` returns."""

from os import PathLike
from pathlib import Path

import matplotlib.figure
import pandas as pd

from replication.analysis.compare.by_task import Leaderboard, leaderboards, with_validated_settings
from replication.analysis.compare.view import View
from replication.analysis.tables.benchmark import with_benchmark
from replication.analysis.tables.results import Tables
from replication.errors import InputError
from replication.io.text import visible
from replication.publish import Options, write_report
from replication.report.document import Figure, formatted
from replication.report.pages import as_html
from replication.report.plots import as_matplotlib
from replication.report.sections import benchmark
from replication.report.sections.leaderboard import mean_by_size


class BenchmarkResult:
    """Your methods among the benchmark's. In a notebook it shows as their places."""

    def __init__(self, own: Tables) -> None:
        self._own, self._tables = own, with_benchmark(own)
        self._view, self._choices = with_validated_settings(View.of(self._tables))
        self._boards = leaderboards(self._view)

    @property
    def results(self) -> pd.DataFrame:
        """The rows of results.csv, for your methods alone."""
        return self._own.current_results()

    def ranking(self) -> pd.DataFrame:
        """A row for each method, task, size and classifier, with its place, its score and its costs."""
        table = benchmark.all_rankings(self._boards).exported
        return table[table.pop("corpus set") == "all"].reset_index(drop=True)

    def plot(self, task: str | None = None, width: float = 3.5) -> matplotlib.figure.Figure:
        """Score against size, averaged over the corpora, with your methods highlighted. `width` is in inches."""
        one = self._board(task)
        drawn = mean_by_size(one)
        if not (figures := [block for block in drawn if isinstance(block, Figure)]):
            raise InputError(f"No method in {one.title} has a size to plot.")
        return as_matplotlib(figures[0], width)

    def report(self, to: str | PathLike[str], width: float = 7.0) -> Path:
        """Write the leaderboard, with its figures and tables, into a folder. Returns the path of its page."""
        write_report(self._tables, folder := Path(to).expanduser(), Options(width=width))
        return folder / "index.html"

    def __repr__(self) -> str:
        findings, tables = self._summary()
        return "\n\n".join(["\n".join(findings), *(table.to_string(index=False) for table in tables)])

    def _repr_html_(self) -> str:
        return as_html(*self._summary())

    def _board(self, task: str | None) -> Leaderboard:
        if not (found := [one for one in self._boards if task in (None, one.task, one.name)]):
            raise InputError(
                f"There is no leaderboard for {task}. There are: {', '.join(b.name for b in self._boards)}."
            )
        return found[0]

    def _summary(self) -> tuple[list[str], list[pd.DataFrame]]:
        section = benchmark.your_methods(self._view, self._boards)
        tables = [formatted(section.summary).map(visible)] if section.summary else []
        return list(map(visible, section.findings + self._choices)), tables
