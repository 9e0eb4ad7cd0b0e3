"""Each method against a baseline, at equal dim and classifier."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from replication.analysis.metrics import Metric
from replication.analysis.pairing import cells_by
from replication.analysis.statistics import holm
from replication.analysis.view import View, by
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


def against_baseline(view: View, metric: Metric) -> list[Leads]:
    """Nothing if the study lacks the usual baseline, and an error if it lacks one that the user chose."""
    rows, baseline = view.main(view.rows), view.baseline or USUAL_BASELINE
    rows = rows.assign(is_baseline=(rows["shipped_reducer"] == baseline) | (rows["reducer"] == baseline))
    if view.baseline and not rows["is_baseline"].any():
        raise InputError(f"The baseline {baseline} is not among the reducers: {', '.join(rows['reducer'].unique())}.")
    found = [_leads(view, ground, own, metric) for ground, own in by(rows.dropna(subset=metric.name), "ground")]
    return [leads for leads in found if leads]


def as_table(found: list[Leads], metric: Metric) -> pd.DataFrame:
    columns = [*_KEYS, "score", "baseline", "difference", "low", "high", "p"]
    table = pd.concat([leads.table for leads in found], ignore_index=True) if found else pd.DataFrame(columns=columns)
    return table.rename(columns={"context": "corpus", "method": "reducer", "model": "classifier", "score": metric.name})


def _leads(view: View, ground: str, rows: pd.DataFrame, metric: Metric) -> Leads | None:
    # Of several methods from the baseline's file, that with the shipped settings; it is listed first.
    candidates = rows[rows["is_baseline"]].sort_values("shipped_reducer", ascending=False, kind="stable")
    if candidates.empty or rows["method"].nunique() < 2:
        return None
    label, cells = candidates["method"].iloc[0], cells_by(rows, _KEYS).to_dict()
    pairing, found = view.pairing(rows, metric), []
    for own, other in _pairs(list(cells), label):
        if scores := pairing.scores([cells[own], cells[other]]):
            lead = scores.estimate(0, less=1)
            low, high = metric.clipped_difference([lead.low, lead.high])
            found.append((*own, *scores.means, lead.mean, low, high, lead.p))
    if not found:
        return None
    table = pd.DataFrame(found, columns=[*_KEYS, "score", "baseline", "difference", "low", "high", "p"])
    table.loc[table["p"].notna(), "p"] = holm(table["p"].dropna().tolist())
    return Leads(ground, label, table, pairing.method)


def _pairs(settings: list[Any], baseline: str) -> Iterator[tuple[Any, Any]]:
    """A method without dims meets the baseline's largest, and one without a baseline in its context the first other."""
    dims_of: dict[str, dict[str, list[int]]] = {}
    for context, method, dim, model in settings:
        if method == baseline:
            dims_of.setdefault(model, {}).setdefault(context, []).append(dim)
    for context, method, dim, model in settings:
        if method != baseline and (contexts := dims_of.get(model)):
            home = context if context in contexts else next(iter(contexts))
            dims = contexts[home]
            if dim in dims or 0 in (dim, *dims):
                yield (context, method, dim, model), (home, baseline, dim if dim in dims else max(dims), model)
