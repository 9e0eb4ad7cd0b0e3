"""Every method against the baseline."""

import pandas as pd

from replication.analysis.compare.against_baseline import Differences, against_baseline, as_table
from replication.analysis.compare.view import View, by
from replication.analysis.inference.statistics import ALPHA
from replication.analysis.scoring.metrics import Metric
from replication.report.document import P_VALUE, Section, Table
from replication.report.styles import leaders
from replication.report.wording import say

_MOST_ROWS = 40


def section(view: View, metric: Metric | None = None) -> Section | None:
    metric = metric or view.main_metric
    found = against_baseline(view, metric)
    if not found:
        return None
    order = {label: place for place, label in enumerate(leaders(view))}

    def users_first(table: pd.DataFrame) -> pd.DataFrame:
        return table.sort_values("reducer", key=lambda methods: methods.map(str).map(order), kind="stable")

    cells = view.cells[view.cells["method"] == found[0].baseline]
    baseline = f"the {found[0].baseline} vectors" if cells["is_unreduced"].all() else found[0].baseline
    facts = {"metric": metric, "baseline": baseline, "has_dim": cells["dim"].any()}
    section = Section(f"Against {baseline}", [])
    tallies = [users_first(_tally(leads, metric)) for leads in found if leads.table["p"].notna().any()]
    if tallies:
        section.findings = [say("baseline.finding", rows=tally.to_dict("records"), **facts) for tally in tallies]
        section.blocks.append(Table("against_baseline_summary", say("baseline.summary", **facts), pd.concat(tallies)))
    table = users_first(as_table(found, metric)).rename(columns={metric.name: metric.label, "p": "p (Holm)"})
    methods = dict.fromkeys(leads.method for leads in found)
    caption = say("baseline.table", table=table, methods=methods, **facts)
    shown = len(table) if len(table) <= _MOST_ROWS else 0  # of a long table, the summary is enough
    section.blocks.append(Table("against_baseline", caption, table, {"p (Holm)": P_VALUE}, rows_in_page=shown))
    return section


def _tally(leads: Differences, metric: Metric) -> pd.DataFrame:
    rows = []
    for method, comparisons in by(leads.table.dropna(subset="p"), "method"):
        clear = metric.direction * comparisons["difference"][comparisons["p"] < ALPHA]
        counts = int((clear > 0).sum()), len(comparisons) - len(clear), int((clear < 0).sum())
        rows.append((leads.split, method, *counts, comparisons["difference"].mean()))
    return pd.DataFrame(rows, columns=["corpus", "reducer", "better", "unclear", "worse", "mean difference"])
