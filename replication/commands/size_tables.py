"""What the terminal shows after a sweep that compares sizes."""

import shlex
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from replication.analysis.compare.frontier import bm25_beside
from replication.analysis.compare.view import View, by
from replication.experiment.cell import Cell
from replication.io.text import visible
from replication.quantisers.quantiser import HOW_TO_GET_FAISS, has_faiss
from replication.report.sections.score_by_size import setting_name
from replication.report.sections.shrinking import within_budget

_MOST_ROWS = 12


def print_sizes(view: View) -> None:
    """A table for each corpus and preprocessing of one task. Of many settings, it has only the best at each size."""
    metrics, cells = view.scorer.shown, view.cells
    columns, main = ["bytes_per_document", *(metric.name for metric in metrics)], metrics[0].name
    bm25 = cells[cells["is_bm25"]]
    for condition, model, own in by(
        cells if len(bm25) == len(cells) else cells[~cells["is_bm25"]], "condition", "model"
    ):
        own = pd.concat([own, bm25_beside(own, bm25[bm25["split"] == own["split"].iloc[0]])]).drop_duplicates("cell")
        rows = (
            own.groupby(["method", "family", "dim", "is_unreduced", "is_bm25"], sort=False)[columns]
            .mean()
            .reset_index()
        )
        rows = rows.sort_values(["bytes_per_document", main], ascending=[True, False], kind="stable")
        is_reference = rows["is_unreduced"] | rows["is_bm25"]
        settings, title = rows[~is_reference], "each setting"
        if len(settings) > _MOST_ROWS:
            is_best = settings[main] > settings[main].cummax().shift(fill_value=-np.inf)
            settings, title = settings[is_best], "the settings that beat all smaller ones"
        print(f"\n{visible(', '.join(filter(None, (condition.label, model.label))))}: {title}")
        labels = (metric.label for metric in metrics)
        table = Table("bytes", Column("setting", no_wrap=True), *labels, box=box.SIMPLE_HEAD, show_edge=False)
        for _, row in pd.concat([settings, rows[is_reference]]).iterrows():
            scores = (metric.spell(row[metric.name]) for metric in metrics)
            table.add_row(*map(Text, (f"{row['bytes_per_document']:,.0f}", visible(setting_name(row)), *scores)))
        Console().print(table)


def typed_budget(cells: list[Cell]) -> int | None:
    """None unless the user gave exactly one."""
    budgets = {cell.wishes.budget for cell in cells if "bytes" in cell.wishes.typed}
    return budgets.pop() if len(budgets) == 1 else None


def next_steps(view: View, folder: Path, budget: int | None, findings: list[str]) -> Iterator[str]:
    """`view` has the cells of this sweep."""
    if not (view.cells["is_quantised"] & (view.cells["task"] == "neighbours")).any():
        return
    if budget:
        fitting = view.only(view.cells["cell"][view.cells["bytes_per_document"] <= budget])
        for own in fitting.by_task().values():
            yield from map(visible, within_budget(own, budget, findings))
    if not has_faiss():
        yield (
            "With Faiss, the study would also try product quantisation, and an export would include an index to "
            f"search. {HOW_TO_GET_FAISS}"
        )
    size = budget or "N"
    command = f"fuzzylash export {shlex.quote(str(folder))} bytes={size} --to small"
    yield f"To use the best setting within {size} bytes: {command}"
