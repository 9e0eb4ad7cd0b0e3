"""Checks of each entry on a leaderboard: what a reader must know about its features before trusting its rank."""

import json
from collections.abc import Collection

import pandas as pd

from replication.analysis.compare.entries import WHOLE, Entries, Part
from replication.analysis.compare.view import View
from replication.analysis.scoring.scorers import is_scored
from replication.analysis.tables.keys import Key

MOST_EMPTY = 0.1  # of the documents
FEWEST_DISTINCT = 0.5  # of the cluster centres
MEASURED = ["empty_share", "distinct_prototypes", "effective_rank", "converged", "task_converged"]
# Only the columns that the checks need, since choosing rows takes time for each column.
_SHARED = ["cell", "split", "condition", "method", "dim", "width"]
_KEYS, _SETTINGS = [*_SHARED, "entry", "size", "model"], [*_SHARED, "requested_dim", "depends_on_batch"]
_LEAST_RANK = 1.5  # of three or more features, so that they are nearly copies of one


def footnotes(entries: Entries, part: Part = WHOLE, among: Collection[Key] | None = None) -> dict[Key, list[str]]:
    splits = set(among or entries.corpora)
    notes: dict[Key, list[str]] = {}
    for entry, flagged in flags(entries, part).items():
        counts = {text: len(splits.intersection(where)) for text, where in flagged.items()}
        notes[entry] = [f"{text} on {count} of {len(splits)} corpora" for text, count in counts.items() if count]
    return notes


def flags(entries: Entries, part: Part) -> dict[Key, dict[str, list[Key]]]:
    """For each entry and remark, the splits on which it applies."""
    cells = entries.cells.filter([*_KEYS, *MEASURED])
    cells = cells[(cells["size"] == part.size) if part.size else (cells["size"] >= 0)]
    cells = cells[cells["model"] == part.model] if part.model else cells
    measured = cells.reindex(columns=MEASURED).astype(float)
    collapses = (measured["distinct_prototypes"] <= FEWEST_DISTINCT * cells["dim"]) | (
        (measured["effective_rank"] < _LEAST_RANK) & (cells["width"] > 2)
    )
    # Collapsed features differ only slightly, and a penalty hides that. Other features gain little from a larger C.
    is_held_back = cells["cell"].isin(_with_largest_c(entries.view, cells["cell"][collapses]))
    # Among the settings are also the cells that another of equal width stands for.
    settings = entries.view.settings[_SETTINGS].merge(cells[["condition", "method", "entry"]].drop_duplicates())
    settings = settings[settings["cell"].isin(cells["cell"])] if part.size else settings
    flagged = {
        "more features than dim": settings[settings["dim"] > settings["requested_dim"]],
        "fewer features than dim": settings[settings["width"] < settings["requested_dim"]],
        "features depend on the batch": settings[settings["depends_on_batch"]],
        f"over {MOST_EMPTY:.0%} of the documents get only zeros": cells[measured["empty_share"] > MOST_EMPTY],
        "the features collapse": cells[collapses],
        "they may need a larger C than the classifier tried": cells[is_held_back],
        "the fit stops before it converges": cells[measured["converged"] < 1],
        "the classifier or the clustering does not converge": cells[measured["task_converged"] < 1],
    }
    notes: dict[Key, dict[str, list[Key]]] = {entry: {} for entry in entries.kinds}
    for text, rows in flagged.items():
        for entry, split in dict.fromkeys(zip(rows["entry"], rows["split"], strict=True)):
            notes[entry].setdefault(text, []).append(split)
    return notes


def _with_largest_c(view: View, cells: pd.Series) -> list[str]:
    """Those of the cells whose classifier chose the largest C that it was offered."""
    tuning = view.tables.tuning.reindex(columns=["cell", "fold", "parameter", "value"])
    tuning = tuning[tuning["cell"].isin(cells) & (tuning["parameter"] == "classifier.C")]
    return [
        cell
        for cell, value in tuning[is_scored(tuning["fold"])][["cell", "value"]].to_numpy()
        if (grid := view.parameters[cell]["classifier"].get("param_grid.C")) and float(value) == max(json.loads(grid))
    ]
