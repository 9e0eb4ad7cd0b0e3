"""The parameter values that tuning chose."""

import pandas as pd

from replication.analysis.compare.view import View, by
from replication.analysis.scoring.scorers import is_scored
from replication.report.document import Section, Table


def section(view: View) -> Section | None:
    if view.tables.tuning.empty:
        return None
    tuning = view.tables.tuning[is_scored(view.tables.tuning["fold"])]
    keys = ["condition", "method", "dim", "model"]
    choices = view.cells[["cell", *keys]].merge(tuning, on="cell")
    rows = []
    for *setting, own in by(choices, *keys, "parameter"):
        counts = own["value"].value_counts()
        rows.append((*setting, ", ".join(f"{value} ({count})" for value, count in counts.items())))
    if not rows:
        return None
    table = pd.DataFrame(rows, columns=["corpus", "reducer", "dim", "classifier", "parameter", "chosen (folds)"])
    caption = (
        "The values that tuning chose, using only the training documents. In brackets is the number of folds that "
        "chose each value. tuning.csv lists them by fold."
    )
    return Section("Tuned parameters", [Table("tuned", caption, table)])
