"""Which of a study's settings to use."""

from dataclasses import replace

import pandas as pd

from replication.analysis.compare.frontier import Frontier, frontiers, is_about_size
from replication.analysis.compare.rankings import best_cell
from replication.analysis.compare.view import View

SHARES = (0.9, 0.95)  # of the unreduced score, for which the smallest settings are named
_FIRST_TASKS = ("classify", "neighbours")


def recommended(frontier: Frontier) -> pd.Series:
    """The smallest setting that keeps nearly all of the unreduced score, or else the best."""
    enough = frontier.smallest_with(SHARES[-1])
    return frontier.best if enough is None else enough


def cell_to_use(view: View) -> str:
    """Its ID. Of several tasks, it is chosen for the one that has the user's metric, or else for the most general.

    In a study of sizes the unreduced vectors would nearly always be best. So the recommended setting is taken, unless
    a budget has already ruled those out.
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
    direction = view.main_metric.direction
    return recommended(max(found, key=lambda one: direction * one.best["score"]))["cell"]
