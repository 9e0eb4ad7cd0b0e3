"""`fuzzylash sync`: bring MLflow up to date with a study's records."""

import argparse
import os
from pathlib import Path

from replication.errors import InputError


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="fuzzylash sync", description="Send MLflow whatever it lacks of a study, once."
    )
    parser.add_argument("study", type=Path, help="the output folder of a sweep")
    parser.add_argument(
        "--tracking-uri", metavar="URI", help="default: MLFLOW_TRACKING_URI, else the study's own store"
    )
    given = parser.parse_args(arguments)
    sync(given.study, given.tracking_uri or os.environ.get("MLFLOW_TRACKING_URI") or None)


def sync(folder: Path, uri: str | None) -> None:
    from replication.experiment.study import Study
    from replication.publish import publish
    from replication.tracking.tracker import Tracker

    study = Study(folder)
    if not study.record_ids():
        raise InputError(f"{folder} holds no records. Name the output folder of a sweep.")
    published = publish(study, Tracker(study, uri))
    if published.tracking_error:
        raise InputError(published.tracking_error)
    if published.tables is None:
        raise InputError(f"{folder} has no finished cell that is current. Run its sweep again.")
    print(f"Sent {published.sent} cell(s); MLflow now has all {len(published.tables.cells)}.")
