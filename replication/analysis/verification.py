"""Comparing recomputed cells with stored results."""

import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count

from replication.analysis.cell_facts import Facts, differing_model_size, entry_problems
from replication.analysis.scoring.scorers import scorer_of
from replication.analysis.tables.collect import open_tables
from replication.analysis.tables.results import Tables, read_results
from replication.analysis.tables.settings import SETTINGS, USUAL, main_settings
from replication.analysis.tolerance import Fold, differing
from replication.errors import InputError
from replication.experiment.cell import Cell
from replication.experiment.evaluate import evaluate
from replication.experiment.methods.building import extend_import_path
from replication.experiment.plan import Planner
from replication.experiment.representation import load_representation
from replication.experiment.running.workers import worker_results
from replication.experiment.store import provenance
from replication.wording import counted

_WORTH_WORKERS = 3000  # documents, summed over the cells


def stored_tables(folder: Path) -> Tables:
    tables = open_tables(folder)
    if (folder / "results.csv").is_file():  # the file that people read is the one to check
        tables = replace(tables, results=read_results(folder / "results.csv"))
    if unknown := set(tables.results["cell"]) - set(tables.cells):
        raise InputError(
            f"{folder} lacks the settings of {counted(len(unknown), 'cell')} in its results.csv. "
            "Settings are stored in cells.jsonl.gz or in the records."
        )
    return tables


def spread_sample(tables: Tables, among: list[str], size: int | None) -> list[str]:
    """Cells that between them cover as many different settings as they can, always the same ones."""
    if size is None or size >= len(among):
        return among
    cells = tables.results.drop_duplicates("cell").set_index("cell").loc[sorted(among)]
    settings = cells[[name for name in (*SETTINGS, *USUAL) if name in cells]]
    diagnostics = tables.diagnostics.set_index("cell").reindex(index=cells.index, columns=["reduce_seconds"])
    # The benchmark keeps the times of a few corpora only, so those stand for the same method on the others.
    seconds = diagnostics["reduce_seconds"]
    seconds = seconds.fillna(seconds.groupby([cells["reducer"], cells["dim"]]).transform("mean"))
    encodes = np.array([tables.cells[cell].tokens.is_pretrained for cell in cells.index])
    # Slow cells start out as if they had been seen, so that a spot check stays quick.
    seen = pd.Series(np.where(encodes | (seconds > seconds.quantile(0.9)), settings.size, 0), cells.index)
    chosen: list[str] = []
    for _ in range(size):
        chosen.append(seen.drop(chosen).idxmin())
        seen += (settings == settings.loc[chosen[-1]]).sum(axis=1)
    return chosen


def version_differences(tables: Tables) -> list[str]:
    now = provenance.versions()
    pairs = {pair for made in tables.about.environments for pair in made.versions.items()}
    return [
        f"{name}: {then} in the study, {now.get(name, 'missing')} here"
        for name, then in sorted(pairs)
        if now.get(name) != then
    ]


def machine_differences(tables: Tables) -> list[str]:
    others = sorted({made.machine for made in tables.about.environments} - {provenance.machine()})
    return [f"machine: {then} in the study; {provenance.machine()} here" for then in others]


def ran_on_other_processor(tables: Tables) -> bool:
    """The number of cores changes no result."""
    machines = {provenance.machine(), *(made.machine for made in tables.about.environments)}
    return len({machine.partition(",")[0] for machine in machines}) > 1


@dataclass
class Checked:
    cell: Cell
    problems: list[str]
    rounding: list[str]  # differences that another processor explains


def check(cells: dict[str, Cell], tables: Tables, planner: Planner, is_entry: bool = False) -> Iterator[Checked]:
    """The planner's cache should be a new one. An entry must have every value, where an old study may lack some."""
    for cell in cells.values():
        planner.stored_representation(cell)
    worth_workers = sum(len(planner.corpus(cell).y) for cell in cells.values()) >= _WORTH_WORKERS
    jobs = [partial(_recompute, cell_id, cell, planner.cache, sys.path) for cell_id, cell in cells.items()]
    with closing(worker_results(cpu_count(), jobs) if worth_workers else (job() for job in jobs)) as recomputed:
        for cell_id, versions, facts in recomputed:
            cell, stored = cells[cell_id], tables.results[tables.results["cell"] == cell_id]
            exact, allowing = (
                min((_differences(stored.set_index("fold"), folds, is_loose) for folds in versions), key=len)
                for is_loose in (False, ran_on_other_processor(tables))
            )
            problems = _mislabelled(cell, stored) + allowing + differing_model_size(stored, facts)
            if is_entry:
                problems += entry_problems(tables, cell_id, versions[0], facts)
            if problems:
                edited = [group for group in cell.choices if planner.source(cell, group) != cell.sources.get(group)]
                problems += [f"The source of its {group} has changed since." for group in edited]
                if due := set(planner.corrections(cell)) - set(cell.corrections):
                    problems.append(
                        f"It ran before a fault was corrected ({', '.join(sorted(due))}). Run its sweep again."
                    )
            yield Checked(cell, problems, [] if problems else exact)


def _recompute(
    cell_id: str, cell: Cell, cache: Path, search_path: list[str]
) -> tuple[str, list[dict[str, Fold]], Facts]:
    """The metrics as a record gives them now, and as one with scores in single precision would."""
    extend_import_path(search_path)
    record, outputs = evaluate(cell, load_representation(cell, cache), cache)
    single = {name: own.astype(np.float32) if name == "scores" else own for name, own in outputs.items()}
    size, scorer = {"bytes_per_document": record.diagnostics()["bytes_per_document"]}, scorer_of(cell.task.name)

    def measured(sample: Any) -> Fold:
        steps = {metric.name: metric.typical_step(sample) for metric in (*scorer.shown, scorer.across_corpora)}
        return Fold(scorer.measure(sample) | size, steps)

    versions = (scorer.folds(record, version) for version in (outputs, single))
    return cell_id, [{fold: measured(sample) for fold, sample in folds.items()} for folds in versions], Facts.of(record)


def _mislabelled(cell: Cell, stored: pd.DataFrame) -> list[str]:
    true = main_settings(cell) | {key: cell.names.get(key, usual) for key, usual in USUAL.items() if key in stored}
    return [f"results.csv does not say {name}={value}" for name, value in true.items() if (stored[name] != value).any()]


def _differences(stored: pd.DataFrame, folds: dict[str, Fold], on_other_processor: bool) -> list[str]:
    if set(stored.index) != set(folds):
        return [f"results.csv has the folds {', '.join(stored.index)}, not {', '.join(folds)}"]
    return [
        f"fold {label}: {name} is {row[name]:.8g} in results.csv, {folds[str(label)].values[name]:.8g} now"
        for label, row in stored.iterrows()
        if (name := differing(row, folds[str(label)], on_other_processor))
    ]
