"""The interactive leaderboard's data. All intervals are computed here, so the page needs no statistics."""

from dataclasses import asdict
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from replication.analysis.compare.by_task import Leaderboard
from replication.analysis.compare.entries import COSTS, KINDS, Entries, Part
from replication.analysis.compare.footnotes import flags
from replication.analysis.compare.standings import Board, board, corpus_sets, lead_over_unreduced
from replication.io.text import visible
from replication.report.document import Explorer
from replication.report.method_notes import notes, recipes, users_entries
from replication.report.styles import style_of
from replication.report.wording import say

ALL = "all"
_MOST_SIZES = 12
_NUMBERS = ["rank", "score", "difference", "difference low", "difference high"]


def explorer(boards: list[Leaderboard]) -> Explorer:
    caption = f"{say('leaderboard.explanation')} {say('leaderboard.costs')}"
    return Explorer(partial(_data, boards), caption)


def advice(found: Board, unit: str) -> list[str]:
    """Sentences on one ranking. None claims more than its interval, and no rival is left out unsaid."""
    if found.ranked.empty:
        return [say("leaderboard.nobody")]
    metric, means = found.entries.metric, found.ranked["score"]
    first, highest = found.ranked.index[0], (metric.direction * means).idxmax()
    close = found.close_to_the_first() if len(means) > 1 and found.scores.shape[1] > 1 else None
    facts = {"found": found, "metric": metric, "first": first}
    sentences = [say("leaderboard.first", unit=unit, means=means, highest=highest, close=close, **facts)]
    if lead := lead_over_unreduced(found):
        sentences.append(say("leaderboard.unreduced", lead=lead, **facts))
    if found.left_out:
        better = [entry for entry in found.left_out if found.entries.is_ahead_where_both_ran(entry, first, found.part)]
        sentences.append(say("leaderboard.left_out", better=better, **facts))
    return sentences


def _data(boards: list[Leaderboard]) -> list[dict[str, Any]]:
    return list(map(_board_data, boards))


def _board_data(leaderboard: Leaderboard) -> dict[str, Any]:
    entries = leaderboard.entries
    sizes = entries.sizes if len(entries.sizes) <= _MOST_SIZES else []
    kinds = [kind for kind in KINDS if kind in entries.kinds.values()]
    models = entries.models if len(entries.models) > 1 else []
    options: dict[str, dict[str, Any]] = {
        "size": {str(size): size for size in sizes} | ({} if len(sizes) == 1 else {ALL: None}),
        "classifier": {_text(model): model for model in models} | {ALL: None},
        "kind": {ALL: None} | ({kind: kind for kind in kinds} if len(kinds) > 1 else {}),
        "corpora": {ALL: None} | {f"{kind} corpora": splits for kind, splits in corpus_sets(entries).items()},
    }
    parts = {
        f"{size}|{model}": _part_data(leaderboard, Part(options["size"][size], options["classifier"][model]), options)
        for size, model in product(options["size"], options["classifier"])
    }
    described, users = notes(entries), users_entries(entries)
    first = [str(entry) for entry in sorted(entries.kinds, key=lambda entry: entry not in users)]
    return {
        "task": leaderboard.purpose,
        "input": leaderboard.input,
        "unit": leaderboard.unit,
        "metric": entries.metric.label,
        "direction": entries.metric.direction,
        "options": {name: list(choices) for name, choices in options.items()},
        "usual": {"size": str(leaderboard.usual_size) if sizes else ALL, "classifier": _text(leaderboard.model or ALL)},
        "corpora": list(map(_text, entries.corpora.values())),
        "methods": [
            {"name": _text(entry), "kind": kind, "competes": kind in KINDS}
            | {"colour": style_of(_text(entry), first)["color"]}
            | {key: _text(value) for key, value in asdict(described[entry]).items()}
            for entry, kind in entries.kinds.items()
        ],
        "baseline": list(entries.kinds).index(entries.baseline) if entries.baseline else None,
        "parts": parts,
    }


def _part_data(leaderboard: Leaderboard, part: Part, options: dict[str, dict[str, Any]]) -> dict[str, Any]:
    entries, rankings, costs = leaderboard.entries, {}, {}
    methods, splits = list(entries.kinds), list(entries.corpora)
    for (kind_name, kind), (set_name, among) in product(options["kind"].items(), options["corpora"].items()):
        found = board(entries, part, kind, among)
        shown = found.table[found.table["score"].notna() | found.table.index.isin(found.left_out)]
        rows = zip(shown.index, _plain(shown[_NUMBERS].to_numpy(), 6), strict=True)
        rankings[f"{kind_name}|{set_name}"] = {
            "advice": _text(" ".join(advice(found, leaderboard.unit))),
            "corpora": list(map(splits.index, found.scores.columns)),
            "rows": [[methods.index(entry), *numbers] for entry, numbers in rows],
        }
        if kind is None:
            costs[set_name] = _plain(found.table.loc[methods, list(COSTS)].to_numpy(), 3)
    grid = entries.grid(part)
    for index, corpus in enumerate(entries.corpora.values()):
        costs[_text(corpus)] = _plain(grid[1:, :, index].T, 3)
    flagged = flags(entries, part).values()
    return {
        "rankings": rankings,
        "scores": _plain(grid[0], 6),
        "costs": costs,
        "notes": [{text: list(map(splits.index, where)) for text, where in of_entry.items()} for of_entry in flagged],
        "recipes": _recipes(entries, part),
    }


def _recipes(entries: Entries, part: Part) -> list[str]:
    described = recipes(entries, part.size) if entries.by_bytes and part.size else {}
    return [_text(described.get(entry, "")) for entry in entries.kinds]


def _text(value: object) -> str:
    return visible(str(value))


def _plain(values: np.ndarray, digits: int) -> list[list[float | None]]:
    """A row without any number is empty, which keeps the page small."""
    rows = [[None if np.isnan(value) else float(f"{value:.{digits}g}") for value in row] for row in values.tolist()]
    return [row if any(value is not None for value in row) else [] for row in rows]
