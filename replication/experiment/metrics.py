"""Every metric is a function of a record."""

import numpy as np

from replication.experiment.study import Record

METRICS = ("accuracy", "f1", "precision", "recall", "balanced_accuracy", "mcc", "log_loss")
COUNTS = ("tp", "fp", "tn", "fn")
_SMALLEST_PROBABILITY = 1e-15


def confusion(record: Record, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Counts (true class, predicted class)."""
    size = len(record.meta["corpus"]["classes"])
    pairs = record.arrays["truth"][rows].astype(np.int64) * size + record.arrays["predicted"][rows]
    return np.bincount(pairs, minlength=size * size).reshape(size, size)


def fold_metrics(record: Record) -> dict[str, dict[str, float]]:
    result = {}
    for index, fold in enumerate(record.meta["folds"]):
        rows = np.flatnonzero(record.arrays["fold"] == index)
        result[fold] = {"n_test": len(rows), **from_confusion(confusion(record, rows))}
        result[fold]["majority_rate"] = np.bincount(record.arrays["truth"][rows]).max() / len(rows)
        if "scores" in record.arrays:
            right = record.arrays["scores"][rows, record.arrays["truth"][rows]].astype(np.float64)
            result[fold]["log_loss"] = float(-np.log(np.maximum(right, _SMALLEST_PROBABILITY)).mean())
    return result


def from_confusion(matrix: np.ndarray) -> dict[str, float]:
    """Precision, recall and F1 are the positive class's of two, else macro averages. 0/0 counts as 0."""
    hits, true, said = (x.astype(np.float64) for x in (np.diag(matrix), matrix.sum(axis=1), matrix.sum(axis=0)))
    n, recall = true.sum(), hits / np.maximum(true, 1)
    scored = [1] if len(matrix) == 2 else true + said > 0
    spread = np.sqrt((n**2 - said @ said) * (n**2 - true @ true))
    metrics = {
        "accuracy": hits.sum() / n,
        "f1": (2 * hits / np.maximum(true + said, 1))[scored].mean(),
        "precision": (hits / np.maximum(said, 1))[scored].mean(),
        "recall": recall[scored].mean(),
        "balanced_accuracy": recall[true > 0].mean(),
        "mcc": (hits.sum() * n - true @ said) / spread if spread else 0.0,
    }
    counts = dict(zip(("tn", "fp", "fn", "tp"), matrix.ravel().tolist(), strict=True)) if len(matrix) == 2 else {}
    return {name: float(value) for name, value in metrics.items()} | counts


def cell_diagnostics(record: Record) -> dict[str, float]:
    """The classifier's totals, and the median over the reducer's fits, which one slow fit cannot move."""
    fits = record.meta["fits"]
    names = dict.fromkeys(name for fit in fits for name in fit)
    medians = {name: float(np.median([fit[name] for fit in fits if name in fit])) for name in names}
    return medians | record.meta["totals"]
