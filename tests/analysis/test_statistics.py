import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from replication.analysis.statistics import against_the_best, corrected_t, holm


def folds(seeds, k=5):
    return pd.MultiIndex.from_product([range(seeds), range(k)], names=["seed", "fold"])


@pytest.mark.parametrize(("seeds", "k"), [(1, 5), (3, 5), (2, 10)])
def test_the_corrected_test_is_students_with_inflated_deviations(seeds, k):
    values = np.random.default_rng(seeds).normal(0.3, 1, seeds * k)
    inflated = values.mean() + (values - values.mean()) * np.sqrt(1 + seeds * k / (k - 1))
    expected, found = stats.ttest_1samp(inflated, 0), corrected_t(pd.Series(values, folds(seeds, k)))
    assert (found.p, found.low, found.high) == pytest.approx((expected.pvalue, *expected.confidence_interval()))


def test_degenerate_differences():
    assert vars(corrected_t(pd.Series(0.0, folds(1)))) == {"mean": 0, "low": 0, "high": 0, "p": 1}
    assert corrected_t(pd.Series(0.25, folds(1))).p == 0
    assert np.isnan(corrected_t(pd.Series([0.1, 0.2], folds(2, 1))).p)


@pytest.mark.parametrize("seed", range(5))
def test_holm_is_statsmodels(seed):
    p = np.random.default_rng(seed).random(6) ** 3
    np.testing.assert_allclose(holm(p), multipletests(p, method="holm")[1])


def test_two_settings_reduce_to_the_paired_interval():
    scores = pd.DataFrame(np.random.default_rng(0).normal([0, -5], 1, (10, 2)), folds(2))
    expected, table = corrected_t(scores[1] - scores[0]), against_the_best(scores)
    assert table.loc[1].tolist() == pytest.approx([expected.mean, expected.low, expected.high, False])
    assert table.loc[0].tolist() == [0, 0, 0, True]


def test_intervals_cover_all_gaps_at_once_although_the_winner_is_picked():
    rng, truth, covered = np.random.default_rng(0), -np.linspace(0, 0.5, 15), 0
    for _ in range(400):
        # Folds as correlated as Nadeau and Bengio assume: the shared part has a quarter of the variance.
        table = against_the_best(pd.DataFrame(truth + rng.normal(0, 1, (10, 15)) + rng.normal(0, 0.5, 15), folds(2)))
        covered += table["contender"][0] and ((table["low"] <= truth) & (truth <= table["high"])).all()
    assert covered >= 0.95 * 400
