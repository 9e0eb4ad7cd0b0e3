"""Where the documents of each class lie, after the best reduction."""

from typing import Any

import pandas as pd

from replication.analysis.maps import best_maps
from replication.analysis.view import View, by
from replication.experiment.diagnostics import MOST_DOCUMENTS
from replication.report.document import Figure, Section
from replication.report.plots import panels
from replication.report.styles import MOST_PICKED, class_styles

TITLE = "A map of the documents"
_LONGEST_NAME = 40


def section(view: View) -> Section | None:
    points = best_maps(view).merge(view.cells[["cell", "ground", "method", "dim"]], on="cell")
    if points.empty:
        return None
    points["panel"] = points["ground"] + ": " + points["method"] + " at " + points["dim"].astype(str)
    caption = (
        f"Up to {MOST_DOCUMENTS:,} documents on the first two principal axes of the best reduction's features, from "
        "its first fit; with three or more features, of rows scaled to unit length. If it uses labels, only held-out "
        "documents are shown. Classes that overlap here may still be apart on other axes."
    )
    if points["class"].nunique() > MOST_PICKED:
        caption += f" The {MOST_PICKED} largest classes are coloured."
    data = points[["panel", "class", "x", "y", "variance_x", "variance_y"]]
    return Section(TITLE, [Figure("map", caption, data, _draw)])


def _draw(canvas: Any, data: pd.DataFrame) -> None:
    largest_first = data["class"].value_counts(sort=False).sort_values(ascending=False, kind="stable").index.tolist()
    looks = class_styles(largest_first)
    for axes, panel in panels(canvas, data, ("panel",), 2, 3.8):
        size = 3.5 if len(panel) > 200 else 5
        for name, own in sorted(by(panel, "class"), key=lambda group: largest_first.index(group[0])):
            look = looks[name] | {"gid": looks[name]["gid"][:_LONGEST_NAME]}
            axes.plot(own["x"], own["y"], **look, markersize=size, markeredgewidth=0, alpha=0.8)
        first, second = panel[["variance_x", "variance_y"]].iloc[0]
        axes.set(xlabel=f"First axis ({first:.0%} of the variance)", ylabel=f"Second axis ({second:.0%})")
        axes.set(xticks=[], yticks=[])
