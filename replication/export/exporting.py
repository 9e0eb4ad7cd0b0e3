"""One setting, fitted on a whole corpus and written out for use elsewhere."""

import json
import warnings
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from replication.corpora.corpus import Labels
from replication.errors import InputError
from replication.experiment.cell import Cell, Choice, targets
from replication.experiment.methods.building import build
from replication.experiment.methods.fitting import fit_classifier
from replication.experiment.methods.method import method_of
from replication.experiment.plan import Planner
from replication.experiment.reduction import Reducer, sliced_width
from replication.experiment.representation import Matrix
from replication.experiment.store import provenance
from replication.experiment.store.record import format_of
from replication.experiment.store.study import Study
from replication.export.destination import writing_to
from replication.export.feature_files import WRITERS, Features
from replication.export.mlflow_model import save_model, serialised
from replication.export.pretrained_files import PretrainedFiles
from replication.export.training_documents import count_held
from replication.features.pipeline import DocumentClassifier, as_features, finish
from replication.features.tokens import is_encoder
from replication.tasks.classify import train_classifier
from replication.wording import counted

_TRIAL_DOCUMENTS = 200
_WHOLE_CORPUS = Choice("whole", {"_target_": "replication.experiment.protocols.WholeCorpus"})


def export(
    cell: Cell, folder: Path, formats: list[str] | None, adapt: bool, tell: Callable[[str], None], study: Path | None
) -> Cell:
    """Returns the cell as it was fitted. Without `formats`, it writes all that can hold the features."""
    _refuse_umap(cell)
    with writing_to(folder) as scratch, threadpool_limits(1):
        if not cell.reducer.reads_text:
            serialised(build(cell.tokens))  # before the corpus is encoded, which may take long
        planner = Planner(scratch, tell, Study(study).cache if study else None)
        earlier, [cell] = cell, planner.plan([replace(cell, protocol=_WHOLE_CORPUS)], adapt)
        if study and (earlier.corpus, earlier.sources) != (cell.corpus, cell.sources):
            tell(
                "The corpus, a method's code or a pretrained model has changed since the study ran. "
                "The export uses the current one, so the study's scores may not apply to it."
            )
        pretrained = PretrainedFiles(folder / "model", tell)
        model, features = _self_contained_fit(cell, planner, pretrained)
        if formats is None and features.is_too_large_for_text:
            tell("The unreduced matrix is too large for CSV and ARFF, so only features.npz is written.")
            formats = ["npz"]
        for kind in formats or WRITERS:
            WRITERS[kind](folder / f"features.{kind}", features)
        save_model(model, folder / "model", scratch)
        data = planner.representation(cell)
        matrix = data.values[:, data.vocabulary(np.arange(len(data.labels.y)))] if isinstance(data, Matrix) else None
        if held := count_held(model, planner.corpus(cell).documents, matrix, features.matrix):
            tell(
                f"Warning: this model holds {counted(held, 'training document')}, as text or as rows of numbers. "
                "Share it only with people who may see your documents."
            )
        about = {"format": format_of([cell]), "cell": cell.to_json(), "provenance": asdict(provenance.collect())}
        (folder / "export.json").write_text(json.dumps(about | {"pretrained": pretrained.identities}, indent=1))
    return cell


def _refuse_umap(cell: Cell) -> None:
    """The trial fit would find this too, but only after minutes of compiling."""
    if any(target.startswith("umap.") for target in targets(cell.reducer.settings)):
        raise InputError(
            f"reducer={cell.reducer.name} cannot be exported. A fitted UMAP holds compiled functions, which only a "
            "pickle can store, and its features for a document depend on the other documents in the batch. "
            "Choose another reducer, such as reducer=fuzzy_neighbours or reducer=svd."
        )


def _self_contained_fit(
    cell: Cell, planner: Planner, pretrained: PretrainedFiles
) -> tuple[DocumentClassifier, Features]:
    """A fit on all documents that reads no pretrained file from outside the export."""
    groups = [group for group in (*cell.reducing_groups, "classifier") if group != "tokens"]
    cell = cell.with_choices({group: pretrained.pin(cell.choices[group]) for group in groups})
    data = planner.representation(cell)
    _try_on_sample(cell, planner, data.labels.y)
    model, features = _fit(cell, planner, np.arange(len(data.labels.y)))
    if model.tokenizer is not None:
        tokens = pretrained.pin(cell.tokens)
        model.tokenizer = build(tokens)
        if pretrained.copies and isinstance(data, Matrix) and is_encoder(model.tokenizer):
            # With a second object, since an encoder may load into itself what cannot be stored.
            found = sparse.csr_array(build(tokens).encode(planner.corpus(cell).documents[:3]))
            expected = data.values[:3]
            if found.shape != expected.shape or abs(found - expected).max() > 0.01 * abs(expected).max():
                raise InputError(
                    f"tokens={tokens.name} gives other embeddings with the copied files than it gave before. "
                    "Check that its settings name the whole model, and that no other setting is also a path."
                )
    model.copies_ = pretrained.copies
    return model, features


def _try_on_sample(cell: Cell, planner: Planner, y: np.ndarray) -> None:
    """Only a fitted estimator shows whether it can be stored, so find that out before a long fit."""
    if (stride := len(y) // max(_TRIAL_DOCUMENTS, 2 * cell.dim)) < 4:
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            model, _ = _fit(cell, planner, np.sort(np.argsort(y, kind="stable")[::stride]))
    except Exception:  # the sample may be too small for this method. The real fit will report any other error
        return
    serialised(model)


def _fit(cell: Cell, planner: Planner, rows: np.ndarray) -> tuple[DocumentClassifier, Features]:
    data, corpus = planner.representation(cell), planner.corpus(cell)
    labels = data.labels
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
        features,
        Labels(labels.y[rows], labels.classes, None if labels.groups is None else labels.groups[rows]),
        np.arange(len(rows)),
        lambda *data: fit_classifier(method_of(cell.classifier), cell.seed, *data).estimator,
    )
    model.labels = names[classes]
    model.layout_ = asdict(corpus.layout)
    if not isinstance(corpus.documents, list):
        model.width_ = corpus.documents.shape[1]
    ids = corpus.originals.ids if corpus.originals and corpus.layout.id is not None else None
    return model, Features(features, names[labels.y], ids)
