"""The corpora on which our own methods are designed and judged, as samples of texts and of their embeddings."""

from functools import cache

import numpy as np

from replication.corpora import catalogue
from replication.corpora.capping import capped
from replication.corpora.corpus import Corpus
from replication.experiment.cell import Choice
from replication.experiment.methods.building import build
from replication.experiment.representation import embedded
from replication.experiment.shipped import shipped_choice

# Defaults are chosen on the development sets alone. The others are first looked at once the defaults are fixed.
DEVELOPMENT = ("agnews", "banking77", "mr", "trec", "r8", "bbc", "ohsumed")
CONFIRMATION = ("subj", "sms_spam", "emotion", "stackoverflow", "phrasebank", "thucnews", "newsgroups", "imdb")
DEVELOPMENT_COLLECTIONS = ("nfcorpus", "med", "cranfield", "cacm")
CONFIRMATION_COLLECTIONS = ("scifact", "arguana", "cisi", "npl")
SAMPLE = 2000


@cache
def sample(name: str) -> Corpus:
    """A whole collection for search. Of a labelled corpus, a stratified sample of its benchmark's training side."""
    corpus = catalogue.load(name)
    if corpus.judgements is not None:
        return corpus
    small = capped(corpus, SAMPLE, 3000)
    rows = np.flatnonzero(small.in_training)
    return Corpus([small.documents[row] for row in rows], small.y[rows], small.classes)


def embeddings(corpus: Corpus, **settings: str) -> np.ndarray:
    """Of its documents and then its queries, through the user's cache. `settings` change those of tokens=minilm."""
    shipped = shipped_choice("tokens", "minilm")
    tokens = Choice(shipped.name, {k: v for k, v in shipped.settings.items() if k != "query_prefix"} | settings)
    n, texts = len(corpus.labels.documents), list(corpus.documents)
    parts = ((texts[:n], False), (texts[n:], True))
    return np.vstack([embedded(tokens, build(tokens), *part) for part in parts if part[0]])
