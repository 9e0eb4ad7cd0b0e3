"""From a study's records to its tables."""

import json
from collections import Counter, defaultdict
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.experiment.cell import GROUPS, Cell, effective
from replication.experiment.metrics import cell_diagnostics, confusion, fold_metrics
from replication.experiment.study import Hole, Record, Study
from replication.report.tables import DIAGNOSTICS, OUTCOMES, SETTINGS, Tables, read_frame


def open_tables(folder: Path) -> Tables:
    """From the records if the folder has any, else from its results.csv."""
    study = Study(folder)
    records, holes = study.contents()
    if records:
        return tabulate(study, records, holes)
    if (folder / "results.csv").is_file():
        return Tables.read(folder)
    problem = "has no finished cell yet" if study.exists() else "holds neither records nor a results.csv"
    raise InputError(f"{folder} {problem}. Name the output folder of a sweep, or a report's folder.")


def tabulate(study: Study, records: list[Record], holes: list[Hole]) -> Tables:
    settings = dict(zip((r.cell.id for r in records), _settings([r.cell for r in records]), strict=True))
    records = sorted(records, key=lambda record: list(settings[record.cell.id].values()))
    rows = [
        {"cell": record.cell.id, **settings[record.cell.id], "fold": fold, **values}
        for record in records
        for fold, values in fold_metrics(record).items()
    ]
    results = pd.DataFrame(rows)
    results = results[[name for name in results if name not in OUTCOMES] + [n for n in OUTCOMES if n in results]]
    diagnostics = pd.DataFrame([{"cell": r.cell.id, **cell_diagnostics(r)} for r in records])
    costs = read_frame(study.folder / "costs.csv")
    return Tables(
        results,
        diagnostics[["cell", *(name for name in DIAGNOSTICS if name in diagnostics)]],
        _confusions(records),
        _top_terms(records, settings),
        costs[costs["cell"].isin(settings)],
        {record.cell.id: asdict(record.cell) for record in records},
        _about(records, holes),
    )


def _settings(cells: list[Cell]) -> list[dict[str, Any]]:
    """The main keys, and whatever else tells two cells apart or was set by hand."""
    details = [_details(cell) for cell in cells]
    alike: dict[tuple[str, str], list[tuple[Cell, Any]]] = defaultdict(list)
    for key in sorted({key for detail in details for key in detail}):
        for cell, detail in zip(cells, details, strict=True):
            alike[key, _owner(cell, key)].append((cell, detail.get(key)))
    shown = {owned for owned, pairs in alike.items() if _tells_apart(owned[0], pairs)}
    keys = sorted({key for key, _ in shown})
    readings = ["reading"] if any(cell.names["reading"] != "default" for cell in cells) else []
    return [
        {name: cell.names.get(name, cell.settings.get(name)) for name in (*SETTINGS, *readings)}
        | {key: _spelt(detail.get(key)) if (key, _owner(cell, key)) in shown else "" for key in keys}
        for cell, detail in zip(cells, details, strict=True)
    ]


def _details(cell: Cell) -> dict[str, Any]:
    values = replace(cell, settings=effective(cell.settings)).parameters()
    del values["dim"], values["seed"]
    values |= {f"{group}.source": digest for group, digest in cell.sources.items()}
    return values | {"dataset.digest": cell.corpus[:8], "methods_version": cell.methods_version}


def _owner(cell: Cell, key: str) -> str:
    group = key.partition(".")[0]
    return cell.names[group] if group in GROUPS else ""


def _tells_apart(key: str, pairs: list[tuple[Cell, Any]]) -> bool:
    if any(key in cell.overridden for cell, _ in pairs):
        return True
    follows = all(value == cell.dim for cell, value in pairs) or all(value == cell.seed for cell, value in pairs)
    return not follows and len({json.dumps(value) for _, value in pairs}) > 1


def _spelt(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _confusions(records: list[Record]) -> pd.DataFrame:
    """For three or more classes; results.csv has the counts of two."""
    rows = []
    for record in records:
        classes, folds = record.meta["corpus"]["classes"], record.meta["folds"]
        if len(classes) > 2:
            matrix = confusion(record, record.arrays["fold"] == folds.index("test") if "test" in folds else slice(None))
            rows += [(record.cell.id, classes[i], classes[j], matrix[i, j]) for i, j in np.argwhere(matrix)]
    return pd.DataFrame(rows, columns=["cell", "true", "predicted", "count"])


def _top_terms(records: list[Record], settings: dict[str, dict[str, Any]]) -> pd.DataFrame:
    """One cell speaks for each reducer: its smallest dim and seed."""
    first: dict[tuple[Any, ...], Record] = {}
    for record in records:
        own = settings[record.cell.id].items()
        first.setdefault(tuple(v for k, v in own if k.partition(".")[0] not in ("dim", "seed", "classifier")), record)
    rows = [
        (record.cell.id, number, ", ".join(terms))
        for record in first.values()
        for number, terms in enumerate(record.meta["top_terms"], 1)
    ]
    return pd.DataFrame(rows, columns=["cell", "component", "words"])


def _about(records: list[Record], holes: list[Hole]) -> dict[str, Any]:
    made = sorted((record.meta["provenance"] for record in records), key=lambda provenance: provenance["created"])
    environments = Counter(json.dumps({key: p[key] for key in ("commit", "machine", "versions")}) for p in made)
    warned = Counter(kind for record in records for kind in record.meta["warnings"])
    examples = {kind: text for record in reversed(records) for kind, text in record.meta["warnings"].items()}
    return {
        "commands": list(dict.fromkeys(provenance["command"] for provenance in made)),
        "environments": [json.loads(key) | {"cells": count} for key, count in environments.items()],
        "corpora": {record.cell.corpus: record.meta["corpus"] for record in records},
        "missing": [{"cell": hole.cell.title, "cause": hole.cause} for hole in holes],
        "warnings": {kind: {"cells": count, "example": examples[kind]} for kind, count in warned.items()},
    }
