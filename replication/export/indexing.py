"""The codes of every document, their ids and a Faiss index, made a block at a time from a file of any length."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from replication.corpora.corpus import Vectors, take
from replication.experiment.cell import Cell
from replication.experiment.methods.building import build
from replication.experiment.representation import embedded
from replication.export.faiss_index import (
    NoIndexError,
    add_codes,
    empty_index,
    possible_metrics,
    set_metric,
    with_positions,
)
from replication.export.recall import Recall, RecallCheck
from replication.export.row_files import block_size, in_blocks, write_rows
from replication.features.distances import COSINE
from replication.features.pipeline import DocumentTransformer, as_features
from replication.features.tokens import is_encoder
from replication.wording import counted

CODES, IDS, INDEX = FILES = ("codes.npy", "ids.npy", "index.faiss")


@dataclass
class Documents:
    """All that the user's file holds, of which a study may have seen a sample."""

    content: list[str] | Vectors
    rows: np.ndarray  # those that have a text or a vector
    ids: list[Any] | None


@dataclass
class Indexed:
    documents: int
    bytes_per_document: int
    recall: Recall | None


def write_index(
    model: DocumentTransformer, cell: Cell, documents: Documents, folder: Path, tell: Callable[[str], None]
) -> Indexed:
    vectors, rows = _full_vectors(model, cell, documents, folder)
    try:
        index = empty_index(model, None if vectors is None else vectors[rows[:1000]])
    except NoIndexError as reason:
        index = None
        tell(f"There is no {INDEX}: {reason}")
    check = RecallCheck.of(model, cell, vectors, documents.content, rows)
    is_indexed: list[np.ndarray] = []

    def codes() -> Iterator[np.ndarray]:
        source = documents.content if vectors is None else vectors
        for some in in_blocks(rows, "Coding", block_size(source)):
            block = take(source, some)
            coded = model.to_codes(model.transform(block) if vectors is None else model.transform_vectors(block))
            if index is not None:
                # The index would put a row of zeros as near as a cosine of 0.5, and so above many true neighbours.
                is_indexed.append(np.any(block, axis=1) | (model.distance_ != COSINE))
                add_codes(index, coded[is_indexed[-1]])
            if check and not sparse.issparse(coded):
                check.add(some, coded if index is None else None)
            yield coded

    with (folder / CODES).open("wb") as file:
        write_rows(file, codes(), len(rows))
    ids = documents.rows if documents.ids is None else np.array(documents.ids)[documents.rows]
    np.save(folder / IDS, ids, allow_pickle=False)
    recall = check.result(None) if check and index is None else None
    if index is not None:
        import faiss

        if zeros := len(rows) - index.ntotal:
            index = with_positions(index, np.flatnonzero(np.concatenate(is_indexed)))
            tell(f"{INDEX} leaves out {counted(zeros, 'row')} of zeros, for which there is no cosine.")
        recall = _with_best_metric(index, possible_metrics(model, index), check) if check else None
        with (folder / INDEX).open("wb") as file:  # Python's file, so that any path works and a full disk is an OSError
            faiss.write_index(index, faiss.PyCallbackIOWriter(file.write))  # type: ignore[attr-defined]
    size = np.load(folder / CODES, mmap_mode="r")[0].nbytes
    return Indexed(len(rows), size, recall)


def _with_best_metric(index: Any, metrics: list[int], check: RecallCheck) -> Recall:
    """Sets the metric that keeps the most neighbours, and returns that recall."""
    recalls = {}
    for metric in metrics:
        set_metric(index, metric)
        recalls[metric] = check.result(index)
    best = max(recalls, key=lambda metric: recalls[metric].kept.mean)
    set_metric(index, best)
    return recalls[best]


def _full_vectors(
    model: DocumentTransformer, cell: Cell, documents: Documents, scratch: Path
) -> tuple[Vectors | None, np.ndarray]:
    """What the weights and the reducer start from, and the documents' rows in it. None if the reducer reads texts."""
    content, rows = documents.content, documents.rows
    if not isinstance(content, list) or model.vocabulary is None:
        return None if isinstance(content, list) else content, rows
    if not is_encoder(model.tokenizer):
        return model.vectors_of(content), rows
    encoder = build(cell.tokens)  # through the cache, which holds the rows that the study encoded
    blocks = (
        embedded(cell.tokens, encoder, [content[row] for row in some], are_queries=False, show_progress=False)
        for some in in_blocks(rows, f"Encoding with {cell.tokens.name}", block_size(content))
    )
    dense = (as_features(block, dense=True).astype(np.float32) for block in blocks)
    with (scratch / "embeddings.npy").open("wb") as file:
        write_rows(file, dense, len(rows))
    return np.load(scratch / "embeddings.npy", mmap_mode="r"), np.arange(len(rows))
