"""The published corpora: what each is, where it comes from, and how it is read. catalogue.yaml declares them."""

from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import yaml

from replication.corpora import imdb, layouts, ohsumed, reuters
from replication.corpora.archives import Archive, expect, locate
from replication.corpora.corpus import Corpus, encode_labels, listing
from replication.errors import InputError

_WITH_OWN_MODULE = {"reuters": reuters, "ohsumed": ohsumed, "imdb": imdb}


@dataclass
class Entry:
    name: str
    title: str
    kinds: list[str]  # tags, by which a leaderboard selects corpora
    counts: dict[str, int]  # of documents, official test documents and classes
    credit: str
    terms: str
    flaws: str
    address: str = ""  # the URL of the folder that holds the files
    download: str = ""  # instead of `address`: the URL of a single file, which is stored without a subfolder
    files: dict[str, str] = field(default_factory=dict)  # each one's SHA-256
    mirrors: dict[str, str] = field(default_factory=dict)  # for a single file: further URLs, each with its SHA-256
    parts: list[dict[str, Any]] = field(default_factory=list)  # each names a function of layouts.py and its arguments
    labels: dict[int, str] = field(default_factory=dict)  # the names of numbered classes
    test_rows: dict[str, str] = field(default_factory=dict)  # where a .mat file lists the test set

    @property
    def archives(self) -> list[Archive]:
        if self.name in _WITH_OWN_MODULE:
            return [_WITH_OWN_MODULE[self.name].ARCHIVE]
        if self.download:
            return [Archive(file, {self.download: sha256}) for file, sha256 in self.files.items()]
        return [
            Archive(f"{self.name}/{file}", {f"{self.address}/{file}": sha256, **self.mirrors})
            for file, sha256 in self.files.items()
        ]


@cache
def entries() -> dict[str, Entry]:
    declared = yaml.safe_load(files("replication.corpora").joinpath("catalogue.yaml").read_bytes())
    return {name: Entry(name, **fields) for name, fields in declared.items()}


def entry_named(name: str) -> Entry:
    if name not in entries():
        raise InputError(f"There is no corpus {name}. The corpora are {listing(list(entries()), 30)}.")
    return entries()[name]


def load(corpus: str, positive: Any = None, **options: Any) -> Corpus:
    """`options` override the arguments that catalogue.yaml gives to the corpus's layouts."""
    if corpus in _WITH_OWN_MODULE:
        return getattr(_WITH_OWN_MODULE[corpus], f"load_{corpus}")()
    entry = entry_named(corpus)
    path, *_ = map(locate, entry.archives)
    documents: list[layouts.Document] = []
    for part in entry.parts:
        arguments = part | options
        documents += getattr(layouts, arguments.pop("layout"))(path.parent, **arguments)
    if entry.test_rows:
        documents = layouts.split_by_matlab(path.parent, documents, **entry.test_rows)
    expect(path, "documents", len(documents), entry.counts["documents"])
    texts, labels, in_test = zip(*documents, strict=True)
    expect(path, "test documents", sum(in_test), entry.counts["test"])
    expect(path, "classes", len(set(labels)), entry.counts["classes"])
    names = [entry.labels[int(label)] for label in labels] if entry.labels else labels
    return Corpus(
        list(texts),
        *encode_labels(names, None if positive is None else str(positive)),
        official_test=np.array(in_test) if any(in_test) else None,
        credit=f"{entry.title}: {entry.credit}; terms: {entry.terms}.",
    )
