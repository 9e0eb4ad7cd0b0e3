"""Do our variants of the paper's method reach SVD?"""

from dataclasses import astuple
from itertools import product

import pandas as pd

from replication.analysis.compare.averages import fully_averaged
from replication.analysis.compare.view import View, by
from replication.analysis.inference.bootstrap import cells_by
from replication.analysis.inference.statistics import ALPHA, holm
from replication.analysis.scoring.metrics import METRICS
from replication.analysis.tables.keys import Key
from replication.papers.karami.evidence import SVD
from replication.report.document import Section, Table
from replication.report.wording import signed
from replication.wording import counted

_VARIANTS = ("fc_auto", "fc_lsq")
_COMPARED = (*_VARIANTS, "fc15", "fc2")
_COLUMNS = ["split", "corpus", "reducer", "dim", "F1", "SVD's F1", "difference", "low", "high", "p"]


def section(view: View) -> Section | None:
    if not view.cells["reducer"].isin(_VARIANTS).any():  # the paper's own have a section of their own
        return None
    found, methods = [], []
    for split, condition, rows in by(view.rows, "split", "condition"):
        rows = fully_averaged(rows)
        pairing, cells = view.pairing(rows, METRICS["f1"]), cells_by(rows, ["method", "dim"]).to_dict()
        methods.append(pairing.method)
        compared = set(rows["method"][rows["reducer"].isin(_COMPARED) & rows["is_fuzzy"]])
        for svd, (method, dim) in product(rows["method"][rows["paper_reducer"] == SVD].unique(), cells):
            is_pair = method in compared and (svd, dim) in cells
            if is_pair and (pair := pairing.difference(cells[method, dim], cells[svd, dim])):
                found.append((split, condition, method, dim, *pair[0], *astuple(pair[1])))
    if not found:
        return None
    table = pd.DataFrame(found, columns=_COLUMNS)
    sentences = []
    for method, own in by(table.sort_values("reducer", kind="stable"), "reducer"):
        sentences.append(" ".join(_tally(method, split, cases) for split, cases in by(own, "split")))
    caption = (
        "Each fuzzy reducer against SVD, at the same weighting and dim. F1 is averaged over the classifiers, and the "
        "difference has a pointwise 95% interval. "
    )
    caption += " ".join(dict.fromkeys(methods))
    shown = table.drop(columns=["split", "p"]).dropna(axis=1, how="all")
    return Section("Fuzzy against SVD", [*sentences, Table("fuzzy_against_svd", caption, shown)])


def _tally(method: Key, split: Key, cases: pd.DataFrame) -> str:
    lead = cases["difference"]
    text = (
        f"On {split}, {method} has at least SVD's F1 in {(lead >= 0).sum()} of {counted(len(cases), 'comparison')}, "
        f"with differences from {signed(lead.min(), 3)} to {signed(lead.max(), 3)}."
    )
    if cases["p"].notna().all():
        clear = lead[holm(cases["p"].tolist()) < ALPHA]
        text += (
            f" After Holm's correction, it is significantly better in {(clear > 0).sum()} and significantly worse in "
            f"{(clear < 0).sum()}."
        )
    return text
