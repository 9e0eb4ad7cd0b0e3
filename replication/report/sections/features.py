"""Reducers whose features are not what was asked for: more or fewer than dim, or dependent on the batch."""

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.view import View, by
from replication.report.document import Section, Table


def warnings(view: View) -> Section:
    found, cells = Section("Warnings about features", []), view.settings
    if len(wide := cells[cells["dim"] > cells["requested_dim"]].drop_duplicates("method")):
        listed = [f"{row.method} ({row.dim:,} at dim={row.requested_dim})" for row in wide.itertuples()]
        found.findings.append(
            f"Warning: {names.enumerated(listed, 4)} returned more features than dim asked for. Such a result is "
            "ranked and compared at its actual number of features."
        )
    if dependent := view.cells["method"][view.cells["depends_on_batch"]].unique().tolist():
        found.findings.append(
            f"Warning: with {names.enumerated(dependent, 4)}, a document's features depend on which other documents "
            "are transformed with it, so the scores may not hold for documents that come one at a time."
        )
    return found


def section(view: View) -> Section | None:
    cells = view.settings
    cells = cells[(cells["dim"] > 0) & (cells["width"] != cells["requested_dim"])]
    rows = []
    for condition, method, own in by(cells, "condition", "method"):
        widths = own.groupby("requested_dim")["width"].max().astype(int)
        rows.append((condition, method, ", ".join(map(str, widths.index)), ", ".join(map(str, widths))))
    if not rows:
        return None
    caption = (
        "These reducers returned more or fewer features than dim asked for. The count is the largest over folds and "
        "seeds. A reducer with fewer features is compared at its dim. One with more is compared at its actual number "
        "of features, and if several dims gave the same number, only the largest dim is used."
    )
    table = pd.DataFrame(rows, columns=["corpus", "reducer", "dim", "features"])
    return Section("Actual numbers of features", [Table("widths", caption, table)])
