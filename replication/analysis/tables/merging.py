"""The tables of two studies as one."""

from dataclasses import replace

import pandas as pd

from replication.analysis.scoring.packed_predictions import PackedPredictions
from replication.analysis.tables.results import OUTCOMES, SIZES, About, Tables
from replication.analysis.tables.settings import setting_rows
from replication.analysis.tables.sharing import shareable


def merged(own: Tables, theirs: Tables) -> Tables:
    """Of the cells in their `cells`. If both have one, `own`'s counts. Raw outputs are kept only of classification."""
    cells = theirs.cells | own.cells

    def both(name: str) -> pd.DataFrame:
        mine, others = getattr(own, name), getattr(theirs, name)
        frames = [
            others[others["cell"].isin(theirs.cells.keys() - own.cells.keys())],
            mine[mine["cell"].isin(own.cells)],
        ]
        return pd.concat([frame for frame in frames if len(frame)] or frames[1:], ignore_index=True)

    # Which settings get a column depends on all the cells.
    settings = pd.DataFrame(setting_rows(list(cells.values())), pd.Index(cells, name="cell")).reset_index()
    results = settings.merge(both("results").filter(["cell", *OUTCOMES, "width", *SIZES]), on="cell")
    if "width" in results:  # a table without the column has none that differs from its dim
        results["width"] = results["width"].fillna(results["dim"].where(results["dim"] > 0))
    packed = PackedPredictions.gathered(
        (cell, own.predictions if cell in own.cells else theirs.predictions) for cell in cells
    )
    about = _both_about(own.about, theirs.about)
    tables = Tables(results, both("diagnostics"), tuning=both("tuning"), cells=cells, about=about, predictions=packed)
    return shareable(tables)


def _both_about(own: About, theirs: About) -> About:
    """Environments and warnings count runs, so a cell that both ran counts in each."""
    warnings = theirs.warnings | own.warnings
    for kind in theirs.warnings.keys() & own.warnings.keys():
        warnings[kind] = own.warnings[kind] | {"cells": own.warnings[kind]["cells"] + theirs.warnings[kind]["cells"]}
    return replace(
        own,
        commands=list(dict.fromkeys([*theirs.commands, *own.commands])),
        environments=[*theirs.environments, *own.environments],
        corpora=theirs.corpora | own.corpora,
        warnings=warnings,
        timed_on=theirs.timed_on or own.timed_on,
        entries=theirs.entries | own.entries,
    )
