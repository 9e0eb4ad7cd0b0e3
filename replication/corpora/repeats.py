"""Documents that occur more than once."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from replication.features.tokens import Tokenizer


def first_occurrences(documents: list[str] | sparse.csr_array) -> np.ndarray:
    """For each document, the first that is equal to it. Texts are equal if they have the same words, in any order."""
    if isinstance(documents, list):
        words = Tokenizer(keep_stop_words=True)
        contents = ((" ".join(sorted(words(text))) or text).encode(errors="replace") for text in documents)
    else:
        spans = map(slice, documents.indptr[:-1], documents.indptr[1:])
        contents = (documents.indices[span].tobytes() + documents.data[span].tobytes() for span in spans)
    first: dict[bytes, int] = {}
    return np.array([first.setdefault(content, row) for row, content in enumerate(contents)])


def groups_with_repeats(documents: list[str] | sparse.csr_array, groups: np.ndarray | None) -> np.ndarray:
    """The finest groups that part neither equal documents nor any of the given groups."""
    firsts = first_occurrences(documents)
    rows = np.arange(len(firsts))
    leaders = rows if groups is None else np.unique(groups, return_index=True)[1][groups]
    links = sparse.coo_array((np.ones(2 * len(rows)), (np.tile(rows, 2), np.r_[firsts, leaders])), (len(rows),) * 2)
    return connected_components(links, directed=False)[1]
