"""What MLflow's runs say of a cell, and of a whole study."""

import json
import math
import re
import textwrap
from collections.abc import Iterator
from statistics import fmean

from replication.analysis.folds import is_scored
from replication.analysis.metrics import COUNTS, fold_metrics
from replication.experiment.record import Predictions, Record

CELL_TAG = "fuzzylash.cell"
_LONGEST_VALUE = 6000


def parameters(record: Record) -> dict[str, str]:
    values = record.cell.parameters() | record.cell.names
    return {_key(key): str(value)[:_LONGEST_VALUE] for key, value in values.items()}


def span(record: Record) -> tuple[int, int]:
    """When the cell started and ended, in milliseconds. A shared reduction counts for the cell that fitted it."""
    seconds = record.seconds or record.totals.fit_seconds + record.totals.predict_seconds
    return int(1000 * (record.provenance.created - seconds)), int(1000 * record.provenance.created)


def description(findings: list[str]) -> str:
    """As indented text, in which Markdown leaves users' names alone."""
    lines = [
        line for text in findings for line in textwrap.wrap(text, 110, initial_indent="- ", subsequent_indent="  ")
    ]
    return textwrap.indent("\n".join(lines), "    ")[:_LONGEST_VALUE]


def tags(record: Record) -> dict[str, str]:
    provenance = record.provenance
    values = {
        CELL_TAG: record.cell.id,
        "mlflow.source.name": "fuzzylash",
        "mlflow.source.git.commit": provenance.commit,
        "corpus_digest": record.cell.corpus,
        "versions": ", ".join(f"{name} {version}" for name, version in provenance.versions.items()),
        "warnings": " ".join(record.warnings.values())[:_LONGEST_VALUE],
        "tuned": json.dumps(record.tuned)[:_LONGEST_VALUE] if record.tuned else None,
    }
    return {key: value for key, value in values.items() if value}


def metrics(record: Record, predictions: Predictions) -> Iterator[tuple[str, float, int]]:
    """Key, value and step. Under cross-validation the plain keys hold means, or sums for counts."""
    folds = fold_metrics(record, predictions)
    scored = [values for fold, values in folds.items() if is_scored(fold)]
    for name in sorted({name for values in scored for name in values}):  # accuracy first: MLflow plots the first metric
        values_by_fold = [values[name] for values in scored if name in values]
        yield name, (sum if name in (*COUNTS, "n_test") else fmean)(values_by_fold), 0
    for step, (fold, values) in enumerate(folds.items()):
        for name, value in values.items():
            yield (f"fold/{name}", value, step) if fold.isdigit() else (f"{fold}/{name}", value, 0)
    for name, value in record.diagnostics().items():
        if math.isfinite(value):
            yield f"{'time' if name.endswith('seconds') else 'diagnostics'}/{name}", value, 0


def _key(text: str) -> str:
    """A key that MLflow accepts; other characters are spelt by their code."""
    return re.sub(r"[^\w. -]", lambda match: f"_{ord(match[0]):x}_", text)[:250]
