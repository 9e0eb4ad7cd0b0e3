"""The paper's Figure 3: its reducers' accuracy against dimensions, averaged over its classifiers."""

from dataclasses import replace

import pandas as pd

from replication.analysis.compare.averages import over_dims
from replication.analysis.compare.view import View, by
from replication.analysis.scoring.metrics import METRICS
from replication.papers.karami.evidence import Evidence, paper_rows
from replication.report.document import Block
from replication.report.sections.curves import curves_figure, what_is_averaged


def figures(view: View) -> list[Block]:
    """For a view in which some condition has the paper's whole grid."""
    accuracy = METRICS["accuracy"]
    rows = over_dims(pd.concat([paper_rows(own) for _, own in by(view.rows, "condition") if Evidence.of(own)]))
    figure = curves_figure(view, rows, accuracy)
    assert figure is not None
    caption = f"Our version of the paper's Figure 3. {figure.caption} {what_is_averaged(rows, accuracy)}"
    found: list[Block] = [replace(figure, name="figure3", caption=caption)]
    halves = [half for _, half in by(figure.data, "corpus")]
    if len(halves) == 2:  # as the paper prints them
        for letter, half in zip("ab", halves, strict=True):
            found.append(replace(figure, name=f"figure3{letter}", data=half, in_page=False))
    return found
