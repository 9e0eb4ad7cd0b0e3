"""Which of a study's settings to use."""

from dataclasses import replace

import pandas as pd

from replication.analysis.compare.frontier import Frontier, frontiers, is_about_size
from replication.analysis.compare.rankings import best_cell
from replication.analysis.compare.view import View

SHARES = (0.9, 0.95)  # of the unreduced score, for which the smallest settings are named
_FIRST_TASKS = ("classify", "neighbours")


def smallest_keeping(frontier: Frontier, share: float) -> pd.Series | None:
    """Of the neighbours. That recall is itself a share, so it needs no unreduced vectors to compare with."""
    enough = frontier.table[frontier.table["on_frontier"] & (frontier.table["score"].round(9) >= share)]
    return enough.iloc[0] if len(enough) else None


def cell_to_use(view: View, has_budget: bool = False) -> str:
    """Its ID. Of several tasks, it is chosen for the one that has the user's metric, or else for the most general.

    In a study of sizes the unreduced vectors would nearly always be best. So without a budget, it is the smallest
    setting that keeps nearly all of their score, if there is one.
    """
    tasks = {task: own for task, own in view.by_task().items() if own.metric == view.metric}
    first = next((task for task in _FIRST_TASKS if task in tasks), None)
    view = view if first is None and len(tasks) > 1 else tasks[first or next(iter(tasks))]
    best = best_cell(view)  # it refuses several corpora or tasks
    if not is_about_size(view):
        return best
    found = list(frontiers(replace(view, metric=view.main_metric), view.main_metric))
    if not found:
        return best
    frontier = max(found, key=lambda one: view.main_metric.direction * one.best["score"])
    is_recall = view.main_metric.name == "neighbour_recall"
    enough = smallest_keeping(frontier, SHARES[-1]) if is_recall else frontier.smallest_with(SHARES[-1])
    return (frontier.best if has_budget or enough is None else enough)["cell"]
