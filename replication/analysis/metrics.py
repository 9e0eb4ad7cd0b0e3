"""The table of metrics. Each is a function of the stored predictions of one held-out set."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import inf
from statistics import fmean
from typing import Any

import numpy as np

from replication.errors import InputError
from replication.experiment.record import Predictions, Record

COUNTS = ("tp", "fp", "tn", "fn")
_SMALLEST_PROBABILITY = 1e-15


@dataclass
class HeldOut:
    predictions: Predictions
    n_classes: int

    @cached_property
    def confusion(self) -> np.ndarray:
        """Counts (true class, predicted class)."""
        pairs = self.predictions.truth.astype(np.int64) * self.n_classes + self.predictions.predicted
        return np.bincount(pairs, minlength=self.n_classes**2).reshape(self.n_classes, self.n_classes)

    @cached_property
    def hits(self) -> np.ndarray:
        return np.diag(self.confusion).astype(np.float64)

    @cached_property
    def true(self) -> np.ndarray:
        return self.confusion.sum(axis=1).astype(np.float64)

    @cached_property
    def said(self) -> np.ndarray:
        return self.confusion.sum(axis=0).astype(np.float64)

    @cached_property
    def orderings(self) -> list[tuple[float, float]]:
        """ROC-AUC and average precision against the rest: the positive class's of two, else each that occurs."""
        given = self.predictions
        scores = given.decisions if given.scores is None else given.scores
        if scores is None or np.isnan(scores).any():
            return []
        classes = [1] if self.n_classes == 2 else range(self.n_classes)
        return [_ordering(scores[:, j], given.truth == j) for j in classes if 0 < self.true[j] < len(scores)]

    def over_classes(self, numerator: np.ndarray, denominator: np.ndarray, macro: bool = False) -> float:
        """The positive class's ratio of two classes, else the macro average. 0/0 counts as 0."""
        ratios = numerator / np.maximum(denominator, 1)
        return ratios[1] if self.n_classes == 2 and not macro else ratios[self.true + self.said > 0].mean()


def _ordering(scores: np.ndarray, is_positive: np.ndarray) -> tuple[float, float]:
    """Both are means over the positives: of the share of negatives below, and of the precision down to there."""
    positives, negatives = np.sort(scores[is_positive]), np.sort(scores[~is_positive])
    below, not_above = negatives.searchsorted(positives, "left"), negatives.searchsorted(positives, "right")
    hits = len(positives) - positives.searchsorted(positives, "left")
    return (below + not_above).mean() / (2 * len(negatives)), (hits / (hits + len(negatives) - below)).mean()


def _accuracy(held: HeldOut) -> float:
    return held.hits.sum() / held.true.sum()


def _f1(held: HeldOut) -> float:
    return held.over_classes(2 * held.hits, held.true + held.said)


def _macro_f1(held: HeldOut) -> float:
    return held.over_classes(2 * held.hits, held.true + held.said, macro=True)


def _roc_auc(held: HeldOut) -> float | None:
    return fmean(area for area, _ in held.orderings) if held.orderings else None


def _average_precision(held: HeldOut) -> float | None:
    return fmean(precision for _, precision in held.orderings) if held.orderings else None


def _precision(held: HeldOut) -> float:
    return held.over_classes(held.hits, held.said)


def _recall(held: HeldOut) -> float:
    return held.over_classes(held.hits, held.true)


def _balanced_accuracy(held: HeldOut) -> float:
    present = held.true > 0
    return (held.hits[present] / held.true[present]).mean()


def _mcc(held: HeldOut) -> float:
    n = held.true.sum()
    spread = np.sqrt((n**2 - held.said @ held.said) * (n**2 - held.true @ held.true))
    return (held.hits.sum() * n - held.true @ held.said) / spread if spread else 0.0


def _log_loss(held: HeldOut) -> float | None:
    scores, truth = held.predictions.scores, held.predictions.truth
    if scores is None:
        return None
    # Through single precision, in which older records hold their scores, so that a cell has one value.
    right = scores[np.arange(len(truth)), truth].astype(np.float32).astype(np.float64)
    return -np.log(np.maximum(right, _SMALLEST_PROBABILITY)).mean()


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    compute: Callable[[HeldOut], float | None]  # None where the predictions lack what it needs
    direction: int = 1  # −1 if lower is better
    bounds: tuple[float, float] = (0, 1)
    in_percent: bool = False
    floor: str | None = None  # the column of results.csv that holds a constant answer's score
    tolerance: float = 1e-9  # of verify: results.csv holds ten digits

    def clipped(self, bound: Any) -> Any:
        """The end of an interval, within what the metric can be."""
        return np.clip(bound, *self.bounds)

    def clipped_difference(self, bound: Any) -> Any:
        return np.clip(bound, self.bounds[0] - self.bounds[1], self.bounds[1] - self.bounds[0])

    def spell(self, value: float) -> str:
        return f"{100 * value:.2f}%" if self.in_percent else f"{value:.3f}"


METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "accuracy", _accuracy, in_percent=True, floor="majority_rate"),
        Metric("f1", "F1", _f1),
        Metric("precision", "precision", _precision),
        Metric("recall", "recall", _recall),
        Metric("balanced_accuracy", "balanced accuracy", _balanced_accuracy, in_percent=True),
        Metric("mcc", "MCC", _mcc, bounds=(-1, 1)),
        # It comes from single-precision scores.
        Metric("log_loss", "cross-entropy", _log_loss, direction=-1, bounds=(0, inf), tolerance=1e-6),
        Metric("macro_f1", "macro-F1", _macro_f1),
        Metric("roc_auc", "ROC-AUC", _roc_auc),
        Metric("average_precision", "average precision", _average_precision),
    )
}


def metric_named(name: str, available: list[str]) -> Metric:
    if name not in available:
        raise InputError(f"There is no metric {name}. There are: {', '.join(available)}.")
    return METRICS[name]


def measure(held: HeldOut) -> dict[str, float]:
    """A row of results.csv, without the settings."""
    values = {name: metric.compute(held) for name, metric in METRICS.items()}
    row: dict[str, float] = {"n_test": len(held.predictions.truth)}
    row |= {name: float(value) for name, value in values.items() if value is not None}
    if held.n_classes == 2:
        (row["tn"], row["fp"]), (row["fn"], row["tp"]) = held.confusion.tolist()
    return row | {"majority_rate": held.true.max() / held.true.sum()}


def fold_metrics(record: Record, predictions: Predictions) -> dict[str, dict[str, float]]:
    n_classes = len(record.corpus.classes)
    return {
        fold: measure(HeldOut(predictions.take(predictions.fold == index), n_classes))
        for index, fold in enumerate(record.folds)
    }
