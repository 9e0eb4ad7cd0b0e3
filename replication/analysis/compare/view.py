"""A study's results, with each cell's keys and traits beside them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import pandas as pd

from replication.analysis import names
from replication.analysis.inference.bootstrap import Bootstrap, Pairing
from replication.analysis.scoring.classification import COUNTS
from replication.analysis.scoring.metrics import METRICS, Metric
from replication.analysis.scoring.scorers import Scorer, is_scored, majority_rates, scorer_of
from replication.analysis.tables.keys import detail_columns, make_keys
from replication.analysis.tables.method_settings import method_settings
from replication.analysis.tables.results import NOTES, OUTCOMES, SIZES, Tables, setting_columns
from replication.analysis.tables.settings import SETTINGS, USUAL, competing_dims
from replication.analysis.tables.traits import Flat, traits
from replication.errors import InputError

_FRAMES = ("rows", "validation", "cells", "settings")


@dataclass
class View:
    """Outdated cells are left out, unless there are no others."""

    tables: Tables
    rows: pd.DataFrame  # a row per cell and scored fold; under holdout, the test set
    validation: pd.DataFrame  # the validation rows of holdout cells
    cells: pd.DataFrame  # a row per cell: keys, traits, mean metrics, summed counts, diagnostics
    settings: pd.DataFrame  # keys and traits alone, also of the cells that another of equal width stands for
    parameters: dict[str, dict[str, Flat]]  # by cell and config group
    bootstrap: Bootstrap
    metric: Metric | None = None  # the user's choice, if any
    margin: float = 0.01
    baseline: str | None = None  # likewise
    chosen_names: dict[str, str] | None = None
    folder: str = ""  # the study's, as a command that the report prints may name it

    @classmethod
    def of(
        cls,
        tables: Tables,
        metric: str | None = None,
        margin: float = 0.01,
        baseline: str | None = None,
        chosen_names: dict[str, str] | None = None,
    ) -> Self:
        """`chosen_names` are what the user calls some reducers or quantisers, by their files' names."""
        largest_shares = {
            key: max(own.class_sizes, default=0) / max(sum(own.class_sizes), 1)
            for key, own in tables.about.corpora.items()
        }
        shares = {key: largest_shares[c.corpus] for key, c in tables.cells.items() if c.corpus in largest_shares}
        results = tables.results.reset_index(drop=True)
        results = results.assign(**{key: usual for key, usual in USUAL.items() if key not in results})
        results["majority_rate"] = majority_rates(results, shares).where(results["task"] == USUAL["task"])
        if len(current := results[~results["cell"].isin(tables.about.outdated)]):
            results = current
        available = [name for name in METRICS if name in results and results[name].notna().any()]
        if metric not in (None, *available):
            raise InputError(f"There is no metric {metric}. There are: {', '.join(available)}.")
        files = sorted({*results["reducer"], *results["quantiser"]} - {USUAL["quantiser"]})
        if unknown := sorted(set(chosen_names or ()) - {*files, *results["reducer"]}):
            raise InputError(f"There is no method {unknown[0]} to name. There are: {', '.join(files)}.")
        settings, parameters = _described(
            results.drop_duplicates("cell"), setting_columns(results), tables, chosen_names or {}
        )
        # Of several dims that gave the same width, the largest stands for all.
        largest = settings.groupby(["condition", "method", "dim", "model"])["requested_dim"].transform("max")
        competing = settings[settings["requested_dim"] == largest]
        results = competing.merge(results.filter(["cell", *OUTCOMES]), on="cell")
        rows, validation = results[is_scored(results["fold"])], results[~is_scored(results["fold"])]
        means = rows.filter([*METRICS, "majority_rate"]).groupby(rows["cell"]).mean()
        sums = rows.filter(["n_test", *COUNTS]).groupby(rows["cell"]).sum(min_count=1)
        diagnostics = tables.diagnostics.drop(columns=["uses_labels", "depends_on_batch"], errors="ignore")
        cells = competing.join(means.join(sums), on="cell").merge(diagnostics, on="cell", how="left")
        chosen = METRICS.get(metric or "")
        options = chosen, margin, baseline, chosen_names
        # A copy joins the columns of each type, which halves the time of every later choice of rows.
        frames = rows.copy(), validation.copy(), cells.copy(), settings.copy()
        return cls(tables, *frames, parameters, Bootstrap(tables), *options)

    @property
    def scorer(self) -> Scorer:
        """Of the first cell's task."""
        return scorer_of(self.cells["task"].iloc[0])

    @property
    def main_metric(self) -> Metric:
        return self.labelled(self.metric or self.scorer.main)

    @property
    def shown_metrics(self) -> list[Metric]:
        return list(map(self.labelled, self.scorer.shown))

    @property
    def is_about_size(self) -> bool:
        """Plain classification is compared by its number of dimensions, and all else by its bytes."""
        is_by_bytes = (self.cells["task"] != USUAL["task"]) | self.cells["is_quantised"]
        return bool(is_by_bytes.any() and self.cells["bytes_per_document"].notna().any())

    def labelled(self, metric: Metric) -> Metric:
        """With more than two classes, F1 is macro-F1."""
        stored, corpora = self.tables.cells, self.tables.about.corpora
        digests = {stored[cell].corpus for cell in self.cells["cell"] if cell in stored} if metric.name == "f1" else ()
        has_many = {len(corpora[digest].classes) > 2 for digest in digests if digest in corpora}
        if True not in has_many:
            return metric
        return replace(metric, label="F1 or macro-F1" if False in has_many else "macro-F1")

    def by_task(self) -> dict[str, Self]:
        """A view for each task. One that lacks the user's metric is shown by its own."""
        views = {task: self.only(own["cell"]) for task, own in by(self.settings, "task")}
        views = dict(sorted(views.items(), key=lambda item: names.rank("task", item[0])))
        has_metric = self.metric.tasks if self.metric else ()
        return {task: own if task in has_metric else replace(own, metric=None) for task, own in views.items()}

    def pairing(self, rows: pd.DataFrame, metric: Metric) -> Pairing:
        return Pairing(rows, metric, self.bootstrap)

    def only(self, cells: pd.Series) -> Self:
        """With these cell IDs alone. Keys and labels stay as they are."""
        return replace(self, **{name: (own := getattr(self, name))[own["cell"].isin(cells)] for name in _FRAMES})

    def without(self, cells: list[str]) -> Self:
        """As if these cells had never run, so labels no longer say what told them apart from the others."""
        tables = self.tables.where({"cell": self.settings["cell"][~self.settings["cell"].isin(cells)]})
        metric = self.metric.name if self.metric else None
        return replace(self.of(tables, metric, self.margin, self.baseline, self.chosen_names), folder=self.folder)

    def joined(self, columns: pd.DataFrame) -> Self:
        """With further columns, whose index is of cell IDs."""
        return replace(self, **{name: getattr(self, name).join(columns, on="cell") for name in _FRAMES})


