"""Running one cell."""

import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from replication.experiment import anatomy, methods, provenance
from replication.experiment.cell import Cell, Choice
from replication.experiment.document_map import document_map
from replication.experiment.fitting import fit_classifier
from replication.experiment.protocols import Split
from replication.experiment.record import Predictions, Record
from replication.experiment.reduction import FitSummary, SharedFits, collected_warnings, reduced_features
from replication.experiment.representation import Representation
from replication.reducers.validity import effective_rank

# Warnings and CPU time are counted for the whole process, so other threads work only while they hold this.
MEASURING = threading.RLock()


def evaluate(
    cell: Cell, data: Representation, cache: Path, fits: SharedFits | None = None
) -> tuple[Record, Predictions]:
    for choice in (cell.reducer, cell.classifier):
        methods.build(choice)  # a library must be loaded before its threads can be limited
    protocol = methods.build(cell.protocol)
    record = Record(cell, data.facts, provenance.collect(), slot=cell.slot)
    record.uses_labels = False if protocol.reduce_whole_corpus else _features_use_labels(cell)
    parts = []
    # One thread, always: BLAS rounds differently with more, and the workers fill the cores anyway.
    with MEASURING, threadpool_limits(1), collected_warnings() as raised:
        for index, split in enumerate(protocol.splits(data.labels, cell.seed)):
            if index == 0 or not protocol.reduce_whole_corpus:
                train = None if protocol.reduce_whole_corpus else split.train
                features, summary = reduced_features(cell, data, train, cache, fits)
                tuned = _note_fit(record, summary, features if train is None else features[train])
            if index == 0 and cell.dim:
                # A reducer that has seen labels parts its training documents better than it would others.
                shown = [*split.held_out.values(), *([split.train] if record.uses_labels is False else [])]
                record.map = document_map(features, data.labels.y, np.concatenate(shown))
            parts += _classify(record, data, features, split, tuned)
    record.warnings |= raised
    record.seconds = time.time() - record.provenance.created
    record.provenance.created += record.seconds
    return record, Predictions.joined(parts)


def uses_labels(choice: Choice) -> bool | None:
    """What its file says, or else what the estimator shows."""
    return anatomy.uses_labels(methods.build(choice)) if choice.supervised is None else choice.supervised


def _features_use_labels(cell: Cell) -> bool | None:
    answers = {uses_labels(cell.choices[group]) for group in cell.reducing_groups if group != "tokens"}
    if True in answers:
        return True
    return None if None in answers else False


def _note_fit(record: Record, summary: FitSummary, training_features: Any) -> dict[str, Any]:
    """Returns the reducer's tuned parameters."""
    cell = record.cell
    if cell.dim:
        summary.fit["effective_rank"] = effective_rank(training_features)
    if not record.fits:
        record.top_terms = summary.top_terms[: cell.dim]
    record.fits.append(summary.fit)
    record.warnings |= summary.warnings
    return {f"reducer.{name}": value for name, value in summary.tuned.items()}


def _classify(
    record: Record, data: Representation, features: Any, split: Split, tuned: dict[str, Any]
) -> list[Predictions]:
    """The predictions for each held-out set of the split. Folds, times and choices are noted in the record."""
    cell, labels, train = record.cell, data.labels, split.train
    start = time.process_time()
    groups = None if labels.groups is None else labels.groups[train]
    fitted, classes = fit_classifier(cell.classifier, cell.seed, features[train], labels.y[train], groups)
    fit_ended = time.process_time()
    tuned = tuned | {f"classifier.{name}": value for name, value in fitted.tuned.items()}
    parts = []
    for fold, rows in split.held_out.items():
        held_out = features[rows]
        numbers = np.full(len(rows), len(record.folds), np.int32)
        predicted = classes[np.ravel(fitted.estimator.predict(held_out))]
        scores = _scores(fitted.estimator, held_out, classes, len(labels.classes))
        group = None if labels.groups is None else labels.groups[rows]
        parts.append(Predictions(rows.astype(np.int32), numbers, labels.y[rows], predicted, group=group, **scores))
        record.folds.append(fold)
        if tuned:
            record.tuned[fold] = tuned
        twins = data.twins[rows]
        record.totals.straddling_duplicates += int(np.isin(twins[twins >= 0], data.twins[train]).sum())
    record.totals.fit_seconds += fit_ended - start
    record.totals.predict_seconds += time.process_time() - fit_ended
    return parts


def _scores(classifier: Any, X: Any, classes: np.ndarray, n_classes: int) -> dict[str, np.ndarray]:
    """A column for each class of the corpus, also for one that the training documents lacked."""
    if hasattr(classifier, "predict_proba"):
        scores = np.zeros((X.shape[0], n_classes))  # in single precision, confident scores would tie
        scores[:, classes] = classifier.predict_proba(X)
        return {"scores": scores}
    if hasattr(classifier, "decision_function"):
        values = np.asarray(classifier.decision_function(X))
        values = np.column_stack([-values, values]) if values.ndim == 1 else values
        if values.shape[1] == len(classes):  # not one for each pair of classes
            decisions = np.full((X.shape[0], n_classes), -np.inf)
            decisions[:, classes] = values
            return {"decisions": decisions}
    return {}
