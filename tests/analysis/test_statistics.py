import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from replication.analysis.inference.statistics import Scores, corrected_t, holm, optimism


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
    expected, table = corrected_t(scores[1] - scores[0]), Scores.of_folds(scores.to_numpy(), 5).against_the_best()
    assert table.loc[1].tolist() == pytest.approx([expected.mean, expected.low, expected.high, False])
    assert table.loc[0].tolist() == [0, 0, 0, True]


def test_intervals_cover_all_gaps_at_once_although_the_winner_is_picked():
    rng, truth, covered = np.random.default_rng(0), -np.linspace(0, 0.5, 15), 0
    for _ in range(400):
        # Folds as correlated as Nadeau and Bengio assume: the shared part has a quarter of the variance.
        table = Scores.of_folds(truth + rng.normal(0, 1, (10, 15)) + rng.normal(0, 0.5, 15), 5).against_the_best()
        covered += table["contender"][0] and ((table["low"] <= truth) & (truth <= table["high"])).all()
    assert covered >= 0.95 * 400


def test_the_simultaneous_bound_is_dunnetts_for_independent_settings():
    """His two-sided table gives 2.69 for nine treatments and a control."""
    resampled = np.random.default_rng(0).normal(size=(40_000, 10))
    assert Scores.of_resamples(np.zeros(10), resampled, 10**6, 1).simultaneous == pytest.approx(2.69, abs=0.03)


def test_copies_of_a_setting_cost_no_width_and_few_groups_do():
    pair = np.random.default_rng(0).normal(size=(20_000, 2))
    copies = np.repeat(pair, 50, axis=1)
    assert Scores.of_resamples(np.zeros(100), copies, 10**6, 1).simultaneous == pytest.approx(1.96, abs=0.03)
    assert Scores.of_resamples(np.zeros(2), pair, 5, 1).simultaneous == pytest.approx(2.776, abs=0.08)


@pytest.mark.parametrize("seed", range(4))
def test_gaps_are_those_of_all_pairs_taken_one_by_one(seed, monkeypatch):
    monkeypatch.setattr("replication.analysis.inference.statistics._COLUMNS_AT_ONCE", 4)
    rng = np.random.default_rng(seed)
    scores = Scores.of_resamples(rng.normal(0, 3, 11), rng.normal(size=(200, 11)) * rng.uniform(0.2, 2, 11), 50, 1.3)
    pairs = [[scores.estimate(i, j, scores.simultaneous) for j in range(11)] for i in range(11)]
    low, high = (np.array([[getattr(pair, end) for pair in row] for row in pairs]) for end in ("low", "high"))
    table, contenders = scores.against_the_best(), high.min(axis=1) >= 0
    assert 0 < contenders.sum() < 11
    assert table["contender"].tolist() == contenders.tolist()
    np.testing.assert_allclose(table["high"], high[:, contenders].max(axis=1).clip(max=0), atol=1e-9)
    np.testing.assert_allclose(table["low"], low[:, contenders].min(axis=1), atol=1e-9)


def test_optimism_is_what_the_resamples_winners_lose_where_they_were_not_picked():
    left_out = {0: np.array([0.8, 0.7, 0.9, np.nan]), 1: np.array([0.5, 0.4, 0.6, 0.1])}
    assert optimism(np.array([0, 1, 0, 1]), left_out, 0) == pytest.approx(0.1)
