"""A sweep from the command line: run the cells, write the report, and print a summary."""

import shlex
import sys
from collections import Counter
from dataclasses import replace
from functools import cache

import pandas as pd
from omegaconf import DictConfig
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from replication.analysis import names
from replication.analysis.compare.rankings import rankings, task_to_use
from replication.analysis.compare.view import View, by
from replication.analysis.scoring.metrics import Metric
from replication.analysis.scoring.scorers import scorer_of
from replication.analysis.tables.keys import Key
from replication.commands.monitor import Monitor
from replication.errors import InputError
from replication.experiment.cell import Cell
from replication.experiment.methods.fitting import fit_transformer
from replication.experiment.methods.method import method_of
from replication.experiment.representation import load_matrix
from replication.experiment.running.runner import Outcome, run
from replication.experiment.running.workers import Launch, run_here
from replication.experiment.store.record import Record
from replication.experiment.store.study import Study
from replication.io.text import visible
from replication.publish import Published, check_is_free, publish
from replication.quantisers.quantiser import HOW_TO_GET_FAISS, has_faiss
from replication.reducers.collapse import automatic_fuzzifier, critical_fuzzifiers
from replication.report.sections import settings
from replication.report.wording import percent
from replication.tracking.connection import Destination
from replication.tracking.tracker import Tracker
from replication.wording import counted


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
    check_is_free(study)
    tracker = Tracker(study, destination_of(config))
    monitor = Monitor(study, tracker)
    outcome = run(cells, study, launch, adapt=adapt, cells_per_job=cells_per_job, command=command, observer=monitor)
    published = publish(study, tracker)
    print_warnings(outcome.records, study)
    _print_summary(published, outcome.records, tracker, _typed_budget(cells))
    problems = []
    if outcome.failures:
        problems.append(failures_text(outcome))
        problems.append(f"Their tracebacks are in {study.folder / 'failures'}. The same command retries only these.")
    if published.tracking_error and tracker.destination.uri:  # a server may well be down for a while
        print(published.tracking_error, file=sys.stderr)
    elif published.tracking_error:
        problems.append(published.tracking_error)
    if problems:
        raise InputError("\n".join(problems))


def _print_summary(published: Published, records: list[Record], tracker: Tracker, budget: int | None) -> None:
    if published.tables is None:
        return
    view = View.of(published.tables)
    folder = tracker.study.folder
    view = replace(view.only(pd.Series([record.cell.id for record in records])), folder=str(folder))
    cells, steps = view.cells, []
    is_benchmark = all(record.cell.dataset.benchmark for record in records)
    if is_benchmark:
        for task, rows in by(cells, "task"):
            corpora = counted(rows["corpus"].nunique(), "corpus", "corpora")
            print(f"\n{names.shown('task', task).capitalize()}: each method's mean over {corpora} and all sizes")
            Console().print(_means(rows.assign(method=_with_input(rows)), [scorer_of(task).across_corpora]))
        steps = [f"Rank it: fuzzylash report {shlex.quote(str(folder))} --with-benchmark"]
    elif view.is_about_size:
        for of_task in view.by_task().values():
            _print_sizes(of_task)
        steps = _next_steps(task_to_use(view), budget)
    else:
        for condition, rows in by(cells, "condition"):
            print(
                f"\n{visible(condition.label)}: each reducer's mean over this sweep's dimensions, classifiers and seeds"
            )
            Console().print(_means(rows, view.only(rows["cell"]).shown_metrics))
    print("\n".join(["", *published.findings, "", *steps, f"Report: {folder / 'report' / 'index.html'}"]))
    if published.tracking_error:
        return
    if tracker.destination.uri:
        print(f"MLflow: /#/experiments/{tracker.experiment} on your tracking server")
    else:
        print(f"MLflow: fuzzylash ui {shlex.quote(str(folder))}")


