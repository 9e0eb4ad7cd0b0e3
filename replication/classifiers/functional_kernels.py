"""The work at one node of a functional tree: LogitBoost, and the search for cuts."""

import numpy as np

from replication.jit import kernel

TOLERANCE = 1e-6
MIN_GAP = 1e-5
MAX_RESPONSE = 3.0
_BLOCK = 32  # rows, whose cuts are skipped together if none can set a record


@kernel(fastmath={"contract"})
def _best_line(X: np.ndarray, z: np.ndarray, w: np.ndarray) -> tuple[int, float, float]:
    """Column, slope and intercept of the best weighted simple regression; column -1 if there is none."""
    n, d = X.shape
    mass = w.sum()
    if mass == 0:
        return -1, 0.0, 0.0
    z_mean = (w * z).sum() / mass
    mean, sxx, sxz = np.zeros(d), np.zeros(d), np.zeros(d)
    for i in range(n):
        weight = w[i]
        for a in range(d):
            mean[a] += weight * X[i, a]
    mean /= mass
    # Centred before multiplying: raw moments would lose nearly constant columns.
    for i in range(n):
        weight, residual = w[i], z[i] - z_mean
        for a in range(d):
            deviation = X[i, a] - mean[a]
            weighted = weight * deviation
            sxx[a] += weighted * deviation
            sxz[a] += weighted * residual
    best, column = -1.0, -1
    for a in range(d):
        if sxx[a] != 0 and sxz[a] / sxx[a] * sxz[a] > best:
            best, column = sxz[a] / sxx[a] * sxz[a], a
    if column < 0:
        return -1, 0.0, 0.0
    slope = sxz[column] / sxx[column]
    return column, slope, z_mean - slope * mean[column]


@kernel()
def softmax(scores: np.ndarray) -> np.ndarray:
    """Of scores (classes, rows), a layout in which the loops work on several rows at once."""
    n_classes, n = scores.shape
    p, top, mass = np.empty_like(scores), scores[0].copy(), np.zeros(n)
    for j in range(1, n_classes):
        for i in range(n):
            top[i] = max(top[i], scores[j, i])
    for j in range(n_classes):
        for i in range(n):
            p[j, i] = 1.0 if scores[j, i] == top[i] else np.exp(scores[j, i] - top[i])
            mass[i] += p[j, i]
    for j in range(n_classes):
        for i in range(n):
            p[j, i] /= mass[i]
    return p


@kernel()
def boost(X: np.ndarray, y: np.ndarray, scores: np.ndarray, rounds: int) -> np.ndarray:
    """Add LogitBoost rounds to `scores` (J, n) in place. Returns what was added: (d + 1, J), intercepts last."""
    n, d = X.shape
    n_classes = len(scores)
    added = np.zeros((d + 1, n_classes))
    z, w, lines, mean = np.empty(n), np.empty(n), np.empty_like(scores), np.empty(n)
    columns, slopes, intercepts = np.empty(n_classes, np.int64), np.empty(n_classes), np.empty(n_classes)
    for _ in range(rounds):
        p = softmax(scores)
        for j in range(n_classes):
            if n_classes == 2 and j == 1:  # the mirror image of the first class's line
                columns[1], slopes[1], intercepts[1] = columns[0], -slopes[0], -intercepts[0]
                break
            for i in range(n):
                is_member, rest = y[i] == j, 1 - p[j, i]
                size = min(1 / (p[j, i] if is_member else rest), MAX_RESPONSE)
                z[i] = size if is_member else -size
                w[i] = (rest if is_member else p[j, i]) / size
            columns[j], slopes[j], intercepts[j] = _best_line(X, z, w)
            if columns[j] < 0:
                return added
        mean[:] = 0
        for j in range(n_classes):
            for other in range(n_classes):
                share = (n_classes - 1) / n_classes * ((other == j) - 1 / n_classes)
                added[columns[j], other] += share * slopes[j]
                added[d, other] += share * intercepts[j]
            column, slope, intercept = X[:, columns[j]], slopes[j], intercepts[j]
            for i in range(n):
                lines[j, i] = intercept + slope * column[i]
            for i in range(n):
                mean[i] += lines[j, i] / n_classes
        for j in range(n_classes):
            for i in range(n):
                scores[j, i] += (n_classes - 1) / n_classes * (lines[j, i] - mean[i])
    return added


