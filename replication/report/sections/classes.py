"""What one score hides: precision against recall, and each class on its own."""

from functools import partial
from typing import Any

import pandas as pd

from replication.analysis.compare.rankings import SETTING, Ranking, one_per_setting
from replication.analysis.compare.view import View, by
from replication.analysis.scoring.classification import RECALL_COLUMNS, RECALLS
from replication.analysis.scoring.metrics import METRICS
from replication.analysis.tables.keys import Key
from replication.report.document import Block, Figure, Section, Table
from replication.report.plots import panels
from replication.report.sections.ranking import setting_names
from replication.report.styles import leaders, picked, styles
from replication.wording import counted

_SHOWN = ("f1", "macro_f1", "roc_auc", "average_precision")
_POOR_F1, _GOOD_AUC = 0.1, 0.8
_MOST_PANELS = 12


def section(view: View, found: list[Ranking]) -> Section | None:
    cells = view.cells
    cells = one_per_setting(cells.assign(fold="")).reindex(columns=list(dict.fromkeys([*cells, *_SHOWN])))
    bests, per_class = [], []
    for number, ranking in enumerate(found, 1):
        ranked = ranking.table.assign(setting=setting_names(ranking.table))[[*SETTING, "setting"]]
        bests.append(ranked.drop_duplicates("method").merge(cells[cells["split"] == ranking.split], on=SETTING))
        best = bests[-1][bests[-1]["method"] == ranked["method"].iloc[0]]
        if len(table := _per_class(view, best)):
            caption = f"{ranking.split}: the scores of each class under the best setting, {best['setting'].iloc[0]}."
            if view.rows["cell"].isin(best["cell"]).sum() > 1:
                caption += (
                    " The predictions of all folds and seeds are pooled here, so F1 can differ slightly from the mean "
                    "over folds in the other tables."
                )
            per_class.append(Table(f"classes_{number}", caption, table, {"documents": ",.0f"}, rows_in_page=25))
    blocks = [*_threshold_remark(cells), *(_orderings(view, pd.concat(bests)) if bests else []), *per_class]
    return Section("Classes and thresholds", blocks) if blocks else None


def _threshold_remark(cells: pd.DataFrame) -> list[Block]:
    means = cells.groupby(["split", *SETTING], sort=False)[["f1", "roc_auc"]].mean().reset_index()
    if (odd := means[(means["f1"] < _POOR_F1) & (means["roc_auc"] > _GOOD_AUC)]).empty:
        return []
    example = odd.loc[odd["roc_auc"].idxmax()]
    return [
        f"In {counted(len(odd), 'setting')}, F1 is below {_POOR_F1} although ROC-AUC is above {_GOOD_AUC}. An example "
        f"is {setting_names(odd.loc[[example.name]])[0]} with {example['model']} on {example['split']} (F1 "
        f"{example['f1']:.2f}, ROC-AUC {example['roc_auc']:.2f}). Such a classifier ranks the documents well, but its "
        "decision threshold is poor. To compare settings without a threshold, use --metric average_precision."
    ]


def _orderings(view: View, bests: pd.DataFrame) -> list[Block]:
    """For each reducer's best setting."""
    if bests["roc_auc"].isna().all():
        return []
    table = (
        bests.groupby(["split", "method", "setting"], sort=False)[list(_SHOWN)].mean().droplevel("method").reset_index()
    )
    table = table.rename(columns={"split": "corpus"} | {name: METRICS[name].label for name in _SHOWN})
    caption = (
        "Each reducer's best setting. Scores are means over folds and seeds. ROC-AUC and average precision do not "
        "depend on a decision threshold."
    )
    blocks: list[Block] = [Table("orderings", caption, table)]
    curves = bests[["cell", "split", "method", "setting"]].merge(view.tables.precision_recall, on="cell")
    if 0 < curves["split"].nunique() <= _MOST_PANELS:
        curves = curves[curves["method"].isin(picked(curves["method"], leaders(view)))]
        means = curves.groupby(["split", "method", "setting"], sort=False)[RECALL_COLUMNS].mean()
        data = means.set_axis(pd.Index(RECALLS, name="recall"), axis=1).stack().rename("precision").reset_index()
        caption = (
            "Precision against recall for the best setting of the leading reducers, averaged over folds and seeds. "
            "The table below names those settings. With more than two classes, each curve is the mean of the "
            "one-against-the-rest curves."
        )
        blocks.insert(0, Figure("precision_recall", caption, data, partial(_draw, first=leaders(view))))
    return blocks


def _per_class(view: View, cells: pd.DataFrame) -> pd.DataFrame:
    """From the counts of one setting's cells, summed over its seeds."""
    counts = view.tables.confusion[view.tables.confusion["cell"].isin(cells["cell"])]
    if counts.empty and len(cells) and "tp" in cells and cells["tp"].notna().all():
        cell = view.tables.cells.get(cells["cell"].iloc[0])
        facts = view.tables.about.corpora.get(cell.corpus) if cell else None
        no, yes = facts.classes if facts else ("negative", "positive")
        pairs = {"tp": (yes, yes), "fn": (yes, no), "fp": (no, yes), "tn": (no, no)}
        counts = pd.DataFrame([(*pair, cells[name].sum()) for name, pair in pairs.items()])
        counts = counts.set_axis(["true", "predicted", "count"], axis=1)
    if counts.empty:
        return counts
    true = counts.groupby("true")["count"].sum()
    said = counts.groupby("predicted")["count"].sum().reindex(true.index, fill_value=0)
    right = counts[counts["true"] == counts["predicted"]]
    hits = right.groupby("true")["count"].sum().reindex(true.index, fill_value=0)
    columns = {
        "documents": true / len(cells),
        "precision": hits / said.clip(lower=1),
        "recall": hits / true.clip(lower=1),
        "F1": 2 * hits / (true + said).clip(lower=1),
    }
    return pd.DataFrame(columns).rename_axis("class").reset_index().sort_values("F1", kind="stable")


def _draw(canvas: Any, data: pd.DataFrame, first: list[Key]) -> None:
    look = styles(data["method"], first)
    for axes, rows in panels(canvas, data, ("split",), 2, 2.7):
        for method, curve in by(rows, "method"):
            axes.plot(curve["recall"], curve["precision"], **look[method], markevery=(4, 10))
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
