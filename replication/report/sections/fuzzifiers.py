"""Where the fuzzifier collapses the prototypes."""

from typing import Any

import pandas as pd
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from replication.analysis.compare.averages import averaged_models
from replication.analysis.compare.view import View, by
from replication.report.document import Figure, Section
from replication.report.plots import panels
from replication.report.styles import REFERENCE, styles
from replication.report.wording import say

_KEY = "reducer.fuzzifier"


def section(view: View) -> Section | None:
    cells = view.cells
    if view.scorer.main.name != "f1" or _KEY not in cells or "distinct_prototypes" not in cells:
        return None
    swept = cells.assign(m=pd.to_numeric(cells[_KEY], errors="coerce")).dropna(subset=["m", "distinct_prototypes"])
    swept = swept[swept.groupby(["condition", "dim"])["m"].transform("nunique") > 2]
    points = []
    for condition, dim, own in by(swept, "condition", "dim"):
        alike = cells[(cells["condition"] == condition) & (cells["dim"] == dim)]
        thresholds = alike.reindex(columns=["critical_m1", "critical_mk"]).mean()
        own = own[own["model"].isin(averaged_models(own))]
        for _, m, model, seeds in by(own.sort_values("m"), "method", "m", "model"):
            means = seeds[["f1", "distinct_prototypes"]].mean()
            points.append({"corpus": condition, "dim": dim, "fuzzifier": m, "classifier": model, **means, **thresholds})
    if not points:
        return None
    data = pd.DataFrame(points)
    return Section("The fuzzifier", [Figure("fuzzifiers", say("reducers.fuzzifiers"), data, _draw)])


def _draw(canvas: Any, data: pd.DataFrame) -> None:
    look = styles(data["classifier"])
    for axes, rows in panels(canvas, data.assign(k="k = " + data["dim"].astype(str)), ("corpus", "k"), 2, 2.2):
        for model, curve in by(rows, "classifier"):
            axes.plot(curve["fuzzifier"] - 1, curve["f1"], **(look[model] | {"gid": f"F1, {model}"}))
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
