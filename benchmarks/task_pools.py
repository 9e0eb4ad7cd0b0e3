"""The outputs of search, neighbours, clustering and few labels on large pools, from which samples can be drawn."""

from itertools import product

import numpy as np
from joblib import Memory
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from replication import ScaledSVD
from replication.corpora import catalogue
from replication.corpora.corpus import Labels
from replication.features.distances import COSINE, comparable
from replication.features.tokens import Tokenizer, count_terms, frequent_terms
from replication.quantisers.scalar import SignQuantiser, UniformQuantiser
from replication.tasks.cluster import Cluster
from replication.tasks.few_labels import FewLabels, few_of_each
from replication.tasks.neighbour_recall import NeighbourRecall
from replication.tasks.search import Search
from replication.tasks.task import Given, Outputs, Split, Task

# The full vectors come first. Each other setting keeps a share of their dimensions, at so many bits for each.
SETTINGS = [(1.0, 32), *product((0.25, 0.5, 1.0), (1, 4, 8))]
WIDTHS = {Search: 256, NeighbourRecall: 256, Cluster: 64, FewLabels: 64}
DOCUMENTS, TRAINING_DOCUMENTS, REPEATS = 7500, 2500, 60
# Delete the folder after a change to a task, a reducer or a quantiser.
_KEPT = Memory("studies/coverage", verbose=0)


@_KEPT.cache
def counted(name: str) -> tuple[sparse.csr_array, Labels]:
    """A collection for search, or a random part of a labelled corpus."""
    corpus = catalogue.load(name)
    if corpus.judgements is not None:
        return count_terms(corpus.documents, Tokenizer())[0], corpus.labels
    rows = np.random.default_rng(0).permutation(len(corpus.y))[:DOCUMENTS]
    return count_terms([corpus.documents[row] for row in rows], Tokenizer())[0], corpus.labels.take(rows)


@_KEPT.cache
def pool(task: str, name: str) -> list[Outputs]:
    """For each setting. Clustering and few labels have many more starts or draws than a cell has."""
    X, labels = counted(name)
    if task == "few_labels":
        train, test = np.split(labels.documents, [TRAINING_DOCUMENTS])
        few, random = FewLabels(), np.random.RandomState(0)
        draws = [few_of_each(labels, train, few.per_class, random) for _ in range(REPEATS)]
        return _run(few, X, labels, [Split(own, {"test": test}, train, draw) for draw, own in enumerate(draws)])
    own = {"search": Search(), "neighbours": NeighbourRecall(), "cluster": Cluster(starts=REPEATS)}[task]
    return _run(own, X, labels, own.splits(None, labels, 0))


@_KEPT.cache
def clustered_anew(name: str, size: int, seed: int) -> list[Outputs]:
    """For each setting, with the vocabulary, weights, reducer, quantiser and k-means all fitted on one sample."""
    X, labels = counted(name)
    rows = np.random.default_rng([size, seed]).permutation(len(labels.y))[:size]
    labels = labels.take(rows)
    return _run(Cluster(), X[rows], labels, Cluster().splits(None, labels, seed), seed)


def _run(task: Task, X: sparse.csr_array, labels: Labels, splits: list[Split], seed: int = 0) -> list[Outputs]:
    """Scaled SVD of tf-idf stands in for an embedding."""
    train, width, found = splits[0].fitted_on, WIDTHS[type(task)], []
    X = X[:, frequent_terms(X[train], 2)]
    X = TfidfTransformer(sublinear_tf=True).fit(X[train]).transform(X)
    full = ScaledSVD(width).fit(X[train]).transform(X)
    for share, bits in SETTINGS:
        stored = unquantised = comparable(full[:, : int(share * width)], COSINE)
        if bits < 32:
            quantiser = (SignQuantiser() if bits == 1 else UniformQuantiser(bits)).fit(unquantised[train])
            stored = comparable(quantiser.decode(quantiser.encode(unquantised)), COSINE)
        given = Given(stored, unquantised, COSINE, labels, seed, None, lambda: full)
        parts = [outputs for split in splits for outputs in task.run(given, split).values()]
        joined = {key: np.concatenate([part[key] for part in parts]) for key in parts[0] if key != "ranked"}
        found.append(joined | {"fold": np.zeros(len(joined["row"]), np.uint8)})
    return found
