"""One setting, fitted on a whole corpus and written out for use elsewhere."""

import json
import warnings
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from replication.corpora.corpus import Corpus
from replication.corpora.custom import every_row
from replication.errors import InputError
from replication.experiment.cell import ABSENT, CLASSIFY, FILE_READER, Cell, targets
from replication.experiment.corrections import earlier_readings
from replication.experiment.methods.building import build
from replication.experiment.plan import Planner
from replication.experiment.representation import Matrix
from replication.experiment.store import provenance
from replication.experiment.store.record import FORMAT_VERSION
from replication.experiment.store.study import Study
from replication.export.concealing import without_environment
from replication.export.destination import writing_to
from replication.export.feature_files import WRITERS, Features
from replication.export.fitted_steps import Fit, fit, for_whole_corpus
from replication.export.indexing import CODES, FILES, IDS, Documents, Indexed, write_index
from replication.export.mlflow_model import save_model, serialised
from replication.export.pretrained_files import PretrainedFiles
from replication.export.training_documents import check_held_documents
from replication.features.environment import concealed, variables_in
from replication.features.pipeline import as_features
from replication.features.tokens import is_encoder
from replication.io.paths import without_folders
from replication.wording import counted

_TRIAL_DOCUMENTS = 200


@dataclass
class Exported:
    cell: Cell  # as it was fitted
    indexed: Indexed | None  # None for a classifier
    fitted_on: int  # documents
    takes_texts: bool


def export(
    cell: Cell,
    folder: Path,
    *,
    tell: Callable[[str], None],
    formats: list[str] | None,
    named: Collection[str],
    adapt: bool = False,
    study: Path | None = None,
) -> Exported:
    """`formats` are those of a classifier's features. `named` are the keys that the user typed."""
    _refuse(cell, formats)
    with writing_to(folder) as scratch:
        planner = Planner(scratch, tell, Study(study).cache if study else None)
        earlier = cell
        cell = _planned_again(cell, planner, adapt) if study else for_whole_corpus(cell, planner, adapt)
        if study and earlier.corpus != cell.corpus and "reducer" not in named and planner.as_read_earlier(earlier):
            raise InputError(
                "This study ran before a fault was corrected: copies of a document crossed its folds, or its matrix "
                f"was misread. Run its sweep again. To export all the same, add reducer={cell.reducer.name}."
            )
        if study and (earlier.corpus, earlier.sources) != (cell.corpus, cell.sources):
            tell(
                "The corpus, a method's code or a pretrained model has changed since the study ran. "
                "The export uses the current one, so the study's scores may not apply to it."
            )
        pretrained, indexed = PretrainedFiles(folder / "model", tell), None
        with threadpool_limits(1):
            fitted = _self_contained_fit(cell, planner, pretrained)
        check_held_documents(fitted, cell, planner, named, tell)
        # Stored before it is used, since an encoder may load into itself what cannot be stored.
        with without_environment(fitted.model, cell):
            save_model(fitted.model, folder / "model", scratch)
        if formats:
            _write_features(fitted, planner.corpus(cell), folder, formats)
            tell("Together with the model, the features give away much of the documents. Share them with care.")
        if cell.task != CLASSIFY:
            indexed = write_index(fitted.model, cell, _every_document(cell, planner, tell), scratch, tell)
        about = _description(cell, pretrained) | ({"index": asdict(indexed)} if indexed else {})
        # Until now these were among the temporary files, so that a killed export leaves none that looks whole.
        for name in (name for name in FILES if (scratch / name).exists()):
            (scratch / name).rename(folder / name)
        (folder / "export.json").write_text(json.dumps(about, indent=1))
    return Exported(cell, indexed, len(fitted.rows), not fitted.model.takes_matrix)


def _planned_again(cell: Cell, planner: Planner, adapt: bool) -> Cell:
    """What an earlier release assumed of a user's file, and is now refused, needs a key in the sweep itself."""
    if not earlier_readings(cell.dataset):
        return for_whole_corpus(cell, planner, adapt)
    if cell.task.settings.get("distance") and "task.distance" not in cell.overridden:
        cell = replace(cell, task=replace(cell.task, is_default=True))
    try:
        return for_whole_corpus(cell, planner, adapt)
    except InputError as error:
        if planner.as_read_earlier(cell) is None:
            raise
        raise InputError(f"{error}\nThis study ran before that check. Run its sweep again with the key.") from error


