"""The Large Movie Review Dataset."""

import re
from collections import Counter

import numpy as np

from replication.corpora.archives import Archive, expect, locate, members
from replication.corpora.corpus import Corpus, encode_labels

_URL = "https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz"
ARCHIVE = Archive("aclImdb_v1.tar.gz", {_URL: "c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe"})
CREDIT = "Large Movie Review Dataset v1.0, Maas et al., 2011."


def load_imdb(positive: str = "pos") -> Corpus:
    """The labelled reviews, with the official test set marked."""
    path = locate(ARCHIVE)
    reviews = sorted(
        (*match.groups(), data.decode(errors="replace"))
        for name, data in members(path)
        if (match := re.search(r"(train|test)/(pos|neg)/(\d+_\d+)\.txt$", name))
    )
    sizes = Counter(review[:2] for review in reviews)
    for part in ("train", "test"):
        for label in ("neg", "pos"):
            expect(path, f"reviews in {part}/{label}", sizes[part, label], 12_500)
    parts, labels, _, texts = zip(*reviews, strict=True)
    expect(path, "distinct reviews", len(set(texts)), 49_582)
    test = np.array(parts) == "test"
    return Corpus(list(texts), *encode_labels(labels, positive), official_test=test, credit=CREDIT)
