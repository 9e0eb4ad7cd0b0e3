"""The best setting on each ground, and the settings that cannot be told from it."""

import numpy as np
import pandas as pd

from replication.report import names
from replication.report.document import Block, Section, Table, percent, score
from replication.report.statistics import TIE, against_the_best
from replication.report.view import View, by

_SETTING = ["preparation", "method", "dim", "model"]


def section(view: View) -> Section:
    metric = view.metric or "f1"
    blocks: list[Block] = []
    findings = []
    for number, (ground, rows) in enumerate(by(view.main(view.rows), "ground"), 1):
        validation = view.validation[view.validation["cell"].isin(rows["cell"])]
        table, basis = _rank(rows, validation, metric)
        findings += [
            f"{ground}: {text}" for text in _findings(table, metric, view.margin, rows["majority_rate"].mean())
        ]
        shown = table.drop(columns=["setting", "merit"]).rename(columns={"method": "reducer", "model": "classifier"})
        shown = shown.drop(columns=[] if shown["preparation"].any() else ["preparation"])
        if "contender" in shown:
            shown["contender"] = shown["contender"].map({True: "yes", False: "no"})
        blocks.append(
            Table(
                f"ranking_{number}",
                f"{ground}, by {names.shown(metric)}. {basis}",
                shown.rename(columns=names.shown),
                rows_in_page=15,
            )
        )
    return Section("All settings, ranked", blocks, findings)


def _rank(rows: pd.DataFrame, validation: pd.DataFrame, metric: str) -> tuple[pd.DataFrame, str]:
    sign = -1 if metric == "log_loss" else 1
    chosen_on = (validation if len(validation) else rows).dropna(subset=metric)
    scores = sign * chosen_on.pivot(index=["seed", "fold"], columns=_SETTING, values=metric)
    paired = scores.dropna()
    if len(paired):
        rows = rows[rows["seed"].isin(paired.index.unique("seed"))]
    table = rows.groupby(_SETTING, sort=False)[list(dict.fromkeys([metric, "accuracy", "f1"]))].mean()
    table["merit"] = (paired if len(paired) else scores).mean()
    seeds = names.seeds(rows["seed"])
    if len(validation):
        table["validation"] = sign * table["merit"]
        basis = f"Ranked on the validation split of {seeds}; the other scores are the test set's."
    elif paired.index.unique("fold").size > 1:
        table = table.join(against_the_best(paired))
        basis = (
            f"Means over the folds of {seeds}, which all settings share. Low and high bound the gap to the truly best "
            "setting, simultaneously at 95%. A contender cannot be ruled out as the best."
        )
    else:
        basis = "The settings share no folds, so there are no intervals."
    table = table.reset_index()
    table["setting"] = [
        ", ".join(filter(None, [f"{method} at {dim}" if dim else method, preparation]))
        + f" with {model}" * (table["model"].nunique() > 1)
        for preparation, method, dim, model in table[_SETTING].to_numpy()
    ]
    return table.sort_values(["merit", "dim"], ascending=[False, True], kind="stable"), basis


def _findings(table: pd.DataFrame, metric: str, margin: float, majority_rate: float) -> list[str]:
    best, name = table.iloc[0], names.shown(metric)
    scores = ", ".join(f"{names.shown(m)} {score(best[m], m)}" for m in dict.fromkeys([metric, "accuracy"]))
    setting = best["setting"] + f" with {best['model']}" * (table["model"].nunique() == 1)
    floor = f" The majority rate is {percent(majority_rate)}." * bool(np.isfinite(majority_rate))
    if len(table) == 1:
        return [f"the only setting is {setting}: {scores}.{floor}"]
    how = " on the validation split" * ("validation" in table)
    findings = [f"the best of {len(table)} settings by {name}{how} is {setting}: {'test ' * bool(how)}{scores}.{floor}"]
    if "contender" in table:
        alike = table["setting"].iloc[1:][table["contender"].iloc[1:].eq(True)].tolist()
        listed = f": {'; '.join(alike[:8])}" * bool(alike) + f"; and {len(alike) - 8} more in the ranking" * (
            len(alike) > 8
        )
        findings.append(f"{len(alike)} other setting(s) cannot be told from it by simultaneous 95% intervals{listed}.")
    near = table[(table["merit"] >= best["merit"] - margin - TIE) & (table["dim"] > 0)]
    if len(near):
        smallest = near.loc[near["dim"].idxmin()]
        findings.append(
            f"the smallest dimension within {margin:g} {name} of it is {smallest['dim']}: {smallest['setting']}."
        )
    elif len(reduced := table[table["dim"] > 0]):
        nearest = reduced.iloc[0]
        findings.append(
            f"no reduction comes within {margin:g} {name} of it. The nearest is "
            f"{nearest['setting']}: {score(nearest[metric], metric)}."
        )
    return findings
