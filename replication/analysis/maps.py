"""The maps of the documents that a report shows."""

import pandas as pd

from replication.analysis.metrics import METRICS
from replication.analysis.rankings import rankings
from replication.analysis.view import View


def best_maps(view: View) -> pd.DataFrame:
    """A row per document, for the best reduction on each of the user's own corpora, or on a study's only corpus."""
    tables = view.tables
    if tables.records is None:
        return tables.map
    wanted = {key for key, cell in tables.cells.items() if cell.dataset.is_users_corpus and cell.dim}
    if view.cells["ground"].nunique() == 1:
        wanted = {key for key, cell in tables.cells.items() if cell.dim}
    frames = []
    for ranking in rankings(view, view.metric or METRICS["f1"], intervals=False) if wanted else ():
        for cell in ranking.table["cell"][ranking.table["cell"].isin(wanted)][:1]:
            if found := tables.records.map(cell):
                classes = pd.Index(tables.about.corpora[tables.cells[cell].corpus].classes)
                x, y = found.positions.astype(float).round(4).T
                shares = {"variance_x": found.variance[0].round(4), "variance_y": found.variance[1].round(4)}
                frames.append(pd.DataFrame({"cell": cell, "class": classes[found.truth], "x": x, "y": y, **shares}))
    return pd.concat(frames, ignore_index=True) if frames else tables.map
