"""Bootstrap resamples of a corpus. All cells are scored on the same ones, which pairs them."""

from collections.abc import Iterator

import numpy as np

from replication.analysis.held_out import HeldOut
from replication.analysis.metrics import Metric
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
