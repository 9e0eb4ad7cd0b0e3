"""What one score hides: precision against recall, each class on its own, and which classes are confused."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from replication.analysis.compare.rankings import SETTING, one_per_setting, rankings
from replication.analysis.compare.view import View, by
from replication.analysis.scoring.classification import RECALL_COLUMNS, RECALLS
from replication.analysis.scoring.metrics import METRICS
from replication.io.text import visible
from replication.report.document import Block, Figure, Section, Table
from replication.report.plots import panels
from replication.report.sections.settings import setting_name
from replication.report.styles import leaders, picked, styles
from replication.report.wording import say

_SHOWN = ("f1", "macro_f1", "roc_auc", "average_precision")
_COUNTS = {"tp": "true positive", "fn": "false negative", "fp": "false positive", "tn": "true negative"}
_POOR_F1, _GOOD_AUC = 0.1, 0.8
_MOST_PANELS, _MOST_CLASSES_SHOWN = 12, 30


def section(view: View) -> Section | None:
    if view.cells["task"].iloc[0] != "classify":
        return None
    cells = one_per_setting(view.cells.assign(fold=""))
    cells = cells.reindex(columns=list(dict.fromkeys([*cells, *_SHOWN, *_COUNTS])))
    bests, tables = [], list[Block]()
    for number, ranking in enumerate(rankings(view, view.main_metric, intervals=False), 1):
        firsts = ranking.table.drop_duplicates("method")
        firsts = firsts[SETTING].assign(setting=[setting_name(row, ranking.table) for _, row in firsts.iterrows()])
        bests.append(firsts.merge(cells[cells["split"] == ranking.split], on=SETTING))
        tables += _of_best(view, bests[-1][bests[-1]["method"] == firsts["method"].iloc[0]], number)
    blocks = [*_threshold_remark(cells), *(_orderings(view, pd.concat(bests)) if bests else []), *tables]
    return Section("Classes and thresholds", blocks) if blocks else None


def _threshold_remark(cells: pd.DataFrame) -> list[Block]:
    means = cells.groupby(["split", *SETTING], sort=False)[["f1", "roc_auc"]].mean().reset_index()
    odd = means[(means["f1"] < _POOR_F1) & (means["roc_auc"] > _GOOD_AUC)]
    if odd.empty:
        return []
    return [say("classes.threshold", count=len(odd), row=odd.loc[odd["roc_auc"].idxmax()], f1=_POOR_F1, auc=_GOOD_AUC)]


def _orderings(view: View, bests: pd.DataFrame) -> Iterator[Block]:
    """For each reducer's best setting."""
    keys, first = ["split", "method", "setting"], leaders(view)
    curves = bests[["cell", *keys]].merge(view.tables.precision_recall, on="cell")
    if 0 < curves["split"].nunique() <= _MOST_PANELS:
        labels = curves["method"].map(str).map(visible)
        curves = curves[labels.isin(picked(labels, first))]
        means = curves.groupby(keys, sort=False)[RECALL_COLUMNS].mean().rename_axis(["corpus", *keys[1:]])
        data = means.set_axis(pd.Index(RECALLS, name="recall"), axis=1).stack().rename("precision").reset_index()
        yield Figure("precision_recall", say("classes.figure"), data, partial(_draw, first=first))
    shown = [name for name in (*_SHOWN, *_COUNTS) if name != "f1" or bests["tp"].notna().any()]
    table = bests.groupby(keys, sort=False)[shown].mean().droplevel("method").dropna(axis=1, how="all").reset_index()
    headings = {"split": "corpus"} | {name: METRICS[name].label for name in _SHOWN} | _COUNTS
    formats = dict.fromkeys(_COUNTS.values(), ",.0f")
    yield Table("orderings", say("classes.orderings"), table.rename(columns=headings), formats)


def _of_best(view: View, cells: pd.DataFrame, number: int) -> Iterator[Table]:
    """The counts are pooled over the setting's folds, and averaged over its seeds."""
    matrix = _confusion(view, cells) / len(cells)
    if matrix.empty:
        return
    facts = {"corpus": cells["split"].iloc[0], "setting": cells["setting"].iloc[0]}
    true, said = matrix.sum(axis=1), matrix.sum(axis=0)
    hits = pd.Series(matrix.to_numpy().diagonal(), matrix.index)
    scores = {"precision": hits / said, "recall": hits / true, "F1": 2 * hits / (true + said)}
    table = pd.DataFrame({"documents": true, **scores}).fillna(0)[true > 0].rename_axis("class").reset_index()
    table = table.sort_values("F1", kind="stable")
    yield Table(f"classes_{number}", say("classes.table", **facts), table, {"documents": ",.0f"}, rows_in_page=25)
    if len(matrix) > 2:
        errors = matrix.stack().rename("count").reset_index()
        errors["share of the true class"] = errors["count"] / errors["true"].map(true)
        errors = errors[(errors["true"] != errors["predicted"]) & (errors["count"] > 0)]
        errors = errors.sort_values("count", ascending=False, kind="stable")
        formats = {"count": ",.4g", "share of the true class": ".1%"}
        yield Table(f"commonest_confusions_{number}", say("classes.errors", **facts), errors, formats, 10)
    if 2 < len(matrix) <= _MOST_CLASSES_SHOWN:
        table = matrix.add_prefix("as ").rename_axis(columns=None).reset_index()
        yield Table(f"confusion_{number}", say("classes.matrix", **facts), table, dict.fromkeys(table, ",.4g"))


def _confusion(view: View, cells: pd.DataFrame) -> pd.DataFrame:
    counts = view.tables.confusion[view.tables.confusion["cell"].isin(cells["cell"])]
    if counts.empty and len(cells) and cells["tp"].notna().all():
        cell = view.tables.cells.get(cells["cell"].iloc[0])
        facts = view.tables.about.corpora.get(cell.corpus) if cell else None
        no, yes = facts.classes if facts else ("negative", "positive")
        pairs = {"tp": (yes, yes), "fn": (yes, no), "fp": (no, yes), "tn": (no, no)}
        rows = [(*pair, cells[name].sum()) for name, pair in pairs.items()]
        counts = pd.DataFrame(rows, columns=["true", "predicted", "count"])
    if counts.empty:
        return pd.DataFrame()
    classes = sorted({*counts["true"], *counts["predicted"]})
    matrix = counts.pivot_table("count", "true", "predicted", aggfunc="sum", fill_value=0)
    return matrix.reindex(index=classes, columns=classes, fill_value=0)


def _draw(canvas: Any, data: pd.DataFrame, first: list[str]) -> None:
    look = styles(data["method"], first)
    for axes, rows in panels(canvas, data, ("corpus",), 2, 2.7):
        for method, curve in by(rows, "method"):
            axes.plot(curve["recall"], curve["precision"], **look[method], markevery=(4, 10))
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
