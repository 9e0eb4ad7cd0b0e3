"""Methods that note what they are given, and a way to run cells on data in memory."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np
from scipy import sparse

from replication.commands.call import Call
from replication.corpora.corpus import Layout
from replication.corpora.formats.source import Keys, Source
from replication.corpora.memory import corpus_from
from replication.corpora.user_files import read_rows
from replication.experiment.running.runner import run
from replication.experiment.store.corpus_cache import save_corpus
from replication.experiment.store.study import Study


def dense(X):
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def blobs(n=90, width=6, classes=3, spread=1.0, seed=0):
    """Vectors around a centre for each class, and their classes."""
    random, y = np.random.default_rng(seed), np.arange(n) % classes
    return random.normal(size=(classes, width))[y] + spread * random.normal(size=(n, width)), y


def numbered(X):
    """With each row's position, counted from 1, as a first column. A spy knows the rows by it."""
    return np.column_stack([np.arange(1, len(X) + 1), X])


class SpyReducer:
    """It drops the column that `numbered` added."""

    fits: ClassVar[list] = []  # the rows and the labels of each

    def __init__(self, supervised=None):
        if supervised is not None:
            self._supervised_ = supervised

    def fit(self, X, y=None):
        self.fits.append((dense(X)[:, 0].astype(int) - 1, y))
        return self

    def transform(self, X):
        return dense(X)[:, 1:]


class SpyQuantiser:
    """It stores the features whole."""

    coded: ClassVar[list] = []  # for each call, the rows that it was fitted on and those that it coded

    def fit(self, X):
        self.seen = {row.tobytes() for row in X}

    def encode(self, X):
        self.coded.append((self.seen, {row.tobytes() for row in X}))
        return X.view(np.uint8)

    def decode(self, codes):
        return codes.view(np.float32)


def run_on(data, labels=None, reducers="none", *overrides, dims=None, quantisers=None, adapt=False, **more):
    """As `compare`, but into the folder `study`, with records alone and no references. Returns the records."""
    keys = ("weighting=count", "references=false", "seed=0")
    keys = [key for key in keys if not any(own.startswith(key.partition("=")[0] + "=") for own in overrides)]
    if {"task=search", "task=neighbours"} & set(overrides) and "task.distance" not in " ".join(overrides):
        keys.append("task.distance=cosine")
    cells = Call(reducers, None, dims or 2, None, False, [*keys, *overrides], quantisers).sweep().cells
    if isinstance(data, np.ndarray) and (np.diff(data[:, 0]) == 1).all():
        more["matrix"] = "vectors"  # a spy knows the rows by this column
    corpus, study = corpus_from(data, labels, keep_unlabelled=True, **more), Study(Path("study").absolute())
    save_corpus(study.cache, corpus)
    study.write_originals(corpus.digest, corpus.originals)
    outcome = run([replace(cell, corpus=corpus.digest) for cell in cells], study, adapt=adapt)
    assert not outcome.failures, outcome.failures[0].traceback
    return outcome.records


def new_rows(path, like=None, **keys):
    """A file as predict and transform read it."""
    return read_rows(Source(Path(path), Keys(**keys), like=like or Layout()))
