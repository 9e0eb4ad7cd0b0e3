"""Running the benchmark's cells with changed settings, into a small table that is filled a step at a time."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from omegaconf import OmegaConf

from replication.analysis.scoring.scorers import fold_metrics
from replication.commands.composing import compose_sweep
from replication.commands.monitor import Monitor
from replication.commands.sweep import failures_text
from replication.errors import InputError
from replication.experiment.cell import Cell, Choice, Settings, fingerprint
from replication.experiment.running.runner import run
from replication.experiment.running.workers import run_in_workers
from replication.experiment.shipped import shipped_choice
from replication.experiment.store.record import Record
from replication.experiment.store.study import Study
from replication.io import storage
from replication.io.spreadsheet import to_csv

INPUTS = {"terms": [], "embeddings": ["tokens=minilm", "weighting=count"]}
STUDY = Study(Path("studies/benchmark_settings"))


def computed(cells: list[Cell], study: Study) -> list[Record]:
    launch = partial(run_in_workers, joblib.cpu_count())
    outcome = run(cells, study, launch, adapt=True, command="make benchmark", observer=Monitor(study, None))
    if outcome.failures:
        raise InputError(failures_text(outcome))
    return outcome.records


def benchmark_cells(kind: str, corpora: Iterable[str], *overrides: str) -> list[Cell]:
    return compose_sweep(["experiment=benchmark", f"dataset={','.join(corpora)}", *INPUTS[kind], *overrides]).cells


def with_reducer(cell: Cell, name: str, settings: Settings) -> Cell:
    values = OmegaConf.create({"dim": cell.dim, "seed": cell.seed, "shared_rank": 1, "reducer": settings})
    resolved: Any = OmegaConf.to_container(values.reducer, resolve=True)
    return replace(cell, reducer=Choice(name, resolved, dim_at=[]))


def expanded(node: Any, is_top: bool = True) -> Any:
    """With each {file: NAME} replaced by that reducer's settings. Only the top level keeps keys such as _nested_."""
    if isinstance(node, list):
        return [expanded(item, False) for item in node]
    if not isinstance(node, dict):
        return node
    file = shipped_choice("reducer", node["file"]) if "file" in node else Choice("", {})
    own = {key: expanded(value, False) for key, value in node.items() if key != "file"}
    return (file.settings if is_top else file.arguments) | own


def fill(path: Path, wanted: list[tuple[dict[str, Any], Cell]], measure: Callable[[Record, dict], dict]) -> None:
    """Adds a row for each cell whose labels the table lacks. `measure` gets a record and its metrics by fold."""
    table = pd.read_csv(path) if path.exists() else pd.DataFrame()
    done = table.reindex(columns=list(wanted[0][0])).to_dict("records")
    if not (missing := [(labels, cell) for labels, cell in wanted if labels not in done]):
        return
    records = {_asked_for(record.cell): record for record in computed([cell for _, cell in missing], STUDY)}
    rows = []
    for labels, cell in missing:
        record = records[_asked_for(cell)]
        rows.append(labels | measure(record, fold_metrics(record, STUDY.outputs(record.cell.id))))
    storage.write_text(path, to_csv(pd.concat([table, pd.DataFrame(rows)]), 6))


def _asked_for(cell: Cell) -> tuple:
    classifier = cell.classifier.name if cell.task.name == "classify" else None
    dim = 0 if cell.reducer.name == "none" else cell.dim  # as it is once the cell is planned
    method = cell.reducer.name, dim, fingerprint(cell.quantiser.arguments)
    return cell.dataset.name, cell.tokens.name, cell.task.name, *method, classifier
