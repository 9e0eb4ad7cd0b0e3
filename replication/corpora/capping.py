"""The benchmark's sample of a corpus, with a maximum size and a fixed split."""

import numpy as np

from replication.corpora.corpus import Corpus, Originals, Places
from replication.errors import InputError

_TEST_SHARE = 1 / 3  # for a corpus without an official test set


def capped(corpus: Corpus, train: int, test: int) -> Corpus:
    """A seeded, stratified sample, with its test set marked as official.

    Texts that differ only in case and spacing are kept once (once on each side of an official split). So no split
    that we make, here or inside a method, puts equal texts on both sides.
    """
    if not isinstance(corpus.documents, list) or corpus.groups is not None:
        raise InputError("The benchmark needs texts, and cannot use groups. For this corpus, use experiment=compare.")
    if len(corpus.labels.labelled) < len(corpus.y):
        raise InputError("The benchmark needs a label for every document.")
    official = np.zeros(len(corpus.y), bool) if corpus.official_test is None else corpus.official_test
    first: dict[tuple[str, bool], int] = {}
    for row, text in enumerate(corpus.documents):
        first.setdefault((" ".join(text.lower().split()), official[row]), row)
    rows = np.array(list(first.values()))
    if corpus.official_test is None:
        in_test = _stratified(rows, corpus.y, min(test, round(_TEST_SHARE * len(rows))))
        rest = np.setdiff1d(rows, in_test)
    else:
        in_test, rest = _stratified(rows[official[rows]], corpus.y, test), rows[~official[rows]]
    # Shuffled, because several corpora are sorted by class or date and a grid search does not shuffle its folds.
    kept = np.random.RandomState(0).permutation(np.union1d(_stratified(rest, corpus.y, train), in_test))
    texts = [corpus.documents[row] for row in kept]
    sample = Corpus(texts, corpus.y[kept], corpus.classes, None, np.isin(kept, in_test), corpus.credit, corpus.notes)
    sample.layout, sample.sampled_from = corpus.layout, corpus.sampled_from
    if corpus.originals and corpus.places:
        given, places = corpus.originals, corpus.places
        sample.originals = Originals([given.rows[i] for i in kept], [given.ids[i] for i in kept], given.classes)
        sample.places = Places([places.files[i] for i in kept], [places.lines[i] for i in kept])
    return sample


def _stratified(rows: np.ndarray, y: np.ndarray, size: int) -> np.ndarray:
    """Uses only RandomState, whose numbers never change, so that no library upgrade can alter the benchmark."""
    shuffled = np.random.RandomState(0).permutation(rows)
    place = np.empty(len(rows))  # within its class, from 0 to 1
    for label in np.unique(y[rows]):
        own = y[shuffled] == label
        place[own] = (np.arange(own.sum()) + 0.5) / own.sum()
    return shuffled[np.argsort(place, kind="stable")[:size]]
