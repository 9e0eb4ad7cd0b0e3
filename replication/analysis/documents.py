"""Tables with a row for each held-out document: one cell's predictions, and a study's mistakes."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from replication.analysis.compare.view import View
from replication.analysis.scoring.samples import Sample
from replication.analysis.scoring.scorers import scored_outputs, scorer_of
from replication.analysis.tables.results import Tables, setting_columns
from replication.corpora.corpus import Corpus, Originals
from replication.errors import InputError
from replication.experiment.store.record import Record
from replication.experiment.store.study import Study
from replication.io.paths import is_absolute
from replication.tasks.classify import Predictions


def predictions_table(study: Study, tables: Tables, where: dict[str, Any]) -> pd.DataFrame:
    if not study.record_ids():
        raise InputError(f"{study.folder} has no records, and only those hold predictions. Name a sweep's output.")
    cell_id = only_cell(tables, where)
    outputs, record = study.outputs(cell_id), study.read(cell_id)
    assert record is not None
    outputs, task = scored_outputs(record, outputs), record.cell.task.name
    positions = list(range(record.corpus.documents + record.corpus.queries))
    originals = study.originals(record.cell.corpus) or Originals(positions, positions, record.corpus.classes)
    classes, ids, rows = pd.Index(originals.classes), pd.Index(originals.ids), outputs["row"]
    columns = {"row": np.array(originals.rows)[rows], "id": ids[rows], "fold": np.array(record.folds)[outputs["fold"]]}
    if "repeat" in outputs:
        columns["repeat"] = outputs["repeat"]
    if "truth" in outputs:
        columns["truth"] = classes[outputs["truth"]]
        answers = outputs["predicted"]
        columns |= {"cluster": answers} if task == "cluster" else {"predicted": classes[answers]}
    if (scores := outputs.get("scores", outputs.get("decisions"))) is not None:
        columns |= {f"score_{name}": scores[:, j] for j, name in enumerate(record.corpus.classes)}
    if "ranked" in outputs:
        columns["ranked"] = [ids[own[own >= 0]].tolist() for own in outputs["ranked"]]
        each = [Sample({name: own[[at]] for name, own in outputs.items()}) for at in range(len(rows))]
        columns |= {metric.name: list(map(metric.compute, each)) for metric in scorer_of(task).metrics}
    return pd.DataFrame(columns).sort_values("row", ignore_index=True, kind="stable")


def _scored(study: Study, cell_id: str) -> tuple[Record, Predictions]:
    outputs, record = study.outputs(cell_id), study.read(cell_id)
    assert record is not None
    return record, Predictions(**scored_outputs(record, outputs))


def only_cell(tables: Tables, where: dict[str, Any]) -> str:
    """The ID of the one cell with these settings. Of several seeds the lowest is taken, and the default tokens."""
    try:
        chosen = tables.where(where)
    except InputError:  # a cell with more features than its dim can also be named by the dim that was asked for
        chosen = tables.where(where, as_requested=True)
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


NEARLY_ALL = 0.9


@dataclass
class Mistakes:
    of_cell: pd.DataFrame  # the most confident first
    held_out: int  # the documents that the cell was scored on
    of_nearly_all: pd.DataFrame
    cells: int  # on the same corpus and protocol, without those that give a constant answer


def mistakes(study: Study, view: View, cell_id: str, corpus: Corpus) -> Mistakes:
    cells, classes = view.settings.set_index("cell"), np.array(corpus.classes, dtype=object)
    peers = cells.index[(cells["split"] == cells["split"][cell_id]) & ~cells["is_constant"]].union([cell_id])
    scored, per_cell = np.zeros(len(corpus.y)), []
    for peer in peers:
        own = _scored(study, peer)[1]
        scored[own.row] += 1
        is_wrong = own.truth != own.predicted
        per_cell.append(pd.DataFrame({"row": own.row[is_wrong], "predicted": own.predicted[is_wrong]}))
    wrong = pd.concat(per_cell)
    missed_by = np.bincount(wrong["row"], minlength=len(corpus.y)) / np.maximum(scored, 1)

    own = _scored(study, cell_id)[1]
    missed = own.take(own.truth != own.predicted)
    of_cell = {"predicted": classes[missed.predicted], **_confidence(missed), "missed_by": missed_by[missed.row]}
    table = _with_documents(missed.row, of_cell, corpus)
    table = table.sort_values(list(of_cell)[1], ascending=False, kind="stable")

    votes = wrong[missed_by[wrong["row"]] >= NEARLY_ALL].value_counts(sort=False).reset_index()
    votes = votes.sort_values("count", ascending=False, kind="stable").drop_duplicates("row")
    rows = votes["row"].to_numpy()
    shares = {"predicted_by": votes["count"].to_numpy() / scored[rows], "missed_by": missed_by[rows]}
    common = _with_documents(rows, {"predicted": classes[votes["predicted"]], **shares}, corpus)
    return Mistakes(table, len(own.row), common.sort_values("predicted_by", ascending=False, kind="stable"), len(peers))


def _confidence(missed: Predictions) -> dict[str, np.ndarray]:
    """In the wrong answer. A classifier without probabilities has the value of its decision function."""
    for name, scores in (("probability", missed.scores), ("decision", missed.decisions)):
        if scores is not None:
            return {name: scores[np.arange(len(missed.row)), missed.predicted]}
    return {}


def _with_documents(rows: np.ndarray, outcome: dict[str, np.ndarray], corpus: Corpus) -> pd.DataFrame:
    given, places = corpus.originals, corpus.places
    columns: dict[str, object] = {"id": [given.ids[row] for row in rows] if given else rows}
    if places:
        if given and given.ids == given.rows:  # the user named no ids, and the line says more
            del columns["id"]
        columns["file"] = _without_folders([places.files[row] for row in rows], places.files)
        columns["line"] = pd.array([places.lines[row] for row in rows], dtype="Int64")
    columns |= {"truth": np.array(corpus.classes, dtype=object)[corpus.y[rows]], **outcome}
    if isinstance(corpus.documents, list):
        columns["text"] = [corpus.documents[row] for row in rows]
    return pd.DataFrame(columns)


def _without_folders(files: list[str], every_file: list[str]) -> list[str]:
    """An absolute path is shown from the deepest folder that holds all the corpus's files."""
    folders = {Path(file).parent for file in set(every_file) if is_absolute(file)}
    if not folders:
        return files
    common = os.path.commonpath(list(folders))
    return [os.path.relpath(file, common) if is_absolute(file) else file for file in files]
