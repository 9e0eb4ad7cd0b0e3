"""A sweep: plan the cells, and compute those that the study lacks. Nothing here prints."""

import os
import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial

from replication.errors import RESUME, InputError, cause_of
from replication.experiment.cell import Cell
from replication.experiment.plan import Planner
from replication.experiment.running.batches import divide, run_batch
from replication.experiment.running.lifeline import ONE_THREAD
from replication.experiment.running.workers import Job, Launch, run_here
from replication.experiment.store.record import Record
from replication.experiment.store.study import MissingCell, Study


@dataclass
class Outcome:
    """What became of this sweep's cells. The study may hold others."""

    records: list[Record]
    failures: list[MissingCell]
    reused: int  # how many of the records were there before
    cells: list[Cell]  # as they were planned


class Observer:
    """What the command line or `compare` shows of a running sweep. This base class shows nothing."""

    def note(self, text: str) -> None:
        """Something that the user should know before work starts."""

    def running(self, cells: list[Cell], missing: list[Cell]) -> AbstractContextManager[None]:
        """Entered while the missing cells are computed."""
        return nullcontext()


def run(
    cells: list[Cell],
    study: Study,
    launch: Launch = run_here,
    *,
    adapt: bool = False,
    cells_per_job: int = 1,
    command: str = "",
    observer: Observer | None = None,
) -> Outcome:
    """`adapt` shrinks the grid to what the corpus allows. `command` is stored in the records."""
    observer = observer or Observer()
    cells = _requested(cells, study, adapt, observer)
    records = {cell.id: study.read(cell.id) for cell in cells}
    missing = [cell for cell in cells if records[cell.id] is None]
    with observer.running(cells, missing):
        if missing:
            job = partial(run_batch, study.folder.resolve(), command, os.getpid(), sys.path)
            _launch(launch, [partial(job, batch) for batch in divide(missing, cells_per_job)])
    records |= {cell.id: study.read(cell.id) for cell in missing}
    failures = [study.why_missing(cell) for cell in missing if records[cell.id] is None]
    return Outcome([record for record in records.values() if record], failures, len(cells) - len(missing), cells)


def _requested(cells: list[Cell], study: Study, adapt: bool, observer: Observer) -> list[Cell]:
    """A function of its own, so that the planner's corpora leave memory before the work starts."""
    planner = Planner(study.cache, observer.note)
    cells = planner.plan(cells, adapt)
    study.request(cells, adapt)
    for digest, cell in {cell.corpus: cell for cell in cells}.items():
        if originals := planner.corpus(cell).originals:
            study.write_originals(digest, originals)
    return cells


def _launch(launch: Launch, jobs: list[Job]) -> None:
    """Libraries that a job loads start one thread each. Planning is not limited, so an encoder may use all cores."""
    before = {name: os.environ.get(name) for name in ONE_THREAD}
    os.environ.update(ONE_THREAD)
    try:
        launch(jobs)
    except (OSError, InputError):
        raise
    except Exception as error:  # cells catch their own errors, so this is the launcher's
        raise InputError(
            f"A worker died or could not start ({cause_of(error)})\n{RESUME} "
            "If memory ran out, use fewer workers (hydra.launcher.n_jobs=1) or, on a cluster, ask for more."
        ) from error
    finally:
        for name, value in before.items():
            del os.environ[name]
            if value is not None:
                os.environ[name] = value
