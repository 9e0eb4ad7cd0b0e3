"""What a sweep prints at its end."""

import shlex
import sys
from collections import Counter

import numpy as np
import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from replication.analysis.compare.view import View, by
from replication.analysis.scoring.scorers import scorer_of
from replication.experiment.cell import Cell
from replication.experiment.methods.fitting import fit_transformer
from replication.experiment.methods.method import method_of
from replication.experiment.representation import load_matrix
from replication.experiment.running.runner import Outcome
from replication.experiment.store.record import Record
from replication.experiment.store.study import Study
from replication.io.text import visible
from replication.publish import Published
from replication.reducers.collapse import automatic_fuzzifier, critical_fuzzifiers
from replication.report.document import percent
from replication.tracking.tracker import Tracker


def print_summary(published: Published, records: list[Record], tracker: Tracker) -> None:
    if published.tables is None:
        return
    cells = View.of(published.tables).cells
    cells = cells[cells["cell"].isin([record.cell.id for record in records])]
    for condition, own in by(cells, "condition"):
        print(f"\n{visible(condition.label)}: means over this sweep's dims, classifiers and seeds")
        Console().print(_means(own))
    folder = tracker.study.folder
    print("\n".join(["", *published.findings, "", f"Report: {folder / 'report' / 'index.html'}"]))
    if published.tracking_error:
        print(published.tracking_error, file=sys.stderr)
    elif tracker.destination.uri:
        print(f"MLflow: /#/experiments/{tracker.experiment} on your tracking server")
    else:
        print(f"MLflow: fuzzylash ui {shlex.quote(str(folder))}")


def _means(cells: pd.DataFrame) -> Table:
    columns = {metric.name: (metric.label, metric.spell) for metric in scorer_of(cells["task"].iloc[0]).shown}
    if cells["majority_rate"].notna().any():
        columns["majority_rate"] = ("majority", percent)
    table = Table("reducer", "cells", *(label for label, _ in columns.values()), box=box.SIMPLE_HEAD, show_edge=False)
    for method, own in by(cells.assign(method=cells["method"].mask(cells["is_constant"], cells["model"])), "method"):
        means = [spell(own[name].mean()) for name, (_, spell) in columns.items()]
        table.add_row(*map(Text, (visible(method.label), str(len(own)), *means)))
    return table


def failures_text(outcome: Outcome) -> str:
    lines = [f"  {hole.cell.title}: {hole.cause}" for hole in outcome.failures]
    return "\n".join([f"{len(lines)} of {len(lines) + len(outcome.records)} cells failed:", *lines])


def print_warnings(records: list[Record], study: Study) -> None:
    """Each kind once."""
    counts = Counter(kind for record in records for kind in record.warnings)
    for kind, count in counts.most_common():
        example = min((r for r in records if kind in r.warnings), key=lambda r: (r.cell.dim, r.cell.title))
        cell, message = example.cell, example.warnings[kind]
        is_automatic = cell.reducer.settings.get("fuzzifier") == "auto"
        # The threshold costs an SVD, so it is computed only here, for the example.
        if kind == "CollapseWarning" and cell.reducer.settings.get("advise") is False and not is_automatic:
            message += f" At this dim, they stay apart below a fuzzifier of {_threshold(cell, study):.4g}."
        print(f"{kind} in {count} of {len(records)} cells, such as {cell.title}:\n  {message}", file=sys.stderr)


def _threshold(cell: Cell, study: Study) -> float:
    data = load_matrix(cell, study.cache)
    counts = data.values[:, data.vocabulary(np.arange(len(data.labels.y)))]
    weighting = fit_transformer(method_of(cell.weighting), cell.seed, counts, data.labels.y).estimator
    return automatic_fuzzifier(critical_fuzzifiers(weighting.transform(counts), cell.dim))
