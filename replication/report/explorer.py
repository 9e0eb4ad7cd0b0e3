"""The interactive leaderboard's data. All intervals are computed here, so the page needs no statistics."""

from dataclasses import asdict
from itertools import product
from typing import Any

import numpy as np

from replication.analysis.compare.by_task import Leaderboard
from replication.analysis.compare.entries import KINDS, Part
from replication.analysis.compare.footnotes import footnotes
from replication.analysis.compare.standings import Board, board, corpus_sets
from replication.io.text import visible
from replication.report.board_text import advice
from replication.report.method_notes import notes

ALL = "all"
_MOST_SIZES = 12
_NUMBERS = ["rank", "score", "difference", "difference low", "difference high"]


def explorer_data(boards: dict[str, Leaderboard]) -> list[dict[str, Any]]:
    """Each board is given under the name of its figure and table."""
    return [_board_data(one) | {"files": name} for name, one in boards.items()]


def _board_data(one: Leaderboard) -> dict[str, Any]:
    entries = one.entries
    sizes = entries.sizes if len(entries.sizes) <= _MOST_SIZES else []
    kinds = [kind for kind in KINDS if kind in entries.kinds.values()]
    options: dict[str, dict[str, Any]] = {
        "size": {str(size): size for size in sizes} | ({} if len(sizes) == 1 else {ALL: None}),
        "classifier": {_text(model): model for model in entries.models} | {ALL: None}
        if len(entries.models) > 1
        else {ALL: None},
        "kind": {ALL: None} | ({kind: kind for kind in kinds} if len(kinds) > 1 else {}),
        "corpora": {ALL: None} | {f"{kind} corpora": own for kind, own in corpus_sets(entries).items()},
    }
    place, parts = {entry: index for index, entry in enumerate(entries.kinds)}, {}
    for (size_name, size), (model_name, model) in product(options["size"].items(), options["classifier"].items()):
        part, rankings = Part(size, model), {}
        for (kind_name, kind), (set_name, among) in product(options["kind"].items(), options["corpora"].items()):
            found = board(entries, part, kind, among)
            rows = zip(found.table.index, _plain(found.table[_NUMBERS].to_numpy()), strict=True)
            rankings[f"{kind_name}|{set_name}"] = {
                "advice": _text(advice(found, one.unit)),
                "corpora": found.scores.shape[1],
                "rows": [[place[entry], *own] for entry, own in rows if own[1] is not None or _has_gaps(found, entry)],
            }
        costs = board(entries, part).table.loc[list(place), ["model_bytes", "query_seconds", "seconds"]]
        parts[f"{size_name}|{model_name}"] = {
            "rankings": rankings,
            "scores": _plain(entries.grid(part)[0]),
            "costs": [
                [None if np.isnan(value) else float(f"{value:.3g}") for value in row] for row in costs.to_numpy()
            ],
            "footnotes": list(footnotes(entries, part).values()),
        }
    described = notes(entries)
    return {
        "task": one.purpose,
        "input": one.input,
        "unit": one.unit,
        "metric": entries.metric.label,
        "direction": entries.metric.direction,
        "options": {name: list(own) for name, own in options.items()},
        "usual": {"size": str(one.usual_size) if sizes else ALL, "classifier": _text(one.model or ALL)},
        "corpora": list(map(_text, entries.corpora.values())),
        "methods": [
            {"name": _text(entry), "kind": kind, "competes": kind in KINDS}
            | {key: _text(value) for key, value in asdict(described[entry]).items()}
            for entry, kind in entries.kinds.items()
        ],
        "baseline": place.get(entries.baseline),  # type: ignore[arg-type]
        "parts": parts,
    }


def _has_gaps(found: Board, entry: Any) -> bool:
    return bool(found.table["corpora"][entry])


def _text(value: object) -> str:
    return visible(str(value))


def _plain(values: np.ndarray) -> list[list[float | None]]:
    return [[None if np.isnan(value) else round(value, 5) for value in row] for row in values.tolist()]
