"""Dividing cells into jobs, and running one job, on any launcher's worker."""

import os
import traceback
from collections import defaultdict
from functools import partial
from pathlib import Path

from replication.errors import DISK_FULL, cause_of
from replication.experiment.cell import Cell, fingerprint
from replication.experiment.evaluate import evaluate
from replication.experiment.methods.building import extend_import_path
from replication.experiment.reduction import SharedFits, fit_key, widened
from replication.experiment.representation import Representation, load_representation, representation_key
from replication.experiment.running.lifeline import end_with_parent
from replication.experiment.store.study import Study
from replication.features.environment import concealed, map_texts, variables_in
from replication.io import storage


def divide(cells: list[Cell], cells_per_job: int) -> list[list[Cell]]:
    """Cells that share a fit stay in one job. With `cells_per_job` at 1, each dim and quantiser of it is a job."""
    families: dict[str, dict[str, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for cell in sorted(cells, key=lambda cell: -cell.dim):  # the long ones first, so that workers end together
        families[_family(cell)][fingerprint(cell.dim, cell.key("task", "quantiser"))].append(cell)
    if cells_per_job == 1:
        # Each family's first job starts early, so that no worker waits for another's decomposition.
        ranked = [(rank > 0, job) for family in families.values() for rank, job in enumerate(family.values())]
        ordered = [job for _, job in sorted(ranked, key=lambda pair: (pair[0], -pair[1][0].dim))]
        # On a new machine, neighbouring workers then compile different classifiers, and each loads the other's.
        return [job[:: -1 if index % 2 else 1] for index, job in enumerate(ordered)]
    jobs: list[list[Cell]] = [[]]
    for family in families.values():
        if len(jobs[-1]) >= cells_per_job:
            jobs.append([])
        jobs[-1] += [cell for job in family.values() for cell in job]
    return jobs


def _family(cell: Cell) -> str:
    """Equal for the cells whose features come from the same fits."""
    return fingerprint(fit_key(widened(cell)), cell.key("protocol"), cell.seed)


def run_batch(folder: Path, command: str, sweep_pid: int, search_path: list[str], cells: list[Cell]) -> None:
    """Write a record or a failure for each cell. Only a full disk ends the batch early."""
    if os.getppid() == sweep_pid:
        end_with_parent(sweep_pid)
    extend_import_path(search_path)
    study = Study(folder)
    loaded: dict[str, Representation] = {}
    fits: dict[str, SharedFits] = {}  # of the current family only, since its cells come one after another
    for cell in cells:
        with storage.lock(study.cache, cell.id):
            if study.read(cell.id):  # another sweep into this study has just computed it
                continue
            conceal = partial(concealed, names=variables_in(cell.settings))  # a method's message may quote its key
            try:
                if (key := representation_key(cell)) not in loaded:
                    loaded = {key: load_representation(cell, study.cache)}
                if (family := _family(cell)) not in fits:
                    fits = {family: {}}
                record, outputs = evaluate(cell, loaded[key], study.cache, fits[family])
                record.provenance.command = command
                record.warnings, record.tuned = map_texts(conceal, [record.warnings, record.tuned])
                study.write(record, outputs)
            except Exception as error:
                if isinstance(error, OSError) and error.errno in DISK_FULL:
                    raise
                study.write_failure(cell, conceal(cause_of(error)), conceal(traceback.format_exc()))