@kernel(inline="always")
def _least_impurity(left: np.ndarray, firsts: int, seconds: int, total: np.ndarray, xlogx: np.ndarray) -> float:
    """A bound for every cut among the next rows, of which so many have each of two classes.

    The impurity is concave in the counts on the left, so it is least at a corner of their range.
    """
    least = np.inf
    for first in (left[0], left[0] + firsts):
        for second in (left[1], left[1] + seconds):
            impurity = 0.0
            for one, other in ((first, second), (total[0] - first, total[1] - second)):
                impurity += xlogx[np.uint64(one + other)] - xlogx[np.uint64(one)] - xlogx[np.uint64(other)]
            least = min(least, impurity)
    return least


@kernel()
def best_cuts(
    order: np.ndarray, values: np.ndarray, y: np.ndarray, total: np.ndarray, min_side: float, xlogx: np.ndarray
) -> np.ndarray:
    """Per sorted column its corrected gain, gain ratio and threshold, (columns, 3); gain -inf if it has none."""
    n_columns, n = order.shape
    cuts = np.full((n_columns, 3), -np.inf)
    impurity = xlogx[n] - xlogx[total].sum()
    left = np.empty_like(total)
    for column in range(n_columns):
        value, rows = values[column], order[column]
        left[:] = 0
        record, record_at, admissible = 0.0, 0, 0
        for start in range(0, n - 1, _BLOCK):
            stop = min(start + _BLOCK, n - 1)
            if len(total) == 2 and min_side <= start and stop <= n - min_side:
                seconds, block = 0, rows[start:stop]
                for i in range(len(block)):
                    seconds += y[block[i]]
                if impurity - _least_impurity(left, len(block) - seconds, seconds, total, xlogx) <= record:
                    left[0] += len(block) - seconds
                    left[1] += seconds
                    lower, upper = value[start:stop], value[start + 1 : stop + 1]
                    for i in range(len(lower)):
                        admissible += lower[i] + MIN_GAP < upper[i]
                    continue
            for at in range(start + 1, stop + 1):
                left[y[rows[at - 1]]] += 1
                if value[at - 1] + MIN_GAP < value[at] and min_side <= at <= n - min_side:
                    admissible += 1
                    gain = impurity - xlogx[at] - xlogx[n - at]
                    for j in range(len(total)):
                        gain += xlogx[np.uint64(left[j])] + xlogx[np.uint64(total[j] - left[j])]
                    if gain - record > TOLERANCE * n:
                        record, record_at = gain, at
        if record_at:
            corrected = record - np.log2(admissible)
            cuts[column, 0] = corrected / n
            cuts[column, 1] = corrected / (xlogx[n] - xlogx[record_at] - xlogx[n - record_at])
            cuts[column, 2] = value[record_at - 1]
    return cuts


@kernel()
def keep_sorted(order: np.ndarray, values: np.ndarray, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted columns of the kept rows, renumbered, without sorting again."""
    renumbered = (np.cumsum(kept) - 1).astype(np.uint32)
    shape = (len(order), kept.sum())
    new_order, new_values = np.empty(shape, np.uint32), np.empty(shape)
    for column in range(shape[0]):
        at = filled = np.uint64(0)
        while filled < np.uint64(shape[1]):
            row = order[column, at]
            new_order[column, filled], new_values[column, filled] = renumbered[row], values[column, at]
            filled += np.uint64(kept[row])
            at += np.uint64(1)
    return new_order, new_values
