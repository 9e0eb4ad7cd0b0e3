"""All settings on one split: their order, sizes and intervals, and which of them to use."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan

import numpy as np
import pandas as pd

from replication.analysis import names
from replication.analysis.compare.view import View, by
from replication.analysis.inference.bootstrap import Pairing, cells_by
from replication.analysis.inference.statistics import TIE, Scores
from replication.analysis.scoring.metrics import Metric
from replication.analysis.tables.keys import Key
from replication.analysis.tables.results import setting_columns
from replication.errors import InputError

SETTING = ["preprocessing", "method", "dim", "model"]
ENOUGH = 0.95  # of the unreduced score, for which the smallest setting is named
COSTS = ["bytes_per_document", "model_bytes", "query_seconds", "reduce_seconds"]
FIRST_TASKS = ("classify", "neighbours")


@dataclass
class Ranking:
    """`table` has a row for each setting, the best first. Beside SETTING, COSTS and the task's metrics, it has:

    - `cell`, that of its lowest seed; `family`; `width`, its number of features; `is_reference`; `uses_labels`;
    - `size`, its bytes in a study of sizes, and otherwise its dim;
    - `merit`, by which it is sorted, and under holdout `validation`;
    - where there are intervals, `gap` to the best, with `low`, `high` and `contender`;
    - in a study of sizes, `score_low` and `score_high`, and its `share` of the unreduced score with `share_low` and
      `share_high`. Those last intervals are simultaneous, since a setting is chosen by its share.
    """

    split: Key
    metric: Metric
    table: pd.DataFrame
    is_about_size: bool
    seeds: str  # that all settings share, in words. Empty if they share none
    majority_rate: float
    lacking: int  # settings that are left out, since they lack the metric
    method: str = ""  # where the intervals come from
    corrected_best: float = nan  # the best score, corrected for selection bias

    @property
    def reduced(self) -> pd.DataFrame:
        return self.table[~self.table["is_reference"]]

    @property
    def best_by_size(self) -> pd.DataFrame:
        """The settings that beat all smaller ones, the smallest first."""
        rows = self.reduced.sort_values("size", kind="stable")
        return rows[rows["merit"] > rows["merit"].cummax().shift(fill_value=-np.inf) + TIE]

    @property
    def is_recall(self) -> bool:
        """That score is itself a share of the unreduced one."""
        return self.metric.name == "neighbour_recall"


def recommend(ranking: Ranking, least: float) -> pd.Series | None:
    """The smallest setting that is good enough."""
    enough = good_enough(ranking, least).sort_values("size", kind="stable")
    return enough.iloc[0] if len(enough) else None


def good_enough(ranking: Ranking, least: float) -> pd.DataFrame:
    """The settings whose whole interval is at least that good. Where there are no intervals, the mean counts.

    In a study of sizes, `least` is a share of the unreduced score. In any other, it is a gap to the best, below 0.
    """
    rows = ranking.reduced
    if not ranking.is_about_size:
        rows = rows[rows["size"] > 0]
        assured = rows.get("low", rows["merit"] - ranking.table["merit"].max())
    elif ranking.is_recall:
        assured = rows["score_low"].fillna(rows[ranking.metric.name])
    else:
        assured = rows["share_low"].fillna(rows["share"])
    return rows[assured >= least - TIE]


def rankings(view: View, metric: Metric, intervals: bool = True) -> Iterator[Ranking]:
    for split, everything in by(view.rows, "split"):
        rows = one_per_setting(everything.dropna(subset=metric.name))
        if len(rows):
            settings = len(one_per_setting(everything).drop_duplicates(SETTING))
            yield _rank(view, split, rows, metric, intervals, settings - len(rows.drop_duplicates(SETTING)))


def task_to_use(view: View) -> View:
    """Of several tasks, the one that has the user's metric, or else the most general. All of them if none is."""
    tasks = {task: of_task for task, of_task in view.by_task().items() if of_task.metric == view.metric}
    first = next((task for task in FIRST_TASKS if task in tasks), None)
    if first is None and len(tasks) > 1:
        return view
    return tasks[first or next(iter(tasks))]


def cell_to_use(view: View, has_budget: bool = False) -> str:
    """In a study of sizes the unreduced vectors would nearly always be best, so it is the recommended setting."""
    view = task_to_use(view)
    best = best_cell(view)
    if not view.is_about_size:
        return best
    [ranking] = rankings(view, view.main_metric, intervals=not has_budget)
    if ranking.reduced.empty:
        return best
    enough = None if has_budget else recommend(ranking, ENOUGH)
    return (ranking.reduced.iloc[0] if enough is None else enough)["cell"]


