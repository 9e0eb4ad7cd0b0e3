"""From a study's records to its tables."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from replication.analysis.scoring.scorers import Packers, scorer_of
from replication.analysis.tables.migration import upgraded
from replication.analysis.tables.results import DIAGNOSTICS, OUTCOMES, SIZES, About, Environment, Tables, read_frame
from replication.analysis.tables.settings import setting_rows, spelt, with_widths
from replication.errors import InputError
from replication.experiment.reduction import sliced_width
from replication.experiment.store.record import Record
from replication.experiment.store.study import Contents, Study
from replication.io.secrets import redacted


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
    unordered = [record.cell for record in contents.records]
    settings = {cell.id: row for cell, row in zip(unordered, setting_rows(unordered), strict=True)}
    records = sorted(contents.records, key=lambda record: list(settings[record.cell.id].values()))
    cells = {record.cell.id: record.cell for record in records}
    rows, packers, details = [], Packers(), defaultdict[str, list](list)
    for key, record in zip(cells, records, strict=True):
        scorer, outputs = scorer_of(record.cell.task.name), study.outputs(key)
        folds = scorer.folds(record, outputs)
        rows += [{"cell": key, **settings[key], "fold": fold, **scorer.measure(own)} for fold, own in folds.items()]
        for name, own in scorer.details(record, outputs, folds, packers).items():
            details[name] += [{"cell": key, **row} for row in own]
    results = pd.DataFrame(rows)
    results = results.filter([*(name for name in results if name not in OUTCOMES), *OUTCOMES])
    sizes = pd.DataFrame([record.diagnostics() for record in records], list(cells)).filter(SIZES)
    fitted = pd.Series([_largest(record, "fitted_dim") for record in records], list(cells))
    costs = read_frame(study.folder / "costs.csv")
    frames: dict[str, Any] = {name: pd.DataFrame(own) for name, own in details.items()}
    tables = Tables(
        results=with_widths(results, fitted, {key: sliced_width(cell) for key, cell in cells.items()}).join(
            sizes, on="cell"
        ),
        diagnostics=_diagnostics(records),
        top_terms=_top_terms(records, settings),
        costs=costs[costs["cell"].isin(settings)],
        tuning=_tuning(records),
        cells=cells,
        about=_about(records, contents),
        predictions=packers.predictions.finish(),
        outputs=packers.outputs,
        records=study,
        **frames,
    )
    return upgraded(tables)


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
    return pd.DataFrame(rows).filter(["cell", *DIAGNOSTICS])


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
        missing=[{"cell": one.cell.title, "cause": one.cause} for one in contents.missing],
        warnings={kind: {"cells": count, "example": examples[kind]} for kind, count in warned.items()},
        outdated=contents.outdated,
    )
