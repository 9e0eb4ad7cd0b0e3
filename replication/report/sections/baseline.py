"""Every method against the baseline."""

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.against_baseline import Differences, against_baseline, as_table
from replication.analysis.compare.view import View, by
from replication.analysis.inference.statistics import ALPHA
from replication.analysis.scoring.metrics import Metric
from replication.report.document import P_VALUE, Block, Section, Table
from replication.report.styles import leaders
from replication.wording import counted

_MOST_ROWS = 40
_AT_EQUAL_DIM = " at the same number of dimensions"


def section(view: View, metric: Metric) -> Section | None:
    if not (found := against_baseline(view, metric)):
        return None
    label: object = found[0].baseline
    order = {method: place for place, method in enumerate(leaders(view))}
    table, title = as_table(found, metric), f"Against {label}"
    has_dim = bool(view.cells["dim"][view.cells["method"] == label].any())
    if view.cells["is_unreduced"][view.cells["method"] == label].all():
        label, title = f"the {label} vectors", f"Against the {label} vectors"
    tested = [leads for leads in found if leads.table["p"].notna().any()]
    tallies = [_tally(leads, metric).sort_values("reducer", key=lambda own: own.map(order)) for leads in tested]
    blocks: list[Block] = []
    if tallies:
        caption = (
            f"The number of comparisons in which each reducer's {metric.label} is significantly better or worse than "
            f"that of {label}, after Holm's correction. The rest are unclear, which does not mean equal."
        )
        blocks.append(Table("against_baseline_summary", caption, pd.concat(tallies)))
    alike = [
        *(["at the same dim"] if has_dim else []),
        *(["with the same classifier"] if "classifier" in table else []),
    ]
    caption = (
        f"Each reducer's {metric.label} minus that of {label} (the baseline){', ' * bool(alike)}{' and '.join(alike)}. "
        "Low and high give a pointwise 95% interval. The p-values have Holm's correction for all "
        "comparisons on a corpus. " + " ".join(dict.fromkeys(leads.method for leads in found))
    )
    if has_dim and (table["dim"] == 0).any():
        caption += f" Unreduced features and other methods without a dim are compared with the largest {label}."
    # The user's own method first. Of a long table, the page shows only the summary.
    table = table.sort_values("reducer", key=lambda own: own.map(order), kind="stable")
    table = table.rename(columns={metric.name: metric.label, "p": "p (Holm)"})
    shown = len(table) if len(table) <= _MOST_ROWS else 0
    blocks.append(Table("against_baseline", caption, table, {"p (Holm)": P_VALUE}, rows_in_page=shown))
    findings = [
        _finding(leads, tally, metric, f"{label}{_AT_EQUAL_DIM * has_dim}")
        for leads, tally in zip(tested, tallies, strict=True)
    ]
    return Section(title, blocks, findings)


def _tally(leads: Differences, metric: Metric) -> pd.DataFrame:
    rows = []
    for method, own in by(leads.table.dropna(subset="p"), "method"):
        clear = metric.direction * own["difference"][own["p"] < ALPHA]
        counts = int((clear > 0).sum()), len(own) - len(clear), int((clear < 0).sum())
        rows.append((leads.split, method, *counts, own["difference"].mean()))
    return pd.DataFrame(rows, columns=["corpus", "reducer", "better", "unclear", "worse", "mean difference"])


def _finding(leads: Differences, tally: pd.DataFrame, metric: Metric, baseline: str) -> str:
    total = tally["better"] + tally["unclear"] + tally["worse"]

    def those(column: str) -> str:
        counts = zip(tally["reducer"], tally[column], total, strict=True)
        listed = [f"{name} ({n} of {counted(of, 'comparison')})" for name, n, of in counts if n]
        return f"Significantly {column}: {names.enumerated(listed, 3) or 'none'}."

    compared = f"{leads.split}: each reducer's {metric.label} was compared with that of {baseline}."
    if not tally[["better", "worse"]].to_numpy().any():
        return f"{compared} No difference is significant."
    return f"{compared} {those('better')} {those('worse')}"
