"""Gama's functional tree, with the behaviour of Weka's FT."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.special import ndtri
from sklearn.utils import check_scalar

from replication.classifiers.base import DenseClassifier, count_entropy_table
from replication.classifiers.functional_kernels import TOLERANCE, best_cuts, boost, keep_sorted, softmax
from replication.classifiers.sorting import sort_columns

INNER, MAJORITY, LOGISTIC = 0, 1, 2


class FunctionalTreeClassifier(DenseClassifier):
    """A pruned tree with a logistic model at each node, whose probabilities are candidates for its split.

    Cuts need an absolute gap of 1e-5, as in Weka, so rescaling the features can change the tree.

    Parameters
    ----------
    n_boosting_rounds : LogitBoost rounds that each node adds to its parent's model.
    min_samples_leaf : a node with fewer than twice as many rows is a leaf.
    confidence : of the error bounds that pruning compares; lower prunes more.

    Attributes
    ----------
    nodes_ : structured array, the root first; pruned nodes stay in it, unreachable.
    models_ : (nodes, n_features + 1, n_classes) what each node adds to the scores, intercepts last.
    """

    def __init__(self, n_boosting_rounds: int = 15, min_samples_leaf: int = 15, confidence: float = 0.1) -> None:
        self.n_boosting_rounds = n_boosting_rounds
        self.min_samples_leaf = min_samples_leaf
        self.confidence = confidence

    def _validate_params(self) -> None:
        check_scalar(self.n_boosting_rounds, "n_boosting_rounds", Integral, min_val=1)
        check_scalar(self.min_samples_leaf, "min_samples_leaf", Integral, min_val=1)
        check_scalar(self.confidence, "confidence", Real, min_val=0, max_val=0.5, include_boundaries="right")

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        self._grow(*self._training_data(X, y))
        self._prune()
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """One-hot at a majority leaf, the softmax at a logistic one; (n_samples, n_classes)."""
        X = self._rows(X)
        result = np.zeros((len(X), len(self.classes_)))
        pending = [(0, np.arange(len(X)), np.zeros_like(result))]
        while pending:
            index, rows, scores = pending.pop()
            node, model, here = self.nodes_[index], self.models_[index], X[rows]
            if node["kind"] == MAJORITY:
                result[rows, node["majority"]] = 1
                continue
            scores = scores + here @ model[:-1] + model[-1]
            p = softmax(scores.T.copy()).T
            if node["kind"] == LOGISTIC:
                result[rows] = p
                continue
            left = _goes_left(p, here, node)
            for child, side in ((node["left"], left), (node["left"] + 1, ~left)):
                if side.any():
                    pending.append((child, rows[side], scores[side]))
        return result

    def _grow(self, X: np.ndarray, y: np.ndarray) -> None:
        n_classes, xlogx = len(self.classes_), count_entropy_table(len(X))
        whole = ("kind", "size", "majority", "majority_errors", "logistic_errors", "column", "left")
        nodes = np.zeros(2 * len(X), [*((name, np.int64) for name in whole), ("threshold", np.float64)])
        models = [np.zeros((X.shape[1] + 1, n_classes))]
        _start_as_leaf(nodes[0], np.bincount(y, minlength=n_classes))
        pending: list[tuple[Any, ...]] = []
        if self._may_split(y):
            pending.append((0, X, y, np.zeros((n_classes, len(X))), *sort_columns(X)))
        while pending:
            index, X, y, scores, order, values = pending.pop()
            node, n, total = nodes[index], len(y), np.bincount(y, minlength=n_classes)
            models[index] = boost(X, y, scores, self.n_boosting_rounds)
            p = softmax(scores).T
            node["logistic_errors"] = np.count_nonzero(p.argmax(axis=1) != y)
            min_side = float(max(self.min_samples_leaf, min(25, 0.1 * n / n_classes)))
            sorted_sets = (sort_columns(p), (order, values))
            cuts = np.vstack([best_cuts(*columns, y, total, min_side, xlogx) for columns in sorted_sets])
            column = _winning_column(cuts[:, 0], cuts[:, 1])
            if column is None:
                continue
            node["kind"], node["column"], node["threshold"] = INNER, column, cuts[column, 2]
            node["left"] = len(models)
            left = _goes_left(p, X, node)
            for side in (left, ~left):
                if self._may_split(y[side]):
                    own_rows = (X.compress(side, axis=0), y[side], scores.compress(side, axis=1))
                    pending.append((len(models), *own_rows, *keep_sorted(order, values, side)))
                _start_as_leaf(nodes[len(models)], np.bincount(y[side], minlength=n_classes))
                models.append(np.zeros_like(models[0]))
        self.nodes_, self.models_ = nodes[: len(models)].copy(), np.array(models)

    def _may_split(self, y: np.ndarray) -> bool:
        return len(y) >= 2 * self.min_samples_leaf and bool((y != y[0]).any())

    def _prune(self) -> None:
        bounds = np.empty(len(self.nodes_))
        for index in reversed(range(len(self.nodes_))):  # children come after their parent
            node = self.nodes_[index]
            bounds[index] = majority = error_bound(node["majority_errors"], node["size"], self.confidence)
            if node["kind"] != INNER:
                continue
            children = slice(node["left"], node["left"] + 2)
            subtree = bounds[children] @ self.nodes_["size"][children] / node["size"]
            logistic = error_bound(node["logistic_errors"], node["size"], self.confidence)
            if majority < min(logistic, subtree) + TOLERANCE:
                node["kind"] = MAJORITY
            elif logistic < subtree + TOLERANCE:
                node["kind"], bounds[index] = LOGISTIC, logistic
            else:
                bounds[index] = subtree


def error_bound(errors: int, n: int, confidence: float) -> float:
    """C4.5's upper bound on the error rate."""
    if errors == 0:
        return 1 - confidence ** (1 / n)
    if errors + 0.5 >= n:
        return 1.0
    f, z = (errors + 0.5) / n, ndtri(1 - confidence)
    return (f + z**2 / (2 * n) + z * np.sqrt(f * (1 - f) / n + (z / (2 * n)) ** 2)) / (1 + z**2 / n)


def _start_as_leaf(node: Any, total: np.ndarray) -> None:
    node["kind"], node["size"] = MAJORITY, total.sum()
    node["majority"], node["majority_errors"] = total.argmax(), total.sum() - total.max()


def _winning_column(gains: np.ndarray, ratios: np.ndarray) -> int | None:
    """The best gain ratio among the columns of at least average gain."""
    valid = gains >= TOLERANCE
    if not valid.any():
        return None
    winner, record = None, 0.0
    for column in np.flatnonzero(valid & (gains >= gains[valid].mean() - 1e-3)):
        if ratios[column] - record > TOLERANCE:
            winner, record = int(column), ratios[column]
    return winner


def _goes_left(p: np.ndarray, X: np.ndarray, node: Any) -> np.ndarray:
    column, n_classes = node["column"], p.shape[1]
    return (p[:, column] if column < n_classes else X[:, column - n_classes]) - node["threshold"] < TOLERANCE
