"""The paper's Figure 3: its reducers' accuracy against dimensions, averaged over its classifiers."""

from dataclasses import replace

import pandas as pd

from replication.analysis.compare.averages import over_dims
from replication.analysis.compare.view import View, by
from replication.analysis.scoring.metrics import METRICS
from replication.analysis.tables.keys import with_labels
from replication.papers.karami.evidence import Evidence, paper_rows
from replication.report.document import Block, Figure, Section
from replication.report.sections.curves import curves_figure, what_is_averaged


def with_figure3(view: View, curves: Section) -> Section:
    """It takes the place of the general figure if that shows the same, and otherwise stands before it."""
    accuracy = METRICS["accuracy"]
    complete = [paper_rows(own) for _, own in by(view.rows, "condition") if Evidence.of(own)]
    if not complete or view.metric not in (None, accuracy):
        return curves
    rows = over_dims(pd.concat(complete))
    figure = curves_figure(view, rows, accuracy)
    assert figure is not None
    figure = replace(figure, name="figure3", caption=f"Our version of the paper's Figure 3. {figure.caption}")
    figures: list[Block] = [figure]
    halves = [half for _, half in by(figure.data, "condition")]
    if len(halves) == 2:  # as the paper prints them
        for letter, half in zip("ab", halves, strict=True):
            figures.append(replace(figure, name=f"figure3{letter}", data=half, in_page=False))
    for place, block in enumerate(curves.blocks):
        if isinstance(block, Figure) and block.name == accuracy.name and _same_points(block.data, figure.data):
            return replace(curves, blocks=[*curves.blocks[:place], *figures, *curves.blocks[place + 1 :]])
    figures[0] = replace(figure, caption=f"{figure.caption} {what_is_averaged(rows, accuracy)}")
    return replace(curves, blocks=[*figures, *curves.blocks])


def _same_points(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    columns = ["condition", "method", "dim", "accuracy"]
    return with_labels(one[columns]).to_numpy().tolist() == with_labels(other[columns]).to_numpy().tolist()
