"""Finding what would make the scores wrong: copies of the label, and flawed splits."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from replication.corpora.corpus import UNLABELLED, Corpus, Vectors, listing
from replication.errors import WARNING, Flaw
from replication.wording import as_override, counted, some_lines

_MIN_ROWS = 5  # a pattern in fewer rows may be chance, such as a rare term in a tiny class
_MAX_LEVELS = 20  # distinct values in a column that is a finer version of the label, such as a rating


def leak_notes(corpus: Corpus, labels: Sequence[str], columns: list[str] | None, is_file: bool) -> list[str]:
    """`labels` has every row of the input, before one class was set against the rest. `columns` name the features."""
    if not corpus.classes:
        return []
    found, rows = list(_split_notes(corpus)), corpus.labels.labelled
    if not isinstance(corpus.documents, list):
        assert corpus.originals is not None
        codes = np.unique([labels[corpus.originals.rows[row]] for row in rows], return_inverse=True)[1]
        if copies := _label_copies(corpus.documents[rows], codes):
            found.append(_copy_flaw(copies, columns, is_file))
    return found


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


def _copy_flaw(copies: list[int], columns: list[str] | None, is_file: bool) -> str:
    names = [columns[j] if columns else str(j + 1) for j in copies]
    subject, it = ("the column {} looks", "it") if len(copies) == 1 else ("the columns {} look", "them")
    remedy = f"Remove {it} from the matrix."
    if columns and is_file:
        remedy = f"Leave {it} out with {as_override('dataset.ignore', names if len(names) <= 12 else ['A', 'B', '…'])}."
    shown = listing(names) if columns else f"{some_lines(names, 12)} (counting from 1)"
    note = f"{subject.format(shown)} like a copy of the label, which would make every score too high."
    return Flaw.of_labels("label_copy", note, remedy, "new documents will have it too")


def _split_notes(corpus: Corpus) -> Iterator[str]:
    trained = set(corpus.y[corpus.in_training].tolist())
    for part, rows in corpus.held_out.items():
        rows = rows & (corpus.y != UNLABELLED)
        classes, size = set(corpus.y[rows].tolist()), int(rows.sum())
        if len(classes) == 1 and size > 1:
            note = f"all {size:,} {part} rows have one class, {listing([corpus.classes[j] for j in classes])}."
            remedy = "If that is a placeholder, leave those rows out, and label them with fuzzylash export and predict."
            yield Flaw.of_labels("one_class", note, remedy, "their labels are real")
        if unseen := [corpus.classes[j] for j in sorted(classes - trained)]:
            count = counted(len(unseen), "class")
            yield f"{WARNING}the {part} set has {count} with no training document: {listing(unseen)}."
        if shared := len(shared_groups(corpus, rows)):
            note = (
                f"your split divides groups: the training set shares a group with {shared:,} of the "
                f"{counted(size, f'{part} document')}. That can make the scores too high."
            )
            otherwise = "new documents will come from known groups too"
            yield Flaw.of_labels("divided_groups", note, "Put each group on one side.", otherwise)
