"""Tables of earlier releases, and a results.csv without its companions: filling in what they lack."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from replication.analysis.tables.settings import with_widths
from replication.analysis.tables.sharing import shareable
from replication.analysis.tables.traits import Flat, traits
from replication.experiment.cell import Cell, canonical_targets, effective, flatten
from replication.experiment.reduction import sliced_width
from replication.experiment.shipped import shipped_settings

if TYPE_CHECKING:
    from replication.analysis.tables.results import Tables

_METHOD_GROUPS = ("tokens", "weighting", "reducer", "quantiser", "classifier")


def upgraded(tables: "Tables") -> "Tables":
    results, diagnostics = tables.results, tables.diagnostics
    if "width" not in results and "fitted_dim" in diagnostics:  # which is the median over the folds
        nested = results[results["reducer"].map(lambda name: "_nested_" in shipped_flat("reducer").get(name, {}))]
        slices = dict(zip(nested["cell"], nested["dim"], strict=True))
        slices |= {key: sliced_width(cell) for key, cell in tables.cells.items()}
        results = with_widths(results, np.ceil(diagnostics.groupby("cell")["fitted_dim"].max()), slices)
    if "uses_labels" in diagnostics:  # the first release recorded some supervised reducers as unsupervised
        denied = diagnostics["cell"][diagnostics["uses_labels"] == 0]
        wrong = diagnostics["cell"].isin([key for key in denied if _got_labels(tables.cells.get(key))])
        diagnostics = diagnostics.assign(uses_labels=diagnostics["uses_labels"].mask(wrong, 1))
    # The first release named outdated cells in study.json alone, and results.csv may come without that.
    is_outdated = results["cell"].isin(tables.about.outdated) | (results.get("outdated", 0) == 1)
    if is_outdated.any():
        results = results.assign(outdated=is_outdated.astype(int))
    about = replace(tables.about, outdated=sorted(set(results["cell"][is_outdated])))
    return shareable(replace(tables, results=results, diagnostics=diagnostics, about=about))


def method_settings(row: dict[Any, Any], cell: Cell | None) -> dict[str, Flat]:
    """By config group. Without the cell, they are the shipped files that its row names, changed by its columns."""
    if cell is not None:
        return {group: _flat(getattr(cell, group).settings) for group in _METHOD_GROUPS}
    settings = {group: dict(shipped_flat(group).get(row.get(group, ""), {})) for group in _METHOD_GROUPS}
    for key, text in row.items():
        group, _, name = key.partition(".")
        if name and group in settings and text != "":
            settings[group][name] = text
            with suppress(TypeError, ValueError):
                settings[group][name] = json.loads(text)
    return {group: canonical_targets(own) for group, own in settings.items()}


@cache
def shipped_flat(group: str) -> dict[str, Flat]:
    return {name: _flat(settings) for name, settings in shipped_settings(group).items()}


def _flat(settings: dict[str, Any]) -> Flat:
    return canonical_targets(flatten(effective(settings)))


def _got_labels(cell: Cell | None) -> bool:
    """Whether its protocol hands labels to the reducer, and the reducer cannot be fitted without."""
    if cell is None or cell.protocol.settings.get("reduce_whole_corpus"):
        return False
    return traits(method_settings({}, cell))["uses_labels"] == 1
