"""Scores against dimensions, as figures and as a table."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.averages import averaged_models, fully_averaged, mean_over_models, over_dims
from replication.analysis.compare.view import View, by
from replication.analysis.inference.statistics import Estimate, corrected_t
from replication.analysis.scoring.metrics import Metric
from replication.analysis.scoring.scorers import scorer_of
from replication.analysis.tables.keys import Key
from replication.report.curve_plot import Curves
from replication.report.document import Block, Figure, Section, Table, by_size
from replication.report.method_notes import classifier_settings
from replication.report.plots import axis_label
from replication.report.styles import MOST_PICKED, grey_remark, leaders
from replication.report.wording import say

_MOST_PANELS = 12


def section(view: View) -> Section | None:
    if view.cells["is_quantised"].any() or (view.is_about_size and view.cells["dim"].nunique() < 3):
        return None
    rows, metrics = over_dims(view.rows), [view.main_metric]
    if not (view.metric or view.is_about_size):
        metrics += [metric for metric in view.shown_metrics if metric != view.main_metric]
    rows = rows[rows.groupby("model")[metrics[0].name].transform("count") > 0]  # an SVM, say, has no log loss
    blocks: list[Block] = [f"{what_is_averaged(rows, metrics[0])} {classifier_settings(view)}".strip()]
    for metric in metrics:
        if figure := curves_figure(view, rows, metric):
            blocks += [figure, _table(figure.data, metric)] if figure.data["dim"].any() else [figure]
    if rows["model"].nunique() > 1:
        blocks += filter(None, (_per_classifier(rows, metric, leaders(view)) for metric in metrics))
    return Section("Scores against dimensions", blocks)


def curves_figure(view: View, rows: pd.DataFrame, metric: Metric) -> Figure | None:
    points = []
    for condition, of_condition in by(rows, "condition"):
        for method, dim, folds, estimate in _estimates(view, of_condition, metric):
            point = {"corpus": condition, "method": method, "dim": dim, "folds": folds, metric.name: estimate.mean}
            point |= {"low": metric.clipped(estimate.low), "high": metric.clipped(estimate.high)}
            if metric.constant_score:
                point[metric.constant_score] = of_condition[metric.constant_score].mean()
            points.append(point)
    if not points:
        return None
    data, label, first = pd.DataFrame(points), axis_label(metric), leaders(view)
    caption = say(
        "curves.figure",
        label=label,
        has_intervals=data["low"].notna().any(),
        has_bands=0 < data["method"][data["dim"] > 0].nunique() <= MOST_PICKED,
        is_holdout=set(rows.groupby("condition")["fold"].nunique() == 1),
    )
    caption += grey_remark(data["method"][data["dim"] > 0], first)
    return Figure(metric.name, caption, data, Curves(metric.name, label, first), metric=metric.name)


def _table(points: pd.DataFrame, metric: Metric) -> Table:
    index = ["corpus", "method"] if points["corpus"].nunique() > 1 else ["method"]
    scores = points.pivot_table(metric.name, index, "dim", sort=False).sort_index(axis=1)
    is_reduced = [True] * len(scores)
    if 0 in scores:  # a method without a dim has the same score in every column
        unreduced = scores.pop(0)
        is_reduced = unreduced.isna().tolist()
        scores = scores.apply(lambda column: column.fillna(unreduced))
    caption = say("curves.table", label=metric.label)
    return by_size(f"{metric.name}_by_dim", caption, scores, metric.direction, is_reduced)


def _estimates(view: View, rows: pd.DataFrame, metric: Metric) -> Iterator[tuple[Key, int, int, Estimate]]:
    """From the folds or, where there is one held-out set, from its documents."""
    rows = fully_averaged(rows, metric.name)
    pairing = view.pairing(rows, metric) if rows["fold"].nunique() == 1 else None
    for method, dim, of_point in by(rows, "method", "dim"):
        folds = of_point.groupby(["seed", "fold"], sort=False)[metric.name].mean()
        scores = pairing.scores([of_point["cell"].tolist()]) if pairing else None
        yield method, dim, len(folds), scores.estimate(0) if scores else corrected_t(folds)


def what_is_averaged(rows: pd.DataFrame, metric: Metric) -> str:
    conditions_of: dict[str, list[str]] = defaultdict(list)
    left_out, point = 0, ["method", "dim", "seed"]
    for condition, of_condition in by(rows, "condition"):
        models = averaged_models(of_condition)
        tried = of_condition[of_condition["model"].isin(models)]
        means = mean_over_models(tried, metric.name)
        left_out += tried.groupby(point).ngroups - means.groupby(point).ngroups
        if len(means):
            held_out = "folds" if means["fold"].nunique() > 1 else scorer_of(tried["task"].iloc[0]).held_out
            recipe = say("curves.recipe", models=names.enumerated(models), held_out=held_out, seeds=_seeds(means))
            conditions_of[recipe].append(str(condition))
    return say("curves.averaged", recipes=conditions_of, left_out=left_out)


def _seeds(means: pd.DataFrame) -> str:
    """Such as "seed 0", or "seeds 0 and 1 for SVD, and of seed 0 for PCA at 10"."""
    points_of: dict[str, list[str]] = defaultdict(list)
    for method, of_method in by(means, "method"):
        seeds = of_method.groupby("dim")["seed"].agg(names.seeds)
        for which, dims in seeds.groupby(seeds):
            at_dims = "" if seeds.nunique() == 1 else f" at {', '.join(map(str, dims.index))}"
            points_of[str(which)].append(f"{method}{at_dims}")
    if len(points_of) == 1:
        return next(iter(points_of))
    return ", and of ".join(f"{which} for {names.enumerated(points)}" for which, points in points_of.items())


def _per_classifier(rows: pd.DataFrame, metric: Metric, first: list[str]) -> Figure | None:
    keys, columns = ["corpus", "classifier"], list(filter(None, [metric.name, metric.constant_score]))
    rows = rows.assign(corpus=rows["condition"], classifier=rows["model"])
    data = rows.groupby([*keys, "method", "dim"], sort=False)[columns].mean().reset_index().dropna(subset=metric.name)
    is_swept = data["dim"].where(data["dim"] > 0).groupby([data[key] for key in keys]).transform("nunique") > 1
    if is_swept.any():  # a classifier that ran at one dim makes no curve
        data = data[is_swept]
    if not 0 < data.groupby(keys).ngroups <= _MOST_PANELS:
        return None
    label = axis_label(metric)
    caption = say("curves.by_classifier", label=label) + grey_remark(data["method"][data["dim"] > 0], first)
    draw = Curves(metric.name, label, first, keys=keys)
    return Figure(f"{metric.name}_by_classifier", caption, data, draw, metric=metric.name)
