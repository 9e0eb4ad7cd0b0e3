"""Do our variants of the paper's method reach SVD?"""

from itertools import product

import pandas as pd

from replication.analysis.compare.averages import fully_averaged
from replication.analysis.compare.view import View, by
from replication.analysis.inference.bootstrap import cells_by
from replication.analysis.inference.statistics import ALPHA, holm
from replication.analysis.scoring.metrics import METRICS
from replication.report.document import Section, Table, signed

_VARIANTS = ("fc_auto", "fc_lsq")
_COMPARED = (*_VARIANTS, "fc15", "fc2")
_COLUMNS = ["ground", "corpus", "reducer", "dim", "F1", "SVD's F1", "difference", "low", "high", "p"]


def section(view: View) -> Section | None:
    if not view.cells["reducer"].isin(_VARIANTS).any():  # the paper's own have a section of their own
        return None
    found, methods = [], []
    for ground, context, rows in by(view.main(view.rows), "ground", "context"):
        rows = fully_averaged(rows)
        pairing, cells = view.pairing(rows, METRICS["f1"]), cells_by(rows, ["method", "dim"]).to_dict()
        methods.append(pairing.method)
        compared = set(rows["method"][rows["reducer"].isin(_COMPARED) & rows["is_fuzzy"]])
        for svd, (method, dim) in product(rows["method"][rows["shipped_reducer"] == "svd"].unique(), cells):
            is_pair = method in compared and (svd, dim) in cells
            if is_pair and (scores := pairing.scores([cells[method, dim], cells[svd, dim]])):
                lead = scores.estimate(0, less=1)
                low, high = METRICS["f1"].clipped_difference([lead.low, lead.high])
                found.append((ground, context, method, dim, *scores.means, lead.mean, low, high, lead.p))
    if not found:
        return None
    table = pd.DataFrame(found, columns=_COLUMNS)
    sentences = []
    for method, own in by(table.sort_values("reducer", kind="stable"), "reducer"):
        tallies = ", and ".join(_tally(ground, cases) for ground, cases in by(own, "ground"))
        sentences.append(f"At equal weighting and dimension, {method} matches or passes SVD's F1 {tallies}.")
    caption = "F1 averaged over the classifiers, and the paired difference with its pointwise 95% interval. "
    caption += " ".join(dict.fromkeys(methods))
    shown = table.drop(columns=["ground", "p"]).dropna(axis=1, how="all")
    return Section("Fuzzy against SVD", [*sentences, Table("fuzzy_against_svd", caption, shown)])


def _tally(ground: str, cases: pd.DataFrame) -> str:
    lead = cases["difference"]
    details = f"from {signed(lead.min(), 3)} to {signed(lead.max(), 3)}"
    if cases["p"].notna().all():
        clear = lead[holm(cases["p"].tolist()) < ALPHA]
        details += f"; after Holm's correction, clear wins: {(clear > 0).sum()}, losses: {(clear < 0).sum()}"
    return f"on {ground} in {(lead >= 0).sum()} of {len(cases)} ({details})"
