"""What a sweep prints at its end."""

import shlex
import sys
from collections import Counter

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from replication.commands.publish import Outcome
from replication.experiment.study import Record
from replication.experiment.tracking import Tracker
from replication.report.document import percent
from replication.report.view import View, by


def print_summary(outcome: Outcome, ours: set[str], tracker: Tracker) -> None:
    _sum_up_warnings([record for record in outcome.records if record.cell.id in ours])
    if outcome.tables is None:
        return
    cells = View.of(outcome.tables).cells
    headings = ("corpus", "reducer", "cells", "accuracy", "F1", "majority")
    table = Table(*headings, box=box.SIMPLE_HEAD, title="Means over this sweep's dims, classifiers and seeds")
    for context, method, own in by(cells[cells["cell"].isin(ours)], "context", "method"):
        accuracy, f1, majority = own[["accuracy", "f1", "majority_rate"]].mean()
        table.add_row(*map(Text, (context, method, str(len(own)), percent(accuracy), f"{f1:.3f}", percent(majority))))
    Console().print(table)
    folder = tracker.study.folder
    print("\n".join([*outcome.findings, "", f"Report: {folder / 'report' / 'index.html'}"]))
    if outcome.tracking_error:
        print(outcome.tracking_error, file=sys.stderr)
    elif tracker.uri:
        print("MLflow: the experiment fuzzylash on your tracking server")
    else:
        print(f"MLflow: fuzzylash ui {shlex.quote(str(folder))}")


def _sum_up_warnings(records: list[Record]) -> None:
    counts = Counter(kind for record in records for kind in record.meta["warnings"])
    for kind, count in counts.most_common():
        example = next(record for record in records if kind in record.meta["warnings"])
        message = f"{kind} in {count} of {len(records)} cells, such as {example.cell.title}:"
        print(f"{message}\n  {example.meta['warnings'][kind]}", file=sys.stderr)
