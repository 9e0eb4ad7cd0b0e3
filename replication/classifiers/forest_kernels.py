"""Growing and applying one random tree with exact entropy splits."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from replication.jit import kernel

MIN_GAIN = 1e-6
_WORDS_PER_ROW = 32
_ONE, _SIX, _LOW_BITS = np.uint64(1), np.uint64(6), np.uint64(63)


@intrinsic
def _lowest_set_bit(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return word(word), generate


@intrinsic
def _count_set_bits(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return word(word), generate


@kernel()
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


@kernel()
def _best_cut(
    ordered: np.ndarray,
    values: np.ndarray,
    labels: np.ndarray,
    slots: np.ndarray,
    rows_by_place: np.ndarray,
    draws: np.ndarray,
    total: np.ndarray,
    left: np.ndarray,
    xlogx: np.ndarray,
) -> tuple[float, int]:
    """The least impurity in a sorted node, and how many of its rows go left.

    The best entropy cut never lies inside a run of one label, so only the ends of runs are scored; where
    the label changes among equal values, both ends of that tie are. `total` and `left` have an entry for each
    class in the node, which `slots` finds by its label.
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
            left[slots[label]] += run
            n_left += run
            impurity = _impurity(left, total, n_left, n, xlogx)
            if impurity < best:
                best, best_cut = impurity, at
        if tied:
            while at < size and values[ordered[at]] == value:
                count = draws[rows_by_place[ordered[at]]]
                left[slots[labels[ordered[at]]]] += count
                n_left += count
                at += 1
            if at == size:
                return best, best_cut
            impurity = _impurity(left, total, n_left, n, xlogx)
            if impurity < best:
                best, best_cut = impurity, at


@kernel(inline="always")
def _bucket(rank: int, bits: np.ndarray, marks_before: np.ndarray) -> int:
    """2j + 1 for the j-th marked rank, and 2j for the ranks between it and the one before."""
    at = np.uint64(rank)
    word, offset = bits[at >> _SIX], at & _LOW_BITS
    below = np.uint64(marks_before[at >> _SIX]) + _count_set_bits(word & ((_ONE << offset) - _ONE))
    return below + below + ((word >> offset) & _ONE)


