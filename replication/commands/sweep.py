"""A sweep from the command line: run the cells, write the report, and print a summary."""

from omegaconf import DictConfig

from replication.commands.monitor import Monitor
from replication.commands.summary import failures_text, print_summary, print_warnings
from replication.errors import InputError
from replication.experiment.cell import Cell
from replication.experiment.running.runner import run
from replication.experiment.running.workers import Launch, run_here
from replication.experiment.store.study import Study
from replication.publish import publish
from replication.tracking.connection import Destination
from replication.tracking.tracker import Tracker


def destination_of(config: DictConfig) -> Destination:
    return Destination(config.tracking_uri or None, str(config.tracking_experiment or "") or None)


def run_sweep(
    config: DictConfig,
    cells: list[Cell],
    command: str,
    launch: Launch = run_here,
    cells_per_job: int = 1,
    adapt: bool = False,
) -> None:
    study = Study.opened(str(config.output))
    tracker = Tracker(study, destination_of(config))
    monitor = Monitor(study, tracker)
    outcome = run(cells, study, launch, adapt=adapt, cells_per_job=cells_per_job, command=command, observer=monitor)
    published = publish(study, tracker)
    print_warnings(outcome.records, study)
    print_summary(published, outcome.records, tracker)
    if outcome.failures:
        raise InputError(
            f"{failures_text(outcome)}\n"
            f"Their tracebacks are in {study.folder / 'failures'}. The same command retries only these."
        )
