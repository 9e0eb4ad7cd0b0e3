"""All settings on one ground in order, and each method against a baseline."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from replication.analysis import names
from replication.analysis.metrics import Metric
from replication.analysis.statistics import against_the_best, corrected_t, holm
from replication.analysis.view import View, by
from replication.errors import InputError

SETTING = ["preparation", "method", "dim", "model"]


@dataclass
class Ranking:
    ground: str
    # The best first. Beside SETTING and the metrics: `cell`, one of the setting's; `merit`, by which it is sorted;
    # and either `validation` or, where there are intervals, `gap`, `low`, `high` and `contender`.
    table: pd.DataFrame
    basis: str  # how it was made, in words
    majority_rate: float


def rankings(view: View, metric: Metric) -> Iterator[Ranking]:
    """A setting that lacks the metric is not ranked."""
    for ground, everything in by(view.main(view.rows), "ground"):
        if (rows := everything.dropna(subset=metric.name)).empty:
            continue
        validation = view.validation[view.validation["cell"].isin(rows["cell"])]
        table, basis = _rank(_unprepared(rows), _unprepared(validation), metric)
        if lacking := len(_unprepared(everything).drop_duplicates(SETTING)) - len(table):
            basis += f" {lacking} setting(s) have no {metric.label} and are left out."
        yield Ranking(ground, table, basis, rows["majority_rate"].mean())


def against_baseline(view: View, baseline: str, metric: Metric) -> pd.DataFrame:
    """Paired differences at equal dim and classifier, with pointwise intervals, and Holm's correction over all."""
    found = []
    rows = view.main(view.rows)
    is_baseline = (rows["shipped_reducer"] == baseline) | (rows["reducer"] == baseline)
    if not is_baseline.any():
        raise InputError(f"The baseline {baseline} is not among the reducers: {', '.join(rows['reducer'].unique())}.")
    for context, model, dim, own in by(rows, "context", "model", "dim"):
        candidates = own[is_baseline[own.index]].sort_values("shipped_reducer", ascending=False, kind="stable")
        scores = own.pivot(index=["seed", "fold"], columns="method", values=metric.name)
        for reference in candidates["method"].iloc[:1]:
            for method in own["method"][own["method"] != reference].unique():
                if len(pairs := scores[[method, reference]].dropna()):
                    lead = corrected_t(pairs[method] - pairs[reference])
                    low, high = metric.clipped_difference([lead.low, lead.high])
                    found.append((context, method, dim, model, *pairs.mean(), lead.mean, low, high, lead.p))
    columns = ["corpus", "reducer", "dim", "classifier", metric.name, "baseline", "difference", "low", "high", "p"]
    table = pd.DataFrame(found, columns=columns)
    return table.assign(p=holm(table["p"].tolist()) if table["p"].notna().all() else table["p"])


def _unprepared(rows: pd.DataFrame) -> pd.DataFrame:
    """A method that reads text is one setting, whatever tokens and weights were swept beside it."""
    preparation = rows["decimals"].map(lambda n: n and f"decimals={n}") if "decimals" in rows else ""
    rows = rows.assign(preparation=rows["preparation"].mask(rows["reads_text"], preparation))
    return rows.drop_duplicates([*SETTING, "seed", "fold"])


def _rank(rows: pd.DataFrame, validation: pd.DataFrame, metric: Metric) -> tuple[pd.DataFrame, str]:
    chosen_on = (validation if len(validation) else rows).dropna(subset=metric.name)
    scores = metric.direction * chosen_on.pivot(index=["seed", "fold"], columns=SETTING, values=metric.name)
    paired = scores.dropna()
    if len(paired):
        rows = rows[rows["seed"].isin(paired.index.unique("seed"))]
    by_setting = rows.groupby(SETTING, sort=False)
    table = by_setting[list(dict.fromkeys([metric.name, "accuracy", "f1"]))].mean()
    table["cell"] = by_setting["cell"].first()
    table["merit"] = (paired if len(paired) else scores).mean()
    seeds = names.seeds(rows["seed"]) if len(paired) else "each setting's own seeds"
    if len(validation):
        table["validation"] = metric.direction * table["merit"]
        basis = f"Ranked on the validation split of {seeds}; the other scores are the test set's."
    elif paired.index.unique("fold").size > 1:
        table = table.join(against_the_best(paired))
        table["low"] = metric.clipped_difference(table["low"])
        basis = (
            f"Means over the folds of {seeds}, which all settings share. Low and high bound the gap to the truly best "
            "setting, simultaneously at 95%. A contender cannot be ruled out as the best."
        )
    else:
        basis = "The settings share no folds, so there are no intervals."
    return table.reset_index().sort_values(["merit", "dim"], ascending=[False, True], kind="stable"), basis