def by(frame: pd.DataFrame, *keys: str) -> Iterator[tuple]:
    """The values of the keys, then the rows, for each group in order of appearance."""
    for values, group in frame.groupby(list(keys), sort=False):
        yield *values, group


def _described(
    first_rows: pd.DataFrame, columns: list[str], tables: Tables, chosen_names: dict[str, str]
) -> tuple[pd.DataFrame, dict]:
    settings, notes = first_rows[["cell", *columns]], first_rows.reindex(columns=NOTES).astype(float)
    telling = settings[["cell", *SETTINGS, "quantiser", *detail_columns(settings)]].to_dict("records")
    parameters = {row["cell"]: method_settings(row, tables.cells.get(row["cell"])) for row in telling}
    own = pd.DataFrame(map(traits, parameters.values(), settings["quantiser"] != USUAL["quantiser"]), settings.index)
    recorded = tables.diagnostics.set_index("cell").reindex(columns=["uses_labels", "depends_on_batch"])
    labels = {file: entry["name"] for file, entry in tables.about.entries.items()} | chosen_names
    cells = settings.assign(**make_keys(settings, tables.cells, own["reads_text"], labels), **own).assign(
        has_chosen_name=settings["reducer"].isin(chosen_names) | settings["quantiser"].isin(chosen_names),
        uses_labels=settings["cell"].map(recorded["uses_labels"]).fillna(own["uses_labels"]),
        depends_on_batch=settings["cell"].map(recorded["depends_on_batch"]) > 0,
        from_benchmark=notes["from_benchmark"] == 1,
        requested_dim=settings["dim"],
        **notes[list(SIZES)],
        width=notes["width"].fillna(settings["dim"].where(settings["dim"] > 0)),
        dim=competing_dims(first_rows, columns),
    )

    def order(column: pd.Series) -> pd.Series:
        is_listed = column.name in ("dataset", "reducer", "classifier")
        return column.map(partial(names.rank, column.name)) if is_listed else column

    keys = ["dataset", "condition", "reducer", "method", "dim", "classifier", "model", "seed"]
    return cells.sort_values(keys, key=order), parameters
