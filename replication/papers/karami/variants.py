"""Do our variants of the paper's method reach SVD?"""

import pandas as pd

from replication.analysis.averages import mean_over_models
from replication.analysis.metrics import METRICS
from replication.analysis.statistics import ALPHA, corrected_t, holm
from replication.analysis.view import View, by
from replication.report.document import Section, Table, signed

_VARIANTS = ("fc_auto", "fc_lsq")
_COMPARED = (*_VARIANTS, "fc15", "fc2")
_COLUMNS = ["ground", "corpus", "reducer", "dim", "F1", "SVD's F1", "difference", "low", "high", "p"]


def section(view: View) -> Section | None:
    if not view.cells["reducer"].isin(_VARIANTS).any():  # the paper's own have a section of their own
        return None
    found = []
    for ground, context, rows in by(view.main(view.rows), "ground", "context"):
        scores = mean_over_models(rows, "f1").pivot(index=["dim", "seed", "fold"], columns="method", values="f1")
        for svd in rows["method"][rows["shipped_reducer"] == "svd"].unique():
            for method in rows["method"][rows["reducer"].isin(_COMPARED) & rows["is_fuzzy"]].unique():
                for dim, pairs in scores.reindex(columns=[method, svd]).dropna().groupby("dim"):
                    lead = corrected_t(pairs[method] - pairs[svd])
                    low, high = METRICS["f1"].clipped_difference([lead.low, lead.high])
                    found.append((ground, context, method, dim, *pairs.mean(), lead.mean, low, high, lead.p))
    if not found:
        return None
    table = pd.DataFrame(found, columns=_COLUMNS)
    findings = []
    for method, own in by(table.sort_values("reducer", kind="stable"), "reducer"):
        tallies = ", and ".join(_tally(ground, cases) for ground, cases in by(own, "ground"))
        findings.append(f"At equal weighting and dimension, {method} matches or passes SVD's F1 {tallies}.")
    caption = (
        "F1 averaged over the classifiers, with pointwise 95% intervals "
        "for the paired difference where there are folds."
    )
    shown = table.drop(columns=["ground", "p"]).dropna(axis=1, how="all")
    return Section("Fuzzy against SVD", [Table("fuzzy_against_svd", caption, shown)], findings)


def _tally(ground: str, cases: pd.DataFrame) -> str:
    lead = cases["difference"]
    details = f"from {signed(lead.min(), 3)} to {signed(lead.max(), 3)}"
    if cases["p"].notna().all():
        clear = lead[holm(cases["p"].tolist()) < ALPHA]
        details += f"; after Holm's correction, clear wins: {(clear > 0).sum()}, losses: {(clear < 0).sum()}"
    return f"on {ground} in {(lead >= 0).sum()} of {len(cases)} ({details})"
