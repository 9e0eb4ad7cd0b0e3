"""From a study's records to its tables."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from replication.analysis.distinctions import setting_rows, spelt
from replication.analysis.folds import scored_predictions
from replication.analysis.metrics import HeldOut, fold_metrics
from replication.analysis.results import DIAGNOSTICS, OUTCOMES, About, Environment, Tables, read_frame
from replication.errors import InputError
from replication.experiment.record import Predictions, Record
from replication.experiment.study import Contents, Study
from replication.io.secrets import redacted

_CONFUSION = ["cell", "true", "predicted", "count"]


def open_tables(folder: Path) -> Tables:
    """From the records if the folder has any, else from its results.csv."""
    study = Study.opened(folder)
    folder = study.folder
    contents = study.contents()
    if contents.records:
        return collect(study, contents)
    if (folder / "results.csv").is_file():
        return Tables.read(folder)
    problem = "has no finished cell yet" if study.exists() else "holds neither records nor a results.csv"
    raise InputError(f"{folder} {problem}. Name the output folder of a sweep, or a report's folder.")


def collect(study: Study, contents: Contents) -> Tables:
    cells = [record.cell for record in contents.records]
    settings = {cell.id: row for cell, row in zip(cells, setting_rows(cells), strict=True)}
    records = sorted(contents.records, key=lambda record: list(settings[record.cell.id].values()))
    rows, confusions = [], []
    for record in records:
        cell_id = record.cell.id
        predictions = study.predictions(cell_id)
        for fold, values in fold_metrics(record, predictions).items():
            rows.append({"cell": cell_id, **settings[cell_id], "fold": fold, **values})
        if len(record.corpus.classes) > 2:  # results.csv has the counts of two
            confusions.append(_confusions(record, predictions))
    results = pd.DataFrame(rows)
    columns = [name for name in results if name not in OUTCOMES] + [name for name in OUTCOMES if name in results]
    costs = read_frame(study.folder / "costs.csv")
    return Tables(
        results=results[columns],
        diagnostics=_diagnostics(records),
        confusion=pd.concat(confusions, ignore_index=True) if confusions else pd.DataFrame(columns=_CONFUSION),
        top_terms=_top_terms(records, settings),
        costs=costs[costs["cell"].isin(settings)],
        tuning=_tuning(records),
        cells={record.cell.id: record.cell for record in records},
        about=_about(records, contents),
    )


def _diagnostics(records: list[Record]) -> pd.DataFrame:
    rows = []
    for record in records:
        rows.append({"cell": record.cell.id, **record.diagnostics()})
        if record.uses_labels is not None:
            rows[-1]["uses_labels"] = int(record.uses_labels)
    table = pd.DataFrame(rows)
    return table[["cell", *(name for name in DIAGNOSTICS if name in table)]]


def _confusions(record: Record, predictions: Predictions) -> pd.DataFrame:
    classes = np.array(record.corpus.classes, dtype=object)
    matrix = HeldOut(scored_predictions(record, predictions), len(classes)).confusion
    true, said = np.nonzero(matrix)
    columns = (record.cell.id, classes[true], classes[said], matrix[true, said])
    return pd.DataFrame(dict(zip(_CONFUSION, columns, strict=True)))


def _top_terms(records: list[Record], settings: dict[str, dict[str, Any]]) -> pd.DataFrame:
    """One cell speaks for each reducer: its smallest dim and seed."""
    first: dict[tuple[Any, ...], Record] = {}
    for record in records:
        own = settings[record.cell.id]
        reducer = tuple(own[key] for key in own if key.partition(".")[0] not in ("dim", "seed", "classifier"))
        first.setdefault(reducer, record)
    rows = [
        (record.cell.id, number, ", ".join(terms))
        for record in first.values()
        for number, terms in enumerate(record.top_terms, 1)
    ]
    return pd.DataFrame(rows, columns=["cell", "component", "words"])


def _tuning(records: list[Record]) -> pd.DataFrame:
    rows = []
    for record in records:
        for fold, chosen in record.tuned.items():
            rows += [(record.cell.id, fold, name, spelt(value) or "null") for name, value in chosen.items()]
    return pd.DataFrame(rows, columns=["cell", "fold", "parameter", "value"])


def _about(records: list[Record], contents: Contents) -> About:
    made = sorted((record.provenance for record in records), key=lambda provenance: provenance.created)
    environments = Counter(
        json.dumps({"commit": one.commit, "machine": one.machine, "versions": one.versions}) for one in made
    )
    warned = Counter(kind for record in records for kind in record.warnings)
    examples = {kind: text for record in reversed(records) for kind, text in record.warnings.items()}
    return About(
        commands=list(dict.fromkeys(redacted(provenance.command) for provenance in made if provenance.command)),
        environments=[Environment(**json.loads(key), cells=count) for key, count in environments.items()],
        corpora={record.cell.corpus: record.corpus for record in records},
        missing=[{"cell": hole.cell.title, "cause": hole.cause} for hole in contents.holes],
        warnings={kind: {"cells": count, "example": examples[kind]} for kind, count in warned.items()},
        outdated=contents.outdated,
    )
