"""Which folds count. Under holdout the validation split chooses, and only the test set is a result."""

import numpy as np
import pandas as pd

from replication.experiment.protocols import TEST, VALIDATION
from replication.experiment.store.record import Record
from replication.experiment.store.study import Study
from replication.tasks.classify import Predictions


def is_scored(fold: str) -> bool:
    return fold != VALIDATION


def scored_rows(results: pd.DataFrame) -> pd.Series:
    return results["fold"].map(is_scored).astype(bool)


def scored_predictions(record: Record, predictions: Predictions) -> Predictions:
    counts = np.array([is_scored(fold) for fold in record.folds])
    return predictions if counts.all() else predictions.take(counts[predictions.fold])


def holdout_rows(results: pd.DataFrame) -> pd.Series:
    """Those of a single test set, and not of cross-validation."""
    return results["fold"] == TEST


def read_scored(study: Study, cell_id: str) -> Predictions:
    predictions, record = study.predictions(cell_id), study.read(cell_id)
    assert record is not None
    return scored_predictions(record, predictions)
