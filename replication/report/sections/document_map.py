"""Where the documents of each class lie, after the best reduction."""

from typing import Any

import pandas as pd

from replication.analysis.compare.rankings import rankings
from replication.analysis.compare.view import View, by
from replication.experiment.diagnostics import MOST_DOCUMENTS
from replication.report.document import Figure, Section
from replication.report.plots import panels
from replication.report.styles import MOST_PICKED, class_styles
from replication.report.wording import say
from replication.wording import counted

TITLE = "A map of the documents"
_LONGEST_NAME = 40


def section(view: View) -> Section | None:
    points = best_maps(view).merge(view.cells[["cell", "split", "method", "dim"]], on="cell")
    if points.empty:
        return None
    points["panel"] = [
        f"{split}: {method} at {counted(dim, 'dimension')}"
        for split, method, dim in points[["split", "method", "dim"]].to_numpy()
    ]
    caption = say("reducers.map", most=MOST_DOCUMENTS, classes=points["class"].nunique(), coloured=MOST_PICKED)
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


def best_maps(view: View) -> pd.DataFrame:
    """A row per document, for the best reduction on each of the user's own corpora, or on a study's only corpus."""
    tables = view.tables
    if tables.records is None:
        return tables.map
    wanted = {key for key, cell in tables.cells.items() if cell.dataset.is_users_corpus and cell.dim}
    if view.cells["split"].nunique() == 1:
        wanted = {key for key, cell in tables.cells.items() if cell.dim}
    frames = []
    tasks = view.by_task().values() if wanted else ()
    for ranking in (found for own in tasks for found in rankings(own, own.main_metric, intervals=False)):
        for cell in ranking.table["cell"][ranking.table["cell"].isin(wanted)][:1]:
            if found := tables.records.map(cell):
                classes = pd.Index(tables.about.corpora[tables.cells[cell].corpus].classes)
                x, y = found.positions.astype(float).round(4).T
                shares = {"variance_x": found.variance[0].round(4), "variance_y": found.variance[1].round(4)}
                frames.append(pd.DataFrame({"cell": cell, "class": classes[found.truth], "x": x, "y": y, **shares}))
    return pd.concat(frames, ignore_index=True) if frames else tables.map
