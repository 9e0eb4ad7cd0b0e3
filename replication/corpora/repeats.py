"""Documents that occur more than once."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from replication.features.rows import first_equal, row_contents
from replication.features.tokens import Tokenizer


def first_occurrences(documents: list[str] | sparse.csr_array) -> np.ndarray:
    """For each document, the first that is equal to it. Texts are equal if they have the same words, in any order."""
    if not isinstance(documents, list):
        return first_equal(row_contents(documents))
    words = Tokenizer(keep_stop_words=True)
    return first_equal((" ".join(sorted(words(text))) or text).encode(errors="replace") for text in documents)


def groups_with_repeats(documents: list[str] | sparse.csr_array, groups: np.ndarray | None) -> np.ndarray:
    """The finest groups that part neither equal documents nor any of the given groups."""
    firsts = first_occurrences(documents)
    rows = np.arange(len(firsts))
    leaders = rows if groups is None else np.unique(groups, return_index=True)[1][groups]
    links = sparse.coo_array((np.ones(2 * len(rows)), (np.tile(rows, 2), np.r_[firsts, leaders])), (len(rows),) * 2)
    return connected_components(links, directed=False)[1]
