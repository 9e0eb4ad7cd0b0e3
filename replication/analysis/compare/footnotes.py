"""Checks of each entry on a leaderboard: what a reader must know about its features before trusting its rank."""

import json

import pandas as pd

from replication.analysis.compare.entries import WHOLE, Entries, Part
from replication.analysis.compare.view import View
from replication.analysis.scoring.scorers import is_scored
from replication.analysis.tables.keys import Key

MOST_EMPTY = 0.1  # of the documents
FEWEST_DISTINCT = 0.5  # of the cluster centres
MEASURED = ["empty_share", "distinct_prototypes", "effective_rank", "converged", "task_converged"]
_LEAST_RANK = 1.5  # of three or more features, so that they are nearly copies of one


def footnotes(entries: Entries, part: Part = WHOLE) -> dict[Key, list[str]]:
    cells = entries.cells
    cells = cells[(cells["size"] == part.size) if part.size else (cells["size"] >= 0)]
    cells = cells[cells["model"] == part.model] if part.model else cells
    measured = cells.reindex(columns=MEASURED).astype(float)
    collapses = (measured["distinct_prototypes"] <= FEWEST_DISTINCT * cells["dim"]) | (
        (measured["effective_rank"] < _LEAST_RANK) & (cells["width"] > 2)
    )
    # Collapsed features differ only slightly, and a penalty hides that. Other features gain little from a larger C.
    is_held_back = cells["cell"].isin(_with_largest_c(entries.view, cells["cell"][collapses]))
    counted = pd.DataFrame(
        {
            f"over {MOST_EMPTY:.0%} of the documents get only zeros": measured["empty_share"] > MOST_EMPTY,
            "the features collapse": collapses,
            "they may need a larger C than the classifier tried": is_held_back,
            "the fit stops before it converges": measured["converged"] < 1,
            "the classifier or the clustering does not converge": measured["task_converged"] < 1,
        }
    )
    counts = counted.groupby([cells["entry"], cells["split"]]).any().groupby(level=0).sum()
    corpora = cells.groupby("entry")["split"].nunique()
    # Among the settings are also the cells that another of equal width stands for.
    settings = entries.view.settings.merge(cells[["condition", "method", "entry"]].drop_duplicates())
    settings = settings[settings["cell"].isin(cells["cell"])] if part.size else settings
    flags = {
        "more features than dim": settings["dim"] > settings["requested_dim"],
        "fewer features than dim": settings["width"] < settings["requested_dim"],
        "features depend on the batch": settings["depends_on_batch"],
    }
    notes: dict[Key, list[str]] = {entry: [] for entry in entries.kinds}
    for text, flagged in flags.items():
        for entry in settings["entry"][flagged].unique():
            notes[entry].append(text)
    for text, own in counts.items():
        for entry, count in own[own > 0].items():
            notes[entry].append(f"{text} on {count} of {corpora[entry]} corpora")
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
