"""Each method against a baseline, at equal dim and classifier."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from typing import Any

import pandas as pd

from replication.analysis.compare.view import View, by
from replication.analysis.inference.bootstrap import cells_by
from replication.analysis.inference.statistics import holm
from replication.analysis.scoring.metrics import Metric
from replication.analysis.tables.keys import Key, KeyMaker
from replication.analysis.tables.method_settings import shipped_flat
from replication.analysis.tables.traits import has_settings
from replication.errors import InputError

USUAL_BASELINE = "svd"
_COLUMNS = ["condition", "method", "dim", "model", "score", "baseline", "difference", "low", "high", "p"]


@dataclass
class Differences:
    """On one split."""

    split: Key
    baseline: Key
    table: pd.DataFrame  # its p is after Holm's correction
    method: str  # where the intervals come from


@dataclass(frozen=True)
class Baseline:
    method: Key
    preprocessing: Key
    from_benchmark: bool  # then no run of the same method on other tokens or weights stands in for it


def usual_baseline(view: View) -> str:
    """SVD. Quantised methods differ in size at equal dim, so they are compared with the unreduced vectors instead."""
    lacks_svd = view.is_about_size and not (view.cells["reducer"] == USUAL_BASELINE).any()
    return "none" if lacks_svd or view.cells["is_quantised"].any() else USUAL_BASELINE


def choose_baseline(view: View) -> Baseline | None:
    """Among methods with its name or settings, prefer the benchmark's, then an unchanged one, then the most run."""
    cells, name = view.cells, view.baseline or usual_baseline(view)
    file, runs = shipped_flat("reducer").get(name), cells[["cell", "requested_dim", "seed"]].to_numpy()
    cells = cells.assign(
        is_unchanged=[bool(file and has_settings(view.parameters[key]["reducer"], file, *at)) for key, *at in runs],
        is_named=cells["reducer"] == name,
        is_plain=~cells["is_quantised"],
        runs=cells.groupby(["method", "preprocessing"])["cell"].transform("size"),
        peers=cells.groupby("preprocessing")["cell"].transform("size"),
    )
    if (candidates := cells[cells["is_unchanged"] | cells["is_named"]]).empty:
        return None
    merits = ["from_benchmark", "is_plain", "is_unchanged", "is_named", "runs", "peers"]
    first = candidates.sort_values(merits, ascending=False, kind="stable").iloc[0]
    return Baseline(first["method"], first["preprocessing"], bool(first["from_benchmark"]))


def against_baseline(view: View, metric: Metric) -> list[Differences]:
    """Nothing if the study lacks the usual baseline, and an error if it lacks one that the user chose."""
    rows, baseline = view.rows, choose_baseline(view)
    if baseline is None:
        if view.baseline:
            reducers = ", ".join(rows["reducer"].unique())
            raise InputError(f"The baseline {view.baseline} is not among the reducers: {reducers}.")
        return []
    found = [_differences(view, own, baseline, metric) for _, own in by(rows.dropna(subset=metric.name), "split")]
    return list(filter(None, found))


def as_table(found: list[Differences], metric: Metric) -> pd.DataFrame:
    table = pd.concat([one.table for one in found], ignore_index=True) if found else pd.DataFrame(columns=_COLUMNS)
    if found and not any(model.label for model in table["model"]):
        table = table.drop(columns="model")
    headings = {"condition": "corpus", "method": "reducer", "model": "classifier", "score": metric.name}
    return table.rename(columns=headings)


def _differences(view: View, rows: pd.DataFrame, baseline: Baseline, metric: Metric) -> Differences | None:
    cells = cells_by(rows, ["preprocessing", "method", "dim", "model"]).to_dict()
    if not (pairs := list(_pairs(list(cells), baseline))):
        return None
    conditions = rows.groupby("preprocessing")["condition"].first()
    pairing, variant, found = view.pairing(rows, metric), KeyMaker(), []
    for own, other in pairs:
        if compared := pairing.difference(cells[own], cells[other]):
            preprocessing, method, dim, model = own
            if method == baseline.method:
                method = variant(preprocessing, f"{method} on {preprocessing}")
            found.append((conditions[preprocessing], method, dim, model, *compared[0], *astuple(compared[1])))
    if not found:
        return None
    table = pd.DataFrame(found, columns=_COLUMNS)
    table.loc[table["p"].notna(), "p"] = holm(table["p"].dropna().tolist())
    return Differences(rows["split"].iloc[0], baseline.method, table, pairing.method)


def _pairs(settings: list[Any], baseline: Baseline) -> Iterator[tuple[Any, Any]]:
    """A method is compared with the baseline on its own tokens and weights, if the baseline ran on them.

    A method without a dim is compared with the baseline's largest.
    """
    dims_of: dict[Key, dict[Key, list[int]]] = {}
    others = []
    for preprocessing, method, dim, model in settings:
        if method == baseline.method and (preprocessing == baseline.preprocessing or not baseline.from_benchmark):
            dims_of.setdefault(model, {}).setdefault(preprocessing, []).append(dim)
        else:
            others.append((preprocessing, method, dim, model))
    for preprocessing, method, dim, model in others:
        if available := dims_of.get(model):
            home = next(one for one in (preprocessing, baseline.preprocessing, *available) if one in available)
            dims = available[home]
            if dim in dims or 0 in (dim, *dims):
                yield (
                    (preprocessing, method, dim, model),
                    (home, baseline.method, dim if dim in dims else max(dims), model),
                )
