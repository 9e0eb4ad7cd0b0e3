"""A corpus as term counts, computed once per study."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from replication.corpora.corpus import Corpus
from replication.errors import InputError
from replication.experiment import methods, storage
from replication.experiment.cell import Cell, fingerprint
from replication.features.tokens import count_terms, frequent_terms


@dataclass
class Counts:
    matrix: sparse.csr_array
    terms: list[str]
    min_documents: int
    classes: list[str]
    about: dict[str, Any]
    y: np.ndarray
    twins: np.ndarray  # equal for documents with the same counts; -1 for empty ones
    groups: np.ndarray | None = None
    official_test: np.ndarray | None = None

    def vocabulary(self, rows: np.ndarray) -> np.ndarray:
        """The columns that a vocabulary fitted on these rows alone would have."""
        return frequent_terms(self.matrix[rows], self.min_documents)


def load_counts(cell: Cell, cache: Path, corpus: Corpus | None = None) -> Counts:
    def compute() -> storage.Bundle:
        read = corpus or methods.build(cell.settings["dataset"])
        if read.digest != cell.corpus:
            raise InputError("The corpus changed while the sweep ran. Run the same command again.")
        return _count(read, cell)

    meta, arrays = storage.cached(cache, f"counts-{fingerprint(cell.key('tokens'))}", compute)
    parts = tuple(arrays.pop(name) for name in ("data", "indices", "indptr"))
    matrix = sparse.csr_array(parts, shape=(len(arrays["y"]), len(meta["terms"])))
    matrix.check_format()  # the kernels trust the indices, and the cache may be a colleague's
    meta.update(arrays)
    return Counts(matrix, **meta)


def _count(corpus: Corpus, cell: Cell) -> storage.Bundle:
    if isinstance(corpus.documents, list):
        tokenizer = methods.build(cell.settings["tokens"])
        if not any(map(tokenizer, corpus.documents)):
            raise InputError(
                "The vocabulary is empty: no document has a word that counts as a token. Check dataset.text=, "
                "or keep digits and stop words with tokens=sklearn."
            )
        matrix, terms = count_terms(corpus.documents, tokenizer)
        min_documents = getattr(tokenizer, "min_documents", 1)
    else:
        matrix, min_documents = corpus.documents, 1
        terms = [f"column {j + 1}" for j in range(matrix.shape[1])]
    about = {
        "documents": matrix.shape[0],
        "empty_documents": int(np.count_nonzero(np.diff(matrix.indptr) == 0)),
        "classes": corpus.classes,
        "class_sizes": np.bincount(corpus.y, minlength=len(corpus.classes)).tolist(),
        "credit": corpus.credit,
        "notes": corpus.notes,
    }
    arrays = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "y": corpus.y}
    arrays |= {"twins": _twins(matrix), "groups": corpus.groups, "official_test": corpus.official_test}
    meta = {"terms": terms, "min_documents": min_documents, "classes": corpus.classes, "about": about}
    return meta, {name: array for name, array in arrays.items() if array is not None}


def _twins(matrix: sparse.csr_array) -> np.ndarray:
    first = {b"": -1}
    spans = map(slice, matrix.indptr[:-1], matrix.indptr[1:])
    keys = (matrix.indices[span].tobytes() + matrix.data[span].tobytes() for span in spans)
    return np.array([first.setdefault(key, row) for row, key in enumerate(keys)])
