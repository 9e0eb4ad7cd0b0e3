"""AdaBoost.M1 over entropy stumps, as Weka runs it by default."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.utils import Tags, check_scalar

from replication.classifiers.base import DenseClassifier
from replication.classifiers.sorting import sort_columns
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
        segments = _segments(order, values, y)
        stumps: list[tuple[int, float, np.ndarray, float]] = []
        for _ in range(self.n_estimators):
            total = np.bincount(y, weights, n_classes)
            column, threshold = _best_stump(order, values, *segments, weights, total)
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


@kernel(inline="always")
def _gains_less(left: np.ndarray, total: np.ndarray, inverses: np.ndarray, whole: float, gain: float) -> bool:
    """Whether a cut surely gains less. Its gain is at most Pearson's χ², which needs no logarithm."""
    mass, squares = 0.0, 0.0
    for j in range(len(left)):
        mass += left[j]
    for j in range(len(left)):
        squares += (left[j] * whole - total[j] * mass) ** 2 * inverses[j]
    return gain > 0 and squares < gain * mass * (whole - mass)


@kernel()
def _segments(order: np.ndarray, values: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sorted column in pieces of one label that no candidate cut divides. They are the same in every round.

    Returns a row for each piece (its end, its label, whether a cut may follow), and each column's first row.
    """
    d, n = values.shape
    pieces, firsts, count = np.empty((d * n, 3), np.int32), np.zeros(d + 1, np.int64), 0
    for column in range(d):
        value, label = values[column], y[order[column]]
        for at in range(1, n):
            beside_tie = (at > 1 and value[at - 2] == value[at - 1]) or (at + 1 < n and value[at] == value[at + 1])
            # The best cut is never inside a run.
            is_cut = value[at - 1] != value[at] and (label[at - 1] != label[at] or beside_tie)
            if is_cut or label[at - 1] != label[at]:
                pieces[count, 0], pieces[count, 1], pieces[count, 2] = at, label[at - 1], is_cut
                count += 1
        firsts[column + 1] = count
    return pieces[:count], firsts


@kernel()
def _best_stump(
    order: np.ndarray,
    values: np.ndarray,
    pieces: np.ndarray,
    firsts: np.ndarray,
    weights: np.ndarray,
    total: np.ndarray,
) -> tuple[int, float]:
    """The column and threshold of least weighted entropy; an infinite threshold if nothing can be cut."""
    best, best_column, threshold = np.inf, 0, np.inf
    left, terms, whole = np.empty_like(total), np.empty_like(total), total.sum()
    inverses, uncut = np.where(total > 0, 1 / total, 0.0), _xlogx(whole)
    for weight in total:
        uncut -= _xlogx(weight)
    for column in range(len(order)):
        value, rows, start = values[column], order[column], 0
        left[:], terms[:] = 0.0, np.nan  # a term is computed when a cut needs it
        for piece in range(firsts[column], firsts[column + 1]):
            at, label = pieces[piece, 0], pieces[piece, 1]
            own = left[label]
            for place in range(np.uint64(start), np.uint64(at)):
                own += weights[rows[place]]
            left[label], terms[label], start = own, np.nan, at
            if not pieces[piece, 2] or _gains_less(left, total, inverses, whole, uncut - best - 1e-9 * whole):
                continue
            mass, impurity = 0.0, 0.0
            for j in range(len(total)):
                if np.isnan(terms[j]):
                    terms[j] = _xlogx(left[j]) + _xlogx(total[j] - left[j])
                mass += left[j]
                impurity -= terms[j]
            impurity += _xlogx(mass) + _xlogx(whole - mass)
            if impurity < best - 1e-13 * whole:  # so that rounding breaks no tie
                middle = value[at - 1] / 2 + value[at] / 2
                best, best_column = impurity, column
                threshold = middle if middle < value[at] else value[at - 1]
    return best_column, threshold
