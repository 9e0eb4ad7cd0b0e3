"""The settings of a row's methods, under dotted keys."""

import json
from contextlib import suppress
from functools import cache
from typing import Any

from replication.analysis.tables.traits import Flat
from replication.experiment.cell import Cell, canonical_targets, effective, flatten
from replication.experiment.shipped import shipped_settings

_METHOD_GROUPS = ("tokens", "weighting", "reducer", "quantiser", "classifier")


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
