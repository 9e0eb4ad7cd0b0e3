"""The sets of vectors, each divided into rows to fit on and rows to store and search."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks import design_data
from replication.corpora import catalogue
from replication.corpora.capping import capped
from replication.corpora.corpus import UNLABELLED, Labels
from replication.features.distances import COSINE, comparable

HEAVY_TAILS, POOLED, LARGE = "heavy_tails", "pooled", "large"
IN_POOL = ("agnews", "banking77", "mr", "trec", "r8")
IN_LARGE = ("agnews", "banking77", "mr", "trec", "subj", "sms_spam", "emotion", "stackoverflow", "phrasebank")
DESIGN_SETS = (*design_data.DEVELOPMENT, *design_data.DEVELOPMENT_COLLECTIONS, POOLED, HEAVY_TAILS)
SECOND_ENCODER = ("trec:e5", "banking77:e5", "emotion:e5", "stackoverflow:e5", "subj:e5")
ALL_SETS = (*DESIGN_SETS, *design_data.CONFIRMATION, *design_data.CONFIRMATION_COLLECTIONS, *SECOND_ENCODER, LARGE)
ENCODERS = {"": {}, "e5": {"model": "intfloat/e5-small-v2", "prefix": "query: "}}
_FOR_SEARCH = {"e5": {"prefix": "passage: ", "query_prefix": "query: "}}
_MOST_FITTED, _MOST_STORED = 50_000, 10_000


@dataclass
class VectorSet:
    fitted: np.ndarray
    unseen: np.ndarray  # the stored documents, and then the queries of a collection
    labels: Labels  # of the unseen rows


def load(name: str) -> VectorSet:
    """`name` is a corpus, with ":e5" for that encoder; "heavy_tails", "pooled" or "large"; or a .npy file's path."""
    if name == HEAVY_TAILS:
        return divided(heavy_tailed())
    if name == POOLED:
        return divided(np.vstack([design_data.embeddings(design_data.sample(own)) for own in IN_POOL]))
    if name == LARGE:
        return divided(np.vstack([design_data.embeddings(capped(catalogue.load(own), 6600, 3000)) for own in IN_LARGE]))
    if Path(name).suffix == ".npy":
        return divided(np.load(name))
    name, _, encoder = name.partition(":")
    if encoder not in ENCODERS:
        raise ValueError(f"The only encoder that can follow a colon is e5; got {encoder!r}.")
    corpus = design_data.sample(name)
    if corpus.judgements is None:
        return divided(design_data.embeddings(corpus, **ENCODERS[encoder]))
    return divided(design_data.embeddings(corpus, **ENCODERS[encoder] | _FOR_SEARCH.get(encoder, {})), corpus.labels)


def heavy_tailed(rows: int = 4000, width: int = 384) -> np.ndarray:
    """Independent axes from Student's t with 3 degrees of freedom, whose variances fall as 1 / rank, then rotated."""
    random = np.random.RandomState(0)
    axes = random.standard_t(3, (rows, width)) / np.sqrt(np.arange(5, 5 + width))
    return axes @ np.linalg.qr(random.standard_normal((width, width)))[0]


def divided(vectors: np.ndarray, labels: Labels | None = None) -> VectorSet:
    """Half of the documents are fitted on, or more if the rest are enough. No stored one is a copy of those."""
    vectors = comparable(vectors, COSINE)
    n = len(vectors if labels is None else labels.documents)
    first_with: dict[bytes, int] = {}
    first_copy = np.array([first_with.setdefault(row.tobytes(), place) for place, row in enumerate(vectors[:n])])
    originals = np.random.RandomState(0).permutation(np.unique(first_copy))
    is_stored = np.isin(first_copy, originals[: min(len(originals) // 2, _MOST_STORED)])
    fitted = np.random.RandomState(1).permutation(np.flatnonzero(~is_stored))[:_MOST_FITTED]
    stored = np.flatnonzero(is_stored)
    if labels is None:
        return VectorSet(vectors[fitted], vectors[stored], Labels(np.full(len(stored), UNLABELLED), []))
    rows, labels = _collection_of(stored, labels)
    return VectorSet(vectors[fitted], vectors[rows], labels)


def _collection_of(stored: np.ndarray, labels: Labels) -> tuple[np.ndarray, Labels]:
    """These documents alone, and the queries for which one of them is relevant."""
    assert labels.judgements is not None and labels.tie_order is not None and labels.own_document is not None
    judged = labels.judgements[np.isin(labels.judgements[:, 1], stored) & (labels.judgements[:, 2] > 0)]
    queries = np.unique(judged[:, 0])
    rows, place = np.concatenate([stored, queries]), np.full(len(labels.y) + 1, -1)  # so that −1 stays −1
    place[rows] = np.arange(len(rows))
    return rows, replace(
        labels.take(rows),
        judgements=np.column_stack([place[judged[:, :2]], judged[:, 2]]),
        tie_order=labels.tie_order[stored].argsort().argsort(),
        own_document=place[labels.own_document[queries - len(labels.documents)]],
    )
