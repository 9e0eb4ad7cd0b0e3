"""`fuzzylash sync`: bring MLflow up to date with a study's records."""

import argparse
import os
import shlex
from pathlib import Path

from replication.commands.options import user_path
from replication.errors import InputError
from replication.wording import counted


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="fuzzylash sync", description="Send MLflow the results of a study that it does not have yet."
    )
    parser.add_argument("study", type=user_path, help="the output folder of a sweep")
    parser.add_argument(
        "--tracking-uri", metavar="URI", help="default: MLFLOW_TRACKING_URI, else the study's own database"
    )
    parser.add_argument("--tracking-experiment", metavar="NAME", help="default: MLFLOW_EXPERIMENT_NAME, else fuzzylash")
    parser.add_argument(
        "--drop-missing", action="store_true", help="stop listing the requested cells that have no result"
    )
    given = parser.parse_args(arguments)
    if given.drop_missing:
        from replication.experiment.store.study import Study

        print(f"Gave up on {counted(Study.opened(given.study).drop_missing(), 'cell')} with no result.")
    uri = given.tracking_uri or os.environ.get("MLFLOW_TRACKING_URI") or None
    sync(given.study, uri, given.tracking_experiment or os.environ.get("MLFLOW_EXPERIMENT_NAME") or None)


def sync(
    folder: Path, uri: str | None = None, experiment: str | None = None, only_views: bool = False
) -> tuple[str, str, set[str]]:
    """Returns the IDs of the experiment and of the run that holds the report, and the study's tasks."""
    from replication.experiment.store.study import Study
    from replication.publish import publish
    from replication.tracking.connection import Destination
    from replication.tracking.tracker import Tracker

    study = Study.opened(folder)
    if not study.record_ids():
        raise InputError(f"{folder} holds no records. Name the output folder of a sweep.")
    tracker = Tracker(study, Destination(uri, experiment))
    published = publish(study, tracker, only_views=only_views)
    if published.tracking_error:
        raise InputError(published.tracking_error)
    if published.tables is None:
        raise InputError(f"{folder} has no result that is up to date. Run its sweep again.")
    current = published.tables.cells.keys() - set(published.tables.about.outdated)
    print(f"Sent {counted(published.sent, 'cell')}; MLflow now has all {len(current)}.")
    if only_views and not published.is_report_current:
        print(f"The report is shown as it was written. To update it: fuzzylash sync {shlex.quote(str(folder))}")
    return tracker.experiment, tracker.parent_run, {cell.task.name for cell in published.tables.cells.values()}
