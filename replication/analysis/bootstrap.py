"""Each cell's score on the resamples of its corpus, computed when first asked for."""

import numpy as np
import pandas as pd

from replication.analysis.answers import Population
from replication.analysis.folds import read_scored, scored_rows
from replication.analysis.metrics import Metric
from replication.analysis.resampling import Resamples
from replication.analysis.results import Tables
from replication.tasks.classify import Predictions

_ROUNDING = 1e-3  # of an accuracy that a spreadsheet saved


class Bootstrap:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._resamples: dict[int | str, Resamples] = {}  # the latest alone, since they are large
        self._scores: dict[tuple[str, str, bool], np.ndarray] = {}
        self._units: dict[str, int] = {}
        self._class_sizes: dict[str, np.ndarray] = {}
        self._agrees: dict[str, bool] = {}

    def obstacle(self, cells: list[str], metric: Metric) -> str:
        """Why these cells cannot be resampled, or "" if they can."""
        answers = self._tables.answers
        if lacking := sum(cell not in answers for cell in cells):
            if self._tables.records:
                return "Some records do not hold their documents' groups (delete them, and run the sweep again)"
            which = "These results" if lacking == len(cells) else "Some of these results"
            return f"{which} came without their predictions"
        if len({answers.population(cell).digest for cell in cells}) > 1 or not self._agree(cells):
            return "The stored predictions do not match results.csv"
        if metric.needs_scores and not self._tables.records:
            return f"Resampling {metric.label} needs the scores in the study's records"
        return ""

    def scores(self, cell: str, metric: Metric, left_out: bool = False) -> np.ndarray:
        if (key := (cell, metric.name, left_out)) not in self._scores:
            population = self._tables.answers.population(cell)
            predictions = self._with_scores(cell) if metric.needs_scores else self._tables.answers.predictions(cell)
            resamples = self._resamples_of(population)
            self._scores[key] = resamples.scores(predictions, population.n_classes, metric, left_out)
            self._units[cell] = resamples.count_units(predictions.row)
            self._class_sizes[cell] = np.bincount(predictions.truth, minlength=population.n_classes)
        return self._scores[key]

    def units(self, cell: str) -> int:
        """The documents or groups behind a cell's `scores`."""
        return self._units[cell]

    def class_sizes(self, cell: str) -> np.ndarray:
        """Of the documents behind a cell's `scores`."""
        return self._class_sizes[cell]

    def is_grouped(self, cell: str) -> bool:
        return self._tables.answers.population(cell).groups is not None

    def _resamples_of(self, population: Population) -> Resamples:
        # Without groups they depend on the size alone, so the tasks of one corpus share them.
        key = len(population.truth) if population.groups is None else population.digest
        if key not in self._resamples:
            self._resamples = {key: Resamples(len(population.truth), population.groups)}
        return self._resamples[key]

    def _with_scores(self, cell: str) -> Predictions:
        assert self._tables.records is not None
        return read_scored(self._tables.records, cell)

    def _agree(self, cells: list[str]) -> bool:
        """results.csv may have been edited, or be another study's."""
        results = self._tables.results
        rows = results[results["cell"].isin(set(cells) - set(self._agrees))]
        rows = rows[scored_rows(rows)]
        totals = pd.DataFrame({"n": rows["n_test"], "right": rows["n_test"] * rows["accuracy"]}).groupby(rows["cell"])
        for cell, n, right in totals.sum().itertuples():
            stored = self._tables.answers.predictions(cell)
            difference = np.count_nonzero(stored.truth == stored.predicted) - right
            self._agrees[cell] = len(stored.row) == n and abs(difference) <= _ROUNDING * n
        return all(self._agrees[cell] for cell in cells)
