"""AdaBoost.M1 over entropy stumps, as Weka runs it by default."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.utils import Tags, check_scalar

from replication.classifiers.base import DenseClassifier, sort_columns
from replication.jit import kernel

_EPSILON = 1e-6


class AdaBoostM1Classifier(DenseClassifier):
    """At most `n_estimators` reweighted stumps. Boosting ends at an error of 0 or ½, for any number of classes.

    Fitted, per stump: ``columns_``, ``thresholds_``, ``shares_`` (2 sides, n_classes) and ``votes_``.
    """

    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators

    def _validate_params(self) -> None:
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = self._training_data(X, y)
        n_classes, weights = len(self.classes_), np.ones(len(y))
        order, values = sort_columns(X)
        labels = y[order]
        stumps: list[tuple[int, float, np.ndarray, float]] = []
        for _ in range(self.n_estimators):
            total = np.bincount(y, weights, n_classes)
            column, threshold = _best_stump(order, values, labels, weights, total)
            side = (X[:, column] > threshold).astype(np.intp)
            sides = np.bincount(side * n_classes + y, weights, 2 * n_classes).reshape(2, n_classes)
            sides[sides.sum(axis=1) == 0] = total
            shares = sides / sides.sum(axis=1, keepdims=True)
            wrong = sides.argmax(axis=1)[side] != y
            error = weights[wrong].sum() / weights.sum()
            if not _EPSILON <= error <= 0.5 - _EPSILON:
                stumps = stumps or [(column, threshold, shares, 1.0)]
                break
            stumps.append((column, threshold, shares, np.log((1 - error) / error)))
            weights[wrong] *= (1 - error) / error
            weights *= len(y) / weights.sum()
        self.columns_, self.thresholds_, self.shares_, self.votes_ = map(np.array, zip(*stumps, strict=True))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The softmax of the vote sums, or a lone stump's class shares; (n_samples, n_classes)."""
        X = self._rows(X)
        sides = (X[:, self.columns_] > self.thresholds_).astype(np.intp)
        if len(self.votes_) == 1:
            return self.shares_[0, sides[:, 0]]
        sums = np.zeros((len(X), len(self.classes_)))
        for side, shares, vote in zip(sides.T, self.shares_, self.votes_, strict=True):
            sums[np.arange(len(X)), shares.argmax(axis=1)[side]] += vote
        return softmax(sums, axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # a stump names two classes at most
        return tags


@kernel(inline="always")
def _xlogx(x: float) -> float:
    return x * np.log(x) if x > 0 else 0.0


@kernel()
def _best_stump(
    order: np.ndarray, values: np.ndarray, labels: np.ndarray, weights: np.ndarray, total: np.ndarray
) -> tuple[int, float]:
    """The column and threshold of least weighted entropy; an infinite threshold if nothing can be cut."""
    d, n = order.shape
    best, best_column, threshold = np.inf, 0, np.inf
    left, whole = np.empty_like(total), total.sum()
    for column in range(d):
        value, label, rows = values[column], labels[column], order[column]
        left[:] = 0.0
        for at in range(1, n):
            left[label[at - 1]] += weights[rows[at - 1]]
            if value[at - 1] == value[at]:
                continue
            beside_tie = (at > 1 and value[at - 2] == value[at - 1]) or (at + 1 < n and value[at] == value[at + 1])
            if label[at - 1] == label[at] and not beside_tie:  # the best cut is never inside a run
                continue
            mass, impurity = 0.0, 0.0
            for j in range(len(total)):
                mass += left[j]
                impurity -= _xlogx(left[j]) + _xlogx(total[j] - left[j])
            impurity += _xlogx(mass) + _xlogx(whole - mass)
            if impurity < best - 1e-13 * whole:  # so that rounding breaks no tie
                middle = value[at - 1] / 2 + value[at] / 2
                best, best_column = impurity, column
                threshold = middle if middle < value[at] else value[at - 1]
    return best_column, threshold
