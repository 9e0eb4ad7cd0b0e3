"""The metrics of classification, for one held-out set or for many resamples of it at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from replication.jit import kernel
from replication.tasks.classify import Predictions

COUNTS = ("tp", "fp", "tn", "fn")
RECALLS = np.arange(1, 51) / 50  # at which a precision–recall curve is kept
RECALL_COLUMNS = [f"at_{round(100 * recall)}" for recall in RECALLS]
_SMALLEST_PROBABILITY = 1e-15

Value = Any  # a number, or one for each resample; None where the predictions lack what the metric needs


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

    @property
    def rows(self) -> np.ndarray:
        return self.predictions.row

    @property
    def class_sizes(self) -> np.ndarray:
        return np.bincount(self.predictions.truth, minlength=self.n_classes)

    @cached_property
    def confusion(self) -> np.ndarray:
        """Counts (true class, predicted class), without weights."""
        pairs = self.predictions.truth.astype(np.int64) * self.n_classes + self.predictions.predicted
        return np.bincount(pairs, minlength=self.n_classes**2).reshape(self.n_classes, self.n_classes)

    @cached_property
    def true(self) -> np.ndarray:
        return self.count(self.predictions.row, self.predictions.truth, self.n_classes)

    @cached_property
    def hits(self) -> np.ndarray:
        return self.true - self._count_mistakes(self.predictions.truth)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.hits + self._count_mistakes(self.predictions.predicted)

    @cached_property
    def orderings(self) -> list[Ordering]:
        """The positive class's of two, else those of each class that occurs."""
        given = self.predictions
        scores = given.decisions if given.scores is None else given.scores
        if scores is None or np.isnan(scores).any() or len(present := np.unique(given.truth)) < 2:
            return []
        return [self._ordering(scores[:, j], given.truth == j) for j in ([1] if self.n_classes == 2 else present)]

    def _ordering(self, scores: np.ndarray, is_positive: np.ndarray) -> Ordering:
        rows = self.predictions.row
        levels, places = np.unique(scores[is_positive], return_inverse=True)
        positives = self.count(rows[is_positive], places, len(levels))
        others = scores[~is_positive]
        bins = levels.searchsorted(others, "left") + levels.searchsorted(others, "right")  # odd on a level
        negatives = self.count(rows[~is_positive], bins, 2 * len(levels) + 1)
        below, tied, total = negatives.cumsum(axis=0)[:-1:2], negatives[1::2], negatives.sum(axis=0)
        hits = positives[::-1].cumsum(axis=0)[::-1]
        with np.errstate(invalid="ignore"):
            return Ordering(positives, hits / np.maximum(hits + total - below, 1), (below + tied / 2) / total)

    def _count_mistakes(self, classes: np.ndarray) -> np.ndarray:
        wrong = self.predictions.truth != self.predictions.predicted
        return self.count(self.predictions.row[wrong], classes[wrong], self.n_classes)

    def count(self, rows: np.ndarray, bins: np.ndarray, n_bins: int) -> np.ndarray:
        """How many of these documents fall into each bin."""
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


def _macro(numerator: np.ndarray, denominator: np.ndarray, counted: np.ndarray) -> Value:
    """0/0 counts as 0."""
    return (numerator / np.maximum(denominator, 1)).sum(axis=0) / counted.sum(axis=0)


def _over_classes(held: HeldOut, numerator: np.ndarray, denominator: np.ndarray) -> Value:
    """The positive class's ratio of two classes, else the macro average."""
    if held.n_classes == 2:
        return numerator[1] / np.maximum(denominator[1], 1)
    return _macro(numerator, denominator, held.true + held.predicted > 0)


def accuracy(held: HeldOut) -> Value:
    return held.hits.sum(axis=0) / held.true.sum(axis=0)


def f1(held: HeldOut) -> Value:
    return _over_classes(held, 2 * held.hits, held.true + held.predicted)


def macro_f1(held: HeldOut) -> Value:
    return _macro(2 * held.hits, held.true + held.predicted, held.true + held.predicted > 0)


def precision(held: HeldOut) -> Value:
    return _over_classes(held, held.hits, held.predicted)


def recall(held: HeldOut) -> Value:
    return _over_classes(held, held.hits, held.true)


def balanced_accuracy(held: HeldOut) -> Value:
    return _macro(held.hits, held.true, held.true > 0)


def mcc(held: HeldOut) -> Value:
    true, predicted, n = held.true, held.predicted, held.true.sum(axis=0)
    spread = np.sqrt((n**2 - (predicted**2).sum(axis=0)) * (n**2 - (true**2).sum(axis=0)))
    return (held.hits.sum(axis=0) * n - (true * predicted).sum(axis=0)) / np.maximum(spread, 1)


def roc_auc(held: HeldOut) -> Value:
    return _mean_of_known([ordering.mean(ordering.beaten) for ordering in held.orderings])


def average_precision(held: HeldOut) -> Value:
    return _mean_of_known([ordering.mean(ordering.precision) for ordering in held.orderings])


def _mean_of_known(by_class: list[Value]) -> Value:
    return np.nansum(by_class, axis=0) / np.isfinite(by_class).sum(axis=0) if by_class else None


def log_loss(held: HeldOut) -> Value:
    scores, truth = held.predictions.scores, held.predictions.truth
    if scores is None:
        return None
    # Through single precision, in which older records hold their scores, so that a cell has one value.
    right = scores[np.arange(len(truth)), truth].astype(np.float32).astype(np.float64)
    losses = -np.log(np.maximum(right, _SMALLEST_PROBABILITY))
    return losses.mean() if held.weights is None else losses @ held.weights[held.rows] / held.true.sum(axis=0)


def precision_curve(folds: list[HeldOut]) -> np.ndarray | None:
    """The precision at RECALLS, averaged as average precision is: over classes, then over folds."""
    by_fold = [[ordering.precision_at(RECALLS) for ordering in held.orderings] for held in folds if held.orderings]
    return np.mean([np.mean(curves, axis=0) for curves in by_fold], axis=0) if by_fold else None
