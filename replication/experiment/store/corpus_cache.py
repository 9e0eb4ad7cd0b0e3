"""Getting a cell's corpus: from its reader, or from the copy that workers and later checks need."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from replication.corpora.capping import capped
from replication.corpora.corpus import MARKS, Corpus, Vectors
from replication.errors import Flaw, InputError
from replication.experiment.cell import Cell
from replication.experiment.methods.building import build
from replication.io import storage


def read_corpus(cell: Cell, cache: Path) -> Corpus:
    if not cell.dataset.is_given:
        corpus, caps = build(cell.dataset), cell.dataset.benchmark
        return capped(corpus, caps["train"], caps["test"]) if caps and corpus.judgements is None else corpus
    if (corpus := saved_corpus(cache, cell.corpus)) is None:
        raise InputError(f"The corpus was given in memory, and {cache} has no copy of it. Call compare again.")
    return corpus


def save_corpus(cache: Path, corpus: Corpus) -> None:
    meta: dict[str, Any] = {"classes": corpus.classes, "credit": corpus.credit, "notes": corpus.storable_notes}
    meta |= {"sampled_from": corpus.sampled_from}
    meta |= {"flaws": {note: vars(note) for note in corpus.notes if isinstance(note, Flaw)}}
    arrays = {name: array for name in MARKS if (array := getattr(corpus, name)) is not None}
    if isinstance(corpus.documents, list):
        storage.write_bundle(_path(cache, corpus.digest), (meta | {"documents": corpus.documents}, arrays))
    else:
        arrays |= matrix_arrays(corpus.documents)
        storage.write_bundle(_path(cache, corpus.digest), (meta | {"shape": corpus.documents.shape}, arrays))


def saved_corpus(cache: Path, digest: str) -> Corpus | None:
    if (bundle := storage.read_bundle(_path(cache, digest))) is None:
        return None
    meta, arrays = bundle
    documents = meta["documents"] if "documents" in meta else stored_matrix(arrays, meta["shape"])
    marks: Any = {name: arrays.get(name) for name in MARKS}
    flaws = meta.get("flaws", {})
    notes = [Flaw(note, **flaws[note]) if note in flaws else note for note in meta["notes"]]
    corpus = Corpus(documents, classes=meta["classes"], credit=meta["credit"], notes=notes, **marks)
    corpus.sampled_from = meta.get("sampled_from", 0)
    return corpus if corpus.digest == digest else None


def matrix_arrays(matrix: Vectors) -> storage.Arrays:
    if isinstance(matrix, np.ndarray):
        return {"dense": matrix}
    return {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}


def stored_matrix(arrays: storage.Arrays, shape: tuple[int, int]) -> Vectors:
    if "dense" in arrays:
        return arrays["dense"]
    matrix = sparse.csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape=shape)
    matrix.check_format()  # the kernels trust the indices, and the cache may come from someone else
    return matrix


def _path(cache: Path, digest: str) -> Path:
    return cache / f"corpus-{digest[:16]}.npz"
