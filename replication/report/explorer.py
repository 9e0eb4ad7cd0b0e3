"""The interactive leaderboard's data. Every choice of filters is computed here, so the page needs no statistics."""

from itertools import product
from typing import Any

import pandas as pd

from replication.analysis.compare.standings import KINDS, Entries, Part
from replication.analysis.tables.keys import Key
from replication.io.text import visible

_MOST_DIMS = 12


def explorer_data(entries: Entries) -> dict[str, Any]:
    dims = sorted(set(entries.ranked["dim"]) - {0})
    choices: dict[str, list[Any]] = {
        "dim": dims if len(dims) <= _MOST_DIMS else [],
        "classifier": entries.ranked["model"].unique().tolist(),
        "kind of method": [kind for kind in KINDS if kind in entries.kinds.values()],
        "kind of corpus": sorted({kind for kinds in entries.corpora.values() for kind in kinds}),
    }
    options = [[None, *values] if len(values) > 1 else [None] for values in choices.values()]
    corpora, boards, scores = list(entries.corpora), {}, {}
    for choice in product(*map(enumerate, options)):
        places, (dim, model, kind, corpus_kind) = zip(*choice, strict=True)
        found = entries.board(Part(dim, model), kind, corpus_kind)
        values = zip(found.table.index, found.table.to_numpy().tolist(), strict=True)
        rows = [_row(entry, dict(zip(found.table, own, strict=True)), found.scores.shape[1]) for entry, own in values]
        boards[",".join(map(str, places))] = {"corpora": list(map(corpora.index, found.scores)), "rows": rows}
        if not (kind or corpus_kind):
            grid = zip(entries.kinds, entries.grid(Part(dim, model))[0].tolist(), strict=True)
            scores[f"{places[0]},{places[1]}"] = {_text(entry): [_number(v, ".3f") for v in own] for entry, own in grid}
    filters = [
        {"name": name, "options": ["all" if value is None else _text(value) for value in values]}
        for name, values in zip(choices, options, strict=True)
    ]
    against = f"wins, ties, losses against {_text(entries.baseline)}" if entries.baseline else "no baseline"
    headings = ["method", "kind", "mean rank", "group", f"mean {entries.metric.label}", against, "seconds to fit"]
    return {
        "filters": filters,
        "headings": headings,
        "corpora": list(map(_text, corpora)),
        "boards": boards,
        "scores": scores,
    }


def _text(value: object) -> str:
    return visible(str(value))


def _row(entry: Key, row: dict[Any, Any], n_corpora: int) -> list[Any]:
    group = f"has {row['corpora']} of {n_corpora} corpora" if row["corpora"] < n_corpora else row["group"]
    record: Any = ""
    if pd.notna(row["wins"]):
        record = [row["wins"] - row["losses"], "{wins:.0f}–{ties:.0f}–{losses:.0f}".format_map(row)]
    rank = _number(row["rank"], ".1f", row["rank low"], row["rank high"])
    score = _number(row["score"], ".3f", row["score low"], row["score high"])
    seconds = _number(row["seconds"], ".2f") if row["kind"] in KINDS else ""
    return [_text(entry), row["kind"], rank, "" if pd.isna(group) else group, score, record, seconds]


def _number(value: float, pattern: str, low: float | None = None, high: float | None = None) -> Any:
    if pd.isna(value):
        return ""
    bounds = "" if pd.isna(low) else f" ({low:{pattern}} to {high:{pattern}})"
    return [round(value, 5), f"{value:{pattern}}{bounds}"]
