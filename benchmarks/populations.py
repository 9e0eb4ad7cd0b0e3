"""Whole corpora as populations, and the predictions of many settings on samples from them."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from replication import ExactForestClassifier, ExactSVD, FuzzySphericalKMeans
from replication.corpora import catalogue
from replication.corpora.corpus import Corpus
from replication.corpora.ohsumed import load_ohsumed
from replication.corpora.reuters import load_reuters
from replication.features.tokens import Tokenizer, count_terms, frequent_terms
from replication.tasks.classify import Predictions

POPULATIONS: dict[str, Callable[[], Corpus]] = {
    "Ohsumed, C14": partial(load_ohsumed, "C14", None, "whole"),
    "Reuters, grain": load_reuters,
    "20 Newsgroups": partial(catalogue.load, "newsgroups"),
}
DIMS, FOLDS = (10, 30), 5
CLASSIFIERS = (
    lambda seed: LogisticRegression(max_iter=1000),
    lambda seed: ExactForestClassifier(n_estimators=30, random_state=seed),
    lambda seed: GaussianNB(),
)


@cache
def population(name: str) -> tuple[sparse.csr_array, np.ndarray]:
    corpus = POPULATIONS[name]()
    return count_terms(corpus.documents, Tokenizer())[0], corpus.y


def sample(name: str, size: int, seed: int) -> np.ndarray:
    return np.random.default_rng([size, seed]).permutation(len(population(name)[1]))[:size]


def cross_validated(name: str, size: int, seed: int) -> list[Predictions]:
    """For each setting. Rows count within the sample."""
    rows = sample(name, size, seed)
    X, y = (part[rows] for part in population(name))
    with warnings.catch_warnings(action="ignore"):
        splits = list(StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(y, y))
    n_classes = population(name)[1].max() + 1
    by_fold = [_predict(X, y, n_classes, train, test, seed, fold) for fold, (train, test) in enumerate(splits)]
    return [Predictions.joined(list(parts)) for parts in zip(*by_fold, strict=True)]


def fitted_once(name: str, size: int, seed: int) -> list[Predictions]:
    """For each setting, fitted on a sample: its predictions for all the rest of the population."""
    (X, y), train = population(name), sample(name, size, seed)
    return _predict(X, y, y.max() + 1, train, np.setdiff1d(np.arange(len(y)), train), seed, 0)


def _predict(
    X: sparse.csr_array, y: np.ndarray, n_classes: int, train: np.ndarray, test: np.ndarray, seed: int, fold: int
) -> list[Predictions]:
    """Everything is fitted on `train`, as under the strict protocol."""
    found = []
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        X = X[:, frequent_terms(X[train], 2)]
        X = TfidfTransformer(sublinear_tf=True).fit(X[train]).transform(X)
        for features, classifier in product(_reductions(X, y, train, seed), CLASSIFIERS):
            features = StandardScaler().fit(features[train]).transform(features)
            model, scores = classifier(seed).fit(features[train], y[train]), np.zeros((len(test), n_classes), "f4")
            scores[:, model.classes_] = model.predict_proba(features[test])
            found.append(Predictions(test, np.full(len(test), fold), y[test], scores.argmax(axis=1), scores))
    return found


def _reductions(X: sparse.csr_matrix, y: np.ndarray, train: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    components = ExactSVD(max(DIMS)).fit(X[train]).transform(X)
    best_terms = np.argsort(-np.nan_to_num(chi2(X[train], y[train])[0]), kind="stable")
    for dim in DIMS:
        yield components[:, :dim]
        yield X[:, best_terms[:dim]].toarray()
        yield FuzzySphericalKMeans(dim, 1.02, max_iter=20, random_state=seed, advise=False).fit(X[train]).transform(X)
