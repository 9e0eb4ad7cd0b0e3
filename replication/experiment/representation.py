"""A corpus as a reducer gets it: term counts or an encoder's matrix, computed once per study, or the texts."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from replication.corpora.corpus import MARKS, Corpus, Labels, Vectors
from replication.corpora.formats.matrix import checked, stacked
from replication.errors import InputError, cause_of, first_line
from replication.experiment.cell import Cell, Choice, fingerprint
from replication.experiment.embeddings import cached_rows
from replication.experiment.methods.building import build
from replication.experiment.store.corpus_cache import (
    matrix_arrays,
    read_corpus,
    save_corpus,
    saved_corpus,
    stored_matrix,
)
from replication.experiment.store.record import CorpusFacts
from replication.features.environment import concealed, variables_in
from replication.features.rows import first_equal, row_contents
from replication.features.tokens import count_terms, frequent_terms, is_encoder
from replication.io import storage


@dataclass
class Representation:
    labels: Labels
    facts: CorpusFacts
    first_copy: np.ndarray  # for each document, the first that equals it in this form; -1 for an empty one

    def largest_dim(self, rows: np.ndarray) -> int:
        """The most dimensions that a reduction fitted on these rows can have."""
        return len(rows)

    @cached_property
    def digest(self) -> str:
        """A hash of all that a fit without labels sees. Corpora that differ only in their labels share it."""
        groups = self.labels.groups
        return fingerprint(self._content(), None if groups is None else groups.tolist())

    def _content(self) -> Any:
        raise NotImplementedError


@dataclass
class Texts(Representation):
    texts: list[str]

    def _content(self) -> Any:
        return self.texts


@dataclass
class Matrix(Representation):
    values: Vectors  # sparse for terms, and an array for vectors
    terms: list[str]
    min_documents: int

    @property
    def is_dense(self) -> bool:
        return isinstance(self.values, np.ndarray)

    def block(self, rows: np.ndarray, columns: np.ndarray, dense: bool) -> Vectors:
        """Methods get a sparse matrix in double precision, whatever the corpus, unless they ask for dense vectors."""
        if not self.is_dense:
            return self.values[rows][:, columns]
        block = self.values[rows] if len(columns) == len(self.terms) else self.values[np.ix_(rows, columns)]
        return block if dense else sparse.csr_array(block.astype(np.float64))

    def vocabulary(self, rows: np.ndarray) -> np.ndarray:
        """The columns that a vocabulary fitted on these rows alone would have."""
        if self.is_dense:
            return np.flatnonzero(np.count_nonzero(self.values[rows], axis=0) >= self.min_documents)
        return frequent_terms(self.values[rows], self.min_documents)

    def largest_dim(self, rows: np.ndarray) -> int:
        block = self.block(rows, self.vocabulary(rows), dense=True)
        filled = block.any(axis=1) if isinstance(block, np.ndarray) else np.diff(block.indptr)
        return int(min(np.count_nonzero(filled), block.shape[1]))

    def _content(self) -> Any:
        arrays = [hashlib.sha256(array.tobytes()).hexdigest() for array in matrix_arrays(self.values).values()]
        return arrays, self.terms, self.min_documents


def representation_key(cell: Cell) -> str:
    return fingerprint(cell.key() if cell.reducer.reads_text else cell.key("tokens"))


def load_representation(cell: Cell, cache: Path, corpus: Corpus | None = None) -> Representation:
    """Without `corpus`, it is read only if the cache lacks what the cell needs."""
    return _load_texts(cell, cache, corpus) if cell.reducer.reads_text else load_matrix(cell, cache, corpus)


def load_matrix(cell: Cell, cache: Path, corpus: Corpus | None = None) -> Matrix:
    def compute() -> storage.Bundle:
        return _as_matrix(corpus or _unchanged_corpus(cell, cache), cell)

    meta, arrays = storage.cached(cache, f"matrix-{fingerprint(cell.key('tokens'))}", compute)
    marks: Any = {name: arrays.get(name) for name in MARKS}
    labels = Labels(classes=meta["classes"], **marks)
    values = stored_matrix(arrays, (len(labels.y), len(meta["terms"])))
    return Matrix(labels, CorpusFacts(**meta["about"]), arrays["twins"], values, meta["terms"], meta["min_documents"])


def _load_texts(cell: Cell, cache: Path, corpus: Corpus | None) -> Texts:
    if (saved := saved_corpus(cache, cell.corpus)) is None:
        saved = corpus or _unchanged_corpus(cell, cache)
        save_corpus(cache, saved)
    assert isinstance(saved.documents, list)
    first_copy = first_equal((text.encode() for text in saved.documents), empty=-1)
    return Texts(saved.labels, _facts(saved, first_copy, cell), first_copy, saved.documents)


def _unchanged_corpus(cell: Cell, cache: Path) -> Corpus:
    corpus = read_corpus(cell, cache)
    if corpus.digest != cell.corpus:
        raise InputError("The corpus changed while the sweep ran. Run the same command again.")
    return corpus


def _as_matrix(corpus: Corpus, cell: Cell) -> storage.Bundle:
    terms, min_documents = None, 1
    if not isinstance(corpus.documents, list):
        matrix = _compact(corpus.documents)
    elif is_encoder(tokens := build(cell.tokens)):
        check_spelling(tokens, corpus.documents)
        n = len(corpus.labels.documents)
        parts = [(corpus.documents[:n], False), (corpus.documents[n:], True)]
        matrix = _compact(stacked([embedded(cell.tokens, tokens, *part) for part in parts if part[0]]))
    else:
        matrix, terms = _counted(corpus.documents, tokens)
        min_documents = getattr(tokens, "min_documents", 1)
    first_copy = first_equal(row_contents(matrix), empty=-1)
    meta = {
        "terms": terms or [f"column {j + 1}" for j in range(matrix.shape[1])],
        "min_documents": min_documents,
        "classes": corpus.classes,
        "about": asdict(_facts(corpus, first_copy, cell)),
    }
    marks = {name: getattr(corpus, name) for name in MARKS} | {"twins": first_copy}
    return meta, matrix_arrays(matrix) | {name: array for name, array in marks.items() if array is not None}


def _counted(texts: list[str], tokenizer: Any) -> tuple[sparse.csr_array, list[str]]:
    if not any(map(tokenizer, texts)):
        raise InputError(
            "The vocabulary is empty: no document has a word that counts as a token. Check dataset.text=, "
            "or keep digits and stop words with tokens=sklearn."
        )
    return count_terms(texts, tokenizer)


def _compact(matrix: Vectors) -> Vectors:
    """Vectors in single precision, if that holds them exactly."""
    if not isinstance(matrix, np.ndarray):
        return matrix
    with np.errstate(over="ignore"):
        single = matrix.astype(np.float32, copy=False)
    return np.asarray(single if np.array_equal(single, matrix) else matrix.astype(np.float64, copy=False))


def check_spelling(encoder: Any, texts: list[str]) -> None:
    """An encoder may have a method check_texts, which refuses texts that it cannot tell apart."""
    if not hasattr(encoder, "check_texts"):
        return
    try:
        encoder.check_texts(texts)
    except Exception as error:  # it also loads the model
        raise InputError(first_line(error)) from error


def embedded(choice: Choice, encoder: Any, texts: list[str], are_queries: bool, show_progress: bool = True) -> Vectors:
    """An encoder that treats queries differently has a method encode_queries."""
    method = getattr(encoder, "encode_queries", encoder.encode) if are_queries else encoder.encode
    encode = partial(_encoded, encode=method, name=f"tokens={choice.name}")
    if not choice.is_pretrained:
        return encode(texts)
    return cached_rows(choice, texts, encode, are_queries, show_progress)


def _encoded(texts: list[str], encode: Callable[[list[str]], Any], name: str) -> Vectors:
    try:
        output = encode(list(texts))
        output = output if sparse.issparse(output) else np.asarray(output)
    except Exception as error:  # the user's code
        raise InputError(f"{name} could not encode the corpus: {cause_of(error)}") from error
    matrix = checked(output, f"The output of {name}")
    if matrix.shape[0] != len(texts):
        raise InputError(f"{name} gave {matrix.shape[0]:,} rows for {len(texts):,} texts. It must give one for each.")
    return matrix


def _facts(corpus: Corpus, first_copy: np.ndarray, cell: Cell) -> CorpusFacts:
    labels = corpus.labels
    return CorpusFacts(
        documents=len(labels.documents),
        empty_documents=int(np.count_nonzero(first_copy[labels.documents] < 0)),
        classes=corpus.classes,
        class_sizes=labels.class_sizes.tolist(),
        credit=corpus.credit,
        notes=[concealed(note, variables_in(cell.dataset.settings)) for note in corpus.storable_notes],
        queries=len(labels.queries),
        sampled_from=corpus.sampled_from,
        is_matrix=not isinstance(corpus.documents, list),
    )
