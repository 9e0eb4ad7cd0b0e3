"""A sweep from start to end: plan, launch, report, track, sum up."""

import os
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from omegaconf import DictConfig

from replication.commands.publish import publish
from replication.commands.summary import print_summary, print_warnings
from replication.errors import RESUME, InputError, cause_of
from replication.experiment.batches import divide, run_batch
from replication.experiment.cell import Cell
from replication.experiment.monitor import watching
from replication.experiment.plan import Planner
from replication.experiment.study import Study
from replication.experiment.tracking import Tracker

Job = Callable[[], None]


def _run_here(jobs: list[Job]) -> None:
    for job in jobs:
        job()


def run_sweep(
    config: DictConfig,
    cells: list[Cell],
    launch: Callable[[list[Job]], None] = _run_here,
    cells_per_job: int = 1,
    adapt: bool = False,
) -> None:
    study = Study(Path(str(config.output)).expanduser())
    planner = Planner(study.cache)
    cells = planner.plan(cells, adapt)
    study.request(cells)
    missing = [cell for cell in cells if study.read(cell.id) is None]
    print(f"{len(cells)} cell(s): {len(cells) - len(missing)} already done, {len(missing)} to run.", file=sys.stderr)
    tracker = Tracker(study, config.tracking_uri or None)
    if missing:
        folder, command = study.folder.resolve(), _command()
        jobs: list[Job] = [
            partial(run_batch, folder, batch, command, os.getpid(), sys.path)
            for batch in divide(missing, cells_per_job)
        ]
        with watching(study, missing, tracker):
            try:
                launch(jobs)
            except (OSError, InputError):
                raise
            except Exception as error:  # cells catch their own errors, so this is the launcher's
                raise InputError(
                    f"A worker died or could not start ({cause_of(error)})\n{RESUME} "
                    "If memory ran out, use fewer workers "
                    "(hydra.launcher.n_jobs=1) or, on a cluster, ask for more."
                ) from error
    outcome, ours = publish(tracker), {cell.id for cell in cells}
    print_warnings([record for record in outcome.records if record.cell.id in ours], planner)
    print_summary(outcome, ours, tracker)
    if failed := [hole for hole in outcome.holes if hole.cell.id in ours]:
        listed = "".join(f"\n  {hole.cell.title}: {hole.cause}" for hole in failed)
        raise InputError(
            f"{len(failed)} of {len(cells)} cells failed:{listed}\n"
            f"Their tracebacks are in {study.folder / 'failures'}. The same command retries only these."
        )


def _command() -> str:
    # A tracking address may hold a password, and the command goes into reports.
    return shlex.join(["fuzzylash", "run", *(word for word in sys.argv[1:] if not word.startswith("tracking_uri="))])
