"""Which classes the classifiers predicted."""

import pandas as pd

from replication.analysis.compare.averages import over_dims
from replication.analysis.compare.view import View, by
from replication.report.document import Block, Section, Table

_MOST_CLASSES_SHOWN = 30
_SHARE = {"share of the true class": ".1%"}


def section(view: View) -> Section | None:
    cells = over_dims(view.cells)
    blocks = [*_two_classes(view, cells), *_many_classes(view, view.cells)]
    return Section("Confusion matrices", blocks) if blocks else None


def _two_classes(view: View, cells: pd.DataFrame) -> list[Block]:
    if not {"tp", "fn", "fp", "tn"} <= set(cells) or (cells := cells.dropna(subset="tp")).empty:
        return []
    cells = cells[cells["dim"] == cells.groupby(["condition", "method"])["dim"].transform("max")]
    table = (
        cells.groupby(["condition", "model", "method", "dim"], sort=False)[["tp", "fn", "fp", "tn"]]
        .mean()
        .reset_index()
    )
    table = pd.concat([own for *_, own in by(table, "condition", "model")])
    table = pd.concat([own for _, own in by(table, "condition")])
    headings = [
        "corpus",
        "classifier",
        "reducer",
        "dim",
        "true positive",
        "false negative",
        "false positive",
        "true negative",
    ]
    caption = (
        "Each row is one confusion matrix, at the reducer's largest dim. Counts are summed over folds and averaged "
        "over seeds."
    )
    return [Table("confusion", caption, table.set_axis(headings, axis=1), dict.fromkeys(headings, ",.0f"))]


def _many_classes(view: View, cells: pd.DataFrame) -> list[Block]:
    counts, blocks = view.tables.confusion, list[Block]()
    for number, (_, own) in enumerate(by(cells[cells["cell"].isin(counts["cell"])], "split"), 1):
        best = own.loc[own["f1"].idxmax()]
        table = counts[counts["cell"] == best["cell"]]
        caption = (
            f"{best['condition']}: the cell with the best F1 ({best['method']}, "
            f"dim {best['dim']}, {best['model']}, seed {best['seed']})."
        )
        classes = sorted({*table["true"], *table["predicted"]})
        has_matrix = len(classes) <= _MOST_CLASSES_SHOWN
        name = f"commonest_confusions_{number}" if has_matrix else f"confusion_{number}"
        blocks.append(
            Table(name, f"{caption} Its most common errors, pooled over folds.", _commonest(table), _SHARE, 10)
        )
        if has_matrix:
            matrix = table.pivot(index="true", columns="predicted", values="count")
            matrix = matrix.reindex(index=classes, columns=classes).fillna(0).astype(int)
            caption = "The same cell's confusion matrix. Rows are true classes, and columns are predicted classes."
            blocks.append(Table(f"confusion_{number}", caption, matrix.add_prefix("as ").reset_index()))
    return blocks


def _commonest(counts: pd.DataFrame) -> pd.DataFrame:
    table = counts.drop(columns="cell")
    table["share of the true class"] = table["count"] / table.groupby("true")["count"].transform("sum")
    return table[table["true"] != table["predicted"]].sort_values("count", ascending=False, kind="stable")
