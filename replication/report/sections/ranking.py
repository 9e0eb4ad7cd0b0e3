"""The best setting on each ground, and the settings that cannot be told from it."""

import numpy as np
import pandas as pd

from replication.analysis.metrics import METRICS, Metric
from replication.analysis.rankings import SETTING, Ranking, rankings
from replication.analysis.statistics import TIE
from replication.analysis.view import View
from replication.report.document import Block, Section, Table, percent

_MOST_LISTED = 8


def section(view: View) -> Section:
    metric = view.metric or METRICS["f1"]
    blocks: list[Block] = []
    findings = []
    for number, ranking in enumerate(rankings(view, metric), 1):
        findings += [f"{ranking.ground}: {text}" for text in _findings(ranking, metric, view.margin)]
        caption = f"{ranking.ground}, by {metric.label}. {ranking.basis}"
        blocks.append(Table(f"ranking_{number}", caption, readable(ranking.table), rows_in_page=15))
    return Section("All settings, ranked", blocks, findings)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    shown = table.drop(columns=["cell", "merit"])
    if not shown["preparation"].any():
        shown = shown.drop(columns="preparation")
    if "contender" in shown:
        shown["contender"] = shown["contender"].map({True: "yes", False: "no"})
    headings = {"method": "reducer", "model": "classifier"} | {name: metric.label for name, metric in METRICS.items()}
    return shown.rename(columns=headings)


def _findings(ranking: Ranking, metric: Metric, margin: float) -> list[str]:
    table = ranking.table.assign(setting=_setting_names(ranking.table))
    best = table.iloc[0]
    scores = ", ".join(f"{m.label} {m.spell(best[m.name])}" for m in dict.fromkeys([metric, METRICS["accuracy"]]))
    setting = best["setting"] if table["model"].nunique() > 1 else f"{best['setting']} with {best['model']}"
    floor = f" The majority rate is {percent(ranking.majority_rate)}." if np.isfinite(ranking.majority_rate) else ""
    if len(table) == 1:
        return [f"the only setting is {setting}: {scores}.{floor}"]
    outcome = f"on the validation split is {setting}: test" if "validation" in table else f"is {setting}:"
    findings = [f"the best of {len(table)} settings by {metric.label} {outcome} {scores}.{floor}"]
    if "contender" in table:
        findings.append(_contenders(table[1:]))
    reduced = table[table["dim"] > 0]
    near = reduced[reduced["merit"] >= best["merit"] - margin - TIE]
    within = f"within {margin:g} {metric.label} of it"
    if len(near):
        smallest = near.loc[near["dim"].idxmin()]
        findings.append(f"the smallest dimension {within} is {smallest['dim']}: {smallest['setting']}.")
    elif len(reduced):
        nearest = reduced.iloc[0]
        findings.append(
            f"no reduction comes {within}. The nearest is {nearest['setting']}: {metric.spell(nearest[metric.name])}."
        )
    return findings


def _setting_names(table: pd.DataFrame) -> list[str]:
    """The classifier is named only where there are several."""
    several_models, names = table["model"].nunique() > 1, []
    for preparation, method, dim, model in table[SETTING].to_numpy():
        name = f"{method} at {dim}" if dim else method
        if preparation:
            name += f", {preparation}"
        names.append(f"{name} with {model}" if several_models else name)
    return names


def _contenders(others: pd.DataFrame) -> str:
    alike = others["setting"][others["contender"].eq(True)].tolist()
    text = f"{len(alike)} other setting(s) cannot be told from it by simultaneous 95% intervals"
    if alike:
        text += f": {'; '.join(alike[:_MOST_LISTED])}"
    if len(alike) > _MOST_LISTED:
        text += f"; and {len(alike) - _MOST_LISTED} more in the ranking"
    return f"{text}."