def _print_sizes(view: View) -> None:
    for ranking in rankings(view, view.main_metric, intervals=False):
        rows = pd.concat([ranking.best_by_size, ranking.table[ranking.table["is_reference"]]])
        metrics = view.shown_metrics
        print(f"\n{visible(ranking.split.label)}: the settings that beat all smaller ones, and the references")
        labels = [metric.label for metric in metrics]
        unit = "bytes" if ranking.is_about_size else "dim"
        table = Table(unit, Column("setting", no_wrap=True), *labels, box=box.SIMPLE_HEAD, show_edge=False)
        for _, row in rows.iterrows():
            size = f"{row['size']:,.0f}" if row["size"] else ""
            name = visible(settings.setting_name(row, ranking.table))
            scores = [metric.spell(row[metric.name]) for metric in metrics]
            table.add_row(*map(Text, (size, name, *scores)))
        Console().print(table)


def _typed_budget(cells: list[Cell]) -> int | None:
    """None unless the user gave exactly one."""
    budgets = {cell.wishes.budget for cell in cells if "bytes" in cell.wishes.typed}
    return budgets.pop() if len(budgets) == 1 else None


def _next_steps(view: View, budget: int | None) -> list[str]:
    """`view` has the cells of this sweep, and the study may have others."""
    if view.cells["task"].nunique() > 1 or not view.cells["is_quantised"].any():
        return []
    steps, found = [], list(rankings(view, view.main_metric, intervals=False))
    if not has_faiss():
        steps.append(
            "With Faiss, the study would also try product quantisation, and an export would include an index to "
            f"search. {HOW_TO_GET_FAISS}"
        )
    for command in settings.export_commands(view, found, budget):
        best = visible(settings.setting_name(found[0].reduced.iloc[0], found[0].table))
        steps.append(
            f"To use the best setting within {budget} bytes, {best}: {command}" if budget else f"Next: {command}"
        )
    return steps


def _with_input(cells: pd.DataFrame) -> pd.Series:
    labels = cells["family"].map(str) + cells["is_pretrained"].map({True: " on embeddings", False: ""})
    return labels.map(cache(lambda label: Key(label, {})))


def _means(cells: pd.DataFrame, metrics: list[Metric]) -> Table:
    columns = {metric.name: (metric.label, metric.spell) for metric in metrics}
    if len(metrics) > 1 and cells["majority_rate"].notna().any():
        columns["majority_rate"] = ("majority-class accuracy", percent)
    table = Table("reducer", "cells", *(label for label, _ in columns.values()), box=box.SIMPLE_HEAD, show_edge=False)
    for method, own in by(cells.assign(method=cells["method"].mask(cells["is_constant"], cells["model"])), "method"):
        means = [spell(own[name].mean()) for name, (_, spell) in columns.items()]
        table.add_row(*map(Text, (visible(method.label), str(len(own)), *means)))
    return table


def failures_text(outcome: Outcome) -> str:
    lines = [f"  {failure.cell.title}: {failure.cause}" for failure in outcome.failures]
    return "\n".join([f"{len(lines)} of {len(lines) + len(outcome.records)} cells failed:", *lines])


def print_warnings(records: list[Record], study: Study) -> None:
    """Each kind of warning is printed once, with an example."""
    counts = Counter(kind for record in records for kind in record.warnings)
    for kind, count in counts.most_common():
        example = min((r for r in records if kind in r.warnings), key=lambda r: (r.cell.dim, r.cell.title))
        cell, message = example.cell, example.warnings[kind]
        is_automatic = cell.reducer.settings.get("fuzzifier") == "auto"
        # The threshold costs an SVD, so it is computed only here, for the example.
        if kind == "CollapseWarning" and cell.reducer.settings.get("advise") is False and not is_automatic:
            message += (
                f" At this dim, they stay apart below a fuzzifier of {_threshold(cell, study):.4g}. The fuzzifier sets "
                "how much the clusters overlap. With the paper's 1.5 and 2, merging is to be expected."
            )
        where = f"{count} of {counted(len(records), 'cell')}, such as {cell.title}"
        print(f"{kind} in {where}:\n  {message}", file=sys.stderr)


def _threshold(cell: Cell, study: Study) -> float:
    data = load_matrix(cell, study.cache)
    rows = data.labels.labelled if data.labels.classes else data.labels.documents
    counts = data.block(rows, data.vocabulary(rows), dense=False)
    weighting = fit_transformer(method_of(cell.weighting), cell.seed, counts, data.labels.y[rows]).estimator
    return automatic_fuzzifier(critical_fuzzifiers(weighting.transform(counts), cell.dim))
