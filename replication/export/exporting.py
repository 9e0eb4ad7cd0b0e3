"""One setting, fitted on a whole corpus and written out for use elsewhere."""

import json
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from replication.experiment.cell import Cell, Choice
from replication.experiment.methods.building import build, parts
from replication.experiment.methods.fitting import fit_classifier
from replication.experiment.methods.method import method_of
from replication.experiment.plan import Planner
from replication.experiment.reduction import Reducer, sliced_width
from replication.experiment.representation import Matrix
from replication.experiment.store import provenance
from replication.experiment.store.record import FORMAT_VERSION
from replication.experiment.store.study import Study
from replication.export.feature_files import WRITERS, Features
from replication.export.mlflow_model import save_model
from replication.features.pipeline import DocumentClassifier, as_features, finish
from replication.features.tokens import is_encoder
from replication.tasks.classify import train_classifier

_WHOLE_CORPUS = Choice("whole", {"_target_": "replication.experiment.protocols.WholeCorpus"})


def export(
    cell: Cell, folder: Path, formats: list[str] | None, adapt: bool, tell: Callable[[str], None], study: Path | None
) -> Cell:
    """Returns the cell as it was fitted. Without `formats`, all that can hold the features. `tell` gets notes."""
    folder.absolute().parent.mkdir(parents=True, exist_ok=True)
    # Made beside its destination and moved, so that a failure leaves nothing behind.
    with tempfile.TemporaryDirectory(dir=folder.absolute().parent) as scratch:
        planner, draft = Planner(Path(scratch), tell, Study(study).cache if study else None), Path(scratch, "export")
        earlier, [cell] = cell, planner.plan([replace(cell, protocol=_WHOLE_CORPUS)], adapt)
        if study and (earlier.corpus, earlier.sources) != (cell.corpus, cell.sources):
            tell("The corpus or a method's code has changed since the study ran. The model is fitted on today's.")
        with threadpool_limits(1):
            model, features = _fit(cell, planner)
        if kept := [part.anchors_.shape[0] for part in parts(model.reducer) if hasattr(part, "anchors_")]:
            tell(
                f"This model holds the terms and weights of {kept[0]:,} training documents. Share it as you would them."
            )
        draft.mkdir()
        if formats is None and features.is_too_large_for_text:
            tell("The unreduced matrix is too large for CSV and ARFF, so only features.npz is written.")
            formats = ["npz"]
        for kind in formats or WRITERS:
            WRITERS[kind](draft / f"features.{kind}", features)
        save_model(model, draft / "model", Path(scratch, "code"))
        about = {"format": FORMAT_VERSION, "cell": cell.to_json(), "provenance": asdict(provenance.collect())}
        (draft / "export.json").write_text(json.dumps(about, indent=1))
        folder.mkdir(exist_ok=True)  # it may be there, empty, and Windows cannot replace a folder
        for entry in list(draft.iterdir()):
            shutil.move(entry, folder / entry.name)
    return cell


def _fit(cell: Cell, planner: Planner) -> tuple[DocumentClassifier, Features]:
    data, corpus = planner.representation(cell), planner.corpus(cell)
    labels, rows = data.labels, np.arange(len(data.labels.y))
    reducer = Reducer(cell, data).widest(rows)
    fitted = reducer.fit(rows)
    tokens, vocabulary = None, fitted.columns
    if isinstance(data, Matrix) and isinstance(corpus.documents, list):
        tokens = build(cell.tokens)
        if not is_encoder(tokens):
            vocabulary = np.array(data.terms, dtype=object)[fitted.columns]
    output = {"dense": reducer.is_dense, "width": sliced_width(cell), "decimals": cell.decimals}
    model = DocumentClassifier(tokens, vocabulary, fitted.weighting, fitted.reducer.estimator, output)
    features = as_features(fitted.reducer.output(fitted.training_input), reducer.is_dense)
    features, names = finish(features, sliced_width(cell), cell.decimals), np.array(labels.classes)
    model.classifier, classes = train_classifier(
        features, labels, rows, lambda *data: fit_classifier(method_of(cell.classifier), cell.seed, *data).estimator
    )
    model.labels = names[classes]
    model.layout_ = asdict(corpus.layout)
    if not isinstance(corpus.documents, list):
        model.width_ = corpus.documents.shape[1]
    ids = corpus.originals.ids if corpus.originals and corpus.layout.id is not None else None
    return model, Features(features, names[labels.y], ids)
