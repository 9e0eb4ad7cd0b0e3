"""Scores against dimensions."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.averages import averaged_models, fully_averaged, mean_over_models, over_dims
from replication.analysis.compare.frontier import is_about_size
from replication.analysis.compare.view import View, by
from replication.analysis.inference.statistics import Estimate, corrected_t
from replication.analysis.scoring.metrics import Metric
from replication.analysis.scoring.scorers import scorer_of
from replication.analysis.tables.keys import Key
from replication.report.document import Block, Figure, Section, Table
from replication.report.plots import axis_label, draw_curves
from replication.report.styles import MOST_PICKED, grey_remark, leaders
from replication.wording import counted

_MOST_PANELS = 12


def section(view: View) -> Section:
    rows = over_dims(view.rows)
    metrics = [view.main_metric] if view.metric or is_about_size(view) else view.scorer.shown
    blocks: list[Block] = [what_is_averaged(rows, view.scorer.shown[0])]
    blocks += [figure for metric in metrics if (figure := curves_figure(view, rows, metric))]
    if rows["model"].nunique() > 1:
        blocks += [figure for metric in metrics if (figure := _per_classifier(rows, metric, leaders(view)))]
    if "accuracy" in rows and rows["accuracy"].notna().any() and len(stability := _stability(rows)):
        caption = (
            "How much accuracy varies with the number of dimensions. The standard deviation, range and slope are in "
            "points. Stable need not mean good: always predicting one class would be the most stable of all."
        )
        blocks.append(Table("stability", caption, stability, {"mean (%)": ".2f"}))
    return Section("Scores against dimensions", blocks)


def curves_figure(view: View, rows: pd.DataFrame, metric: Metric) -> Figure | None:
    points = []
    for condition, own in by(rows, "condition"):
        for method, dim, folds, estimate in _estimates(view, own, metric):
            point = {"condition": condition, "method": method, "dim": dim, "folds": folds, metric.name: estimate.mean}
            point |= {"low": metric.clipped(estimate.low), "high": metric.clipped(estimate.high)}
            if metric.constant_score:
                point[metric.constant_score] = own[metric.constant_score].mean()
            points.append(point)
    if not points:
        return None
    data, label = pd.DataFrame(points), axis_label(metric)
    first = leaders(view)
    caption = f"{label} against the number of dimensions. {_bands(data, rows)}{grey_remark(data['method'], first)}"
    return Figure(metric.name, caption, data, partial(draw_curves, y=metric.name, label=label, first=first))


def _estimates(view: View, rows: pd.DataFrame, metric: Metric) -> Iterator[tuple[Key, int, int, Estimate]]:
    """From the folds or, where there is one held-out set, from its documents."""
    rows = fully_averaged(rows, metric.name)
    pairing = view.pairing(rows, metric) if rows["fold"].nunique() == 1 else None
    for method, dim, own in by(rows, "method", "dim"):
        folds = own.groupby(["seed", "fold"], sort=False)[metric.name].mean()
        scores = pairing.scores([own["cell"].tolist()]) if pairing else None
        yield method, dim, len(folds), scores.estimate(0) if scores else corrected_t(folds)


def what_is_averaged(rows: pd.DataFrame, metric: Metric) -> str:
    conditions_of: dict[str, list[str]] = defaultdict(list)
    left_out = 0
    for condition, own in by(rows, "condition"):
        models = averaged_models(own)
        own = own[own["model"].isin(models)]
        whole = mean_over_models(own, metric.name)
        left_out += own.groupby(["method", "dim", "seed"]).ngroups - whole.groupby(["method", "dim", "seed"]).ngroups
        if len(whole):
            held_out = "folds" if whole["fold"].nunique() > 1 else scorer_of(own["task"].iloc[0]).held_out
            of_models = f"of {names.enumerated(models)}, " if str(models[0]) else ""
            recipe = f"{of_models}over the {held_out} of {_seeds_of_points(whole)}"
            conditions_of[recipe].append(str(condition))
    sentences = []
    for recipe, conditions in conditions_of.items():
        scope = f" ({'; '.join(conditions)})" if len(conditions_of) > 1 else ""
        sentences.append(f"Each point on a curve is the mean score {recipe}{scope}.")
    if left_out:
        lacking = counted(left_out, "combination")
        sentences.append(f"The curves leave out {lacking} of reducer, dim and seed for lack of a classifier.")
    return " ".join(sentences)


def _seeds_of_points(means: pd.DataFrame) -> str:
    """Such as "seed 0", or "seeds 0 and 1 for SVD, and of seed 0 for PCA at 10"."""
    points_of: dict[str, list[str]] = defaultdict(list)
    for method, own in by(means, "method"):
        seeds = own.groupby("dim")["seed"].agg(names.seeds)
        for which, dims in seeds.groupby(seeds):
            at_dims = "" if seeds.nunique() == 1 else f" at {', '.join(map(str, dims.index))}"
            points_of[str(which)].append(f"{method}{at_dims}")
    if len(points_of) == 1:
        return next(iter(points_of))
    return ", and of ".join(f"{which} for {names.enumerated(points)}" for which, points in points_of.items())


def _bands(data: pd.DataFrame, rows: pd.DataFrame) -> str:
    if data["low"].isna().all():
        return "There are no intervals, because there is one test set and its predictions were not stored."
    is_holdout = rows.groupby("condition")["fold"].nunique() == 1
    kinds = {False: "intervals from the folds (Nadeau–Bengio)", True: "bootstrap intervals for the fitted models"}
    intervals = "pointwise 95% " + ", or under holdout ".join(kinds[kind] for kind in sorted(set(is_holdout)))
    is_crowded = data.groupby("condition")["method"].nunique() > MOST_PICKED
    if is_crowded.all():
        return f"With so many curves, the {intervals} are given only in the figure's CSV file."
    if is_crowded.any():
        return f"Bands are {intervals}. For a panel with many curves, they are given only in the figure's CSV file."
    return f"Bands are {intervals}."


def _per_classifier(rows: pd.DataFrame, metric: Metric, first: list[Key]) -> Figure | None:
    columns = [metric.name, metric.constant_score] if metric.constant_score else [metric.name]
    data = rows.groupby(["condition", "model", "method", "dim"], sort=False)[columns].mean().reset_index()
    data = data.dropna(subset=metric.name)
    swept = data[data["dim"] > 0].groupby(["condition", "model"])["dim"].nunique() > 1
    if swept.any():  # a classifier that ran at one dim makes no curve
        data = data[pd.MultiIndex.from_frame(data[["condition", "model"]]).isin(swept.index[swept])]
    if not 0 < data.groupby(["condition", "model"]).ngroups <= _MOST_PANELS:
        return None
    label = axis_label(metric)
    caption = f"{label} for each classifier. Each point is a mean over folds and seeds."
    caption += grey_remark(data["method"], first)
    draw = partial(draw_curves, y=metric.name, label=label, first=first, keys=("condition", "model"))
    return Figure(f"{metric.name}_by_classifier", caption, data, draw)


def _stability(rows: pd.DataFrame) -> pd.DataFrame:
    table = []
    for condition, own in by(rows, "condition"):
        for method, folds in by(mean_over_models(own, "accuracy"), "method"):
            if len(score := 100 * folds.groupby("dim")["accuracy"].mean()) > 1:
                slope = 10 * score.cov(score.index.to_series()) / score.index.to_series().var()
                table.append((condition, method, score.mean(), score.std(), score.max() - score.min(), slope))
    return pd.DataFrame(
        table, columns=["corpus", "reducer", "mean (%)", "standard deviation", "range", "slope per 10 dims"]
    )
