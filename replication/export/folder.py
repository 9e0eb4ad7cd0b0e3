"""One setting, fitted on a whole corpus and written out for use elsewhere."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from replication.experiment import methods, provenance
from replication.experiment.cell import Cell
from replication.experiment.fitting import fit_classifier
from replication.experiment.plan import Planner
from replication.experiment.record import FORMAT_VERSION
from replication.experiment.reduction import fit_reduction, needs_dense, sliced_width, widened
from replication.experiment.representation import Matrix
from replication.export.features import WRITERS
from replication.export.model import save_model
from replication.features.pipeline import DocumentClassifier, reduce
from replication.features.tokens import is_encoder


def export(cell: Cell, folder: Path, formats: Iterable[str], adapt: bool, tell: Callable[[str], None]) -> Cell:
    """Returns the cell as it was fitted. `tell` gets the notes of the corpus's reader."""
    folder.absolute().parent.mkdir(parents=True, exist_ok=True)
    # Made beside its destination and moved, so that a failure leaves nothing behind.
    with tempfile.TemporaryDirectory(dir=folder.absolute().parent) as scratch:
        planner, draft = Planner(Path(scratch), tell), Path(scratch, "export")
        [cell] = planner.plan([cell], adapt)
        with threadpool_limits(1):
            model, features, labels = _fit(cell, planner)
        draft.mkdir()
        for kind in formats:
            WRITERS[kind](draft / f"features.{kind}", features, labels)
        save_model(model, cell, draft / "model", Path(scratch, "code"))
        about = {"format": FORMAT_VERSION, "cell": cell.to_json(), "provenance": asdict(provenance.collect())}
        (draft / "export.json").write_text(json.dumps(about, indent=1))
        folder.mkdir(exist_ok=True)  # it may be there, empty, and Windows cannot replace a folder
        for entry in list(draft.iterdir()):
            shutil.move(entry, folder / entry.name)
    return cell


def _fit(cell: Cell, planner: Planner) -> tuple[DocumentClassifier, Any, np.ndarray]:
    data, documents = planner.representation(cell), planner.corpus(cell).documents
    labels, rows = data.labels, np.arange(len(data.labels.y))
    fitted = fit_reduction(widened(cell, data.largest_dim(rows)), data, rows, labels=True)
    tokens, vocabulary = None, fitted.columns
    if isinstance(data, Matrix) and isinstance(documents, list):
        tokens = methods.build(cell.tokens)
        if not is_encoder(tokens):
            vocabulary = np.array(data.terms, dtype=object)[fitted.columns]
    output = {"dense": needs_dense(cell, data), "width": sliced_width(cell), "decimals": cell.decimals}
    model = DocumentClassifier(tokens, vocabulary, fitted.weighting, fitted.reducer, output)
    features, names = reduce(model, fitted.reducer_input(data, rows)), np.array(labels.classes)
    classifier, classes = fit_classifier(cell.classifier, cell.seed, features, labels.y, labels.groups)
    model.classifier, model.labels = classifier.estimator, names[classes]
    return model, features, names[labels.y]
