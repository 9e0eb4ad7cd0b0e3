"""Every method against the baseline."""

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.against_baseline import Differences, against_baseline, as_table
from replication.analysis.compare.view import View, by
from replication.analysis.inference.statistics import ALPHA
from replication.analysis.scoring.metrics import Metric
from replication.report.document import P_VALUE, Block, Section, Table
from replication.report.styles import leaders


def section(view: View, metric: Metric) -> Section | None:
    if not (found := against_baseline(view, metric)):
        return None
    label, order = found[0].baseline, {method: place for place, method in enumerate(leaders(view))}
    table = as_table(found, metric)
    tested = [leads for leads in found if leads.table["p"].notna().any()]
    tallies = [_tally(leads, metric).sort_values("reducer", key=lambda own: own.map(order)) for leads in tested]
    blocks: list[Block] = []
    if tallies:
        caption = (
            f"In how many comparisons a reducer is clearly better or worse than {label} in {metric.label}, "
            "after Holm's correction. Unclear does not mean equal."
        )
        blocks.append(Table("against_baseline_summary", caption, pd.concat(tallies)))
    caption = (
        f"{metric.label[0].upper()}{metric.label[1:]} less that of {label}, at equal dim and classifier. Low and high "
        "bound a pointwise 95% interval, and Holm's correction runs over a corpus's comparisons. "
        + " ".join(dict.fromkeys(leads.method for leads in found))
    )
    if (table["dim"] == 0).any():
        caption += f" A method without a dim meets {label} at its largest."
    # The user's own method first, since a page shows only the first rows.
    table = table.sort_values("reducer", key=lambda own: own.map(order), kind="stable")
    table = table.rename(columns={metric.name: metric.label, "p": "p (Holm)"})
    blocks.append(Table("against_baseline", caption, table, {"p (Holm)": P_VALUE}, rows_in_page=20))
    findings = [_finding(leads, tally, metric) for leads, tally in zip(tested, tallies, strict=True)]
    return Section(f"Against {label}", blocks, findings)


def _tally(leads: Differences, metric: Metric) -> pd.DataFrame:
    rows = []
    for method, own in by(leads.table.dropna(subset="p"), "method"):
        clear = metric.direction * own["difference"][own["p"] < ALPHA]
        counts = int((clear > 0).sum()), len(own) - len(clear), int((clear < 0).sum())
        rows.append((leads.split, method, *counts, own["difference"].mean()))
    return pd.DataFrame(rows, columns=["corpus", "reducer", "better", "unclear", "worse", "mean difference"])


def _finding(leads: Differences, tally: pd.DataFrame, metric: Metric) -> str:
    total = tally["better"] + tally["unclear"] + tally["worse"]

    def those(column: str) -> str:
        counted = [
            f"{name} in {n} of {of}" for name, n, of in zip(tally["reducer"], tally[column], total, strict=True) if n
        ]
        counted[:1] = [f"{first} comparison{'' if first.endswith(' of 1') else 's'}" for first in counted[:1]]
        return names.enumerated(counted, 3) or "none"

    if not tally[["better", "worse"]].to_numpy().any():
        return f"{leads.split}: at equal dim, no reducer clearly differs from {leads.baseline} in {metric.label}."
    return (
        f"{leads.split}: in {metric.label} at equal dim, {leads.baseline} is clearly beaten by {those('better')}, "
        f"and clearly beats {those('worse')}."
    )
