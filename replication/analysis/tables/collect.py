"""From a study's records to its tables."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from replication.analysis.scoring.classification import HeldOut
from replication.analysis.scoring.metrics import held_out_sets, measure, precision_curve
from replication.analysis.scoring.packed_predictions import Packer
from replication.analysis.scoring.scorers import is_scored, scored_predictions
from replication.analysis.tables.results import (
    DIAGNOSTICS,
    OUTCOMES,
    RECALL_COLUMNS,
    About,
    Environment,
    Tables,
    read_frame,
)
from replication.analysis.tables.settings import setting_rows, spelt, with_widths
from replication.errors import InputError
from replication.experiment.store.record import Record
from replication.experiment.store.study import Contents, Study
from replication.io.secrets import redacted
from replication.tasks.classify import Predictions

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
    rows, confusions, curves, packer = [], [], [], Packer()
    for record in records:
        cell, facts = record.cell, record.corpus
        predictions = study.predictions(cell.id)
        folds = held_out_sets(record, predictions)
        rows += [{"cell": cell.id, **settings[cell.id], "fold": fold, **measure(held)} for fold, held in folds.items()]
        if (curve := precision_curve([held for fold, held in folds.items() if is_scored(fold)])) is not None:
            curves.append((cell.id, *curve.round(3)))
        scored = scored_predictions(record, predictions)
        if len(facts.classes) > 2:  # results.csv has the counts of two
            confusions.append(_confusions(record, scored))
        # The first release's records lack their groups, and resampling their documents would claim too much.
        if scored.group is not None or not cell.dataset.settings.get("group"):
            packer.add(cell.id, cell.corpus[:16], facts.documents, len(facts.classes), scored)
    results = pd.DataFrame(rows)
    columns = [name for name in results if name not in OUTCOMES] + [name for name in OUTCOMES if name in results]
    costs = read_frame(study.folder / "costs.csv")
    fitted = pd.Series({record.cell.id: _largest(record, "fitted_dim") for record in records})
    tables = Tables(
        results=with_widths(results[columns], fitted, {cell.id: cell for cell in cells}),
        diagnostics=_diagnostics(records),
        confusion=pd.concat(confusions, ignore_index=True) if confusions else pd.DataFrame(columns=_CONFUSION),
        top_terms=_top_terms(records, settings),
        costs=costs[costs["cell"].isin(settings)],
        tuning=_tuning(records),
        cells={record.cell.id: record.cell for record in records},
        about=_about(records, contents),
        precision_recall=pd.DataFrame(curves, columns=["cell", *RECALL_COLUMNS]),
        answers=packer.finish(),
        records=study,
    )
    return tables.upgraded()


def _largest(record: Record, name: str) -> float:
    """Over the reducer's fits."""
    return max((fit[name] for fit in record.fits if name in fit), default=np.nan)


def _diagnostics(records: list[Record]) -> pd.DataFrame:
    rows = []
    for record in records:
        rows.append({"cell": record.cell.id, **record.diagnostics()})
        if "depends_on_batch" in rows[-1]:
            rows[-1]["depends_on_batch"] = _largest(record, "depends_on_batch")
        if record.uses_labels is not None:
            rows[-1]["uses_labels"] = int(record.uses_labels)
    table = pd.DataFrame(rows)
    return table[["cell", *(name for name in DIAGNOSTICS if name in table)]]


def _confusions(record: Record, predictions: Predictions) -> pd.DataFrame:
    classes = np.array(record.corpus.classes, dtype=object)
    matrix = HeldOut(predictions, len(classes)).confusion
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
        missing=[{"cell": hole.cell.title, "cause": hole.cause} for hole in contents.missing],
        warnings={kind: {"cells": count, "example": examples[kind]} for kind, count in warned.items()},
        outdated=contents.outdated,
    )
