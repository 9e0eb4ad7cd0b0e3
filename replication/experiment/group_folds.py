"""Stratified folds that keep groups whole. scikit-learn needs a second for 10,000 groups, so cells share the result."""

from functools import lru_cache

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold


def group_folds(y: np.ndarray, groups: np.ndarray, count: int, seed: int | None) -> list[tuple[np.ndarray, np.ndarray]]:
    """The training and the held-out rows of each fold. Without a seed, the groups are not shuffled."""
    fold_of = _fold_of_each_row(np.array([y, groups], np.int64).tobytes(), count, seed)
    return [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(count)]


@lru_cache(maxsize=16)
def _fold_of_each_row(packed: bytes, count: int, seed: int | None) -> np.ndarray:
    y, groups = np.frombuffer(packed, np.int64).reshape(2, -1)
    splitter = StratifiedGroupKFold(count, shuffle=seed is not None, random_state=seed)
    fold_of = np.empty(len(y), np.int32)
    for fold, (_, held_out) in enumerate(splitter.split(y, y, groups)):
        fold_of[held_out] = fold
    return fold_of
