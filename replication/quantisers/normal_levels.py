"""The levels that store a standard normal value with the least squared error (Lloyd, 1982; Max, 1960)."""

from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri

_NEWTON_STEPS = 6


@cache
def normal_levels(count: int) -> tuple[np.ndarray, float]:
    """The levels in rising order, and their mean squared error.

    Each level must be the mean of the values nearest to it. Lloyd's own iteration would need thousands of steps to
    get there with 256 levels, so Newton's method is used.
    """
    levels = np.sqrt(3) * ndtri((np.arange(count) + 0.5) / count)  # exact in the limit of many levels
    for _ in range(_NEWTON_STEPS):
        edges = (levels[:-1] + levels[1:]) / 2
        density = np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi)
        mass = np.diff(ndtr(edges), prepend=0, append=1)
        means = -np.diff(density, prepend=0, append=0) / mass
        # How each mean moves with the level above it, and with the one below.
        above, below = density * (edges - means[:-1]) / mass[:-1] / 2, density * (means[1:] - edges) / mass[1:] / 2
        slopes = np.diag(above, 1) + np.diag(below, -1) + np.diag(np.append(above, 0) + np.append(0, below))
        levels = levels - np.linalg.solve(np.eye(count) - slopes, levels - means)
    levels.flags.writeable = False
    return levels, float(1 - mass @ levels**2)
