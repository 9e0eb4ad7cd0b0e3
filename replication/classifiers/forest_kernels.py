"""Growing one random tree with exact entropy splits."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from replication.jit import kernel

MIN_GAIN = 1e-6
# A node repays a pass over a column's segments, or over a bitmap of them, if it has a row for so many.
_SEGMENTS_PER_ROW, _WORDS_PER_ROW = 4, 32
_FEW_ROWS, _LANES = 8, 32
_QUARTER, _LOW_QUARTER = 16, np.uint64(2**16 - 1)
_HALF, _LOW_HALF = np.uint64(32), np.uint64(2**32 - 1)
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
def _bucket(segment: int, bits: np.ndarray, marks_before: np.ndarray) -> int:
    """2j + 1 for the j-th marked segment, and 2j for those between it and the one before."""
    at = np.uint64(segment)
    word, offset = bits[at >> _SIX], at & _LOW_BITS
    below = np.uint64(marks_before[at >> _SIX]) + _count_set_bits(word & ((_ONE << offset) - _ONE))
    return below + below + ((word >> offset) & _ONE)


@kernel(inline="always")
def _gather(table: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    """A pass of its own, since a load may have to wait for every earlier store whose address is not yet known."""
    for i in range(len(rows)):
        out[i] = table[rows[i]]


@kernel(inline="always")
def _impurity_of_two(first: int, second: int, total: np.ndarray, xlogx: np.ndarray) -> float:
    """`_impurity` with these weights of two classes on the left."""
    all_first, all_second = np.uint64(total[0]), np.uint64(total[1])
    impurity = xlogx[first + second] + xlogx[all_first + all_second - first - second]
    impurity -= xlogx[first] + xlogx[all_first - first]
    impurity -= xlogx[second] + xlogx[all_second - second]
    return impurity


@kernel(inline="always")
def _add_weights(segment: np.ndarray, rows: np.ndarray, weights: np.ndarray, shift: Any, sums: np.ndarray) -> None:
    """Four rows at a time, with the loads first, for the reason that `_gather` gives."""
    whole = len(rows) - len(rows) % 4
    for start in range(0, whole, 4):
        i, j, k, m = np.uint64(start), np.uint64(start + 1), np.uint64(start + 2), np.uint64(start + 3)
        at_i, at_j, at_k, at_m = segment[rows[i]], segment[rows[j]], segment[rows[k]], segment[rows[m]]
        sums[at_i] += np.uint64(weights[i]) << shift
        sums[at_j] += np.uint64(weights[j]) << shift
        sums[at_k] += np.uint64(weights[k]) << shift
        sums[at_m] += np.uint64(weights[m]) << shift
    for last in range(whole, len(rows)):
        sums[segment[rows[last]]] += np.uint64(weights[last]) << shift


@kernel()
def _best_cut_by_sums(
    segment: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    n_first: int,
    total: np.ndarray,
    sums: np.ndarray,
    xlogx: np.ndarray,
) -> tuple[float, int]:
    """`_best_cut` for a large node of two classes. Returns the impurity, and the least segment to go right.

    It weighs every segment, with a class in each half of an entry of `sums`. Every candidate cut lies beside a row of
    the rarer class. The `n_first` rows of the first class come first.
    """
    sums[:] = 0
    _add_weights(segment, rows[:n_first], weights, np.uint64(0), sums)
    _add_weights(segment, rows[n_first:], weights[n_first:], _HALF, sums)
    before = np.uint64(0)
    for at in range(len(sums)):
        sums[at], before = before, before + sums[at]
    best, best_cut = np.inf, np.uint64(0)
    for row in rows[:n_first] if 2 * n_first < len(rows) else rows[n_first:]:
        for cut in (np.uint64(segment[row]), np.uint64(segment[row]) + _ONE):
            impurity = _impurity_of_two(sums[cut] & _LOW_HALF, sums[cut] >> _HALF, total, xlogx)
            if impurity < best or (impurity == best and cut < best_cut):
                best, best_cut = impurity, cut
    return best, int(np.int64(best_cut))


@kernel()
def _best_cut_by_marks(
    segment: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    n_first: int,
    total: np.ndarray,
    bits: np.ndarray,
    work: np.ndarray,
    xlogx: np.ndarray,
) -> tuple[float, int]:
    """`_best_cut_by_sums` for a smaller node. It marks the segments of the rarer class in `bits`, which it leaves
    cleared, and weighs only what falls on and between the marks.
    """
    marks_before, marked, of_first, of_second, own, buckets = work[0], work[1], work[2], work[3], work[4], work[5]
    size, split, n_words = np.uint64(len(rows)), np.uint64(n_first), len(bits)
    start, stop = (np.uint64(0), split) if 2 * n_first < len(rows) else (split, size)
    _gather(segment, rows, own)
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

    best, best_bucket = np.inf, 0
    first = second = np.uint64(0)
    # Cuts that are no candidates are scored too, which costs less than a branch. They are never the best.
    for bucket in range(2 * n_marks):
        first += of_first[bucket]
        second += of_second[bucket]
        impurity = _impurity_of_two(first, second, total, xlogx)
        if impurity < best:
            best, best_bucket = impurity, bucket
    return best, marked[best_bucket] + 1 if best_bucket % 2 else marked[best_bucket + 1]


@kernel()
def _packed(weights: np.ndarray, n_first: int, size: int, out: np.ndarray) -> np.ndarray:
    """The weights with a class in each half, and then zeros up to a length that leaves a vectorised loop no rest."""
    padded = out[: -(-size // _LANES) * _LANES]
    for i in range(size):
        padded[i] = np.uint32(weights[i]) << (0 if i < n_first else _QUARTER)
    padded[size:] = 0
    return padded


@kernel()
def _best_cut_by_comparing(
    segment: np.ndarray,
    rows: np.ndarray,
    packed: np.ndarray,
    n_first: int,
    total: np.ndarray,
    own: np.ndarray,
    xlogx: np.ndarray,
) -> tuple[float, int]:
    """`_best_cut_by_sums` for a node with few rows of the rarer class. It compares each of them with every row."""
    _gather(segment, rows, own)
    best, best_cut = np.inf, np.uint32(0)
    for rare in own[:n_first] if 2 * n_first < len(rows) else own[n_first : len(rows)]:
        below = through = np.uint32(0)
        for i in range(len(packed)):
            weight = packed[i]
            below = np.uint32(below + (weight if own[i] < rare else np.uint32(0)))
            through = np.uint32(through + (weight if own[i] <= rare else np.uint32(0)))
        for cut, left in ((rare, np.uint64(below)), (np.uint32(rare + 1), np.uint64(through))):
            impurity = _impurity_of_two(left & _LOW_QUARTER, left >> np.uint64(_QUARTER), total, xlogx)
            if (impurity < best) | ((impurity == best) & (cut < best_cut)):
                best, best_cut = impurity, cut
    return best, int(best_cut)


@kernel()
def _partition(
    here: np.ndarray, segment: np.ndarray, place: np.ndarray, limit: int, work: np.ndarray
) -> tuple[int, int, int]:
    """Put the rows of a segment below `limit` first, in order. Returns their number, and the places beside the cut."""
    own, going_right, beside = work[0], work[1], work[2]
    _gather(segment, here, own)
    bound, past = np.uint32(limit), np.uint32(len(place))
    last_left, first_right = np.uint32(0), past
    for i in range(len(here)):
        last_left = max(last_left, own[i] if own[i] < bound else np.uint32(0))
        first_right = min(first_right, past if own[i] < bound else own[i])
    n_left = n_beside = np.uint64(0)
    for i in range(len(here)):  # writing each row to every list costs less than a branch
        row, its_segment = here[i], own[i]
        here[n_left] = going_right[np.uint64(i) - n_left] = beside[n_beside] = row
        n_left += np.uint64(its_segment < bound)
        n_beside += np.uint64((its_segment == last_left) | (its_segment == first_right))
    right = here[n_left:]
    for i in range(len(right)):
        right[i] = going_right[i]
    below, above = np.uint32(0), past
    for row in beside[:n_beside]:
        is_left, its_place = segment[row] < bound, place[row]
        below = max(below, its_place if is_left else np.uint32(0))
        above = min(above, past if is_left else its_place)
    return int(np.int64(n_left)), int(below), int(above)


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
        own, weight = weights[start:stop], 0
        for i in range(len(own)):
            weight += own[i]
        present[count], total[count], n_first = label, weight, n_first or stop
        count, start = count + 1, stop
    return count, n_first


@kernel()
def _drawn_rows(by_class: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """`by_class[draws[by_class] > 0]`, without a branch that is wrong a third of the time."""
    rows, size = np.empty_like(by_class), np.uint64(0)
    for row in by_class:
        rows[size] = row
        size += np.uint64(draws[row] > 0)
    return rows[:size]


@kernel()
def grow(
    order: np.ndarray,
    places: np.ndarray,
    segments: np.ndarray,
    n_segments: np.ndarray,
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

    The first six arguments are `IndexedColumns`. `by_class` lists the rows, sorted by label.
    Returns per node its column (-1 in a leaf), threshold and link; then the leaves' class shares, as the rows of a
    sparse matrix (starts, labels, shares). A link leads to the left child, which the right one follows, or to a row.
    """
    np.random.seed(seed)  # Numba's own generator, one per thread
    d, n = order.shape
    rows = _drawn_rows(by_class, draws)
    size = len(rows)
    column, link, threshold = np.full(2 * size, -1, np.int32), np.empty(2 * size, np.int32), np.zeros(2 * size)
    starts, leaf_labels, shares = np.zeros(size + 1, np.int32), np.empty(size, np.int32), np.empty(size)
    first, last = np.empty(2 * size, np.int32), np.empty(2 * size, np.int32)
    used_words = np.zeros(n // 4096 + 1, np.uint64)
    bits, scratch, weights = np.zeros(64 * len(used_words), np.uint64), np.empty(size, np.uint32), np.empty_like(draws)
    work = np.empty((6, max(2 * size + _LANES, len(bits))), np.uint32)
    present, slots = np.empty(n_classes, np.int64), np.empty(n_classes, np.int64)
    totals, lefts, candidates = np.empty(n_classes, np.int64), np.empty(n_classes, np.int64), np.arange(d)
    sums = np.empty(n_segments.max() + 1, np.uint64)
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
        best, limit = _impurity(total, total, weight, weight, xlogx) - MIN_GAIN * weight, 0
        has_few_rare = n_present == 2 and weight <= _LOW_QUARTER and min(n_first, len(here) - n_first) <= _FEW_ROWS
        packed = _packed(weights, n_first, len(here) if has_few_rare else 0, work[1])
        for drawn in range(d if n_present > 1 else 0):
            if drawn >= n_candidates and column[node] >= 0:
                break
            pick = np.random.randint(drawn, d)
            candidates[drawn], candidates[pick] = candidates[pick], candidates[drawn]
            c = candidates[drawn]
            n_cuts, n_words = n_segments[c] + 1, n_segments[c] // 64 + 1
            if has_few_rare:
                impurity, cut = _best_cut_by_comparing(segments[c], here, packed, n_first, total, work[0], xlogx)
            elif n_present == 2 and len(here) * _SEGMENTS_PER_ROW >= n_cuts:
                impurity, cut = _best_cut_by_sums(segments[c], here, weights, n_first, total, sums[:n_cuts], xlogx)
            elif n_present == 2 and len(here) * _WORDS_PER_ROW >= n_words:
                marks = bits[:n_words]
                impurity, cut = _best_cut_by_marks(segments[c], here, weights, n_first, total, marks, work, xlogx)
            else:
                _sort_node(places[c], here, bits, used_words, ordered)
                impurity, at = _best_cut(ordered, values[c], labels[c], slots, order[c], draws, total, left, xlogx)
                cut = segments[c, order[c, ordered[at]]]
            if impurity < best:
                best, column[node], limit = impurity, c, cut
        if column[node] < 0:
            for slot in range(n_present):
                leaf_labels[starts[n_leaves] + slot] = present[slot]
                shares[starts[n_leaves] + slot] = total[slot] / weight
            link[node], starts[n_leaves + 1] = n_leaves, starts[n_leaves] + n_present
            n_leaves += 1
        else:
            n_left, below, above = _partition(here, segments[column[node]], places[column[node]], limit, work)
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