def _description(cell: Cell, pretrained: PretrainedFiles) -> dict[str, Any]:
    names = variables_in(cell.settings)
    models = {without_folders(concealed(name, names), cell.paths): pin for name, pin in pretrained.identities.items()}
    return {
        "format": FORMAT_VERSION,
        "cell": cell.without_folders().to_json(),
        "provenance": asdict(provenance.collect()),
        "pretrained": models,
    }


def _write_features(fitted: Fit, corpus: Corpus, folder: Path, formats: list[str]) -> None:
    rows = corpus.labels.labelled
    given = corpus.originals
    ids = [given.ids[row] for row in rows] if given and given.ids != given.rows else None
    features = Features(fitted.features[rows], np.array(corpus.classes)[corpus.y[rows]], ids)
    for kind in formats:
        WRITERS[kind](folder / f"features.{kind}", features)


def _every_document(cell: Cell, planner: Planner, tell: Callable[[str], None]) -> Documents:
    """A user's file is read again, since the fit may have had only a sample of it."""
    if cell.dataset.settings.get("_target_") != FILE_READER:
        corpus = planner.corpus(cell)
        return Documents(corpus.documents, corpus.labels.documents, corpus.originals.ids if corpus.originals else None)
    rows = every_row(**cell.dataset.arguments)
    if missing := int(rows.missing.sum()):
        tell(f"There are no codes for {counted(missing, 'empty row')}. {IDS} says which document each code is for.")
    return Documents(rows.documents, np.flatnonzero(~rows.missing), rows.cells.get("id"))


def _refuse(cell: Cell, formats: list[str] | None) -> None:
    """What is sure to fail is refused before the corpus is encoded, and before UMAP is compiled."""
    if formats and cell.task != CLASSIFY:
        raise InputError(f"--format is for task=classify. An export for task={cell.task.name} writes {CODES}.")
    if "replication.reducers.bm25.BM25" in targets(cell.reducer.settings):
        raise InputError("BM25 has no vectors to export. Choose another setting, for example with bytes=64.")
    if not (cell.reducer.reads_text or cell.tokens.target.startswith("replication.")):
        serialised(build(cell.tokens))
    if any(target.startswith("umap.") for target in targets(cell.reducer.settings)):
        raise InputError(
            f"reducer={cell.reducer.name} cannot be exported. A fitted UMAP holds compiled functions, which only a "
            "pickle can store, and its features for a document depend on the other documents in the batch. "
            "Choose another reducer, such as reducer=fuzzy_diffusion, reducer=fuzzy_neighbours or reducer=svd."
        )


def _self_contained_fit(cell: Cell, planner: Planner, pretrained: PretrainedFiles) -> Fit:
    """A fit on all documents that reads no pretrained file from outside the export."""
    groups = [group for group in (*cell.reducing_groups, "classifier") if group != "tokens"]
    cell = cell.with_choices({group: pretrained.pin(cell.choices[group]) for group in groups})
    data = planner.representation(cell)
    _try_on_sample(cell, planner, data.labels.y[data.labels.documents])
    model = (fitted := fit(cell, planner)).model
    if model.tokenizer is not None:
        tokens = pretrained.pin(cell.tokens)
        model.tokenizer = build(tokens)
        if pretrained.copies and isinstance(data, Matrix) and is_encoder(model.tokenizer):
            # With a second object, since an encoder may load into itself what cannot be stored.
            found = as_features(build(tokens).encode(planner.corpus(cell).documents[:3]), dense=True)
            expected = as_features(data.values[:3], dense=True)
            if found.shape != expected.shape or abs(found - expected).max() > 0.01 * abs(expected).max():
                raise InputError(
                    f"tokens={tokens.name} gives other embeddings with the copied files than it gave before. "
                    "Check that its settings name the whole model, and that no other setting is also a path."
                )
    model.copies_ = pretrained.copies
    return fitted


def _try_on_sample(cell: Cell, planner: Planner, y: np.ndarray) -> None:
    """Only a fitted estimator shows whether it can be stored, so find that out before a long fit."""
    if (stride := len(y) // max(_TRIAL_DOCUMENTS, 2 * cell.dim)) < 4:
        return
    # Our quantisers can be stored, and some take as long on few rows as on many.
    is_ours = cell.is_quantised and cell.quantiser.target.startswith("replication.")
    try:
        with warnings.catch_warnings(action="ignore"):
            rows = np.sort(np.argsort(y, kind="stable")[::stride])
            model = fit(replace(cell, quantiser=ABSENT) if is_ours else cell, planner, rows).model
    except Exception:  # the sample may be too small for this method. The real fit will report any other error
        return
    serialised(model)
