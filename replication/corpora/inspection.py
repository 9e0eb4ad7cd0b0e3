"""A corpus in words: what was read, what may be wrong with it, and what to do about that."""

from collections.abc import Callable, Iterator

import numpy as np

from replication.corpora.copies import first_occurrences
from replication.corpora.corpus import UNLABELLED, Corpus, Vectors
from replication.corpora.leaks import shared_groups
from replication.errors import Quoting
from replication.features.tokens import count_terms
from replication.wording import counted, some_lines

_MOST_CLASSES, _EXCERPT = 20, 100
_SHORT = 15  # words


def what_was_read(corpus: Corpus) -> list[str]:
    labels = corpus.labels
    lines = [_classes(corpus) if corpus.classes else f"{counted(len(labels.documents), 'document')} without labels."]
    if corpus.classes and (unlabelled := len(labels.documents) - len(labels.labelled)):
        lines.append(f"Besides these, {counted(unlabelled, 'document')} without a label.")
    if labels.judgements is not None:
        relevant = counted(int((labels.judgements[:, 2] > 0).sum()), "relevant judgement")
        lines.append(f"{counted(len(labels.queries), 'query')}, with {relevant}.")
    if corpus.official_test is not None:
        parts = {"training": corpus.in_training} | corpus.held_out
        sizes = (f"{rows[labels.documents].sum():,} {part}" for part, rows in parts.items())
        lines.append(f"Your split: {', '.join(sizes)}.")
    if isinstance(corpus.documents, list):
        of_class = "" if corpus.y[0] == UNLABELLED else f", of class {corpus.classes[corpus.y[0]][:40]!r}"
        lines.append(Quoting(f"The first document{of_class}:", excerpt(corpus.documents[0])))
    return lines


def _classes(corpus: Corpus) -> str:
    sizes = corpus.labels.class_sizes
    named = [f"{corpus.classes[j][:40]!r} {sizes[j]:,}" for j in np.argsort(-sizes, kind="stable")]
    if len(named) > _MOST_CLASSES:  # keep the smallest, which are the most likely to be mistakes
        named = [*named[: _MOST_CLASSES - 5], "…", *named[-5:]]
    return f"{counted(sizes.sum(), 'document')} in {counted(len(sizes), 'class')}: {', '.join(named)}."


def excerpt(text: str) -> str:
    return text[:_EXCERPT] + "…" if len(text) > _EXCERPT else text


def findings(corpus: Corpus, tokenizer: Callable[[str], list[str]], folds: int) -> Iterator[str]:
    documents = corpus.documents[: len(corpus.labels.documents)]
    if isinstance(documents, list):
        yield from _texts(corpus, documents, tokenizer)
    else:
        yield _matrix(documents)
    sizes = corpus.labels.class_sizes
    if corpus.official_test is None and (small := int((sizes < folds).sum())):
        yield (
            f"Small classes: {counted(small, 'class')} with fewer documents than the {folds} folds. Merge or remove "
            "them, lower folds=, or set one class against the rest with dataset.positive=."
        )
    firsts = np.concatenate([first_occurrences(documents), corpus.labels.queries])
    yield _duplicates(corpus, firsts)
    if corpus.classes:
        yield _conflicts(corpus, firsts)
    if corpus.official_test is not None:
        yield _overlap(corpus, firsts, corpus.official_test)


def _texts(corpus: Corpus, texts: list[str], tokenizer: Callable[[str], list[str]]) -> Iterator[str]:
    words, characters = (np.array([len(part(text)) for text in texts]) for part in (str.split, str))
    lengths = f"Lengths: {_spread(words, 'words')}; {_spread(characters, 'characters')}."
    if np.median(words) < _SHORT:
        lengths += " For short or misspelt texts, also try tokens=characters."
    yield lengths
    if not any(map(tokenizer, texts)):
        yield "Vocabulary: empty. Check dataset.text=, or keep digits and stop words with tokens=sklearn."
        return
    counts, terms = count_terms(texts, tokenizer)
    documents_with = np.bincount(counts.indices, minlength=len(terms))
    commonest = ", ".join(terms[j] for j in np.argsort(-documents_with, kind="stable")[:8])
    vocabulary = f"Vocabulary: {counted(len(terms), 'term')}, {np.count_nonzero(documents_with == 1):,} of them in "
    vocabulary += f"only one document (tokens.min_documents=2 drops those). The most common: {commonest}."
    if len(empty := np.flatnonzero(np.diff(counts.indptr) == 0)):
        vocabulary += (
            f" No term is left in {counted(len(empty), 'document')} ({_where(corpus, empty)}): try tokens=sklearn."
        )
    yield vocabulary


