"""Scores that papers published, beside ours. The cells carry them, from the key `published`."""

import textwrap
from functools import partial
from typing import Any

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.view import View, by
from replication.analysis.inference.statistics import TIE
from replication.analysis.scoring.metrics import METRICS
from replication.report.document import Block, Figure, Section, Table
from replication.report.plots import draw_dots, panels
from replication.report.styles import REFERENCE, styles
from replication.report.wording import signed
from replication.wording import counted

_STATED = ["source", "method", "metric", "score", "tolerance", "remark"]
_OUTCOMES = {True: "within the tolerance", False: "beyond it"}


def section(view: View) -> Section | None:
    stated = [{"cell": key, **cell.published} for key, cell in view.tables.cells.items() if cell.published]
    if not stated:
        return None
    cells = pd.DataFrame(stated).reindex(columns=["cell", *_STATED]).fillna("").add_prefix("their_")
    cells = view.cells.merge(cells, left_on="cell", right_on="their_cell").sort_values("their_source", kind="stable")
    rows, remarks, within, dots = [], [], [], []
    shares_a_remark = cells.groupby("their_source")["their_remark"].nunique() == 1
    for *values, own in by(cells, *(f"their_{key}" for key in _STATED), "condition", "method", "dim", "model"):
        source, method, name, score, tolerance, remark = values[: len(_STATED)]
        first = own.iloc[0]
        corpus, method = names.shown("dataset", first["dataset"]), method or f"{first['method']}, {first['model']}"
        if name not in METRICS or name not in own or own[name].isna().any():
            rows.append((source, corpus, method, name, f"{score:g}", "", "", "not measured"))
            within.append(False)
            continue
        metric, ours = METRICS[name], own[name].mean()
        spread = f" ({metric.spell(own[name].min())} to {metric.spell(own[name].max())})" if len(own) > 1 else ""
        scale, digits = (100, 2) if metric.in_percent else (1, 3)
        within.append(abs(ours - score) <= tolerance + TIE)
        outcome = f"{'within' if within[-1] else 'beyond'} {scale * tolerance:g}"
        scores = metric.spell(score), metric.spell(ours) + spread, signed(scale * (ours - score), digits)
        rows.append((source, corpus, method, metric.label, *scores, outcome))
        name = f"{corpus}: {method} ({source})"
        dots.append(
            {
                "score": name,
                "method": _OUTCOMES[within[-1]],
                "points": 100 * (ours - score),
                "tolerance": 100 * tolerance,
            }
        )
        if remark:
            subject = source if shares_a_remark[source] else f"{source}, {corpus}, {method}"
            remarks.append(f"{subject}: {remark}")
    table = pd.DataFrame(
        rows, columns=["source", "corpus", "method", "metric", "published", "ours", "difference", "outcome"]
    )
    caption = (
        "Our score is the mean over folds and seeds, with the range over seeds in brackets. The difference is ours "
        "minus the published score, in points for a percentage. The outcome says whether it is within the tolerance "
        "set for that score."
    )
    blocks: list[Block] = [Table("published", caption, table), *dict.fromkeys(remarks)]
    if dots:
        caption = "Our score minus the published one, in points. The grey bar is the tolerance that was set for it."
        blocks.insert(0, Figure("published_differences", caption, pd.DataFrame(dots), _draw))
    missed = table[[not is_within for is_within in within]]
    findings = [
        f"Our result is within the tolerance for {len(table) - len(missed)} of "
        f"{counted(len(table), 'published score')}."
    ]
    if len(missed):
        listed = [f"{row.method} on {row.corpus} ({row.source}: {_miss(row)})" for row in missed.itertuples()]
        findings.append(f"Not replicated: {names.enumerated(listed, 4)}.")
    return Section("Published scores", blocks, findings, "Other papers' scores, rerun")


def _miss(row: Any) -> str:
    unit = " percentage points" if row.published.endswith("%") else ""
    return f"ours differs by {row.difference}{unit}" if row.difference else row.outcome


def _draw(canvas: Any, data: pd.DataFrame) -> None:
    data = data.assign(score=data["score"].map(partial(textwrap.fill, width=int(8 * canvas.get_figwidth()))))
    for axes, rows in panels(canvas, data.drop_duplicates("score"), (), height=0.8 + 0.28 * len(data)):
        axes.hlines(range(len(rows)), -rows["tolerance"], rows["tolerance"], "#dddddd", linewidth=5, zorder=0)
        axes.axvline(0, **REFERENCE)
        draw_dots(axes, rows, "score", "points", styles(rows["method"]))
        axes.set_xlabel("Ours minus published, in points")
