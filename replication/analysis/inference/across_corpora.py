"""Statistics in which the corpus is the unit."""

from functools import cache, lru_cache

import numpy as np
from scipy.special import ndtr, stdtrit

from replication.analysis.inference.statistics import ALPHA, holm

FEWEST_FOR_INTERVALS = 5  # with fewer, even the whole range of the corpora covers too seldom
_RESAMPLES = 2000
_DIGITS = 9  # results.csv holds ten


def average_ranks(values: np.ndarray) -> np.ndarray:
    """Along the first axis, from 1 for the least. Equal values share the mean of their ranks."""
    values = values.round(_DIGITS)
    return (values[:, None] > values).sum(axis=1) + ((values[:, None] == values).sum(axis=1) + 1) / 2


def mean_intervals(values: np.ndarray) -> np.ndarray:
    """Pointwise 95% bounds (2, methods) on the means of `values` (methods, corpora), from resampling corpora.

    The percentiles are moved outward as Hesterberg advises, since plain ones are too narrow for few corpora.
    """
    if (n := values.shape[1]) < FEWEST_FOR_INTERVALS:
        return np.full((2, len(values)), np.nan)
    tail = ndtr(np.sqrt(n / (n - 1)) * stdtrit(n - 1, ALPHA / 2))
    means = np.sort(values @ _weights(n).T)  # NumPy sorts several times as fast as it selects
    places = (_RESAMPLES - 1) * np.array([tail, 1 - tail])
    below, above = means[:, np.floor(places).astype(int)], means[:, np.ceil(places).astype(int)]
    return (below + (above - below) * (places % 1)).T


def difference_intervals(differences: np.ndarray) -> np.ndarray:
    """As `mean_intervals`, but from Student's t where the corpora are too few to resample. One corpus gives NaN."""
    if not 1 < (n := differences.shape[1]) < FEWEST_FOR_INTERVALS:
        return mean_intervals(differences)
    half = -stdtrit(n - 1, ALPHA / 2) * differences.std(axis=1, ddof=1) / np.sqrt(n)
    return differences.mean(axis=1) + np.array([-half, half])


def best_elsewhere(merits: np.ndarray) -> np.ndarray:
    """For each corpus, the method with the best mean rank on all the others. `merits` is (methods, corpora).

    The winner of a ranking owes some of its lead to luck. A method chosen without a corpus has no such luck on it.
    """
    ranks = average_ranks(-merits)
    elsewhere = [values.sum(axis=1, keepdims=True) - values for values in (-merits, ranks)]
    return np.lexsort(elsewhere, axis=0)[0]


def can_reject(n_methods: int, n_corpora: int) -> bool:
    """Whether `pairwise_p` can fall below ALPHA. Its least value is for a method that wins on every corpus."""
    return n_methods > 1 and n_methods * (n_methods - 1) / 2**n_corpora < ALPHA


@cache
def _weights(n: int) -> np.ndarray:
    """(resamples, corpora)"""
    return np.random.RandomState(0).multinomial(n, np.full(n, 1 / n), _RESAMPLES) / n


def signed_rank_p(differences: np.ndarray) -> list[float]:
    """Wilcoxon's two-sided p for each row, without its zeros. It is exact also with ties, where SciPy's is slow."""
    is_zero = differences.round(_DIGITS) == 0
    doubled = (2 * (average_ranks(np.abs(differences.T)).T - is_zero.sum(axis=1, keepdims=True))).astype(int) * ~is_zero
    smaller = np.minimum((doubled * (differences > 0)).sum(axis=1), (doubled * (differences < 0)).sum(axis=1))
    rows = zip(np.sort(doubled).tolist(), smaller, strict=True)
    return [min(1.0, 2 * _sums_at_most(tuple(filter(None, ranks)))[total]) for ranks, total in rows]


@lru_cache(maxsize=1024)
def _sums_at_most(ranks: tuple[int, ...]) -> np.ndarray:
    """The chance that a random subset of them sums to at most 0, 1, 2, …"""
    chances = np.zeros(sum(ranks) + 1)
    chances[0] = 1
    for rank in ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    return chances.cumsum()


def pairwise_p(scores: np.ndarray) -> np.ndarray:
    """For all pairs of the rows of `scores` (methods, corpora), with Holm's correction over the pairs."""
    (i, j), p = np.triu_indices(len(scores), 1), np.ones((len(scores), len(scores)))
    p[i, j] = p[j, i] = holm(signed_rank_p(scores[i] - scores[j]))
    return p


def tied_groups(p: np.ndarray) -> list[range]:
    """The longest runs of methods, in the order of `p`, within which no two differ significantly."""
    groups: list[range] = []
    for start in range(len(p)):
        stop = start + 1
        while stop < len(p) and (p[stop, start:stop] >= ALPHA).all():
            stop += 1
        if not groups or stop > groups[-1].stop:
            groups.append(range(start, stop))
    return groups
