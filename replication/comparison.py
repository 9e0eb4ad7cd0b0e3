"""What `compare` returns."""

import warnings
import weakref
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.figure
import pandas as pd
from threadpoolctl import threadpool_limits

from replication.analysis.compare.against_baseline import against_baseline, as_table, usual_baseline
from replication.analysis.compare.rankings import cell_to_use, rankings
from replication.analysis.compare.view import View
from replication.analysis.documents import predictions_table
from replication.analysis.scoring.metrics import METRICS
from replication.analysis.tables.collect import open_tables
from replication.analysis.tables.keys import with_labels
from replication.analysis.tables.results import Tables, setting_columns
from replication.errors import InputError
from replication.experiment.cell import Cell, Wishes
from replication.experiment.plan import Planner
from replication.experiment.store.study import Study
from replication.export.choosing import check_single_documents, first_acceptable
from replication.export.fitted_steps import fit, for_whole_corpus
from replication.export.training_documents import check_held_documents
from replication.features.pipeline import DocumentTransformer
from replication.io.text import visible
from replication.papers.replications import main_results
from replication.publish import Options, sections, write_report
from replication.report.contents import all_warnings
from replication.report.document import Figure, Section, Table, formatted
from replication.report.pages import as_html
from replication.report.plots import as_matplotlib
from replication.report.sections import baseline, curves, settings


