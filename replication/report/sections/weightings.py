"""F1 under each term weighting."""

from functools import partial
from typing import Any

import pandas as pd

from replication.analysis.compare.view import View
from replication.analysis.tables.keys import Key
from replication.report.choices import by_weighting
from replication.report.document import Figure, Section
from replication.report.plots import draw_dots, panels
from replication.report.styles import grey_remark, leaders, styles


def section(view: View) -> Section | None:
    if (scores := by_weighting(view)).empty:
        return None
    data = scores.assign(weighting=scores["preprocessing"])[["split", "dim", "weighting", "method", "f1"]]
    first = leaders(view)
    caption = "F1 under each term weighting, averaged over folds and classifiers." + grey_remark(data["method"], first)
    return Section("Term weights", [Figure("weightings", caption, data, partial(_draw, first=first))])


def _draw(canvas: Any, data: pd.DataFrame, first: list[Key]) -> None:
    look = styles(data["method"], first)
    height = 0.8 + 0.24 * data["weighting"].nunique()
    for axes, rows in panels(canvas, data.assign(k="k = " + data["dim"].astype(str)), ("split", "k"), 2, height):
        draw_dots(axes, rows, "weighting", "f1", look)
        axes.set_xlabel("F1")
