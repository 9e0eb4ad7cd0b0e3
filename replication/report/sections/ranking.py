"""The best setting on each split, and the settings that are not significantly worse."""

import numpy as np
import pandas as pd

from replication.analysis.compare.rankings import SETTING, Ranking
from replication.analysis.inference.statistics import TIE
from replication.analysis.scoring.metrics import METRICS, Metric
from replication.report.document import Block, Section, Table, percent, rounded_up
from replication.wording import counted

_MOST_LISTED = 3
_HEADINGS = {"preparation": "preprocessing", "width": "features"}


def section(found: list[Ranking], metric: Metric, margin: float) -> Section:
    """With several splits, each gets one finding, and its other sentences come before its table."""
    blocks: list[Block] = []
    findings = []
    for number, ranking in enumerate(found, 1):
        best, *more = _sentences(ranking, metric, margin)
        findings.append(f"{ranking.split}: {best}")
        if len(found) == 1:
            findings += more
        elif more:
            blocks.append(f"{ranking.split}. {' '.join(more)}")
        caption, table = f"{ranking.split}, ranked by {metric.label}. {ranking.basis}", readable(ranking.table)
        blocks.append(
            Table(f"ranking_{number}", caption, table, {"bytes": ",.0f"}, rows_in_page=15, headings=_HEADINGS)
        )
    return Section("All settings, ranked", blocks, findings)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    shown = table.drop(columns=["cell", "merit"])
    if not any(key.label for key in shown["preprocessing"]):
        shown = shown.drop(columns="preprocessing")
    if not any(key.label for key in shown["model"]):
        shown = shown.drop(columns="model")
    if "contender" in shown:
        shown["contender"] = shown["contender"].map({True: "yes", False: "no"})
    headings = {
        "preprocessing": "preparation",
        "method": "reducer",
        "model": "classifier",
        "bytes_per_document": "bytes",
    }
    headings |= {name: metric.label for name, metric in METRICS.items()}
    return shown.rename(columns=headings)


def _sentences(ranking: Ranking, metric: Metric, margin: float) -> list[str]:
    table = ranking.table.assign(setting=setting_names(ranking.table))
    best = table.iloc[0]
    scores = [
        f"{m.label} {m.spell(best[m.name])}" for m in dict.fromkeys([metric, METRICS["accuracy"]]) if m.name in best
    ]
    if np.isfinite(ranking.corrected_best):
        scores[0] += f" ({metric.spell(ranking.corrected_best)} after correcting for selection bias)"
    scored = f"It has {'test ' if 'validation' in table else ''}{' and '.join(scores)}."
    if np.isfinite(ranking.majority_rate):
        scored += f" Always predicting the most common class has accuracy {percent(ranking.majority_rate)}."
    is_named = table["model"].nunique() > 1 or not best["model"].label
    setting = best["setting"] if is_named else f"{best['setting']} with {best['model']}"
    if len(table) == 1:
        return [f"the only setting is {setting}. {scored}"]
    where = " on the validation split" if "validation" in table else ""
    sentences = [f"the best of {len(table)} settings by {metric.label}{where} is {setting}. {scored}"]
    if "contender" in table:
        sentences.append(_contenders(table))
    if "bytes_per_document" in table:  # the section on sizes says which is the smallest
        return sentences
    reduced = table[table["dim"] > 0]
    near = reduced[reduced["merit"] >= best["merit"] - margin - TIE]
    within = f"within {margin:g} {metric.label} of the top score"
    if len(near):
        smallest = near.loc[near["dim"].idxmin()]
        loss = "" if smallest.name == best.name else _possible_loss(smallest, metric)
        sentences.append(f"The setting with the fewest dimensions {within} is {smallest['setting']}.{loss}")
    elif len(reduced):
        nearest = reduced.iloc[0]
        score, loss = metric.spell(nearest[metric.name]), _possible_loss(nearest, metric)
        sentences.append(f"No reduction comes {within}. The nearest is {nearest['setting']}, at {score}.{loss}")
    return sentences


def _possible_loss(row: pd.Series, metric: Metric) -> str:
    if "low" not in row:
        return " There are no intervals, so it is unknown how much worse it may really be."
    return (
        f" By its 95% interval, it is at most {rounded_up(-row['low'], 3)} {metric.label} (rounded up) below the "
        "truly best setting."
    )


def setting_names(table: pd.DataFrame) -> list[str]:
    """The classifier is named only where there are several."""
    several_models, names = table["model"].nunique() > 1, []
    for preprocessing, method, dim, model, width in table.reindex(columns=[*SETTING, "width"]).to_numpy():
        name = f"{method} at {counted(dim, 'dimension')}" if dim else str(method)
        if pd.notna(width) and width < dim:
            name += f" ({counted(int(width), 'feature')})"
        if preprocessing.label:
            name += f" on {preprocessing}"
        names.append(f"{name} with {model}" if several_models else name)
    return names


def _contenders(table: pd.DataFrame) -> str:
    alike = table["setting"][1:][table["contender"][1:]].tolist()
    listed = "; ".join(alike[:_MOST_LISTED])
    if len(alike) > _MOST_LISTED:
        listed += f"; and {len(alike) - _MOST_LISTED} more"
    if not table["contender"].iloc[0]:  # it was chosen on the validation split
        return (
            "On the test set, the chosen setting is significantly worse than the best, which is one of these: "
            f"{listed}."
        )
    if not alike:
        return "Simultaneous 95% intervals rule out every other setting as the best."
    return f"Simultaneous 95% intervals cannot rule out {counted(len(alike), 'other setting')} as the best: {listed}."
