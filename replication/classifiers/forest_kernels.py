"""Growing and applying one random tree with exact entropy splits."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from replication.jit import kernel

MIN_GAIN = 1e-6
_ONE, _SIX, _LOW_BITS = np.uint64(1), np.uint64(6), np.uint64(63)


@intrinsic
def _lowest_set_bit(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return word(word), generate


@kernel(inline="always")
def _sort_node(
    place: np.ndarray, rows: np.ndarray, bits: np.ndarray, used_words: np.ndarray, ordered: np.ndarray
) -> None:
    """Write the rows' places in the sorted column, ascending, into `ordered`.

    Places are distinct integers below n, so setting a bit for each and reading the bits back sorts them. A
    second bitmap, of the words in use, lets a small node skip the empty ones. Both end up cleared.
    """
    if len(rows) > len(bits):
        for row in rows:
            at = np.uint64(place[row])
            bits[at >> _SIX] |= _ONE << (at & _LOW_BITS)
        used_words[:] = ~np.uint64(0)
    else:
        for row in rows:
            at = np.uint64(place[row])
            word = at >> _SIX
            bits[word] |= _ONE << (at & _LOW_BITS)
            used_words[word >> _SIX] |= _ONE << (word & _LOW_BITS)
    filled = np.uint64(0)
    for top in range(len(used_words)):
        words, used_words[top] = used_words[top], 0
        while words:
            word = (np.uint64(top) << _SIX) + _lowest_set_bit(words)
            words &= words - _ONE
            pending, bits[word] = bits[word], 0
            while pending:
                ordered[filled] = (word << _SIX) + _lowest_set_bit(pending)
                pending &= pending - _ONE
                filled += _ONE


@kernel(inline="always")
def _impurity(left: np.ndarray, total: np.ndarray, n_left: int, n: int, xlogx: np.ndarray) -> float:
    impurity = xlogx[np.uint64(n_left)] + xlogx[np.uint64(n - n_left)]
    for label in range(len(total)):
        impurity -= xlogx[np.uint64(left[label])] + xlogx[np.uint64(total[label] - left[label])]
    return impurity


@kernel(inline="always")
def _best_cut(
    ordered: np.ndarray,
    values: np.ndarray,
    labels: np.ndarray,
    rows_by_place: np.ndarray,
    draws: np.ndarray,
    total: np.ndarray,
    left: np.ndarray,
    xlogx: np.ndarray,
) -> tuple[float, int]:
    """The least impurity in a sorted node, and how many of its rows go left.

    The best entropy cut never lies inside a run of one label, so only the ends of runs are scored; where
    the label changes among equal values, both ends of that tie are.
    """
    size, n = len(ordered), total.sum()
    left[:] = 0
    best, best_cut, n_left, at = np.inf, 0, 0, 0
    while True:
        start, label, run = at, labels[ordered[np.uint64(at)]], 0
        while at < size and labels[ordered[np.uint64(at)]] == label:
            run += draws[rows_by_place[ordered[np.uint64(at)]]]
            at += 1
        if at == size:
            return best, best_cut
        value = values[ordered[at]]
        tied = values[ordered[at - 1]] == value
        while at > start and values[ordered[at - 1]] == value:
            at -= 1
            run -= draws[rows_by_place[ordered[at]]]
        if at > start:
            left[label] += run
            n_left += run
            impurity = _impurity(left, total, n_left, n, xlogx)
            if impurity < best:
                best, best_cut = impurity, at
        if tied:
            while at < size and values[ordered[at]] == value:
                count = draws[rows_by_place[ordered[at]]]
                left[labels[ordered[at]]] += count
                n_left += count
                at += 1
            if at == size:
                return best, best_cut
            impurity = _impurity(left, total, n_left, n, xlogx)
            if impurity < best:
                best, best_cut = impurity, at


@kernel()
def grow(
    order: np.ndarray,
    places: np.ndarray,
    values: np.ndarray,
    labels: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    draws: np.ndarray,
    n_candidates: int,
    xlogx: np.ndarray,
    seed: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Grow a tree on the rows drawn `draws` (n,) times each.

    `order`, `values` and `labels` (d, n) list each column ascending; `places` is the inverse of `order`.
    Returns per node its column (-1 in a leaf), threshold and link, and per leaf its class shares. A link
    leads to the left child, which the right one follows, or to the leaf's shares.
    """
    np.random.seed(seed)  # Numba's own generator, one per thread
    d, n = order.shape
    rows = np.flatnonzero(draws).astype(np.uint32)
    size = len(rows)
    column, link = np.full(2 * size, -1, np.int32), np.empty(2 * size, np.int32)
    threshold, shares = np.zeros(2 * size), np.empty((size, n_classes))
    first, last = np.empty(2 * size, np.int32), np.empty(2 * size, np.int32)
    used_words = np.zeros(n // 4096 + 1, np.uint64)
    bits, scratch = np.zeros(64 * len(used_words), np.uint64), np.empty(size, np.uint32)
    total, left, candidates = np.empty(n_classes, np.int64), np.empty(n_classes, np.int64), np.arange(d)
    first[0], last[0] = 0, size
    node, n_nodes, n_leaves = 0, 1, 0
    while node < n_nodes:
        here = rows[first[node] : last[node]]
        ordered = scratch[: len(here)]
        total[:] = 0
        for row in here:
            total[y[row]] += draws[row]
        weight = total.sum()
        best, below, above = _impurity(total, total, weight, weight, xlogx) - MIN_GAIN * weight, 0, 0
        for drawn in range(d if total.max() < weight else 0):
            if drawn >= n_candidates and column[node] >= 0:
                break
            pick = np.random.randint(drawn, d)
            candidates[drawn], candidates[pick] = candidates[pick], candidates[drawn]
            c = candidates[drawn]
            _sort_node(places[c], here, bits, used_words, ordered)
            impurity, cut = _best_cut(ordered, values[c], labels[c], order[c], draws, total, left, xlogx)
            if impurity < best:
                best, column[node], below, above = impurity, c, ordered[cut - 1], ordered[cut]
        if column[node] < 0:
            for label in range(n_classes):
                shares[n_leaves, label] = total[label] / weight
            link[node] = n_leaves
            n_leaves += 1
        else:
            low, high = values[column[node], below], values[column[node], above]
            middle = low / 2 + high / 2
            threshold[node] = middle if middle > low else high  # adjacent doubles have no midpoint
            place, n_left, n_right = places[column[node]], 0, 0
            for row in here:
                goes_left = place[row] <= below
                here[n_left], scratch[n_right] = row, row
                n_left += goes_left
                n_right += 1 - goes_left
            here[n_left:] = scratch[:n_right]
            link[node] = n_nodes
            first[n_nodes], last[n_nodes] = first[node], first[node] + n_left
            first[n_nodes + 1], last[n_nodes + 1] = first[node] + n_left, last[node]
            n_nodes += 2
        node += 1
    return (column[:n_nodes].copy(), threshold[:n_nodes].copy(), link[:n_nodes].copy(), shares[:n_leaves].copy())


@kernel()
def add_votes(
    X: np.ndarray, column: np.ndarray, threshold: np.ndarray, link: np.ndarray, shares: np.ndarray, votes: np.ndarray
) -> None:
    for i in range(len(X)):
        node = 0
        while column[node] >= 0:
            node = link[node] + (X[i, column[node]] >= threshold[node])
        for label in range(votes.shape[1]):
            votes[i, label] += shares[link[node], label]
