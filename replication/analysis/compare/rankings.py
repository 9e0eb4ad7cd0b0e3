"""All settings on one split, in order."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.frontier import is_about_size
from replication.analysis.compare.view import View, by
from replication.analysis.inference.bootstrap import cells_by
from replication.analysis.scoring.metrics import Metric
from replication.analysis.scoring.scorers import scorer_of
from replication.analysis.tables.keys import Key
from replication.analysis.tables.results import setting_columns
from replication.errors import InputError
from replication.wording import counted

SETTING = ["preprocessing", "method", "dim", "model"]


@dataclass
class Ranking:
    split: Key
    # The best first. Beside SETTING and the metrics: `cell`, one of the setting's; `merit`, by which it is sorted;
    # `width`, if a setting has fewer features than its dim; under holdout `validation`;
    # and where there are intervals, `gap`, `low`, `high` and `contender`.
    table: pd.DataFrame
    basis: str  # how it was made, in words
    majority_rate: float
    corrected_best: float = nan  # the best score, corrected for selection bias


def rankings(view: View, metric: Metric, intervals: bool = True) -> Iterator[Ranking]:
    """A setting that lacks the metric is not ranked."""
    for split, everything in by(view.rows, "split"):
        if (rows := everything.dropna(subset=metric.name)).empty:
            continue
        ranking = _rank(view, split, one_per_setting(rows), metric, intervals)
        if lacking := len(one_per_setting(everything).drop_duplicates(SETTING)) - len(ranking.table):
            ranking.basis += f" The table leaves out {counted(lacking, 'setting')} with no {metric.label}."
        yield ranking


def best_cell(view: View) -> str:
    """The ID of the cell that stands for the best setting: that of its lowest seed."""
    views = [own for task, own in view.by_task().items() if not view.metric or task in view.metric.tasks]
    winners = [found.table["cell"].iloc[0] for own in views for found in rankings(own, own.main_metric, False)]
    if len(winners) > 1:
        results = view.tables.results
        cells = results[results["cell"].isin(winners)].drop_duplicates("cell")
        keys = [key for key in setting_columns(results) if cells[key].nunique() > 1]
        key = min(
            keys,
            key=lambda key: (
                key != "task",
                not key.startswith(("dataset", "protocol", "task")),
                key == "dataset.digest",
            ),
        )
        choices = " or ".join(f"{key}={value}" for value in cells[key].unique())
        raise InputError(
            f"The study has {len(winners)} corpora, tasks or protocols, each with its own best setting. Add {choices}."
        )
    return winners[0]


def one_per_setting(rows: pd.DataFrame) -> pd.DataFrame:
    """A method that reads text is one setting, whatever tokens and weights were swept beside it."""
    return rows.assign(preprocessing=rows["applied"]).drop_duplicates(["split", *SETTING, "seed", "fold"])


def _rank(view: View, split: Key, rows: pd.DataFrame, metric: Metric, intervals: bool) -> Ranking:
    majority_rate = rows["majority_rate"].mean()
    validation = one_per_setting(view.validation[view.validation["cell"].isin(rows["cell"])]).dropna(subset=metric.name)
    chosen_on = validation if len(validation) else rows
    merits = metric.direction * chosen_on.pivot(index=["seed", "fold"], columns=SETTING, values=metric.name)
    shared = merits.dropna()
    if len(shared):
        rows = rows[rows["seed"].isin(shared.index.unique("seed"))]
    by_setting, scorer = rows.groupby(SETTING, sort=False), scorer_of(rows["task"].iloc[0])
    table = by_setting[list(dict.fromkeys(one.name for one in (metric, *scorer.shown)))].mean()
    if is_about_size(view):
        table.insert(0, "bytes_per_document", by_setting["bytes_per_document"].mean())
    if ((widths := by_setting["width"].max()) < widths.index.get_level_values("dim")).any():
        table.insert(0, "width", widths.astype("Int64"))
    table["cell"] = by_setting["cell"].first()
    table["merit"] = (shared if len(shared) else merits).mean()
    seeds = names.seeds(rows["seed"]) if len(shared) else "each setting's own seeds"
    if len(validation):
        table["validation"] = metric.direction * table["merit"]
        basis = f"The order comes from the validation split of {seeds}. All other columns are for the test set."
    elif len(shared):
        held_out = "folds" if rows["fold"].nunique() > 1 else scorer.held_out
        basis = f"Scores are means over the {held_out} of {seeds}, which all settings share."
    else:
        basis = "The settings share no folds, so there are no intervals."
    ranking = Ranking(split, table.reset_index(), basis, majority_rate)
    if len(shared) and intervals:
        _add_intervals(ranking, view, rows, metric)
    size = "bytes_per_document" if "bytes_per_document" in table else "dim"
    ranking.table = ranking.table.sort_values(["merit", size], ascending=[False, True], kind="stable")
    return ranking


def _add_intervals(ranking: Ranking, view: View, rows: pd.DataFrame, metric: Metric) -> None:
    if len(ranking.table) == 1:  # it is the best, and no resampling is needed to say so
        ranking.table = ranking.table.assign(gap=0.0, low=0.0, high=0.0, contender=True)
        return
    pairing, settings = view.pairing(rows, metric), cells_by(rows, SETTING).tolist()
    if (scores := pairing.scores(settings, metric.direction)) and scores.degrees:
        gaps = scores.against_the_best()
        ranking.table = ranking.table.join(gaps.assign(low=metric.clipped_difference(gaps["low"])))
        ranking.basis += (
            " Gap is the difference from the top score in this table. That setting may not be truly the best, so low "
            "and high give a simultaneous 95% interval for the difference from whichever one is. High is therefore "
            "never above 0. A contender is a setting that cannot be ruled out as the best."
        )
    ranking.basis += f" {pairing.method}"
    if "validation" not in ranking.table:  # a test score has no selection bias
        ranking.corrected_best = pairing.corrected_best(settings)
