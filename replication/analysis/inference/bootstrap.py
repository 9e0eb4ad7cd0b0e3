"""Bootstrap resamples of a corpus. All cells are scored on the same ones, which pairs them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from replication.analysis.inference.statistics import WIDENING, Scores, optimism
from replication.analysis.scoring.classification import HeldOut
from replication.analysis.scoring.metrics import Metric
from replication.analysis.scoring.packed_predictions import Population
from replication.analysis.scoring.scorers import read_scored, scored_rows
from replication.analysis.tables.results import Tables
from replication.tasks.classify import Predictions

RESAMPLES = 1000
_BLOCK_ENTRIES = 5_000_000  # the ordering of scores takes tens of bytes for each


class Resamples:
    """Of documents or, where there are groups, of whole groups."""

    def __init__(self, n_documents: int, groups: np.ndarray | None = None) -> None:
        self._unit_of = np.arange(n_documents) if groups is None else np.unique(groups, return_inverse=True)[1]
        self._blocks = list(self._drawn())

    def count_units(self, rows: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(self._unit_of[rows])))

    def scores(self, predictions: Predictions, n_classes: int, metric: Metric, left_out: bool = False) -> np.ndarray:
        """The metric of all predictions together, on each resample or on the documents that it left out.

        It is NaN where those cannot give one.
        """
        with np.errstate(invalid="ignore"):
            return np.concatenate([metric.compute(held) for held in self.held_out(predictions, n_classes, left_out)])

    def held_out(self, predictions: Predictions, n_classes: int, left_out: bool = False) -> Iterator[HeldOut]:
        """A block of resamples at a time."""
        for weights in self._blocks:
            yield HeldOut(predictions, n_classes, (weights == 0).view(np.uint8) if left_out else weights)

    def _drawn(self) -> Iterator[np.ndarray]:
        random = np.random.RandomState(0)  # its stream is frozen, so a report is the same under any NumPy
        n, width = self._unit_of.max() + 1, max(8, _BLOCK_ENTRIES // len(self._unit_of))
        for start in range(0, RESAMPLES, width):
            draws = (random.randint(n, size=n) for _ in range(min(width, RESAMPLES - start)))
            counts = [np.bincount(draw, minlength=n).astype(np.uint8) for draw in draws]
            yield np.ascontiguousarray(np.transpose(counts)[self._unit_of])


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


Settings = Sequence[Sequence[str]]  # for each, the IDs of the cells whose mean it is


class Pairing:
    """For the scored rows of one ground."""

    def __init__(self, rows: pd.DataFrame, metric: Metric, bootstrap: Bootstrap) -> None:
        rows = rows.dropna(subset=metric.name)
        self._metric, self._bootstrap = metric, bootstrap
        table = rows.pivot(index="cell", columns=["seed", "fold"], values=metric.name)
        self._values = dict(zip(table.index, table.to_numpy(), strict=True))  # NaN at the other seeds' folds
        self._folds = rows["fold"].nunique()
        self._obstacle = bootstrap.obstacle(list(self._values), metric)

    @property
    def method(self) -> str:
        """Where the intervals come from, as a sentence."""
        if self._obstacle and self._folds < 2:
            return f"{self._obstacle}, so there are no intervals."
        if self._obstacle:
            return f"{self._obstacle}, so the intervals fall back on the folds (Nadeau–Bengio), which makes them wide."
        units = "groups" if any(map(self._bootstrap.is_grouped, self._values)) else "documents"
        if self._folds < 2:
            return (
                f"The intervals come from a paired bootstrap over the test set's {units}. "
                "They hold for the models as fitted, and leave out what other training documents would change."
            )
        return f"The intervals come from a paired bootstrap over {units}, widened for what training adds."

    def scores(self, settings: Settings, direction: int = 1) -> Scores | None:
        """On the seeds that all settings share, if there are any."""
        values, settings = self._shared(settings)
        if not len(values):
            return None
        if self._obstacle:
            return Scores.of_folds(direction * values, self._folds)
        resampled = np.column_stack([self._resampled(cells) for cells in settings])
        units = min(self._bootstrap.units(cell) for cells in settings for cell in cells)
        step = self._metric.step(self._bootstrap.class_sizes(settings[0][0]))
        widening = WIDENING if self._folds > 1 else 1.0
        return Scores.of_resamples(direction * values.mean(axis=0), direction * resampled, units, widening, step)

    def honest_best(self, settings: Settings) -> float:
        """The score to expect of the best setting on new documents; NaN without predictions."""
        values, settings = self._shared(settings)
        if self._obstacle or not len(values):
            return np.nan
        direction, means = self._metric.direction, values.mean(axis=0)
        resampled = direction * np.column_stack([self._resampled(cells) for cells in settings])
        best, winners = int(np.argmax(direction * means)), np.nan_to_num(resampled, nan=-np.inf).argmax(axis=1)
        left_out = {index: direction * self._resampled(settings[index], True) for index in {best, *winners}}
        return float(self._metric.clipped(means[best] - direction * optimism(winners, left_out, best)))

    def _resampled(self, cells: Sequence[str], left_out: bool = False) -> np.ndarray:
        return np.mean([self._bootstrap.scores(cell, self._metric, left_out) for cell in cells], axis=0)

    def _shared(self, settings: Settings) -> tuple[np.ndarray, Settings]:
        """The values (shared seeds and folds, settings), and the cells that they come from."""
        tables = [np.array([self._values[cell] for cell in cells]) for cells in settings]
        known = [np.isfinite(table) for table in tables]
        shared = np.all([own.any(axis=0) for own in known], axis=0)
        values = np.column_stack([np.nanmean(table[:, shared], axis=0) for table in tables])
        used = [
            np.array(cells)[own[:, shared].any(axis=1)].tolist() for cells, own in zip(settings, known, strict=True)
        ]
        return values, used


def cells_by(rows: pd.DataFrame, keys: list[str]) -> pd.Series:
    """The IDs of the cells with each value of the keys, in order of appearance."""
    return rows.drop_duplicates("cell").groupby(keys, sort=False)["cell"].agg(list)
