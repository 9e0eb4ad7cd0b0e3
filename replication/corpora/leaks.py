"""Finding what would make the scores wrong: copies of the label, duplicate documents and flawed splits."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from replication.corpora.corpus import UNLABELLED, Corpus, Vectors, listing
from replication.corpora.formats.columns import as_override
from replication.corpora.formats.table import some_lines
from replication.errors import WARNING
from replication.features.rows import first_equal, row_contents
from replication.features.tokens import Tokenizer
from replication.wording import counted

_MIN_ROWS = 5  # a pattern in fewer rows may be chance, such as a rare term in a tiny class
_MAX_LEVELS = 20  # distinct values in a column that is a finer version of the label, such as a rating


def leak_warnings(corpus: Corpus, labels: Sequence[str], columns: list[str] | None, is_file: bool) -> list[str]:
    """`labels` are as the user gave them, before one class was set against the rest. `columns` name the features."""
    if not corpus.classes:
        return []
    found, rows = list(_split_warnings(corpus)), corpus.labels.labelled
    if not isinstance(corpus.documents, list):
        codes = np.unique([labels[row] for row in rows], return_inverse=True)[1]
        if copies := _label_copies(corpus.documents[rows], codes):
            found.append(_copy_warning(copies, columns, is_file))
    return [WARNING + text for text in found]


def _label_copies(matrix: Vectors, y: np.ndarray) -> list[int]:
    """The columns that have one value per class (any coding of the label), or one class per value (a finer label)."""
    sizes, rows = np.bincount(y), np.arange(len(y))
    # Either kind is non-zero throughout some class, which rules out nearly every column of a sparse matrix.
    filled = sparse.coo_array(sparse.csr_array((np.ones(len(y), np.int32), (y, rows))) @ (matrix != 0))
    candidates = np.unique(filled.col[filled.data == sizes[filled.row]])
    most = min(max(len(sizes), _MAX_LEVELS), len(y) // 3)
    first_rows = sparse.csc_array(
        matrix[: 2 * most][:, candidates].astype(float)
    )  # enough to rule out a continuous column
    candidates = candidates[[len(set(own)) <= most for own in np.split(first_rows.data, first_rows.indptr[1:])[:-1]]]
    columns, copies = sparse.csc_array(matrix[:, candidates].astype(float)), []
    for at, column in enumerate(candidates.tolist()):
        _, levels, counts = np.unique(columns[:, [at]].toarray().ravel(), return_inverse=True, return_counts=True)
        pairs = len(np.unique(levels * len(sizes) + y))
        if len(counts) <= most and len(y) - counts.max() >= _MIN_ROWS and pairs in (len(sizes), len(counts)):
            copies.append(column)
    return copies


def shared_groups(corpus: Corpus, held_out: np.ndarray) -> np.ndarray:
    """The rows among `held_out` whose group also has training documents."""
    if corpus.groups is None:
        return np.array([], int)
    return np.flatnonzero(held_out & np.isin(corpus.groups, corpus.groups[corpus.in_training]))


def _copy_warning(copies: list[int], columns: list[str] | None, is_file: bool) -> str:
    names = [columns[j] if columns else str(j + 1) for j in copies]
    subject, it = ("the column {} looks", "it") if len(copies) == 1 else ("the columns {} look", "them")
    remedy = f"Remove {it} from the matrix."
    if columns and is_file:
        remedy = f'Leave {it} out with "dataset.ignore={as_override(names) if len(names) <= 12 else "[A,B,…]"}".'
    shown = listing(names) if columns else f"{some_lines(names, 12)} (counting from 1)"
    return f"{subject.format(shown)} like a copy of the label, which would make every score too high. {remedy}"


def _split_warnings(corpus: Corpus) -> Iterator[str]:
    trained = set(corpus.y[corpus.in_training].tolist())
    for part, rows in corpus.held_out.items():
        rows = rows & (corpus.y != UNLABELLED)
        classes, size = set(corpus.y[rows].tolist()), int(rows.sum())
        if len(classes) == 1 and size > 1:
            yield (
                f"all {size:,} {part} rows have one class, {listing([corpus.classes[j] for j in classes])}. If that is "
                "a placeholder for hidden labels, the scores mean nothing. To label such rows, use fuzzylash export "
                "and fuzzylash predict."
            )
        if unseen := [corpus.classes[j] for j in sorted(classes - trained)]:
            yield f"the {part} set has {counted(len(unseen), 'class')} with no training document: {listing(unseen)}."
        if shared := len(shared_groups(corpus, rows)):
            yield (
                f"your split divides groups: the training set shares a group with {shared:,} of the "
                f"{counted(size, f'{part} document')}. That can make the scores too high. Put each group on one side."
            )


def first_occurrences(documents: list[str] | Vectors) -> np.ndarray:
    """For each document, the position of its first copy. Texts are copies if they have the same words in any order."""
    if not isinstance(documents, list):
        return first_equal(row_contents(documents))
    words = Tokenizer(keep_stop_words=True)
    return first_equal((" ".join(sorted(words(text))) or text).encode(errors="replace") for text in documents)


def groups_with_duplicates(documents: list[str] | Vectors, groups: np.ndarray | None) -> np.ndarray:
    """The smallest groups that keep copies together, and keep each of the given `groups` together too."""
    firsts = first_occurrences(documents)
    rows = np.arange(len(firsts))
    leaders = rows if groups is None else np.unique(groups, return_index=True)[1][groups]
    links = sparse.coo_array((np.ones(2 * len(rows)), (np.tile(rows, 2), np.r_[firsts, leaders])), (len(rows),) * 2)
    return connected_components(links, directed=False)[1]
