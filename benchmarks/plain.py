"""The paper's grid at one dim, as a plain script would run it. It is the baseline of the sweep."""

import numpy as np
from joblib import Parallel, delayed
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.tree import DecisionTreeClassifier

from benchmarks.data import CORPORA, REDUCERS, counts
from replication import FunctionalTreeClassifier


def scipy_round(X, prototypes: np.ndarray, m: float) -> tuple[np.ndarray, np.ndarray, float]:
    distances = np.maximum(1 - X @ prototypes.T, 1e-300)
    u = (distances / distances.min(axis=1, keepdims=True)) ** (-1 / (m - 1))
    u /= u.sum(axis=1, keepdims=True)
    weights = u**m
    sums = (X.T @ weights).T
    lengths = np.linalg.norm(sums, axis=1)
    return u, sums / lengths[:, None], weights.sum() - lengths.sum()


def reduce(X, reducer: str, k: int) -> np.ndarray:
    if reducer == "svd":
        return TruncatedSVD(k, algorithm="arpack").fit_transform(X)
    if reducer == "pca":
        return PCA(k, svd_solver="arpack").fit_transform(X)
    X, previous = normalize(X), np.inf
    prototypes = X[np.random.RandomState(0).choice(np.flatnonzero(np.diff(X.indptr)), k, replace=False)].toarray()
    for _ in range(100):
        u, prototypes, objective = scipy_round(X, prototypes, REDUCERS[reducer](k).fuzzifier)
        if abs(previous - objective) < 1e-5 * (abs(previous) + 1e-5):
            break
        previous = objective
    return u


def sklearn_forest(k: int) -> RandomForestClassifier:
    return RandomForestClassifier(criterion="entropy", max_features=k.bit_length(), random_state=0)


def accuracies(X, y: np.ndarray, reducer: str, k: int) -> list[float]:
    boosting = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1, criterion="entropy"), n_estimators=10)
    models = [make_pipeline(StandardScaler(), model) for model in (sklearn_forest(k), boosting)]
    reduced, folds = reduce(X, reducer, k), StratifiedKFold(5, shuffle=True, random_state=0)
    return [cross_val_score(model, reduced, y, cv=folds).mean() for model in (*models, FunctionalTreeClassifier())]


def run(k: int) -> list[list[float]]:
    return Parallel(-1)(
        delayed(accuracies)(*counts(name), reducer, k) for name in CORPORA for reducer in reversed(REDUCERS)
    )
