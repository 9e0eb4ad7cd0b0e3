"""Which weighting and which reducer to choose, for a study that tried many."""

from typing import Any

import pandas as pd

from replication.analysis import names
from replication.analysis.averages import averaged_models, mean_over_models, over_dims
from replication.analysis.view import View, by
from replication.report.document import Block, Figure, Section
from replication.report.plots import REFERENCE, draw_dots, log_scale, panels, styles
from replication.report.sections.reducers import shared_fits_remark

_MANY_METHODS = 5
_NEARLY_AS_GOOD = 0.03
_TRAITS = ["shipped_reducer", "uses_labels", "is_fuzzy"]


def weightings(view: View) -> Section | None:
    if (data := _by_weighting(view)).empty:
        return None
    caption = "F1 under each term weighting, averaged over folds and classifiers."
    return Section("Term weights", [Figure("weightings", caption, data, _draw_weightings)])


def advice(view: View) -> Section | None:
    if len(view.validation):  # advice read off a test set would be a choice made on it
        return None
    scores = _scores(view, over_dims(view.main(view.rows)))
    scores = scores[scores.groupby("context")["method"].transform("nunique") >= _MANY_METHODS]
    if scores.empty or "seconds" not in scores:
        return None
    caption = (
        "F1 against the CPU time of one fit of the reducer. "
        "A reducer's points are its dims; the largest marker is the largest dim."
    )
    caption += shared_fits_remark(view)
    blocks: list[Block] = [Figure("f1_against_time", caption, scores.drop(columns=_TRAITS), _draw_trade_off)]
    blocks.append("This advice is read off mean F1. The ranking above says which differences are beyond noise.")
    for context, own in by(scores, "context"):
        models = names.enumerated(averaged_models(view.rows[view.rows["context"] == context]))
        blocks.append(f"{context} (F1 averaged over {models}). {' '.join(_advise(own))}")
    for ground, own in by(_by_weighting(view), "ground"):
        best = [
            f"{rows.loc[rows['f1'].idxmax(), 'weighting']} for {method} ({rows['f1'].max():.2f}; "
            f"the worst gives {rows['f1'].min():.2f})"
            for method, _, rows in by(own, "method", "dim")
        ]
        blocks.append(f"{ground}: the best weighting is {names.enumerated(best)}.")
    return Section("Advice", blocks)


def _advise(scores: pd.DataFrame) -> list[str]:
    def described(row: pd.Series) -> str:
        return f"{row['method']} at {row['dim']} dims (F1 {row['f1']:.2f}, {row['seconds']:.2g} s to fit)"

    def best(rows: pd.DataFrame) -> pd.Series:
        return rows.loc[rows["f1"].idxmax()]

    reduced = scores[scores["dim"] > 0]
    top = best(reduced)
    advice = [f"The best reduction is {described(top)}."]
    if len(unreduced := scores[scores["shipped_reducer"] == "none"]):
        whole = unreduced["f1"].max()
        choice = "reduce only if you need few features" if whole > top["f1"] else "reducing costs nothing here"
        advice.append(f"The unreduced matrix has F1 {whole:.2f}, so {choice}.")
    # A method of which it is not known (NaN) is not offered as one that needs no labels.
    unsupervised = reduced[reduced["uses_labels"] == 0]
    if top["uses_labels"] != 0 and len(unsupervised):
        advice.append(f"If the reducer may not see labels, use {described(best(unsupervised))}.")
    smallest = reduced[reduced["dim"] == reduced["dim"].min()]
    if top["dim"] > reduced["dim"].min():
        advice.append(f"For the fewest features, use {described(best(smallest))}.")
    near = reduced[reduced["f1"] >= top["f1"] - _NEARLY_AS_GOOD]
    if (quickest := near.loc[near["seconds"].idxmin()])["method"] != top["method"]:
        advice.append(f"If time matters, {described(quickest)} is within {_NEARLY_AS_GOOD} of the best.")
    if len(fuzzy := reduced[reduced["is_fuzzy"]]):
        advice.append(f"The best fuzzy reducer is {described(best(fuzzy))}.")
    ceilings = reduced.groupby("method", sort=False)["f1"].max()
    if poor := ceilings.index[ceilings < 0.6 * top["f1"]].tolist():
        advice.append(f"Avoid {names.enumerated(poor)}: below 60% of the best F1 at every dim.")
    return advice


def _scores(view: View, rows: pd.DataFrame) -> pd.DataFrame:
    """Mean F1 and fitting time, per context, method and dim."""
    keys = ["context", "method", "dim"]
    means = pd.concat([mean_over_models(own, "f1").assign(context=context) for context, own in by(rows, "context")])
    scores = means.groupby(keys, sort=False)["f1"].mean().to_frame()
    cells = view.cells.groupby(keys)
    if "reduce_seconds" in view.cells:
        scores["seconds"] = cells["reduce_seconds"].median()
    described = ["ground", "weighting", "preparation", "reducer", *_TRAITS]
    return scores.join(cells[described].first()).reset_index()


def _by_weighting(view: View) -> pd.DataFrame:
    scores = _scores(view, view.main(view.rows))
    scores = scores[~scores["method"].isin(view.cells["method"][view.cells["reads_text"]])]
    tried = scores.groupby(["ground", "method", "dim"])["weighting"].transform("nunique")
    scores = scores[(tried > 1) & (tried == tried.groupby(scores["ground"]).transform("max"))]
    return scores.assign(weighting=scores["preparation"])[["ground", "dim", "weighting", "method", "f1"]]


def _draw_weightings(canvas: Any, data: pd.DataFrame) -> None:
    look = styles(data["method"])
    height = 0.8 + 0.24 * data["weighting"].nunique()
    for axes, rows in panels(canvas, data.assign(k="k = " + data["dim"].astype(str)), ("ground", "k"), 2, height):
        draw_dots(axes, rows, "weighting", "f1", look)
        axes.set_xlabel("F1")


def _draw_trade_off(canvas: Any, data: pd.DataFrame) -> None:
    look = styles(data["method"])
    for axes, rows in panels(canvas, data, ("context",), 2, 3.1):
        for method, curve in by(rows.sort_values("dim", kind="stable"), "method"):
            if (curve["dim"] == 0).all():
                axes.axhline(curve["f1"].iloc[0], **REFERENCE, gid=method)
                continue
            seconds, style = curve["seconds"].clip(lower=1e-3), look[method]
            axes.plot(seconds, curve["f1"], **style, linewidth=0.5, markersize=3.5, gid=method)
            axes.plot(seconds.iloc[-1], curve["f1"].iloc[-1], **style, markersize=6.5)
        axes.set(xlabel="Seconds to fit the reducer", ylabel="F1")
        log_scale(axes, "x")
