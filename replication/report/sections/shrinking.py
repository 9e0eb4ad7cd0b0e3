"""Advice from task=neighbours: the smallest settings that keep most of the neighbours, and what their index takes."""

import math
from collections.abc import Iterator

import pandas as pd

from replication.analysis.compare.frontier import Frontier, frontiers
from replication.analysis.compare.recommendation import SHARES, smallest_keeping
from replication.analysis.compare.view import View
from replication.analysis.scoring.metrics import METRICS
from replication.report.document import Block, Section, Table
from replication.report.sections.score_by_size import name, setting_name
from replication.wording import counted, in_bytes

TITLE = "What to use"
_RECALL = METRICS["neighbour_recall"]
_GOALS = {f"{share:.0%}": share for share in SHARES}
_VARIED_LENGTHS = 1.5  # the 95th percentile over the 5th
_CAPTION = (
    "The smallest settings that keep 90% and 95% of the ten nearest neighbours, and the best of all. Low and high give "
    "a pointwise 95% interval. With rescoring, the small vectors find 100 candidates, and the full vectors, which can "
    "stay on disk, sort them again. The whole index is the codes of all documents and the model."
)


def section(view: View) -> Section | None:
    if view.main_metric != _RECALL or not (found := list(frontiers(view, _RECALL))):
        return None
    blocks: list[Block] = []
    findings = _lengths(view)
    for number, frontier in enumerate(found, 1):
        rows, (searched, documents) = chosen(frontier), _documents(view, frontier)
        start = f"{name(frontier, found)}: " if len(found) > 1 else ""
        findings += [start + sentence for sentence in _sentences(rows, documents)]
        if searched:
            findings[-1] += (
                f" This was measured among {searched:,} of the {counted(documents, 'document')}. Recall falls as a "
                "collection grows, so fuzzylash export measures it again on all of them."
            )
        findings += [start + sentence for sentence in _smaller_in_all(frontier, rows, documents)]
        blocks.append(Table(f"advice_{number}", start + _CAPTION, _table(rows, documents), {"bytes": ",.0f"}))
    return Section(TITLE, blocks, findings)


def within_budget(view: View, budget: int, said: list[str]) -> Iterator[str]:
    """The best setting of a view whose settings fit the budget. It is described unless `said` has done so."""
    if view.main_metric != _RECALL:
        return
    for frontier in (found := list(frontiers(view, _RECALL))):
        start = f"{name(frontier, found)}: " if len(found) > 1 else ""
        text = _described(frontier.best, _documents(view, frontier)[1])
        text = f"{setting_name(frontier.best)}." if any(text in finding for finding in said) else text
        yield f"{start}Within {counted(budget, 'byte')}, the best is {text}"


def chosen(frontier: Frontier) -> dict[str, pd.Series]:
    """By the goal that each meets. The best setting is left out if it is one of the others."""
    rows = {goal: row for goal, share in _GOALS.items() if (row := smallest_keeping(frontier, share)) is not None}
    return rows if frontier.best.name in [row.name for row in rows.values()] else rows | {"best": frontier.best}


def _documents(view: View, frontier: Frontier) -> tuple[int, int]:
    """How many were searched, and how many the corpus has. Both are 0 if the tables do not say."""
    cell = view.tables.cells.get(frontier.best["cell"])
    if cell is None or (facts := view.tables.about.corpora.get(cell.corpus)) is None:
        return 0, 0
    searched = view.cells.set_index("cell").reindex(columns=["documents"])["documents"].fillna(0)[frontier.best["cell"]]
    return int(searched), facts.sampled_from or facts.documents


def _sentences(rows: dict[str, pd.Series], documents: int) -> list[str]:
    goals, highest = [goal for goal in rows if goal != "best"], f"{SHARES[-1]:.0%}"
    # One setting may be the smallest for both goals.
    goals = list({rows[goal].name: goal for goal in goals}.values())
    sentences = [
        f"To keep {goal} of the nearest neighbours, use {_described(rows[goal], documents)}"
        + (f" Its interval starts below {goal}, so it may fall short." if rows[goal]["low"] < _GOALS[goal] else "")
        for goal in goals
    ]
    if highest not in rows:
        missed = next(goal for goal in _GOALS if goal not in rows)
        best = rows.get("best", rows[goals[-1]] if goals else None)
        start = f"No setting that was tried keeps {missed} of the nearest neighbours."
        sentences.append(f"{start} The best is {_described(best, documents)}" if "best" in rows else start)
    return sentences


def _smaller_in_all(frontier: Frontier, rows: dict[str, pd.Series], documents: int) -> list[str]:
    """With few documents the model can outweigh the codes, so that larger codes make a smaller index."""
    table, (goal, first) = frontier.table, next(iter(rows.items()))
    sizes = documents * table["bytes_per_document"] + table["model_bytes"]
    better = sizes[(table["score"] >= _GOALS.get(goal, first["score"])) & (sizes < sizes[first.name] / 2)]
    if not documents or better.empty:
        return []
    row = table.loc[better.idxmin()]
    return [
        f"With so few documents, the model is most of the index. So {setting_name(row)} takes less in all "
        f"({_index_size(row, documents)}), at {in_bytes(row['bytes_per_document'], exact=True)} per document, and "
        f"keeps {row['score']:.1%}."
    ]


def _described(row: pd.Series, documents: int) -> str:
    text = f"{setting_name(row)}, which takes {in_bytes(row['bytes_per_document'], exact=True)} per document. "
    text += f"It keeps {row['score']:.1%}"
    if not math.isnan(row["low"]):
        text += f" (95% interval {row['low']:.1%} to {row['high']:.1%})"
    text += f", or {row['rescored_recall']:.1%} if the full vectors rescore the top 100."
    if index := _index_size(row, documents):
        text += f" The whole index takes {index}, model included."
    return text


def _index_size(row: pd.Series, documents: int) -> str:
    size = documents * row["bytes_per_document"] + row["model_bytes"]
    return in_bytes(size) if documents and not math.isnan(size) else ""


def _table(rows: dict[str, pd.Series], documents: int) -> pd.DataFrame:
    columns = ["goal", "setting", "bytes", _RECALL.label, "low", "high", "after rescoring", "whole index"]
    scores = ["bytes_per_document", "score", "low", "high", "rescored_recall"]
    table = [(goal, setting_name(row), *row[scores], _index_size(row, documents)) for goal, row in rows.items()]
    return pd.DataFrame(table, columns=columns)


def _lengths(view: View) -> list[str]:
    """Only records for which the cosine was assumed, and not chosen, have a length_ratio."""
    cells = view.tables.cells
    by_cosine = [key for key, cell in cells.items() if cell.task.settings.get("distance") == "cosine"]
    ratio = view.cells[view.cells["cell"].isin(by_cosine)].reindex(columns=["length_ratio"])["length_ratio"].max()
    has_others = any(cell.task.settings.get("distance", "cosine") != "cosine" for cell in cells.values())
    if has_others or not ratio >= _VARIED_LENGTHS:
        return []
    return [
        f"The vectors' lengths vary much: the long ones are {ratio:.1f} times as long as the short ones (95th and 5th "
        "percentiles). These results are for the cosine, which ignores length. If your search uses it, run again with "
        "task.distance=inner_product or task.distance=euclidean."
    ]