def best_cell(view: View) -> str:
    """The ID of the cell that stands for the best setting. Several corpora or tasks are refused."""
    views = [of_task for of_task in view.by_task().values() if of_task.metric == view.metric]
    winners = [found.table["cell"].iloc[0] for one in views for found in rankings(one, one.main_metric, False)]
    if len(winners) == 1:
        return winners[0]
    results = view.tables.results
    cells = results[results["cell"].isin(winners)].drop_duplicates("cell")

    def awkwardness(key: str) -> tuple[bool, ...]:
        return key != "task", not key.startswith(("dataset", "protocol", "task")), key == "dataset.digest"

    key = min((key for key in setting_columns(results) if cells[key].nunique() > 1), key=awkwardness)
    choices = " or ".join(f"{key}={value}" for value in cells[key].unique())
    raise InputError(
        f"The study has {len(winners)} corpora, tasks or protocols, each with its own best setting. Add {choices}."
    )


def one_per_setting(rows: pd.DataFrame) -> pd.DataFrame:
    """A method that reads text is one setting, whatever tokens and weights were swept beside it."""
    return rows.assign(preprocessing=rows["applied"]).drop_duplicates(["split", *SETTING, "seed", "fold"])


def _rank(view: View, split: Key, rows: pd.DataFrame, metric: Metric, intervals: bool, lacking: int) -> Ranking:
    majority_rate = rows["majority_rate"].mean()
    validation = one_per_setting(view.validation[view.validation["cell"].isin(rows["cell"])]).dropna(subset=metric.name)
    chosen_on = validation if len(validation) else rows
    merits = metric.direction * chosen_on.pivot(index=["seed", "fold"], columns=SETTING, values=metric.name)
    seeds = ""
    if len(shared := merits.dropna()):
        merits = shared
        rows = rows[rows["seed"].isin(shared.index.unique("seed"))]
        seeds = names.seeds(rows["seed"])
    table = _means(view, rows, metric).assign(merit=merits.mean()).reset_index()
    if len(validation):
        table["validation"] = metric.direction * table["merit"]
    table["size"] = table["bytes_per_document" if view.is_about_size else "dim"]
    ranking = Ranking(split, metric, table, view.is_about_size, seeds, majority_rate, lacking)
    if intervals:
        pairing, settings = view.pairing(rows, metric), cells_by(rows, SETTING).tolist()
        if seeds:
            _add_gaps(ranking, pairing, settings)
        if view.is_about_size:
            _add_shares(ranking, pairing, settings)
    ranking.table = ranking.table.sort_values(["merit", "size", "dim"], ascending=[False, True, True], kind="stable")
    return ranking


def _means(view: View, rows: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    measured = view.cells.set_index("cell").reindex(rows["cell"], columns=COSTS).astype(float)
    is_reference = rows["is_unreduced"] | rows["is_bm25"] | rows["is_constant"]
    rows = rows.assign(is_reference=is_reference, **{name: costs.to_numpy() for name, costs in measured.items()})
    by_setting = rows.groupby(SETTING, sort=False)
    scores = list(dict.fromkeys(one.name for one in (metric, *view.scorer.shown)))
    table = by_setting[["cell", "family", "is_reference", "is_unreduced", "is_bm25", "uses_labels"]].first()
    return table.assign(width=by_setting["width"].max().astype("Int64")).join(by_setting[scores + COSTS].mean())


def _add_gaps(ranking: Ranking, pairing: Pairing, settings: list[list[str]]) -> None:
    table, metric = ranking.table, ranking.metric
    if len(table) == 1:  # it is the best, and no resampling is needed to say so
        ranking.table = table.assign(gap=0.0, low=0.0, high=0.0, contender=True)
        return
    scores = pairing.scores(settings, metric.direction)
    if scores and scores.degrees:
        gaps = scores.against_the_best()
        ranking.table = table.join(gaps.assign(low=metric.clipped_difference(gaps["low"])))
    ranking.method = pairing.method
    if "validation" not in table:  # a test score has no selection bias
        ranking.corrected_best = pairing.corrected_best(settings)


def _add_shares(ranking: Ranking, pairing: Pairing, settings: list[list[str]]) -> None:
    """A setting is compared with the unreduced vectors of its own preprocessing and classifier."""
    table, metric = ranking.table, ranking.metric
    scores_columns, share_columns = ["score_low", "score_high"], ["share", "share_low", "share_high"]
    table[scores_columns + share_columns] = nan
    for *_, alike in by(table, "preprocessing", "model"):
        members = list(dict.fromkeys([*alike.index, *table.index[table["is_bm25"]][:1]]))
        means_alone = Scores(table[metric.name][members].to_numpy(), np.zeros((1, len(members))), 0)
        scores = pairing.scores([settings[row] for row in members]) or means_alone
        estimates = [scores.estimate(place) for place in range(len(members))]
        table.loc[members, scores_columns] = metric.clipped([(estimate.low, estimate.high) for estimate in estimates])
        for whole in np.flatnonzero(alike["is_unreduced"])[:1]:
            # A share of a score that may be 0, or that is better when lower, means nothing.
            if metric.direction > 0 and estimates[whole].mean > 0 and not estimates[whole].low <= 0:
                critical = scores.simultaneous if scores.degrees else None
                most = metric.bounds[1] / scores.means[whole]
                for place, row in enumerate(members):
                    share = scores.ratio(place, whole, critical)
                    table.loc[row, share_columns] = share.mean, *np.clip([share.low, share.high], 0, most)
    ranking.method = pairing.method
