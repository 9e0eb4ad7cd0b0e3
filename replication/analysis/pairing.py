"""Comparing cells that share their folds: from documents where the predictions are at hand, else from the folds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from replication.analysis.bootstrap import Bootstrap
from replication.analysis.metrics import Metric
from replication.analysis.statistics import WIDENING, Scores, optimism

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