def _matrix(values: Vectors) -> str:
    if isinstance(values, np.ndarray):
        norms = np.sqrt(np.einsum("ij,ij->i", values, values, dtype=float))
        return (
            f"Vectors of {values.shape[1]:,} {values.dtype} values, from {values.min():g} to {values.max():g}. Their "
            f"Euclidean lengths run from {norms.min():.3g} to {norms.max():.3g}, median {np.median(norms):.3g}. "
            f"Columns that are all zero: {np.count_nonzero(~values.any(axis=0)):,} of {values.shape[1]:,}."
        )
    is_filled = values != 0
    unused = np.count_nonzero(is_filled.sum(axis=0) == 0)
    return (
        f"Lengths: {_spread(is_filled.sum(axis=1), 'non-zero values')}. Values run from {values.min():g} to "
        f"{values.max():g}. Columns that are all zero: {unused:,} of {values.shape[1]:,}."
    )


def _spread(values: np.ndarray, unit: str) -> str:
    return f"{values.min():,} to {values.max():,} {unit}, median {np.median(values):,.0f}"


def _duplicates(corpus: Corpus, firsts: np.ndarray) -> str:
    if not len(repeats := np.flatnonzero(firsts != np.arange(len(firsts)))):
        return "Duplicates: none."
    found = f"Duplicates: {counted(len(repeats), 'document')} ({len(repeats) / len(firsts):.1%}) with an earlier copy"
    found += f" ({_where(corpus, repeats)})."
    if corpus.groups is not None and (corpus.groups[firsts] == corpus.groups).all():
        return f"{found} Their groups keep them in one fold."
    if not corpus.classes:
        return found
    return f"{found} Copies in different folds make the scores too high."


def _conflicts(corpus: Corpus, firsts: np.ndarray) -> str:
    have_labels = (corpus.y != UNLABELLED) & (corpus.y[firsts] != UNLABELLED)
    if not len(disputed := np.unique(firsts[have_labels & (corpus.y != corpus.y[firsts])])):
        return "Conflicting labels: none."
    example = _where(corpus, np.flatnonzero(firsts == disputed[0]))
    return (
        f"Conflicting labels: {counted(len(disputed), 'document')} with copies under different labels, such as "
        f"{example}. Correct or remove them. If several labels apply, join them in one row and set "
        "dataset.label_separator=."
    )


def _overlap(corpus: Corpus, firsts: np.ndarray, in_test: np.ndarray) -> str:
    overlaps = {
        "a copy": np.flatnonzero(in_test & np.isin(firsts, firsts[corpus.in_training])),
        "a document of the same group": shared_groups(corpus, in_test),
    }
    found = [
        f"{counted(len(rows), 'test document')} ({len(rows) / in_test.sum():.1%}) with {what} in the training set "
        f"({_where(corpus, rows)})"
        for what, rows in overlaps.items()
        if len(rows)
    ]
    if not found:
        return "Overlap of training and test: none."
    return (
        f"Overlap of training and test: {'; '.join(found)}. That makes the scores too high. Remove those training "
        "documents, unless you must match a published split."
    )


def _where(corpus: Corpus, rows: np.ndarray) -> str:
    first = rows[:6].tolist()
    if corpus.places is None:
        return f"{'document' if len(first) == 1 else 'documents'} {some_lines([row + 1 for row in first])}"
    names = corpus.places.names()
    shown = some_lines([names[row] for row in first])
    return f"{'line' if len(first) == 1 else 'lines'} {shown}" if corpus.places.are_in_one_file else shown
