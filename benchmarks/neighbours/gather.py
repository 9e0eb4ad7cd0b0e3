"""From the benchmark and two further studies to the small tables that the page is made from."""

from pathlib import Path

import pandas as pd

from replication.analysis.compare.view import View, by
from replication.analysis.scoring.metrics import METRICS
from replication.analysis.tables.benchmark import shipped_tables
from replication.analysis.tables.collect import open_tables
from replication.analysis.tables.keys import with_labels
from replication.analysis.tables.merging import merged

OURS, SVD, DIMS = "fuzzy_neighbours", "svd", (10, 50, 100)


def tables(ablations: Path, paper: Path) -> dict[str, pd.DataFrame]:
    from_benchmark = shipped_tables().where({"task": "classify", "reducer": [OURS, SVD, "pca", "scaled_svd"]})
    view = View.of(merged(open_tables(ablations), from_benchmark))
    cells = view.cells[view.cells["dim"] > 0]
    scores = cells[["dataset", "tokens", "reducer", "method", "uses_labels", "dim", "model", "macro_f1"]]
    counts = view.rows[(view.rows["tokens"] == "words") & view.rows["dim"].isin(DIMS)]
    paper_view = View.of(open_tables(paper))
    on_papers_grid = [_leads(paper_view, paper_view.rows, metric, "dataset") for metric in ("accuracy", "f1")]
    leads = _leads(view, counts, "macro_f1", "dataset", "model")
    return {"scores": with_labels(scores), "leads": with_labels(leads), "paper": pd.concat(on_papers_grid)}


def _leads(view: View, rows: pd.DataFrame, metric: str, *keys: str) -> pd.DataFrame:
    """Of ours over SVD, in the mean over all else, with a paired interval."""
    found = []
    for *values, own in by(rows[rows["reducer"].isin([OURS, SVD])], *keys):
        pair = [own["cell"][own["reducer"] == reducer].unique().tolist() for reducer in (OURS, SVD)]
        scores = view.pairing(own, METRICS[metric]).scores(pair)
        lead = scores.estimate(0, less=1)
        found.append((*values, metric, *scores.means, lead.mean, lead.low, lead.high))
    return pd.DataFrame(found, columns=[*keys, "metric", "ours", "SVD", "lead", "low", "high"])
