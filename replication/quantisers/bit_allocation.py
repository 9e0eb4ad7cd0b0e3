"""How many bits each axis gets, and which axes share a byte."""

import numpy as np

from replication.quantisers.normal_levels import normal_levels

BITS = 8  # in a byte, and so the most for one axis


def allocate(weights: np.ndarray, total: int) -> np.ndarray:
    """The bits for each axis that make the weighted sum of squared errors least, if the axes are normal.

    Each further bit of an axis removes less error than the one before, so the best choice is the largest gains.
    """
    gains = np.outer(weights, -np.diff([normal_levels(2**bits)[1] for bits in range(BITS + 1)]))
    return np.bincount(np.argsort(-gains.ravel(), kind="stable")[:total] // BITS, minlength=len(weights))


def packed(weights: np.ndarray, n_bytes: int) -> tuple[np.ndarray, np.ndarray]:
    """For each axis, in falling order of weight, its bits and its byte. A byte that has an axis has exactly 8 bits."""
    bits, filled = allocate(weights, BITS * n_bytes), np.zeros(n_bytes, int)
    byte_of = np.full(len(weights), -1)
    for axis in np.flatnonzero(bits):
        byte_of[axis] = filled.argmin()
        filled[byte_of[axis]] += bits[axis]
    for byte in np.flatnonzero(filled != BITS):  # for example, no axes of 3 bits sum to 8
        bits[byte_of == byte] = allocate(weights[byte_of == byte], BITS)
    return bits, byte_of
