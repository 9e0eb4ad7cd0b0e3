"""Sorting every column of a matrix once, with which each of our classifiers begins.

NumPy sorts integers several times as fast as it finds a stable order. So each value's leading bits and its row share
one integer.
"""

import numpy as np

from replication.jit import kernel

_SIGN, _ONE = np.uint64(1 << 63), np.uint64(1)
_TILE = 64  # rows, which stay in the processor's cache while they are transposed


def sort_columns(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's rows in ascending order, and its values in that order; both (d, n). Ties keep their order."""
    values = _transposed(np.ascontiguousarray(X, np.float64))
    order = np.empty(values.shape, np.uint32)
    keys, row_bits = np.empty(len(X), np.uint64), np.uint64(len(X).bit_length())
    for column, rows in zip(values, order, strict=True):
        _pack(column.view(np.uint64), row_bits, keys)
        keys.sort()
        if not _unpack(keys, row_bits, column, rows):  # some values differ only in the bits that were dropped
            mended = column.argsort(kind="stable")  # quick, since little is out of order
            column[:], rows[:] = column[mended], rows[mended]
    return order, values


@kernel()
def _transposed(X: np.ndarray) -> np.ndarray:
    columns = np.empty(X.shape[::-1])
    for start in range(0, len(X), _TILE):
        tile = X[start : start + _TILE]
        for column in range(len(columns)):
            target = columns[column, start : start + _TILE]
            for i in range(len(tile)):
                target[i] = tile[i, column]
    return columns


@kernel()
def _pack(bits: np.ndarray, row_bits: np.uint64, keys: np.ndarray) -> None:
    """Fill `keys` with the leading bits in which the values differ, followed by the row."""
    least, most = ~np.uint64(0), np.uint64(0)
    for i in range(len(keys)):
        key = ~bits[i] if bits[i] & _SIGN else bits[i] | _SIGN  # integers that sort as the numbers do
        keys[i], least, most = key, min(least, key), max(most, key)
    dropped = np.uint64(0)
    while (most - least) >> dropped > ~np.uint64(0) >> row_bits:
        dropped += _ONE
    for i in range(len(keys)):
        keys[i] = (keys[i] - least) >> dropped << row_bits | np.uint64(i)


@kernel()
def _unpack(keys: np.ndarray, row_bits: np.uint64, values: np.ndarray, rows: np.ndarray) -> bool:
    """Fill `rows`, and put `values` in that order. Returns whether they ascend."""
    unsorted, n_descents = values.copy(), 0
    for i in range(len(keys)):
        rows[i] = keys[i] & ((_ONE << row_bits) - _ONE)
    for i in range(len(keys)):
        values[i] = unsorted[rows[i]]
    later = values[1:]
    for i in range(len(later)):
        n_descents += later[i] < values[i]
    return n_descents == 0
