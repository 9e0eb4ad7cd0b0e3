"""The settings that get a column in results.csv: those that tell two cells apart, or that were set by hand."""

import json
import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from replication.experiment.cell import ABSENT, ALL_GROUPS, CLASSIFY, Cell, effective, flatten

SETTINGS = ("dataset", "tokens", "weighting", "reducer", "dim", "classifier", "protocol", "seed")
USUAL = {"task": CLASSIFY.name, "quantiser": ABSENT.name, "reading": "default"}  # for a table that lacks the column
_KEEP_UNLABELLED, _GEOMETRY = "dataset.keep_unlabelled", "reducer._geometry_"
_WHOLE_NUMBER = re.compile(r"(?<![\d.])(\d+)(?![\d.])")

Owned = tuple[str, str]  # a key, and the name of the file that it belongs to


def main_settings(cell: Cell) -> dict[str, Any]:
    values = cell.names | {"dim": cell.dim, "seed": cell.seed}
    return {name: values[name] for name in SETTINGS}


def setting_rows(cells: list[Cell]) -> list[dict[str, Any]]:
    """For each cell, its values in the columns of settings."""
    details = [_details(cell) for cell in cells]
    # A task that needs no labels sets this key itself. That changes nothing if every row has a label.
    all_labelled = {cell.corpus for cell, own in zip(cells, details, strict=True) if not own.get(_KEEP_UNLABELLED)}
    for cell, own in zip(cells, details, strict=True):
        if cell.corpus in all_labelled and _KEEP_UNLABELLED not in cell.overridden:
            own.pop(_KEEP_UNLABELLED, None)
    # Classification ignores a reducer's geometry, so it gets a column only if it differs within the other tasks.
    geometries = defaultdict[str, set](set)
    for cell in cells:
        geometries[cell.reducer.name] |= {cell.reducer.geometry} if cell.task != CLASSIFY else set()
    for cell, own in zip(cells, details, strict=True):
        if cell.reducer.geometry and (len(geometries[cell.reducer.name]) > 1 or _GEOMETRY in cell.overridden):
            own[_GEOMETRY] = cell.reducer.geometry
    all_keys = sorted({key for detail in details for key in detail})
    alike: dict[Owned, list[int]] = defaultdict(list)
    for key in all_keys:
        for index, cell in enumerate(cells):
            alike[key, _owner(cell, key)].append(index)
    shown: dict[str, dict[int, str]] = defaultdict(dict)
    for (key, _), indices in alike.items():
        values = _column(key, [cells[i] for i in indices], [details[i].get(key) for i in indices])
        if values is not None:
            shown[key].update(zip(indices, values, strict=True))
    optional = [] if all(cell.is_plain_classification for cell in cells) else ["task", "quantiser"]
    optional += ["reading"] if any(cell.reading != USUAL["reading"] for cell in cells) else []
    rows = []
    for index, cell in enumerate(cells):
        row = main_settings(cell) | {key: cell.names.get(key, USUAL[key]) for key in optional}
        rows.append(row | {key: values.get(index, "") for key, values in shown.items()})
    return rows


def spelt(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)


def _details(cell: Cell) -> dict[str, Any]:
    values = flatten(effective(cell.settings))
    del values["dim"], values["seed"]
    for key in ("dataset._given_", "dataset._benchmark_.version"):  # the digest tells different corpora apart
        values.pop(key, None)
    values |= {f"{group}.source": digest for group, digest in cell.sources.items()}
    return values | {"dataset.digest": cell.corpus[:8], "methods_version": cell.methods_version}


def _owner(cell: Cell, key: str) -> str:
    group = key.partition(".")[0]
    return getattr(cell, group).name if group in ALL_GROUPS else ""


def _column(key: str, cells: list[Cell], values: list[Any]) -> list[str] | None:
    """The key's values for the cells of one file, or None if they say nothing."""
    texts = [spelt(value) for value in values]
    inherited = [i for i, cell in enumerate(cells) if key not in cell.overridden and values[i] is not None]
    if key.partition(".")[0] != "dataset" and key != "decimals":
        pattern = _pattern([texts[i] for i in inherited], [cells[i] for i in inherited])
        for index in inherited if pattern else ():
            texts[index] = pattern
    set_by_hand = any(key in cell.overridden for cell in cells) or (key == "dataset.name" and any(texts))
    return texts if set_by_hand or len(set(texts)) > 1 else None


def _pattern(texts: list[str], cells: list[Cell]) -> str:
    """What the file says, such as [${dim}, 2], if the texts differ only as dim and seed do. Otherwise ""."""
    pieces = [_WHOLE_NUMBER.split(text) for text in texts]
    if len(set(texts)) < 2 or len(set(map(len, pieces))) > 1:
        return ""
    followed = {f"${{{name}}}": tuple(str(getattr(cell, name)) for cell in cells) for name in ("dim", "seed")}
    pattern = ""
    for across in zip(*pieces, strict=True):
        names = [name for name, values in followed.items() if values == across]
        if len(set(across)) > 1 and not names:
            return ""
        pattern += names[0] if len(set(across)) > 1 else across[0]
    return pattern


def with_widths(results: pd.DataFrame, fitted: pd.Series, slices: dict[str, int | None]) -> pd.DataFrame:
    """With the column `width`, if any differs from its dim.

    `fitted` has each cell's width as fitted, and `slices` the number of features that a nested reducer was cut to.
    """
    width = np.fmin(results["cell"].map(fitted), results["cell"].map(slices).astype(float)).astype("Int64")
    return results.assign(width=width) if ((width != results["dim"]) & (results["dim"] > 0)).any() else results


def competing_dims(table: pd.DataFrame, settings: list[str]) -> pd.Series:
    """Each row's dim, or its width if that is larger. A reduction's widest seed counts for all its seeds."""
    if "width" not in table:
        return table["dim"]
    reduction = [key for key in settings if key.partition(".")[0] not in ("seed", "classifier")]
    widest = table.groupby(reduction, dropna=False)["width"].transform("max").fillna(0).astype(int)
    return table["dim"].mask((table["dim"] > 0) & (widest > table["dim"]), widest)
