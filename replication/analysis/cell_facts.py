"""Checking what a leaderboard shows of a cell beside its scores: its model's size, its width, its use of labels."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from replication.analysis.compare.footnotes import MEASURED
from replication.analysis.scoring.classification import HeldOut
from replication.analysis.scoring.scorers import is_scored, scorer_of
from replication.analysis.tables.results import Tables
from replication.analysis.tolerance import Fold
from replication.experiment.cell import CLASSIFY
from replication.experiment.reduction import sliced_width
from replication.experiment.store.record import Record

# A model's size is that of a pickle, which also holds the names of attributes and the versions of libraries.
_SHARE_OF_SIZE, _BYTES_OF_NAMES = 0.01, 200
_SHARE_OF_DIAGNOSTIC = 0.05


@dataclass
class Facts:
    """As they were recomputed."""

    model_bytes: float  # NaN if the model cannot be stored
    width: float
    uses_labels: bool | None
    depends_on_batch: bool
    in_footnotes: dict[str, float]

    @classmethod
    def of(cls, record: Record) -> Self:
        width = min(max(fit["fitted_dim"] for fit in record.fits), sliced_width(record.cell) or math.inf)
        measured = record.diagnostics()
        shown = {name: measured[name] for name in MEASURED if name in measured}
        size = measured.get("model_bytes", math.nan)
        return cls(size, width, record.uses_labels, "depends_on_batch" in measured, shown)


def differing_model_size(rows: pd.DataFrame, facts: Facts) -> list[str]:
    stored = rows.reindex(columns=["model_bytes"])["model_bytes"].dropna()
    wrong = stored[~np.isclose(stored, facts.model_bytes, rtol=_SHARE_OF_SIZE, atol=_BYTES_OF_NAMES)]
    return [f"model_bytes is {size:.0f} in results.csv, {facts.model_bytes:.0f} now" for size in wrong.unique()]


def entry_problems(tables: Tables, cell_id: str, folds: dict[str, Fold], facts: Facts) -> list[str]:
    rows = tables.results[tables.results["cell"] == cell_id]
    values = next(iter(folds.values())).values | {"model_bytes": facts.model_bytes}
    needed = [name for name, value in values.items() if not math.isnan(value)]
    problems = [f"results.csv has no {name}" for name in needed if name not in rows or rows[name].isna().any()]
    dim, width = tables.cells[cell_id].dim, rows.reindex(columns=["width"])["width"].astype(float).min()
    if dim and max(dim, np.nan_to_num(width)) < facts.width:
        problems.append(f"it has {facts.width:.0f} features, and results.csv does not say so")
    columns = ["uses_labels", "depends_on_batch", *MEASURED]
    stated = tables.diagnostics.set_index("cell").reindex([cell_id], columns=columns).iloc[0]
    for name, value in facts.in_footnotes.items():
        if not np.isclose(float(stated[name]), value, rtol=_SHARE_OF_DIAGNOSTIC, atol=0.001, equal_nan=True):
            problems.append(f"{name} is {stated[name]} in diagnostics.csv, {value:.4g} now")
    if (None if pd.isna(stated["uses_labels"]) else bool(stated["uses_labels"])) != facts.uses_labels:
        problems.append("diagnostics.csv is wrong about its use of labels")
    if facts.depends_on_batch and not stated["depends_on_batch"] > 0:
        problems.append("diagnostics.csv does not say that its features depend on the batch")
    if not problems and not _has_its_predictions(tables, cell_id, rows):
        problems.append("predictions.npz lacks the predictions behind its scores")
    return problems


def _has_its_predictions(tables: Tables, cell_id: str, rows: pd.DataFrame) -> bool:
    if tables.cells[cell_id].task != CLASSIFY:
        return True
    if cell_id not in tables.predictions:
        return False
    sample = HeldOut(tables.predictions.predictions(cell_id), tables.predictions.population(cell_id).n_classes)
    metric = scorer_of(CLASSIFY.name).across_corpora
    return bool(np.allclose(metric.compute(sample), rows[metric.name][is_scored(rows["fold"])]))
