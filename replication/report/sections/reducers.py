"""What the reducers did: prototypes, cost, top terms and tuned parameters."""

import pandas as pd

from replication.analysis.compare.averages import over_dims
from replication.analysis.compare.view import View, by
from replication.analysis.scoring.scorers import is_scored
from replication.report.curve_plot import Curves
from replication.report.document import Figure, Section, Table
from replication.report.styles import grey_remark, leaders
from replication.report.wording import say

_COMPONENTS_SHOWN = 4
_POINT = ["corpus", "method", "dim"]


def prototypes(view: View) -> Section | None:
    data = _means(over_dims(view.cells), ["distinct_prototypes"])
    if data.empty:
        return None
    first = leaders(view)
    caption = say("reducers.prototypes") + grey_remark(data["method"], first)
    figure = Figure(
        "prototypes", caption, data, Curves("distinct_prototypes", "Distinct prototypes", first, counts=True)
    )
    section = Section("Merged prototypes", [figure])
    headings = {"documents": "documents", "iterations": "iterations", "distinct_prototypes": "distinct"}
    headings |= {"stuck_prototypes": "stuck", view.scorer.main.name: view.labelled(view.scorer.main).label}
    fits = _means(view.cells, list(headings)).rename(columns=headings)
    if len(stuck := fits[fits["stuck"] > fits["dim"] / 2]):
        formats = dict.fromkeys(["documents", "iterations", "distinct", "stuck"], ",.0f")
        section.blocks.append(Table("stuck_prototypes", say("reducers.stuck"), stuck, formats))
    return section


def cost(view: View) -> Section | None:
    """Only from fuzzylash time, since the times of a sweep are too rough to plot."""
    costs = (
        _by_corpus(view.cells)[["cell", "corpus", "method"]].merge(view.tables.costs, on="cell").drop(columns="cell")
    )
    if costs.empty:
        return None
    first = leaders(view)
    whole = costs[costs["documents"] == costs.groupby("corpus")["documents"].transform("max")]
    subsets = costs[costs.groupby(_POINT)["documents"].transform("nunique") > 1]
    caption = say("reducers.cost") + grey_remark(costs["method"], first)
    section = Section("Cost", [Figure("cost", caption, whole, Curves("seconds", "Seconds", first, log_y=True))])
    if len(subsets):
        draw = Curves("seconds", "Seconds", first, x="documents", log_x=True, log_y=True)
        section.blocks.append(
            Figure("cost_by_documents", say("reducers.subsets", dim=subsets["dim"].max()), subsets, draw)
        )
    if "rounds" in whole and whole["rounds"].notna().any():
        table = whole.pivot_table("rounds", ["corpus", "method"], "dim", sort=False).sort_index(axis=1)
        table = table.rename(columns="k = {}".format).reset_index()
        section.blocks.append(Table("iterations", say("reducers.iterations"), table, dict.fromkeys(table, ".0f")))
    return section


def top_terms(view: View) -> Section | None:
    terms = _by_corpus(over_dims(view.cells))[["cell", *_POINT]].merge(view.tables.top_terms, on="cell")
    if terms.empty or view.cells["is_quantised"].any():
        return None
    table = terms[terms["component"] <= _COMPONENTS_SHOWN].drop(columns="cell")
    return Section("Top terms", [Table("top_terms", say("reducers.top_terms"), table)])


def tuning(view: View) -> Section | None:
    if view.tables.tuning.empty:
        return None
    scored = view.tables.tuning[is_scored(view.tables.tuning["fold"])]
    choices = _by_corpus(view.cells)[["cell", *_POINT, "model"]].merge(scored, on="cell")
    rows = []
    for *setting, folds in by(choices, *_POINT, "model", "parameter"):
        counts = folds["value"].value_counts()
        rows.append((*setting, ", ".join(f"{value} ({count})" for value, count in counts.items())))
    table = pd.DataFrame(rows, columns=["corpus", "reducer", "dim", "classifier", "parameter", "chosen (folds)"])
    return Section("Tuned parameters", [Table("tuned", say("reducers.tuned"), table)]) if rows else None


def _by_corpus(cells: pd.DataFrame) -> pd.DataFrame:
    """For a reader, each preprocessing of a corpus is a corpus of its own."""
    return cells.assign(corpus=cells["condition"])


def _means(cells: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    cells = _by_corpus(cells).reindex(columns=[*_POINT, *columns]).dropna(subset=columns, how="all")
    return cells.groupby(_POINT, sort=False)[columns].mean().reset_index()
