"""The variants from which the defaults were chosen, and the rivals. Each variant changes one thing in the first."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from replication.quantisers.allocated import AllocatedBitsQuantiser
from replication.quantisers.bit_allocation import BITS, allocate
from replication.quantisers.codebooks import refined
from replication.quantisers.from_faiss import OptimisedProductQuantiser, ProductQuantiser
from replication.reducers.linear import ExactSVD


class AxisByAxis(AllocatedBitsQuantiser):
    """k-means moves each axis's levels by themselves, so a byte's centroids stay a grid."""

    def _codebook(self, levels: list[np.ndarray], scores: np.ndarray) -> np.ndarray:
        moved = [refined(own[:, None], scores[:, [axis]], self.max_iter)[:, 0] for axis, own in enumerate(levels)]
        return np.stack(np.meshgrid(*moved, indexing="ij"), axis=-1).reshape(2**BITS, -1)


class FromRandomRows(AllocatedBitsQuantiser):
    """k-means starts from training rows, as in Faiss."""

    def _codebook(self, levels: list[np.ndarray], scores: np.ndarray) -> np.ndarray:
        start = np.resize(np.random.RandomState(0).permutation(len(scores)), 2**BITS)
        return refined(scores[start], scores, self.max_iter)


class InRuns(AllocatedBitsQuantiser):
    """Each byte takes the first axes that still fit, so its axes vary about equally."""

    def _packed(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        wanted, byte_of = allocate(weights, BITS * self.n_bytes), np.full(len(weights), -1)
        bits = np.zeros_like(wanted)
        for byte in range(self.n_bytes):
            free = BITS
            for axis in np.flatnonzero((byte_of < 0) & (wanted > 0)):
                if wanted[axis] <= free:
                    byte_of[axis], free = byte, free - wanted[axis]
            bits[byte_of == byte] = allocate(weights[byte_of == byte], BITS)
        return bits, byte_of


_FIRST = {"power": 2.5, "max_iter": 10}
# Each takes the bytes.
CANDIDATES: dict[str, Callable[[int], Any]] = {
    "power 2.5": partial(AllocatedBitsQuantiser, **_FIRST),
    **{f"power {power}": partial(AllocatedBitsQuantiser, **_FIRST | {"power": power}) for power in (2, 3, 4)},
    "normal levels, no k-means": partial(AllocatedBitsQuantiser, **_FIRST | {"max_iter": 0}),
    "k-means on each axis alone": partial(AxisByAxis, **_FIRST),
    "k-means from random rows": partial(FromRandomRows, **_FIRST),
    "neighbouring axes share a byte": partial(InRuns, **_FIRST),
}
CHOSEN = "power 2.5"
# Each takes the bytes, and gives a reducer and a quantiser.
METHODS: dict[str, Callable[[int], tuple[Any, Any]]] = {
    "allocated": lambda n_bytes: (None, AllocatedBitsQuantiser(n_bytes)),
    "opq": lambda n_bytes: (None, OptimisedProductQuantiser(n_bytes)),
    "pq": lambda n_bytes: (None, ProductQuantiser(n_bytes)),
    "svd_pq": lambda n_bytes: (ExactSVD(4 * n_bytes), ProductQuantiser(n_bytes)),
    "unquantised": lambda _: (None, None),
}
