"""Keeping the copies of a document on one side of every split, since a classifier would only have to recognise them."""

import numpy as np
import regex
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from replication.corpora.corpus import Corpus, Vectors, row_blocks
from replication.errors import Flaw
from replication.features.rows import first_equal, row_contents
from replication.features.tokens import Tokenizer
from replication.wording import counted

SPLIT_COPIES = "split_copies"  # in dataset.accept: the user's split stays as it is
_LONG_TEXT = 8  # words
_BESIDE_WORDS = regex.compile(r"\p{N}+|\p{S}|(?<!\p{L})\p{L}(?!\p{L})")
_ROUNDING = 0.005  # of the usual distance from the mean
_SKETCH_WIDTH, _MOST_VERSIONS = 16, 8


def first_occurrences(documents: list[str] | Vectors) -> np.ndarray:
    """For each document, the position of its first copy. Texts are copies if they have the same words in any order."""
    if isinstance(documents, list):
        words = Tokenizer(keep_stop_words=True)
        return first_equal((" ".join(sorted(words(text))) or text).encode(errors="replace") for text in documents)
    firsts = first_equal(row_contents(documents), empty=-1)
    return np.where(firsts < 0, np.arange(len(firsts)), firsts)  # rows of zeros have nothing in common


def _first_copies(documents: list[str] | Vectors, ignores_digits: bool) -> np.ndarray:
    """Unlike in a long text, the digits and signs of a short one may be all that it says, as in "rated 1/5"."""
    if not isinstance(documents, list):
        return _with_rounded_copies(documents, first_occurrences(documents))
    if ignores_digits:
        return first_occurrences(documents)
    tokens = Tokenizer(keep_stop_words=True)

    def content(text: str) -> bytes:
        words = sorted(tokens(text))
        others = _BESIDE_WORDS.findall(text.lower()) if len(words) < _LONG_TEXT else []
        return (" ".join(words + others) or text).encode(errors="replace")

    return first_equal(map(content, documents))


def _with_rounded_copies(matrix: Vectors, firsts: np.ndarray) -> np.ndarray:
    """An encoder rounds a text's vector differently in another batch, and so does saving it in 16 bits."""
    if not isinstance(matrix, np.ndarray) or matrix.dtype.kind != "f" or matrix.shape[1] < _SKETCH_WIDTH:
        return firsts
    distinct = np.flatnonzero((firsts == np.arange(len(firsts))) & matrix.any(axis=1))
    spreads = matrix[:: 1 + len(matrix) // 2000].std(axis=0, dtype=np.float64)
    scales = np.divide(1, spreads, out=np.zeros(len(spreads)), where=spreads > 1e-3 * np.median(spreads))
    directions = scales[:, None] * np.random.RandomState(0).normal(size=(len(scales), _SKETCH_WIDTH))
    sketch = np.vstack([matrix[rows] @ directions for rows in row_blocks(matrix)])[distinct]
    if len(distinct) < 2:
        return firsts
    radius = _ROUNDING * np.median(np.linalg.norm(sketch - sketch.mean(axis=0), axis=1))
    nearest = KDTree(sketch).query(sketch, _MOST_VERSIONS, distance_upper_bound=radius)[1]
    rows, places = np.nonzero(nearest < len(distinct))
    links = sparse.coo_array(
        (np.ones(len(rows)), (distinct[rows], distinct[nearest[rows, places]])), (len(firsts),) * 2
    )
    return _first_with_value(connected_components(links, directed=False)[1][firsts])


def with_copies_on_one_side(corpus: Corpus, group_repeats: bool | None, keeps_split: bool) -> Corpus:
    """Without `group_repeats`, only a labelled corpus that has copies gets groups."""
    if group_repeats is False or not (corpus.classes or group_repeats):
        return corpus
    firsts = _first_copies(corpus.documents, ignores_digits=bool(group_repeats))
    if corpus.held_out and not keeps_split:
        kept = _without_copies_of_held_out(corpus, firsts)
        corpus, firsts = corpus.take(kept), _first_with_value(firsts[kept])
    if corpus.held_out and not group_repeats:  # copies that stay on both sides are no group that the split divides
        firsts = _first_with_value(2 * firsts + corpus.in_training)
    repeats = np.count_nonzero(firsts != np.arange(len(firsts)))
    if repeats:
        corpus.notes.append(
            f"Copies of an earlier document: {repeats:,}. Every split that we make keeps copies together."
        )
    if repeats or group_repeats:
        corpus.groups = _joined_groups(firsts, corpus.groups)
    return corpus


def _joined_groups(firsts: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """The smallest groups that keep copies together, and keep each of the given `groups` together too."""
    rows = np.arange(len(firsts))
    leaders = rows if groups is None else _first_with_value(groups)
    links = sparse.coo_array((np.ones(2 * len(rows)), (np.tile(rows, 2), np.r_[firsts, leaders])), (len(rows),) * 2)
    return connected_components(links, directed=False)[1]


def _first_with_value(values: np.ndarray) -> np.ndarray:
    _, firsts, inverse = np.unique(values, return_index=True, return_inverse=True)
    return firsts[inverse]


def _without_copies_of_held_out(corpus: Corpus, firsts: np.ndarray) -> np.ndarray:
    """The rows to keep. A test document always stays, and a validation document stays unless it copies one."""
    parts = list(({"training": corpus.in_training} | corpus.held_out).items())
    is_kept = np.ones(len(firsts), bool)
    for place, (part, rows) in enumerate(parts[:-1], 1):
        is_later = np.any([later for _, later in parts[place:]], axis=0)
        is_copy = rows & np.isin(firsts, firsts[is_later])
        if is_copy.sum() == rows.sum():
            note = f"every {part} document is a copy of a held-out one."
            corpus.notes.append(
                Flaw.of_labels(
                    SPLIT_COPIES,
                    note,
                    "Check the split, or set dataset.group_repeats=false.",
                    "you mean to score it so",
                )
            )
            return np.arange(len(firsts))
        if is_copy.any():
            count = counted(int(is_copy.sum()), f"{part} document")
            corpus.notes.append(f"Left out {count} with a copy among the held-out documents of your split.")
        is_kept &= ~is_copy
    return np.flatnonzero(is_kept)
