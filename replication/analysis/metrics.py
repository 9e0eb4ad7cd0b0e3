"""The table of metrics. Each is a function of the stored predictions of one held-out set."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import inf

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

    def over_classes(self, numerator: np.ndarray, denominator: np.ndarray) -> float:
        """The positive class's ratio of two classes, else the macro average. 0/0 counts as 0."""
        ratios = numerator / np.maximum(denominator, 1)
        return ratios[1] if self.n_classes == 2 else ratios[self.true + self.said > 0].mean()


def _accuracy(held: HeldOut) -> float:
    return held.hits.sum() / held.true.sum()


def _f1(held: HeldOut) -> float:
    return held.over_classes(2 * held.hits, held.true + held.said)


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
    right = scores[np.arange(len(truth)), truth].astype(np.float64)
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