class Comparison:
    """A study's results. In a notebook it shows as its findings and its ranking.

    A `metric` of None is the task's main one, which for classification is F1.
    """

    def __init__(
        self, study: Study, baseline: str | None, scratch: TemporaryDirectory | None = None, cells: Iterable[Cell] = ()
    ) -> None:
        """`cells` hold the objects that `compare` was given, which records only describe."""
        self._study, self._baseline, self._tables = study, baseline, open_tables(study.folder)
        self._cells = {cell.id: cell for cell in cells}
        if scratch:  # the records and the corpus stay for as long as this object does
            for path in study.cache.glob("*.npz"):
                if not path.name.startswith("corpus-"):
                    path.unlink()
            weakref.finalize(self, scratch.cleanup)

    @property
    def results(self) -> pd.DataFrame:
        """The rows of results.csv: one for each cell and fold. Outdated ones are left out, with a warning."""
        return self._tables.current_results()

    def ranking(self, metric: str | None = None) -> pd.DataFrame:
        """A row for each setting, the best first, with intervals. Its first columns are keys of `predictions`."""
        view = self._view(metric, None)
        ranked = [found.table for own in _with_metric(view) for found in rankings(own, own.main_metric)]
        table = pd.concat(ranked)
        sizes = ["width"] if (table["width"] < table["dim"]).any() else []
        sizes += ["bytes_per_document"] if view.is_about_size else []
        scores = [name for name in table if name in METRICS]
        table = table.filter(["cell", *sizes, *scores, "validation", "gap", "low", "high", "contender"])
        cells = view.cells.set_index("cell")  # in which dim is never less than the number of features
        shown = cells.loc[table["cell"], setting_columns(self._tables.results)].drop(columns="seed")
        first = ["reducer", "dim", *(key for key in ("quantiser", "classifier") if set(shown.get(key, ())) - {"none"})]
        varying = [key for key in shown if key not in first and shown[key].nunique() > 1]
        return shown[first + varying].reset_index(drop=True).join(table.drop(columns="cell").reset_index(drop=True))

    def against_baseline(self, metric: str | None = None) -> pd.DataFrame:
        """Each reducer's paired difference from the baseline, at equal dim and classifier, with Holm's p."""
        views = [
            replace(own, baseline=own.baseline or usual_baseline(own))
            for own in _with_metric(self._view(metric, self._baseline))
        ]
        tables = [as_table(against_baseline(own, own.main_metric), own.main_metric) for own in views]
        return with_labels(pd.concat(tables, ignore_index=True))

    def predictions(self, **where: Any) -> pd.DataFrame:
        """A row per held-out document of the one cell that the keywords choose; of several seeds, the lowest."""
        return predictions_table(self._study, self._tables, where)

    def transformer(self, metric: str | None = None, **where: Any) -> DocumentTransformer:
        """The setting that `fuzzylash export` would choose, fitted on all documents. Keywords narrow that: bytes=32.

        It is one of this call's settings, even if the study's folder holds others.
        It has `transform` for features, and `encode` and `decode` for codes. For task=classify it has `predict` too.
        """
        own = self._tables.where({"cell": sorted(self._cells.keys() & self._tables.cells.keys())}).where(where)
        tell = partial(warnings.warn, stacklevel=3)

        def attempt(candidates: Tables) -> DocumentTransformer:
            cell = self._cells[cell_to_use(main_results(View.of(candidates, metric)), "bytes" in where)]
            check_single_documents(candidates, cell.id, where)
            with TemporaryDirectory() as cache, threadpool_limits(1):
                planner = Planner(Path(cache), saved_corpora=self._study.cache)
                cell = for_whole_corpus(replace(cell, wishes=Wishes()), planner)
                fitted = fit(cell, planner)
                check_held_documents(fitted, cell, planner, where, tell)
            return fitted.model

        return first_acceptable(own, attempt, tell)

    def plot(self, metric: str | None = None, width: float = 5.0) -> matplotlib.figure.Figure:
        """The metric against bytes or, in plain classification, against dimensions. `width` is in inches.

        Of several tasks it shows the first that has the metric.
        """
        view = _with_metric(self._view(metric, self._baseline))[0]
        section = (
            settings.section(view) if view.is_about_size else curves.section(replace(view, metric=view.main_metric))
        )
        figures = _figures([section] if section else [])
        if not figures:
            raise InputError(f"No reducer has {view.main_metric.name} under all of the classifiers.")
        return as_matplotlib(figures[0], width)

    def figures(self, metric: str | None = None, width: float = 7.0) -> dict[str, matplotlib.figure.Figure]:
        """Every figure of the report, by the name of its file."""
        figures = _figures(sections(View.of(self._tables, metric, baseline=self._baseline)))
        return {figure.name: as_matplotlib(figure, width) for figure in figures}

    def report(self, to: str | PathLike[str], metric: str | None = None) -> Path:
        """Write the report, with its figures and tables, into a folder. Returns the path of its page."""
        folder = Path(to).expanduser()
        write_report(self._tables, folder, Options(metric, baseline=self._baseline))
        return folder / "index.html"

    def __repr__(self) -> str:
        findings, tables = self._summary()
        return "\n\n".join(["\n".join(findings), *(table.to_string(index=False) for table in tables)])

    def _repr_html_(self) -> str:
        return as_html(*self._summary())

    def _view(self, metric: str | None, baseline: str | None) -> View:
        return main_results(View.of(self._tables, metric, baseline=baseline))

    def _summary(self) -> tuple[list[str], list[pd.DataFrame]]:
        whole = View.of(self._tables, baseline=self._baseline)
        parts, tables = list[Section | None](all_warnings(whole)), []
        for view in main_results(whole).by_task().values():
            ranked = settings.section(view)
            parts += [ranked, None if view.is_about_size else baseline.section(view)]
            tables += [block for block in (ranked.blocks if ranked else ()) if isinstance(block, Table)]
        findings = [visible(text) for part in parts if part for text in part.findings]
        return findings, [formatted(table)[: table.rows_in_page].map(visible) for table in tables]


def _with_metric(view: View) -> list[View]:
    """A view for each task that has the chosen metric."""
    return [own for own in view.by_task().values() if own.metric == view.metric]


def _figures(parts: list[Section]) -> list[Figure]:
    return [block for section in parts for block in section.blocks if isinstance(block, Figure)]
