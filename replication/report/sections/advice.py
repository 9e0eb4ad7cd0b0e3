"""Which reducer and which weighting to choose, for a study that tried many."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.averages import averaged_models, over_dims
from replication.analysis.compare.view import View, by
from replication.analysis.scoring.scorers import is_holdout
from replication.analysis.tables.keys import Key
from replication.report.choices import TRAITS, Options, by_weighting, mean_scores
from replication.report.document import Block, Figure, Section, rounded_up, with_interval
from replication.report.plots import log_scale, panels
from replication.report.sections.reducers import shared_fits_remark
from replication.report.styles import grey_remark, leaders, styles
from replication.wording import counted

_MANY_METHODS = 5
_POOR_SHARE = 0.6
_INTERVALS = "Each difference in F1 is followed by its simultaneous 95% interval, because the best of many were chosen."


def section(view: View) -> Section | None:
    if is_holdout(view.rows).any():  # advice from test scores would select settings on the test set
        return None
    scores = mean_scores(view, over_dims(view.rows))
    scores = scores[scores.groupby("condition")["method"].transform("nunique") >= _MANY_METHODS]
    if scores.empty or "seconds" not in scores:
        return None
    blocks: list[Block] = []
    for condition, own in by(scores, "condition"):
        if (own["dim"] > 0).any() and (options := Options.among(view, own)):
            models = averaged_models(view.rows[view.rows["condition"] == condition])
            how = f"{'averaged over' if len(models) > 1 else 'with'} {names.enumerated(models)}"
            blocks.append(f"{condition}, by F1 {how}. {' '.join(_on_reducers(options, view.margin))}")
    for split, own in by(by_weighting(view), "split"):
        found = (Options.among(view, rows) for *_, rows in by(own, "method", "dim"))
        if sentences := [_on_weightings(options) for options in found if options]:
            blocks.append(f"Term weightings on {split}. {' '.join(sentences)}")
    first = leaders(view)
    caption = (
        "F1 against the CPU time of one fit of the reducer. "
        "Each reducer has one marker per dim, and the largest marker is the largest dim."
    )
    caption += shared_fits_remark(view) + grey_remark(scores["method"], first)
    blocks.append(_INTERVALS)
    blocks.append(Figure("f1_against_time", caption, scores.drop(columns=TRAITS), partial(_draw, first=first)))
    return Section("Advice", blocks)


def _best(rows: pd.DataFrame) -> pd.Series:
    return rows.iloc[rows["f1"].argmax()]


def _described(row: pd.Series) -> str:
    fewer = f"{counted(int(row['width']), 'feature')}, " if row["width"] < row["dim"] else ""
    return (
        f"{row['method']} at {counted(row['dim'], 'dimension')} ({fewer}F1 {row['f1']:.2f}, {row['seconds']:.2g} s to "
        "fit)"
    )


def _on_reducers(options: Options, margin: float) -> Iterator[str]:
    table = options.table
    reduced = table[table["dim"] > 0]
    top = _best(reduced)

    def beside_top(row: pd.Series) -> str:
        return f"{_described(row)}. Its F1 differs from the best by {with_interval(options.lead(row, top), 2)}"

    unclear = reduced["method"][[options.lead(row, top).high >= 0 for _, row in reduced.iterrows()]].unique()
    if rivals := [method for method in unclear if method != top["method"]]:
        yield (
            f"The best reduction is {_described(top)}, but it is not significantly better than "
            f"{names.enumerated(rivals)}."
        )
    else:
        yield f"The best reduction is {_described(top)}. It is significantly better than every other reducer."
    if len(unreduced := table[table["is_unreduced"]]):
        lead = options.lead(_best(unreduced), top)
        choice = "reduce only if you need few features" if lead.low > 0 else "it is unclear whether reducing lowers F1"
        choice = "reducing helps here" if lead.high < 0 else choice
        yield f"Without any reduction, F1 differs from that by {with_interval(lead, 2)}, so {choice}."
    is_fuzzy_named = top["is_fuzzy"]
    # If it is unknown (NaN) whether a method uses labels, it is not offered as one that needs none.
    if top["uses_labels"] != 0 and len(unsupervised := reduced[reduced["uses_labels"] == 0]):
        yield f"If the reducer must not use labels, choose {beside_top(_best(unsupervised))}."
        is_fuzzy_named |= _best(unsupervised)["is_fuzzy"]
    if len(smaller := reduced[reduced["width"] < top["width"]]):
        yield _on_saving(options, top, smaller, "width", margin)
    if len(quicker := reduced[(reduced["seconds"] < top["seconds"]) & reduced["method"].isin(rivals)]):
        yield _on_saving(options, top, quicker, "seconds", margin)
    if len(fuzzy := reduced[reduced["is_fuzzy"]]) and not is_fuzzy_named:
        yield f"The best fuzzy reducer is {beside_top(_best(fuzzy))}."
    highest = reduced[~reduced["method"].isin(unclear)].groupby("method", sort=False)["f1"].max()
    if poor := highest.index[highest < _POOR_SHARE * top["f1"]].tolist():
        yield (
            f"Avoid {names.enumerated(poor)}: at every dim, F1 is significantly lower and under {_POOR_SHARE:.0%} of "
            "the best."
        )


def _on_saving(options: Options, top: pd.Series, cheaper: pd.DataFrame, cost: str, margin: float) -> str:
    """A cheaper setting is advised only if its whole interval lies within the margin."""
    purpose = {"width": "For fewer features", "seconds": "For a faster fit"}[cost]
    cheaper = cheaper.assign(loss=[-options.lead(row, top).low for _, row in cheaper.iterrows()])
    cheaper = cheaper.sort_values([cost, "f1"], ascending=[True, False], kind="stable")
    if len(safe := cheaper[cheaper["loss"] <= margin]):
        return f"{purpose}, use {_described(safe.iloc[0])}, which loses at most {margin:g} F1."
    least = cheaper.iloc[cheaper["loss"].argmin()]
    return (
        f"{purpose}, no setting is shown to stay within {margin:g} F1. The safest is {_described(least)}, which may "
        "lose "
        f"up to {rounded_up(least['loss'], 2)}."
    )


def _on_weightings(options: Options) -> str:
    table, top = options.table, _best(options.table)
    rivals = table["preprocessing"][table["contender"] & (table.index != top.name)].tolist()
    how_sure = f"not significantly better than {names.enumerated(rivals)}" if rivals else "significantly the best"
    method = f"{top['method']} at {counted(top['dim'], 'dimension')}" if top["dim"] else top["method"]
    scores = f"F1 {top['f1']:.2f}, against {table['f1'].min():.2f} for the worst"
    return f"For {method}, {top['preprocessing']} scores highest ({scores}). It is {how_sure}."


def _draw(canvas: Any, data: pd.DataFrame, first: list[Key]) -> None:
    look = styles(data["method"], first)
    for axes, rows in panels(canvas, data, ("condition",), 2, 3.1):
        for method, curve in by(rows.sort_values("dim", kind="stable"), "method"):
            seconds, style = curve["seconds"].clip(lower=1e-3), look[method]
            if (curve["dim"] == 0).all():
                axes.axhline(curve["f1"].iloc[0], **(style | {"marker": ""}), linewidth=0.8)
                continue
            axes.plot(seconds, curve["f1"], **style, linewidth=0.5, markersize=3.5)
            axes.plot(seconds.iloc[-1], curve["f1"].iloc[-1], **(style | {"gid": None}), markersize=6.5)
        axes.set(xlabel="Seconds to fit the reducer", ylabel="F1")
        log_scale(axes, "x")
