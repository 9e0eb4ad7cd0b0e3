"""One cell's held-out predictions, as a table."""

from typing import Any

import numpy as np
import pandas as pd

from replication.analysis.folds import scored_predictions
from replication.analysis.results import Tables, setting_columns
from replication.corpora.corpus import Originals
from replication.errors import InputError
from replication.experiment.store.study import Study


def predictions_table(study: Study, tables: Tables, where: dict[str, Any]) -> pd.DataFrame:
    if not study.record_ids():
        raise InputError(f"{study.folder} has no records, and only those hold predictions. Name a sweep's output.")
    cell_id = only_cell(tables, where)
    record = study.read(cell_id)
    predictions = study.predictions(cell_id)
    assert record is not None
    predictions = scored_predictions(record, predictions)
    positions = list(range(record.corpus.documents))
    originals = study.originals(record.cell.corpus) or Originals(positions, positions, record.corpus.classes)
    classes = pd.Index(originals.classes)
    columns = {
        "row": np.array(originals.rows)[predictions.row],
        "id": pd.Index(originals.ids)[predictions.row],
        "fold": np.array(record.folds)[predictions.fold],
        "truth": classes[predictions.truth],
        "predicted": classes[predictions.predicted],
    }
    scores = predictions.decisions if predictions.scores is None else predictions.scores
    if scores is not None:
        columns |= {f"score_{name}": scores[:, j] for j, name in enumerate(record.corpus.classes)}
    return pd.DataFrame(columns).sort_values("row", ignore_index=True)


def only_cell(tables: Tables, where: dict[str, Any]) -> str:
    """The ID of the one cell with these settings. Of several seeds the lowest is taken, and the default tokens."""
    try:
        chosen = tables.matching(where)
    except InputError:  # a cell with more features than its dim can also be named by the dim that was asked for
        chosen = tables.matching(where, as_requested=True)
    cells = chosen.results.drop_duplicates("cell")
    if len(current := cells[~cells["cell"].isin(chosen.about.outdated)]):
        cells = current
    if "tokens" in cells and set(cells["tokens"]) == {"letters", "words"}:  # experiment=compare tries both
        cells = cells[cells["tokens"] == "letters"]
    if pd.api.types.is_scalar(where.get("dim", [])):  # of several dims with one width, the ranking has the largest
        cells = cells[cells["dim"] == cells.groupby("reducer")["dim"].transform("max")]
    open_keys = [key for key in setting_columns(cells) if key != "seed" and cells[key].nunique() > 1]
    if open_keys:
        key = open_keys[0]
        raise InputError(f"{len(cells)} cells match. Choose one {key}: {', '.join(map(str, cells[key].unique()))}.")
    return cells.loc[cells["seed"].idxmin(), "cell"]
