"""F1 under each term weighting."""

from functools import partial
from typing import Any

import pandas as pd

from replication.analysis.compare.averages import mean_over_models
from replication.analysis.compare.view import View, by
from replication.report.document import Figure, Section
from replication.report.plots import draw_dots, panels
from replication.report.styles import grey_remark, leaders, styles
from replication.report.wording import say


def section(view: View) -> Section | None:
    """For the methods that ran under the most weightings, if that is several."""
    rows = view.rows[(view.rows["task"] == "classify") & ~view.rows["reads_text"]]
    if rows["weighting"].nunique() < 2:
        return None
    frames = []
    for split, preprocessing, weighting, of_condition in by(rows, "split", "preprocessing", "weighting"):
        means = mean_over_models(of_condition, "f1").groupby(["method", "dim"], sort=False)["f1"].mean().reset_index()
        frames.append(means.assign(corpus=split, weighting=preprocessing, file=weighting))
    scores = pd.concat(frames, ignore_index=True)
    tried = scores.groupby(["corpus", "method", "dim"])["file"].transform("nunique")
    scores = scores[(tried > 1) & (tried == tried.groupby(scores["corpus"]).transform("max"))]
    if scores.empty:
        return None
    data, first = scores[["corpus", "dim", "weighting", "method", "f1"]], leaders(view)
    label = view.labelled(view.scorer.main).label
    caption = say("reducers.weightings", label=label) + grey_remark(data["method"], first)
    return Section("Term weights", [Figure("weightings", caption, data, partial(_draw, first=first, label=label))])


def _draw(canvas: Any, data: pd.DataFrame, first: list[str], label: str) -> None:
    look = styles(data["method"], first)
    height = 0.8 + 0.24 * data["weighting"].nunique()
    for axes, rows in panels(canvas, data.assign(k="k = " + data["dim"].astype(str)), ("corpus", "k"), 2, height):
        draw_dots(axes, rows, "weighting", "f1", look)
        axes.set_xlabel(label)
