"""A published corpus as plain Python values, in the form that `compare` takes."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from replication.commands.composing import compose_sweep
from replication.corpora.catalogue import entry_named
from replication.experiment.methods.method import method_of
from replication.experiment.store.corpus_cache import read_corpus


@dataclass
class PublishedCorpus:
    """A labelled corpus has `labels`. A collection for search has `queries` and `judgements`, and ids as keys."""

    name: str
    credit: str
    texts: list[str] | dict[str, str] = field(repr=False)
    labels: list[str] | None = field(default=None, repr=False)
    split: list[str] | None = field(default=None, repr=False)  # "train", "validation" or "test" for each text
    queries: dict[str, str] | None = field(default=None, repr=False)
    judgements: dict[str, dict[str, int]] | None = field(default=None, repr=False)  # {query: {document: grade}}


def published_corpus(name: str, whole: bool) -> PublishedCorpus:
    entry_named(name)
    uncapped = ["dataset._benchmark_=null"] * whole
    cell = compose_sweep(["experiment=benchmark", f"dataset={name}", "reducer=svd", *uncapped]).cells[0]
    corpus = read_corpus(cell, Path())
    texts, n = list(corpus.documents), len(corpus.labels.documents)
    if corpus.judgements is not None:
        assert corpus.originals is not None
        ids, judgements = list(map(str, corpus.originals.ids)), dict[str, dict[str, int]]()
        for number, (query, document, grade) in enumerate(corpus.judgements.tolist()):
            judged = ids[document] if document >= 0 else f"absent {number}"  # a few collections lack a judged document
            judgements.setdefault(ids[query], {})[judged] = grade
        documents, queries = (dict(zip(ids[part], texts[part], strict=True)) for part in (slice(n), slice(n, None)))
        return PublishedCorpus(name, corpus.credit, documents, queries=queries, judgements=judgements)
    split = None if corpus.official_test is None else np.where(corpus.official_test, "test", "train").astype(object)
    if split is not None and not whole:
        for part, rows in method_of(cell.protocol).example.splits(corpus.labels, cell.seed)[0].held_out.items():
            split[rows] = part
    labels = [corpus.classes[code] for code in corpus.y]
    return PublishedCorpus(name, corpus.credit, texts, labels, None if split is None else split.tolist())
