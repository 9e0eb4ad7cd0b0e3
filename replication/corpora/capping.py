"""The benchmark's sample of a corpus, with a maximum size and a fixed split."""

from dataclasses import replace

import numpy as np

from replication.corpora.copies import first_occurrences
from replication.corpora.corpus import Corpus
from replication.errors import InputError

_TEST_SHARE = 1 / 3  # for a corpus without an official test set


def capped(corpus: Corpus, train: int, test: int) -> Corpus:
    """A seeded, stratified sample, with its test set marked as official.

    Texts that differ only in case and spacing are kept once (once on each side of an official split). So no split
    that we make, here or inside a method, puts equal texts on both sides.
    """
    if not isinstance(corpus.documents, list) or _has_own_groups(corpus):
        raise InputError("The benchmark needs texts, and cannot use groups. For this corpus, use experiment=compare.")
    if len(corpus.labels.labelled) < len(corpus.y):
        raise InputError("The benchmark needs a label for every document.")
    official = np.zeros(len(corpus.y), bool) if corpus.official_test is None else corpus.official_test
    first: dict[tuple[object, bool], int] = {}
    for row, text in enumerate(corpus.documents):
        content = " ".join(text.lower().split()) if corpus.groups is None else corpus.groups[row]
        first.setdefault((content, official[row]), row)
    rows = np.array(list(first.values()))
    if corpus.official_test is None:
        in_test = _stratified(rows, corpus.y, min(test, round(_TEST_SHARE * len(rows))))
        rest = np.setdiff1d(rows, in_test)
    else:
        in_test, rest = _stratified(rows[official[rows]], corpus.y, test), rows[~official[rows]]
    # Shuffled, because several corpora are sorted by class or date and a grid search does not shuffle its folds.
    kept = np.random.RandomState(0).permutation(np.union1d(_stratified(rest, corpus.y, train), in_test))
    return replace(corpus.take(kept), groups=None, official_test=np.isin(kept, in_test), official_validation=None)


def _has_own_groups(corpus: Corpus) -> bool:
    """Groups that only keep copies together do not count."""
    if corpus.groups is None:
        return False
    pairs = set(zip(corpus.groups, first_occurrences(corpus.documents), strict=True))
    return len(pairs) > len(set(corpus.groups))


def _stratified(rows: np.ndarray, y: np.ndarray, size: int) -> np.ndarray:
    """Uses only RandomState, whose numbers never change, so that no library upgrade can alter the benchmark."""
    shuffled = np.random.RandomState(0).permutation(rows)
    place = np.empty(len(rows))  # within its class, from 0 to 1
    for label in np.unique(y[rows]):
        own = y[shuffled] == label
        place[own] = (np.arange(own.sum()) + 0.5) / own.sum()
    return shuffled[np.argsort(place, kind="stable")[:size]]
