"""Fuzzy reducers beyond the paper's: do they reach SVD, and where does the fuzzifier collapse them?"""

from functools import partial
from typing import Any

import pandas as pd
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from replication.report import names
from replication.report.document import Figure, Section, Table, signed
from replication.report.plots import REFERENCE, panels, styles
from replication.report.statistics import ALPHA, corrected_t, holm
from replication.report.view import View, averaged_models, by, mean_over_models

_OURS = ("fc_auto", "fc_lsq")
_KEY = "reducer.fuzzifier"


def against_svd(view: View) -> Section | None:
    if not view.cells["reducer"].isin(_OURS).any():  # the paper's own have a section of their own
        return None
    found = []
    for context, rows in by(view.main(view.rows), "context"):
        scores = mean_over_models(rows, "f1").pivot(index=["dim", "seed", "fold"], columns="method", values="f1")
        for method in rows["method"][rows["reducer"].isin([*_OURS, "fc15", "fc2"])].unique():
            pairs = scores.reindex(columns=[method, "SVD"]).dropna()
            for dim, own in pairs.groupby("dim"):
                lead = corrected_t(own[method] - own["SVD"])
                found.append((context, method, dim, *own.mean(), lead.mean, lead.low, lead.high, lead.p))
    if not found:
        return None
    table = pd.DataFrame(
        found, columns=["corpus", "reducer", "dim", "F1", "SVD's F1", "difference", "low", "high", "p"]
    )
    findings = []
    for method, own in by(table.sort_values("reducer", kind="stable"), "reducer"):
        parts = []
        for corpus, cases in by(
            own.assign(ground=own["corpus"].map(view.cells.groupby("context")["ground"].first())), "ground"
        ):
            lead = cases["difference"]
            text = (
                f"on {corpus} in {(lead >= 0).sum()} of {len(cases)} (from "
                f"{signed(lead.min(), 3)} to {signed(lead.max(), 3)}"
            )
            if cases["p"].notna().all():
                clear = lead[holm(cases["p"].tolist()) < ALPHA]
                text += f"; after Holm's correction, clear wins: {(clear > 0).sum()}, losses: {(clear < 0).sum()}"
            parts.append(text + ")")
        findings.append(
            f"At equal weighting and dimension, {method} matches or passes SVD's F1 {', and '.join(parts)}."
        )
    caption = (
        "F1 averaged over the classifiers, with pointwise 95% intervals "
        "for the paired difference where there are folds."
    )
    return Section(
        "Fuzzy against SVD",
        [Table("fuzzy_against_svd", caption, table.drop(columns="p").dropna(axis=1, how="all"))],
        findings,
    )


def fuzzifiers(view: View) -> Section | None:
    cells = view.main(view.cells)
    if _KEY not in cells or "distinct_prototypes" not in cells:
        return None
    swept = cells.assign(m=pd.to_numeric(cells[_KEY], errors="coerce")).dropna(subset=["m", "distinct_prototypes"])
    swept = swept[swept.groupby(["context", "dim"])["m"].transform("nunique") > 2]
    points = []
    for context, dim, own in by(swept, "context", "dim"):
        alike = cells[(cells["context"] == context) & (cells["dim"] == dim)]
        thresholds = alike.reindex(columns=["critical_m1", "critical_mk"]).mean()
        own = own[own["model"].isin(averaged_models(own))]
        for _, m, model, seeds in by(own.sort_values("m"), "method", "m", "model"):
            means = seeds[["f1", "distinct_prototypes"]].mean()
            points.append({"context": context, "dim": dim, "fuzzifier": m, "classifier": model, **means, **thresholds})
    if not points:
        return None
    data = pd.DataFrame(points)
    caption = (
        "F1 and the share of distinct prototypes against the fuzzifier, "
        "on a logarithmic scale of m − 1. The rule predicts "
        "that all k stay apart left of m_k, and that they can all merge right of m_1."
    )
    return Section("The fuzzifier", [Figure("fuzzifiers", caption, data, partial(_draw, data=data))])


def _draw(canvas: Any, data: pd.DataFrame) -> None:
    look = styles(data["classifier"])
    for axes, rows in panels(canvas, data.assign(k="k = " + data["dim"].astype(str)), ("context", "k"), 2, 2.2):
        for model, curve in by(rows, "classifier"):
            axes.plot(curve["fuzzifier"] - 1, curve["f1"], **look[model], gid=f"F1, {names.shown(model)}")
        distinct = rows.groupby("fuzzifier")["distinct_prototypes"].mean() / rows["dim"].iloc[0]
        axes.plot(
            distinct.index - 1, distinct, color="#D55E00", marker="^", linestyle=":", gid="share of distinct prototypes"
        )
        for column, name in (("critical_mk", "m_k"), ("critical_m1", "m_1")):
            if (threshold := rows[column].iloc[0]) < float("inf"):
                axes.axvline(threshold - 1, **REFERENCE)
                label = f" {name} = {threshold:.3f} "
                axes.text(threshold - 1, 1.13, label, fontsize=7, ha="right" if threshold > 1.3 else "left")
        axes.set(xscale="log", xlabel="Fuzzifier", ylim=(-0.03, 1.22), yticks=[0, 0.25, 0.5, 0.75, 1])
        axes.xaxis.set_major_locator(FixedLocator([0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5]))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{1 + value:g}"))
        axes.xaxis.set_minor_locator(NullLocator())
