"""Each method against a baseline, at equal dim and classifier."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from replication.analysis.compare.view import View, by
from replication.analysis.inference.bootstrap import cells_by
from replication.analysis.inference.statistics import holm
from replication.analysis.scoring.metrics import Metric
from replication.errors import InputError

USUAL_BASELINE = "svd"
_KEYS = ["context", "method", "dim", "model"]


@dataclass
class Leads:
    """On one ground."""

    ground: str
    baseline: str  # its label
    # A row per context, method, dim and model: score, baseline, difference, low, high, and p after Holm's correction.
    table: pd.DataFrame
    method: str  # where the intervals come from


@dataclass(frozen=True)
class Baseline:
    method: str
    preparation: str
    from_benchmark: bool  # then no run of the same method on other tokens or weights stands in for it


def choose_baseline(view: View) -> Baseline | None:
    """Of the methods that answer to its name: the benchmark's own, else the shipped one, else that with most cells."""
    cells, name = view.main(view.cells), view.baseline or USUAL_BASELINE
    cells = cells.assign(
        is_shipped=cells["shipped_reducer"] == name,
        runs=cells.groupby(["method", "preparation"])["cell"].transform("size"),
        peers=cells.groupby("preparation")["cell"].transform("size"),
    )
    named = cells[cells["is_shipped"] | (cells["reducer"] == name)]
    if named.empty:
        return None
    first = named.sort_values(["from_benchmark", "is_shipped", "runs", "peers"], ascending=False, kind="stable").iloc[0]
    return Baseline(first["method"], first["preparation"], bool(first["from_benchmark"]))


def against_baseline(view: View, metric: Metric) -> list[Leads]:
    """Nothing if the study lacks the usual baseline, and an error if it lacks one that the user chose."""
    rows, baseline = view.main(view.rows), choose_baseline(view)
    if baseline is None:
        if view.baseline:
            reducers = ", ".join(rows["reducer"].unique())
            raise InputError(f"The baseline {view.baseline} is not among the reducers: {reducers}.")
        return []
    found = [_leads(view, own, baseline, metric) for _, own in by(rows.dropna(subset=metric.name), "ground")]
    return [leads for leads in found if leads]


def as_table(found: list[Leads], metric: Metric) -> pd.DataFrame:
    columns = [*_KEYS, "score", "baseline", "difference", "low", "high", "p"]
    table = pd.concat([leads.table for leads in found], ignore_index=True) if found else pd.DataFrame(columns=columns)
    return table.rename(columns={"context": "corpus", "method": "reducer", "model": "classifier", "score": metric.name})


def _leads(view: View, rows: pd.DataFrame, baseline: Baseline, metric: Metric) -> Leads | None:
    cells = cells_by(rows, ["preparation", "method", "dim", "model"]).to_dict()
    if not (pairs := list(_pairs(list(cells), baseline))):
        return None
    contexts = rows.groupby("preparation")["context"].first()
    pairing, found = view.pairing(rows, metric), []
    for own, other in pairs:
        if scores := pairing.scores([cells[own], cells[other]]):
            lead, (preparation, method, dim, model) = scores.estimate(0, less=1), own
            low, high = metric.clipped_difference([lead.low, lead.high])
            label = f"{method} on {preparation}" if method == baseline.method else method
            found.append((contexts[preparation], label, dim, model, *scores.means, lead.mean, low, high, lead.p))
    if not found:
        return None
    table = pd.DataFrame(found, columns=[*_KEYS, "score", "baseline", "difference", "low", "high", "p"])
    table.loc[table["p"].notna(), "p"] = holm(table["p"].dropna().tolist())
    return Leads(rows["ground"].iloc[0], baseline.method, table, pairing.method)


def _pairs(settings: list[Any], baseline: Baseline) -> Iterator[tuple[Any, Any]]:
    """A method is compared with the baseline on its own tokens and weights, if the baseline ran on them.

    A method without a dim is compared with the baseline's largest.
    """
    dims_of: dict[str, dict[str, list[int]]] = {}
    others = []
    for preparation, method, dim, model in settings:
        if method == baseline.method and (preparation == baseline.preparation or not baseline.from_benchmark):
            dims_of.setdefault(model, {}).setdefault(preparation, []).append(dim)
        else:
            others.append((preparation, method, dim, model))
    for preparation, method, dim, model in others:
        if available := dims_of.get(model):
            home = next(one for one in (preparation, baseline.preparation, *available) if one in available)
            dims = available[home]
            if dim in dims or 0 in (dim, *dims):
                yield (
                    (preparation, method, dim, model),
                    (home, baseline.method, dim if dim in dims else max(dims), model),
                )
