"""Bringing a study's results.csv, report and MLflow view up to date with its records."""

import re
import shlex
from dataclasses import dataclass, field

from replication.corpora.spreadsheet import to_csv
from replication.experiment import storage
from replication.experiment.study import Hole, Record
from replication.experiment.tracking import Tracker
from replication.report.build import Options, write_report
from replication.report.tables import Tables
from replication.report.tabulate import tabulate


@dataclass
class Outcome:
    records: list[Record]
    holes: list[Hole]
    tables: Tables | None = None
    findings: list[str] = field(default_factory=list)
    sent: int = 0
    tracking_error: str | None = None


def publish(tracker: Tracker) -> Outcome:
    study = tracker.study
    # Read under the lock, so that of two sweeps the later writer has seen the records of both.
    with storage.lock(study.cache, "report"):
        outcome = Outcome(*study.contents())
        if not outcome.records:
            return outcome
        outcome.tables = tabulate(study, outcome.records, outcome.holes)
        storage.write_text(study.folder / "results.csv", to_csv(outcome.tables.results))
        manifest = write_report(outcome.tables, study.folder / "report", Options(), reuse=True)
        outcome.findings = manifest["findings"]
        try:
            outcome.sent = tracker.finish(outcome.records, study.folder / "report", manifest["version"])
        except Exception as error:  # whatever is wrong with the tracker, the results are safe
            reason = re.sub(r"//[^/\s]*@", "//", str(error).partition("\n")[0])[:200]
            flag = " --tracking-uri URI" * bool(tracker.uri)
            outcome.tracking_error = (
                f"MLflow could not be updated ({reason}). The results are saved; "
                f"send them later with: fuzzylash sync {shlex.quote(str(study.folder))}{flag}"
            )
    return outcome