@kernel(inline="always")
def _gather(table: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    """A pass of its own, since a load may have to wait for every earlier store whose address is not yet known."""
    for i in range(len(rows)):
        out[i] = table[rows[i]]


@kernel()
def _best_cut_of_two(
    rank: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    n_first: int,
    total: np.ndarray,
    bits: np.ndarray,
    work: np.ndarray,
    xlogx: np.ndarray,
) -> tuple[float, int]:
    """`_best_cut` for a node of two classes, without sorting. Returns the impurity, and the least rank to go right.

    Every candidate cut lies beside a row of the rarer class. So it is enough to mark the ranks of those, and to weigh
    what falls on and between the marks. The `n_first` rows of the first class come first.
    """
    marks_before, marked, of_first, of_second, own, buckets = work[0], work[1], work[2], work[3], work[4], work[5]
    size, split, n_words = np.uint64(len(rows)), np.uint64(n_first), (len(rank) + 63) // 64
    start, stop = (np.uint64(0), split) if 2 * n_first < len(rows) else (split, size)
    _gather(rank, rows, own)
    for i in range(start, stop):
        bits[np.uint64(own[i]) >> _SIX] |= _ONE << (np.uint64(own[i]) & _LOW_BITS)
    n_marks = np.int64(0)
    for word in range(n_words):
        marks_before[word] = n_marks
        n_marks += np.int64(_count_set_bits(bits[word]))
    for i in range(size):
        buckets[i] = _bucket(own[i], bits, marks_before)
    for word in range(n_words):
        bits[word] = 0
    for bucket in range(2 * n_marks + 1):
        of_first[bucket] = of_second[bucket] = 0
    for i in range(start, stop):
        marked[buckets[i]] = own[i]
    for i in range(split):
        of_first[buckets[i]] += weights[i]
    for i in range(split, size):
        of_second[buckets[i]] += weights[i]

    all_first, all_second = np.uint64(total[0]), np.uint64(total[1])
    best, best_bucket = np.inf, 0
    first = second = np.uint64(0)
    # Cuts that are no candidates are scored too, which costs less than a branch. They are never the best.
    for bucket in range(2 * n_marks):
        first += of_first[bucket]
        second += of_second[bucket]
        impurity = xlogx[first + second] + xlogx[all_first + all_second - first - second]
        impurity -= xlogx[first] + xlogx[all_first - first]
        impurity -= xlogx[second] + xlogx[all_second - second]
        if impurity < best:
            best, best_bucket = impurity, bucket
    return best, marked[best_bucket] + 1 if best_bucket % 2 else marked[best_bucket + 1]


@kernel()
def _partition(here: np.ndarray, rank: np.ndarray, limit: int, work: np.ndarray) -> tuple[int, int, int]:
    """Put the rows of a rank below `limit` first, in order. Returns their number, and the ranks beside the cut."""
    own, moved, places = work[0], work[1], work[2]
    _gather(rank, here, own)
    bound, below, above = np.uint32(limit), np.uint32(0), np.uint32(len(rank))
    for i in range(len(here)):
        below = max(below, own[i] if own[i] < bound else np.uint32(0))
        above = min(above, np.uint32(len(rank)) if own[i] < bound else own[i])
    n_left = np.uint32(0)
    for i in range(len(here)):
        places[i] = n_left
        n_left += np.uint32(own[i] < bound)
    for i in range(len(here)):
        places[i] = places[i] if own[i] < bound else n_left + i - places[i]
    for i in range(len(here)):
        moved[places[i]] = here[i]
    for i in range(len(here)):
        here[i] = moved[i]
    return int(n_left), int(below), int(above)


@kernel()
def _count_classes(
    here: np.ndarray, y: np.ndarray, weights: np.ndarray, present: np.ndarray, total: np.ndarray
) -> tuple[int, int]:
    """List the classes, by which the rows are sorted, and their weights. Returns their count and the first's size."""
    count, start, n_first = 0, 0, 0
    while start < len(here):
        label, stop, past = y[here[start]], start + 1, len(here)
        while stop < past:
            middle = (stop + past) // 2
            stop, past = (middle + 1, past) if y[here[middle]] == label else (stop, middle)
        weight = 0
        for i in range(np.uint64(start), np.uint64(stop)):
            weight += weights[i]
        present[count], total[count], n_first = label, weight, n_first or stop
        count, start = count + 1, stop
    return count, n_first


@kernel()
def grow(
    order: np.ndarray,
    places: np.ndarray,
    ranks: np.ndarray,
    values: np.ndarray,
    labels: np.ndarray,
    y: np.ndarray,
    by_class: np.ndarray,
    n_classes: int,
    draws: np.ndarray,
    n_candidates: int,
    xlogx: np.ndarray,
    seed: int,
) -> tuple[np.ndarray, ...]:
    """Grow a tree on the rows drawn `draws` (n,) times each.

    `order`, `values` and `labels` (d, n) list each column ascending. `places` is the inverse of `order`, and `ranks`
    is the same with equal values all at the first of their places. `by_class` lists the rows, sorted by label.
    Returns per node its column (-1 in a leaf), threshold and link; then the leaves' class shares, as the rows of a
    sparse matrix (starts, labels, shares). A link leads to the left child, which the right one follows, or to a row.
    """
    np.random.seed(seed)  # Numba's own generator, one per thread
    d, n = order.shape
    rows = by_class[draws[by_class] > 0]
    size = len(rows)
    column, link, threshold = np.full(2 * size, -1, np.int32), np.empty(2 * size, np.int32), np.zeros(2 * size)
    starts, leaf_labels, shares = np.zeros(size + 1, np.int32), np.empty(size, np.int32), np.empty(size)
    first, last = np.empty(2 * size, np.int32), np.empty(2 * size, np.int32)
    used_words = np.zeros(n // 4096 + 1, np.uint64)
    bits, scratch, weights = np.zeros(64 * len(used_words), np.uint64), np.empty(size, np.uint32), np.empty_like(draws)
    work = np.empty((6, max(2 * size + 1, len(bits))), np.uint32)
    present, slots = np.empty(n_classes, np.int64), np.empty(n_classes, np.int64)
    totals, lefts, candidates = np.empty(n_classes, np.int64), np.empty(n_classes, np.int64), np.arange(d)
    first[0], last[0] = 0, size
    node, n_nodes, n_leaves = 0, 1, 0
    while node < n_nodes:
        here = rows[first[node] : last[node]]
        _gather(draws, here, weights)
        n_present, n_first = _count_classes(here, y, weights, present, totals)
        total, left, ordered = totals[:n_present], lefts[:n_present], scratch[: len(here)]
        for slot in range(n_present):
            slots[present[slot]] = slot
        weight = total.sum()
        # Without sorting, each column costs a pass over the bitmap, which a small node does not repay.
        is_two = n_present == 2 and len(here) * _WORDS_PER_ROW >= len(bits)
        best, limit = _impurity(total, total, weight, weight, xlogx) - MIN_GAIN * weight, 0
        for drawn in range(d if n_present > 1 else 0):
            if drawn >= n_candidates and column[node] >= 0:
                break
            pick = np.random.randint(drawn, d)
            candidates[drawn], candidates[pick] = candidates[pick], candidates[drawn]
            c = candidates[drawn]
            if is_two:
                impurity, cut = _best_cut_of_two(ranks[c], here, weights, n_first, total, bits, work, xlogx)
            else:
                _sort_node(places[c], here, bits, used_words, ordered)
                impurity, at = _best_cut(ordered, values[c], labels[c], slots, order[c], draws, total, left, xlogx)
                cut = ranks[c, order[c, ordered[at]]]
            if impurity < best:
                best, column[node], limit = impurity, c, cut
        if column[node] < 0:
            for slot in range(n_present):
                leaf_labels[starts[n_leaves] + slot] = present[slot]
                shares[starts[n_leaves] + slot] = total[slot] / weight
            link[node], starts[n_leaves + 1] = n_leaves, starts[n_leaves] + n_present
            n_leaves += 1
        else:
            n_left, below, above = _partition(here, ranks[column[node]], limit, work)
            low, high = values[column[node], below], values[column[node], above]
            middle = low / 2 + high / 2
            threshold[node] = middle if middle > low else high  # adjacent doubles have no midpoint
            link[node] = n_nodes
            first[n_nodes], last[n_nodes] = first[node], first[node] + n_left
            first[n_nodes + 1], last[n_nodes + 1] = first[node] + n_left, last[node]
            n_nodes += 2
        node += 1
    nodes = (column[:n_nodes].copy(), threshold[:n_nodes].copy(), link[:n_nodes].copy())
    n_shares = starts[n_leaves]
    return (*nodes, starts[: n_leaves + 1].copy(), leaf_labels[:n_shares].copy(), shares[:n_shares].copy())


@kernel()
def places_and_ranks(order: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places, ranks = np.empty_like(order), np.empty_like(order)
    for column in range(len(order)):
        rank = 0
        for place in range(order.shape[1]):
            if values[column, place] != values[column, rank]:
                rank = place
            places[column, order[column, place]], ranks[column, order[column, place]] = place, rank
    return places, ranks


@kernel()
def add_votes(
    X: np.ndarray,
    column: np.ndarray,
    threshold: np.ndarray,
    link: np.ndarray,
    starts: np.ndarray,
    labels: np.ndarray,
    shares: np.ndarray,
    votes: np.ndarray,
) -> None:
    """All rows descend a level at a time, so that none waits for another's memory."""
    nodes, descending = np.zeros(len(X), np.uint32), np.arange(len(X)).astype(np.uint32)
    count = len(X) if column[0] >= 0 else 0
    while count:
        kept = np.uint64(0)
        for i in descending[:count]:
            node = nodes[i]
            nodes[i] = child = np.uint32(link[node] + (X[i, np.uint32(column[node])] >= threshold[node]))
            descending[kept] = i
            kept += np.uint64(column[child] >= 0)
        count = int(np.int64(kept))
    for i in range(len(X)):
        leaf = link[nodes[i]]
        for at in range(starts[leaf], starts[leaf + 1]):
            votes[i, labels[at]] += shares[at]
