"""Stratified folds that keep groups whole.

They are those of scikit-learn's StratifiedGroupKFold, which needs a second for 6,000 groups. Rounding breaks its ties,
so we round as NumPy does.
"""

import numpy as np

from replication.jit import kernel

_RELATIVE_TIE, _ABSOLUTE_TIE = 1e-5, 1e-8  # as in np.isclose
_LANES, _BLOCK = 8, 128  # of NumPy's pairwise sum


def group_folds(y: np.ndarray, groups: np.ndarray, count: int, seed: int | None) -> list[tuple[np.ndarray, np.ndarray]]:
    """The training and the held-out rows of each fold. Without a seed, the groups are not shuffled."""
    class_of_row = np.unique(y, return_inverse=True)[1]
    group_of_row = np.unique(groups, return_inverse=True)[1]
    members = np.zeros((group_of_row.max() + 1, class_of_row.max() + 1))
    np.add.at(members, (group_of_row, class_of_row), 1)
    if len(members) < count:
        raise ValueError(f"{len(members)} groups cannot fill {count} folds.")
    order = np.arange(len(members)) if seed is None else np.random.RandomState(seed).permutation(len(members))
    least_even_first = order[np.argsort(-members.std(axis=1)[order], kind="stable")]
    fold_of_row = _deal(members, least_even_first, count)[group_of_row]
    return [(np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)) for fold in range(count)]


@kernel()
def _deal(members: np.ndarray, order: np.ndarray, count: int) -> np.ndarray:
    """Each group goes where it spreads its classes most evenly or, in a tie, to the smaller fold."""
    class_sizes = members.sum(axis=0)
    dealt, fold_sizes = np.zeros((len(class_sizes), count)), np.zeros(count)
    spreads, fold_of_group = np.zeros(len(class_sizes)), np.empty(len(members), np.int64)
    for group in order:
        classes = np.flatnonzero(members[group])
        best, least = 0, np.inf
        for fold in range(count):
            for label in classes:
                spreads[label] = _spread(dealt[label], fold, members[group, label], class_sizes[label])
            unevenness = _pairwise_sum(spreads) / len(spreads)
            is_tie = abs(unevenness - least) <= _ABSOLUTE_TIE + _RELATIVE_TIE * least
            if unevenness < least or (is_tie and fold_sizes[fold] < fold_sizes[best]):
                best, least = fold, unevenness
        for label in classes:
            spreads[label] = _spread(dealt[label], best, members[group, label], class_sizes[label])
            dealt[label, best] += members[group, label]
            fold_sizes[best] += members[group, label]
        fold_of_group[group] = best
    return fold_of_group


@kernel()
def _spread(dealt: np.ndarray, fold: int, added: float, class_size: float) -> float:
    """The standard deviation of the folds' shares of one class, if one fold got more."""
    shares = dealt / class_size
    shares[fold] = (dealt[fold] + added) / class_size
    deviations = shares - shares.sum() / len(shares)
    return np.sqrt((deviations * deviations).sum() / len(shares))


@kernel()
def _pairwise_sum(values: np.ndarray) -> float:
    if len(values) > _BLOCK:
        half = len(values) // 2 // _LANES * _LANES
        return _pairwise_sum(values[:half]) + _pairwise_sum(values[half:])
    whole = len(values) // _LANES * _LANES
    lanes = np.zeros(_LANES)
    for at in range(whole):
        lanes[at % _LANES] += values[at]
    total = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]))
    for value in values[whole:]:
        total += value
    return total
