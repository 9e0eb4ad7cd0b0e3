"""Scores against dimensions: the paper's Figure 3 and its relatives."""

from functools import partial

import pandas as pd

from replication.report import names
from replication.report.claims import Evidence
from replication.report.document import Block, Figure, Section, Table
from replication.report.plots import axis_label, draw_curves
from replication.report.statistics import corrected_t
from replication.report.view import View, averaged_models, by, mean_over_models, over_dims

_MOST_PANELS = 12


def section(view: View) -> Section:
    rows = over_dims(view.main(view.rows))
    evidence = {context: Evidence.of(own) for context, own in by(rows, "context")}
    is_paper = all(evidence.values())
    metrics = [view.metric] if view.metric else ["accuracy", "f1"]
    blocks: list[Block] = [_what_is_averaged(rows)]
    for metric in metrics:
        data, label = _curves(rows, metric), axis_label(metric)
        if data.empty:
            continue
        name = "figure3" if is_paper and metric == "accuracy" else metric
        caption = "Figure 3, regenerated. " * (name == "figure3") + f"{label} against dimensions.{_bands(data)}"
        blocks.append(Figure(name, caption, data, partial(draw_curves, data=data, y=metric, label=label)))
        if name == "figure3" and len(evidence) == 2:  # the two halves, as the paper prints them
            for letter, (_, half) in zip("ab", by(data, "context"), strict=False):
                draw = partial(draw_curves, data=half, y=metric, label=label)
                blocks.append(Figure(name + letter, caption, half, draw, in_page=False))
    if rows["model"].nunique() > 1:
        blocks += [figure for metric in metrics if (figure := _per_classifier(rows, metric))]
    if len(stability := _stability(rows)):
        caption = "Stability of accuracy over dimensions, in points. A constant answer would be the most stable of all."
        blocks.append(Table("stability", caption, stability, {"mean (%)": ".2f"}))
    return Section("Scores against dimensions", blocks)


def _curves(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    points = []
    for context, own in by(rows, "context"):
        for method, dim, folds in by(mean_over_models(own, metric), "method", "dim"):
            estimate = corrected_t(folds.set_index(["seed", "fold"])[metric])
            point = {"context": context, "method": method, "dim": dim, "folds": len(folds), metric: estimate.mean}
            point |= {"low": estimate.low, "high": estimate.high}
            points.append(point | ({"majority_rate": own["majority_rate"].mean()} if metric == "accuracy" else {}))
    return pd.DataFrame(points)


def _bands(data: pd.DataFrame) -> str:
    if data["low"].isna().all():
        return " A single held-out set gives no interval."
    crowded = data.groupby("context")["method"].nunique().max() > 6
    intervals = "pointwise 95% Nadeau–Bengio intervals"
    return f" With so many curves, the {intervals} are in the CSV." if crowded else f" Bands are {intervals}."


def _what_is_averaged(rows: pd.DataFrame) -> str:
    recipes: dict[str, list[str]] = {}
    left_out = 0
    for context, own in by(rows, "context"):
        models = averaged_models(own)
        own = own[own["model"].isin(models)]
        seeds = names.seeds(own["seed"])
        recipes.setdefault(f"{names.enumerated(models)}, over the folds of {seeds}", []).append(context)
        whole = mean_over_models(own, "accuracy")
        left_out += own.groupby(["method", "dim", "seed"]).ngroups - whole.groupby(["method", "dim", "seed"]).ngroups
    scopes = {recipe: f" ({'; '.join(contexts)})" * (len(recipes) > 1) for recipe, contexts in recipes.items()}
    text = " ".join(f"A point is the mean for {recipe}{scope}." for recipe, scope in scopes.items())
    lacking = f" {left_out} combination(s) of reducer, dim and seed lack one of these classifiers and are left out."
    return text + lacking * bool(left_out)


def _per_classifier(rows: pd.DataFrame, metric: str) -> Figure | None:
    columns = [metric, "majority_rate"] if metric == "accuracy" else [metric]
    data = rows.groupby(["context", "model", "method", "dim"], sort=False)[columns].mean().reset_index()
    swept = data[data["dim"] > 0].groupby(["context", "model"])["dim"].nunique() > 1
    if swept.any():  # a classifier that ran at one dim makes no curve
        data = data[pd.MultiIndex.from_frame(data[["context", "model"]]).isin(swept.index[swept])]
    if data.groupby(["context", "model"]).ngroups > _MOST_PANELS:
        return None
    draw = partial(draw_curves, data=data, y=metric, label=axis_label(metric), keys=("context", "model"))
    return Figure(
        f"{metric}_by_classifier", f"{axis_label(metric)} for each classifier. Means over folds and seeds.", data, draw
    )


def _stability(rows: pd.DataFrame) -> pd.DataFrame:
    table = []
    for context, own in by(rows, "context"):
        for method, folds in by(mean_over_models(own, "accuracy"), "method"):
            if len(score := 100 * folds.groupby("dim")["accuracy"].mean()) > 1:
                slope = 10 * score.cov(score.index.to_series()) / score.index.to_series().var()
                table.append((context, method, score.mean(), score.std(), score.max() - score.min(), slope))
    return pd.DataFrame(
        table, columns=["corpus", "reducer", "mean (%)", "standard deviation", "range", "slope per 10 dims"]
    )
