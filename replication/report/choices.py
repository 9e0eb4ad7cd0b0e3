"""Mean F1 of each reducer and weighting, with intervals for their differences."""

from dataclasses import dataclass

import pandas as pd

from replication.analysis.compare.averages import fully_averaged, mean_over_models
from replication.analysis.compare.view import View, by
from replication.analysis.inference.bootstrap import cells_by
from replication.analysis.inference.statistics import Estimate, Scores
from replication.analysis.scoring.metrics import METRICS

KEYS = ["condition", "method", "dim"]
TRAITS = ["width", "is_unreduced", "uses_labels", "is_fuzzy"]


def mean_scores(view: View, rows: pd.DataFrame) -> pd.DataFrame:
    """F1 over the classifiers, and fitting time, per condition, method and dim."""
    means = pd.concat(
        [mean_over_models(own, "f1").assign(condition=condition) for condition, own in by(rows, "condition")]
    )
    scores = means.groupby(KEYS, sort=False)["f1"].mean().to_frame()
    cells = view.cells.groupby(KEYS)
    if "reduce_seconds" in view.cells:
        scores["seconds"] = cells["reduce_seconds"].median()
    described = ["split", "weighting", "preprocessing", "reducer", *TRAITS]
    return scores.join(cells[described].first().assign(width=cells["width"].max())).reset_index()


def by_weighting(view: View) -> pd.DataFrame:
    """The mean scores of the methods that ran under the most weightings, if that is several."""
    scores = mean_scores(view, view.rows)
    scores = scores[~scores["method"].isin(view.cells["method"][view.cells["reads_text"]])]
    tried = scores.groupby(["split", "method", "dim"])["weighting"].transform("nunique")
    return scores[(tried > 1) & (tried == tried.groupby(scores["split"]).transform("max"))]


@dataclass
class Options:
    """Some rows of `mean_scores` on one split, to choose among."""

    table: pd.DataFrame  # with `contender`, and `f1` on the seeds that all share
    scores: Scores

    @classmethod
    def among(cls, view: View, table: pd.DataFrame) -> "Options | None":
        """None if there are no intervals."""
        rows = view.rows[view.rows["condition"].isin(table["condition"])]
        rows = pd.concat([fully_averaged(own) for _, own in by(rows, "condition")])
        cells = cells_by(rows, KEYS)[pd.MultiIndex.from_frame(table[KEYS])]
        scores = view.pairing(rows, METRICS["f1"]).scores(cells.tolist())
        if not (scores and scores.degrees):
            return None
        contender = scores.against_the_best()["contender"]
        return cls(table.reset_index(drop=True).assign(f1=scores.means, contender=contender), scores)

    def lead(self, one: pd.Series, other: pd.Series) -> Estimate:
        """One row's lead over another. The interval is simultaneous, as in a ranking, because both were selected."""
        first, second = map(self.table.index.tolist().index, (one.name, other.name))
        lead = self.scores.estimate(first, second, self.scores.simultaneous)
        low, high = METRICS["f1"].clipped_difference([lead.low, lead.high])
        return Estimate(lead.mean, low, high, lead.p)
