"""Score against size: each setting's bytes, its share of the unreduced score, and whether a smaller one is as good."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from replication.analysis.compare.view import View, by
from replication.analysis.inference.bootstrap import cells_by
from replication.analysis.inference.statistics import TIE, Scores
from replication.analysis.scoring.metrics import Metric
from replication.analysis.tables.keys import Key

_SETTING = ["method", "dim"]
_COSTS = ["bytes_per_document", "model_bytes", "query_seconds"]


@dataclass
class Frontier:
    """The settings of one corpus, task, preprocessing and classifier."""

    condition: Key
    model: Key
    # The smallest first. Beside the keys, the costs and the task's metrics: `score`, `low` and `high`; `on_frontier`;
    # `gap`, `gap_low` and `gap_high`, to the best of no more bytes; and `share`, `share_low` and `share_high` of the
    # unreduced score. Those last intervals are simultaneous, since a setting is chosen by its share.
    table: pd.DataFrame
    references: pd.DataFrame  # the unreduced vectors and BM25, where they ran, with the same columns
    method: str  # where the intervals come from

    @property
    def unreduced(self) -> pd.Series | None:
        found = self.references[self.references["is_unreduced"]]
        return found.iloc[0] if len(found) else None

    def smallest_with(self, share: float) -> pd.Series | None:
        enough = self.table[self.table["on_frontier"] & (self.table["share"] >= share - TIE)]
        return enough.iloc[0] if len(enough) else None

    @property
    def best(self) -> pd.Series:
        return self.table[self.table["on_frontier"]].iloc[-1]


def is_about_size(view: View) -> bool:
    """Plain classification is compared by its number of dimensions."""
    cells = view.cells
    is_new_kind = (cells["task"] != "classify") | cells["is_quantised"]
    return bool(is_new_kind.any() and cells["bytes_per_document"].notna().any())


def frontiers(view: View, metric: Metric) -> Iterator[Frontier]:
    rows = view.rows.dropna(subset=[metric.name, "bytes_per_document"])
    for _, model, of_split in by(rows[~rows["is_constant"]], "split", "model"):
        bm25 = of_split[of_split["is_bm25"]]
        for condition, own in by(of_split[~of_split["is_bm25"]], "condition"):
            if not own["is_unreduced"].all():
                yield _frontier(view, condition, model, pd.concat([own, bm25_beside(own, bm25)]), metric)


def bm25_beside(rows: pd.DataFrame, bm25: pd.DataFrame) -> pd.DataFrame:
    """Of several runs of BM25, that on the same tokens as the rows, or else the first."""
    same = bm25[bm25["tokens"] == rows["tokens"].iloc[0]]
    return next((own for _, own in by(same if len(same) else bm25, "condition")), bm25)


def _frontier(view: View, condition: Key, model: Key, rows: pd.DataFrame, metric: Metric) -> Frontier:
    settings, pairing = cells_by(rows, _SETTING), view.pairing(rows, metric)
    cells = view.cells[view.cells["cell"].isin(rows["cell"])].groupby(_SETTING, sort=False)
    means = [name for name in (*_COSTS, *(one.name for one in view.scorer.metrics)) if name in view.cells]
    table = cells[["cell", "family", "is_unreduced", "is_bm25"]].first().join(cells[means].mean())
    table = table.reindex(settings.index, columns=list(dict.fromkeys([*table, *_COSTS]))).reset_index()
    # Settings that share no seed have no intervals.
    means_alone = Scores(table[metric.name].to_numpy(), np.zeros((1, len(table))), 0)
    scores = pairing.scores(settings.tolist()) or means_alone
    own = [scores.estimate(row) for row in table.index]
    table = table.assign(score=scores.means, low=[e.low for e in own], high=[e.high for e in own])
    table[["low", "high"]] = metric.clipped(table[["low", "high"]])
    table = table.join(_shares(table, scores, metric))
    is_reference = table["is_unreduced"] | table["is_bm25"]
    ordered = table[~is_reference].assign(loss=-metric.direction * table["score"])
    ordered = ordered.sort_values(["bytes_per_document", "loss", "dim", "model_bytes"], kind="stable")
    ordered["on_frontier"] = ordered["loss"] < ordered["loss"].cummin().shift(fill_value=np.inf) - TIE
    leaders = ordered.index.to_series().where(ordered["on_frontier"]).ffill().astype(int)
    gaps = [scores.estimate(row, less=leader) for row, leader in zip(ordered.index, leaders, strict=True)]
    ordered["gap"] = [gap.mean for gap in gaps]
    for end in ("low", "high"):
        ends = metric.clipped_difference([getattr(gap, end) for gap in gaps])
        ordered[f"gap_{end}"] = np.where(ordered["on_frontier"], np.nan, ends)
    return Frontier(condition, model, ordered.drop(columns="loss"), table[is_reference], pairing.method)


def _shares(table: pd.DataFrame, scores: Scores, metric: Metric) -> pd.DataFrame:
    shares = pd.DataFrame(np.nan, table.index, ["share", "share_low", "share_high"])
    for whole in table.index[table["is_unreduced"]][:1]:
        # A share of a score that may be 0, or that is better when lower, means nothing.
        if metric.direction > 0 and table["score"][whole] > 0 and not table["low"][whole] <= 0:
            critical = scores.simultaneous if scores.degrees else None
            for row in table.index:
                found = scores.ratio(row, whole, critical)
                most = metric.bounds[1] / scores.means[whole]
                shares.loc[row] = found.mean, *np.clip([found.low, found.high], 0, most)
    return shares
