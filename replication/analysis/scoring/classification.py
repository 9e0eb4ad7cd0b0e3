"""The counts behind every metric, for one held-out set or for many resamples of it at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from replication.jit import kernel
from replication.tasks.classify import Predictions


@dataclass
class Ordering:
    """How the scores order one class against the rest. Each array has a row per distinct score of a positive."""

    positives: np.ndarray  # with just that score
    precision: np.ndarray  # of saying yes from that score up
    beaten: np.ndarray  # the share of negatives below it, with half of those that tie

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Over the positives; NaN for a resample that has none."""
        with np.errstate(invalid="ignore"):
            return (self.positives * values).sum(axis=0) / self.positives.sum(axis=0)

    def precision_at(self, recalls: np.ndarray) -> np.ndarray:
        """At the highest threshold that reaches each recall."""
        reached = self.positives[::-1].cumsum() / self.positives.sum()
        return self.precision[::-1][reached.searchsorted(recalls)]


@dataclass
class HeldOut:
    """With `weights`, each count gains a last axis, of resamples."""

    predictions: Predictions
    n_classes: int
    weights: np.ndarray | None = None  # (documents of the corpus, resamples): how often each was drawn

    @cached_property
    def confusion(self) -> np.ndarray:
        """Counts (true class, predicted class), without weights."""
        pairs = self.predictions.truth.astype(np.int64) * self.n_classes + self.predictions.predicted
        return np.bincount(pairs, minlength=self.n_classes**2).reshape(self.n_classes, self.n_classes)

    @cached_property
    def true(self) -> np.ndarray:
        return self._count(self.predictions.row, self.predictions.truth, self.n_classes)

    @cached_property
    def hits(self) -> np.ndarray:
        return self.true - self._count_mistakes(self.predictions.truth)

    @cached_property
    def said(self) -> np.ndarray:
        return self.hits + self._count_mistakes(self.predictions.predicted)

    @cached_property
    def orderings(self) -> list[Ordering]:
        """The positive class's of two, else those of each class that occurs."""
        given = self.predictions
        scores = given.decisions if given.scores is None else given.scores
        if scores is None or np.isnan(scores).any() or len(present := np.unique(given.truth)) < 2:
            return []
        return [self._ordering(scores[:, j], given.truth == j) for j in ([1] if self.n_classes == 2 else present)]

    def over_documents(self, values: np.ndarray) -> np.ndarray:
        """The mean of a value for each prediction."""
        if self.weights is None:
            return values.mean()
        return values @ self.weights[self.predictions.row] / self.true.sum(axis=0)

    def _ordering(self, scores: np.ndarray, is_positive: np.ndarray) -> Ordering:
        rows = self.predictions.row
        levels, places = np.unique(scores[is_positive], return_inverse=True)
        positives = self._count(rows[is_positive], places, len(levels))
        others = scores[~is_positive]
        bins = levels.searchsorted(others, "left") + levels.searchsorted(others, "right")  # odd on a level
        negatives = self._count(rows[~is_positive], bins, 2 * len(levels) + 1)
        below, tied, total = negatives.cumsum(axis=0)[:-1:2], negatives[1::2], negatives.sum(axis=0)
        hits = positives[::-1].cumsum(axis=0)[::-1]
        with np.errstate(invalid="ignore"):
            return Ordering(positives, hits / np.maximum(hits + total - below, 1), (below + tied / 2) / total)

    def _count_mistakes(self, classes: np.ndarray) -> np.ndarray:
        wrong = self.predictions.truth != self.predictions.predicted
        return self._count(self.predictions.row[wrong], classes[wrong], self.n_classes)

    def _count(self, rows: np.ndarray, bins: np.ndarray, n_bins: int) -> np.ndarray:
        if self.weights is None:
            return np.bincount(bins, minlength=n_bins).astype(np.float64)
        rows, bins = rows.astype(np.uint32), bins.astype(np.uint32)
        if rows.max(initial=0) >= len(self.weights) or bins.max(initial=0) >= n_bins:  # the kernel trusts them
            raise ValueError("The predictions name a document or a class that their corpus lacks.")
        counts = np.zeros((n_bins, self.weights.shape[1]), np.int32)
        _tally(self.weights, rows, bins, counts)
        return counts.astype(np.float64)


@kernel()
def _tally(weights: np.ndarray, rows: np.ndarray, bins: np.ndarray, counts: np.ndarray) -> None:
    for i in range(len(rows)):
        drawn, total = weights[rows[i]], counts[bins[i]]
        for resample in range(len(drawn)):
            total[resample] += drawn[resample]
