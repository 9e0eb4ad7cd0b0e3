"""Running one cell: reduce the documents of each split, and hand the features to the task."""

import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from replication.experiment.cell import Cell
from replication.experiment.diagnostics import document_map
from replication.experiment.methods.fitting import fit_classifier
from replication.experiment.methods.method import Method, method_of
from replication.experiment.reduction import FitSummary, Reducer, SharedFits, collected_warnings
from replication.experiment.representation import Representation
from replication.experiment.store import provenance
from replication.experiment.store.record import Record
from replication.reducers.validity import effective_rank
from replication.tasks.task import Outputs, Split, Task

# Warnings and CPU time are counted for the whole process, so other threads work only while they hold this lock.
MEASURING = threading.RLock()


def evaluate(cell: Cell, data: Representation, cache: Path, fits: SharedFits | None = None) -> tuple[Record, Outputs]:
    # Built first, since a library must be loaded before its threads can be limited.
    reducer, classifier = Reducer(cell, data), method_of(cell.classifier)
    task, protocol = method_of(cell.task).example, method_of(cell.protocol).example
    record = Record(cell, data.facts, provenance.collect(), slot=cell.slot)
    record.uses_labels = False if protocol.reduce_whole_corpus else reducer.uses_labels
    parts = []
    # Always one thread: BLAS rounds differently with more, and the workers fill the cores anyway.
    with MEASURING, threadpool_limits(1), collected_warnings() as raised:
        for index, split in enumerate(task.splits(protocol, data.labels, cell.seed)):
            if index == 0 or not protocol.reduce_whole_corpus:
                train = None if protocol.reduce_whole_corpus else split.train
                features, summary = reducer.features(train, cache, fits)
                _note_fit(record, summary, features if train is None else features[train])
            if index == 0 and cell.dim:
                # A reducer that has seen the labels separates its training documents better than it would others.
                shown = [*split.held_out.values(), *([split.train] if record.uses_labels is False else [])]
                record.map = document_map(features, data.labels.y, np.concatenate(shown))
            tuned = {f"reducer.{name}": value for name, value in summary.tuned.items()}
            parts += _run_task(task, classifier, record, data, features, split, tuned)
    record.warnings |= raised
    record.seconds = time.time() - record.provenance.created
    record.provenance.created += record.seconds
    return record, {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _note_fit(record: Record, summary: FitSummary, training_features: Any) -> None:
    cell, width = record.cell, training_features.shape[1]
    if cell.dim:
        summary.fit["effective_rank"] = effective_rank(training_features)
    if 0 < cell.dim < width:
        record.warnings["WidthWarning"] = (
            f"reducer={cell.reducer.name} returned {width} features at dim={cell.dim}, so it is not compared with "
            f"other methods at {cell.dim} dimensions."
        )
    if not record.fits:
        record.top_terms = summary.top_terms[: cell.dim]
    record.fits.append(summary.fit)
    record.warnings |= summary.warnings


def _run_task(
    task: Task, classifier: Method, record: Record, data: Representation, features: Any, split: Split, tuned: dict
) -> list[Outputs]:
    """The outputs for each held-out set of the split. Its folds, times and tuned parameters go into the record."""
    totals, fit_seconds = record.totals, 0.0

    def fit(X: Any, y: np.ndarray, groups: np.ndarray | None) -> Any:
        nonlocal fit_seconds
        start = time.process_time()
        fitted = fit_classifier(classifier, record.cell.seed, X, y, groups)
        fit_seconds += time.process_time() - start
        tuned.update({f"classifier.{name}": value for name, value in fitted.tuned.items()})
        return fitted.estimator

    start = time.process_time()
    by_fold = task.run(features, data.labels, split, fit)
    totals.fit_seconds += fit_seconds
    totals.predict_seconds += time.process_time() - start - fit_seconds
    for fold, outputs in by_fold.items():
        outputs["fold"] = np.full(len(outputs["row"]), len(record.folds), np.int32)
        record.folds.append(fold)
        if tuned:
            record.tuned[fold] = tuned
        copies = data.first_copy[outputs["row"]]
        totals.straddling_duplicates += int(np.isin(copies[copies >= 0], data.first_copy[split.train]).sum())
    return list(by_fold.values())
