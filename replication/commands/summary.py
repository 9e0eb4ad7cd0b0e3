"""What a sweep prints at its end."""

import shlex
import sys
from collections import Counter

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from replication.commands.publish import Outcome
from replication.experiment import methods
from replication.experiment.cell import Cell
from replication.experiment.plan import Planner
from replication.experiment.study import Record
from replication.experiment.tracking import Tracker
from replication.reducers.collapse import automatic_fuzzifier, critical_fuzzifiers
from replication.report.document import percent
from replication.report.view import View, by


def print_summary(outcome: Outcome, ours: set[str], tracker: Tracker) -> None:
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


def print_warnings(records: list[Record], planner: Planner) -> None:
    """Each kind once."""
    counts = Counter(kind for record in records for kind in record.meta["warnings"])
    for kind, count in counts.most_common():
        example = min((r for r in records if kind in r.meta["warnings"]), key=lambda r: (r.cell.dim, r.cell.title))
        cell, message = example.cell, example.meta["warnings"][kind]
        # The cells don't pay for the threshold, so it is computed here, for the example alone.
        if kind == "CollapseWarning" and cell.settings["reducer"].get("advise") is False and "Try" in message:
            message += f" On the whole corpus, the threshold at this k is {_threshold(cell, planner):.4g}."
        print(f"{kind} in {count} of {len(records)} cells, such as {cell.title}:\n  {message}", file=sys.stderr)


def _threshold(cell: Cell, planner: Planner) -> float:
    data = planner.counts(cell)
    counts = data.matrix[:, data.vocabulary(np.arange(len(data.y)))]
    weighting = methods.fit(methods.build(cell.settings["weighting"], cell.seed), counts, data.y)
    return automatic_fuzzifier(critical_fuzzifiers(weighting.transform(counts), cell.dim))
