"""The table of metrics. Each is a function of the stored predictions of one held-out set."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from replication.analysis.scoring.classification import HeldOut
from replication.errors import InputError
from replication.experiment.store.record import Record
from replication.tasks.classify import Predictions

COUNTS = ("tp", "fp", "tn", "fn")
RECALLS = np.arange(1, 51) / 50  # at which a precision–recall curve is kept
_SMALLEST_PROBABILITY = 1e-15

Value = Any  # a number, or one for each resample; None where the predictions lack what the metric needs


def _macro(numerator: np.ndarray, denominator: np.ndarray, counted: np.ndarray) -> Value:
    """0/0 counts as 0."""
    return (numerator / np.maximum(denominator, 1)).sum(axis=0) / counted.sum(axis=0)


def _over_classes(held: HeldOut, numerator: np.ndarray, denominator: np.ndarray) -> Value:
    """The positive class's ratio of two classes, else the macro average."""
    if held.n_classes == 2:
        return numerator[1] / np.maximum(denominator[1], 1)
    return _macro(numerator, denominator, held.true + held.said > 0)


def _accuracy(held: HeldOut) -> Value:
    return held.hits.sum(axis=0) / held.true.sum(axis=0)


def _f1(held: HeldOut) -> Value:
    return _over_classes(held, 2 * held.hits, held.true + held.said)


def _macro_f1(held: HeldOut) -> Value:
    return _macro(2 * held.hits, held.true + held.said, held.true + held.said > 0)


def _precision(held: HeldOut) -> Value:
    return _over_classes(held, held.hits, held.said)


def _recall(held: HeldOut) -> Value:
    return _over_classes(held, held.hits, held.true)


def _balanced_accuracy(held: HeldOut) -> Value:
    return _macro(held.hits, held.true, held.true > 0)


def _mcc(held: HeldOut) -> Value:
    true, said, n = held.true, held.said, held.true.sum(axis=0)
    spread = np.sqrt((n**2 - (said**2).sum(axis=0)) * (n**2 - (true**2).sum(axis=0)))
    return (held.hits.sum(axis=0) * n - (true * said).sum(axis=0)) / np.maximum(spread, 1)


def _roc_auc(held: HeldOut) -> Value:
    return _mean_of_known([ordering.mean(ordering.beaten) for ordering in held.orderings])


def _average_precision(held: HeldOut) -> Value:
    return _mean_of_known([ordering.mean(ordering.precision) for ordering in held.orderings])


def _mean_of_known(by_class: list[Value]) -> Value:
    return np.nansum(by_class, axis=0) / np.isfinite(by_class).sum(axis=0) if by_class else None


def _log_loss(held: HeldOut) -> Value:
    scores, truth = held.predictions.scores, held.predictions.truth
    if scores is None:
        return None
    # Through single precision, in which older records hold their scores, so that a cell has one value.
    right = scores[np.arange(len(truth)), truth].astype(np.float32).astype(np.float64)
    return -held.over_documents(np.log(np.maximum(right, _SMALLEST_PROBABILITY)))


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    compute: Callable[[HeldOut], Value]
    direction: int = 1  # −1 if lower is better
    bounds: tuple[float, float] = (0, 1)
    in_percent: bool = False
    floor: str | None = None  # the column of results.csv that holds a constant answer's score
    tolerance: float = 1e-9  # of verify: results.csv holds ten digits
    weighs_classes: bool = True  # so that a document of a rare class counts for more
    needs_scores: bool = False  # which only the records hold

    def step(self, class_sizes: np.ndarray) -> float:
        """About how far one document moves it. Resampling cannot show an answer that no document got."""
        sizes = class_sizes[class_sizes > 0]
        if not np.isfinite(self.bounds[1]):
            return 0.0
        if not self.weighs_classes:
            return 1 / sizes.sum()
        return 1 / sizes.min() if len(class_sizes) == 2 else float(np.linalg.norm(1 / sizes)) / len(sizes)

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
        Metric("accuracy", "accuracy", _accuracy, in_percent=True, floor="majority_rate", weighs_classes=False),
        Metric("f1", "F1", _f1),
        Metric("precision", "precision", _precision),
        Metric("recall", "recall", _recall),
        Metric("balanced_accuracy", "balanced accuracy", _balanced_accuracy, in_percent=True),
        Metric("mcc", "MCC", _mcc, bounds=(-1, 1)),
        # It comes from single-precision scores.
        Metric(
            "log_loss", "cross-entropy", _log_loss, direction=-1, bounds=(0, inf), tolerance=1e-6, needs_scores=True
        ),
        Metric("macro_f1", "macro-F1", _macro_f1),
        Metric("roc_auc", "ROC-AUC", _roc_auc, needs_scores=True),
        Metric("average_precision", "average precision", _average_precision, needs_scores=True),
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


def held_out_sets(record: Record, predictions: Predictions) -> dict[str, HeldOut]:
    n_classes = len(record.corpus.classes)
    return {fold: HeldOut(predictions.take(predictions.fold == i), n_classes) for i, fold in enumerate(record.folds)}


def fold_metrics(record: Record, predictions: Predictions) -> dict[str, dict[str, float]]:
    return {fold: measure(held) for fold, held in held_out_sets(record, predictions).items()}


def precision_curve(folds: list[HeldOut]) -> np.ndarray | None:
    """The precision at RECALLS, averaged as average precision is: over classes, then over folds."""
    by_fold = [[ordering.precision_at(RECALLS) for ordering in held.orderings] for held in folds if held.orderings]
    return np.mean([np.mean(curves, axis=0) for curves in by_fold], axis=0) if by_fold else None
