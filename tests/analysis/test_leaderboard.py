"""Ranks over corpora, against SciPy and hand-made results."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from replication import load_tables
from replication.analysis.inference.across_corpora import (
    average_ranks,
    mean_intervals,
    pairwise_p,
    signed_rank_p,
    tied_groups,
)
from tests.helpers import findings
from tests.made_up import on_corpora


@pytest.mark.parametrize("seed", range(8))
def test_wilcoxon_is_scipys_also_with_ties_and_zeros(seed):
    differences = np.random.default_rng(seed).normal(0.4, 1, 9).round(seed % 4)
    method = stats.PermutationMethod(n_resamples=np.inf)
    assert signed_rank_p(differences[None])[0] == pytest.approx(
        stats.wilcoxon(differences[differences != 0], method=method).pvalue
    )
    assert signed_rank_p(0 * differences[None]) == [1]


def test_ranks_and_corrected_p_are_scipys_and_statsmodels():
    scores = np.random.default_rng(0).normal(np.arange(5)[:, None] / 2, 1, (5, 15))
    pairs = list(combinations(range(5), 2))
    expected = multipletests([stats.wilcoxon(scores[i], scores[j]).pvalue for i, j in pairs], method="holm")[1]
    np.testing.assert_allclose([pairwise_p(scores)[pair] for pair in pairs], expected)
    np.testing.assert_array_equal(average_ranks(scores.round()), stats.rankdata(scores.round(), axis=0))


@pytest.mark.parametrize("n", [5, 15])
def test_intervals_over_corpora_cover_where_plain_percentiles_would_not(n):
    low, high = mean_intervals(np.random.default_rng(0).normal(size=(2000, n)))
    assert ((low < 0) & (high > 0)).mean() > (0.93 if n == 15 else 0.9)
    assert np.isnan(mean_intervals(np.ones((1, 4)))).all()


def test_groups_hold_no_significant_pair():
    p = np.ones((5, 5))
    for i, j in [(0, 2), (0, 4), (1, 4), (2, 4), (3, 4)]:  # 0 and 3 do not differ, but 2 lies between them
        p[i, j] = p[j, i] = 0.01
    assert tied_groups(p) == [range(2), range(1, 4), range(4, 5)]


def leaderboard(table, **where):
    table.to_csv("results.csv", index=False)
    return load_tables(".", **where)["leaderboard"].set_index("method")


def test_the_table_by_hand(folder):
    table = leaderboard(on_corpora({"svd": [0.6, 0.7] * 4, "pca": [0.7, 0.6] * 4, "chi2": [0.9] * 8, "none": [1] * 8}))
    assert table.index.tolist() == ["chi-square", "SVD", "PCA", "unreduced"]
    assert table["kind"].tolist() == ["supervised", "unsupervised", "unsupervised", "no reduction"]
    assert table["mean rank"].tolist()[:3] == [1, 2.5, 2.5]
    assert table["group"].tolist()[:3] == ["a", "b", "b"]
    assert table["F1"].tolist() == pytest.approx([0.45, 0.325, 0.325, 0.5])
    assert table.loc["PCA", ["wins", "ties", "losses"]].tolist() == [4, 0, 4]
    assert pd.isna(table.loc["unreduced", "mean rank"])


@pytest.mark.parametrize(
    "gap", ["dataset == 'c2'", "dataset == 'c2' and dim == 10", "dataset == 'c2' and classifier == 'adaboost'"]
)
def test_a_method_gains_nothing_by_lacking_a_hard_case(gap, folder):
    results = on_corpora({"svd": [0.8, 0.8, 0.2], "pca": [0.7, 0.7, 0.1], "mine": [0.9, 0.9, 0.1]})
    table = leaderboard(results.query(f"not (reducer == 'mine' and {gap})"))
    assert table.index.tolist() == ["SVD", "PCA", "mine"]
    assert table.loc["mine", "corpora"] == 2
    assert table.loc["mine", ["mean rank", "F1"]].isna().all()
    assert any(text.startswith("Not ranked") and "mine" in text for text in findings(".")[:3])


def test_nor_does_a_whole_kind_of_method(folder):
    results = on_corpora({"svd": [0.8, 0.8, 0.2], "pca": [0.7, 0.7, 0.1], "chi2": [0.9, 0.9, 0.1]})
    table = leaderboard(results.query("not (reducer == 'chi2' and dataset == 'c2')"))
    assert table["mean rank"].dropna().index.tolist() == ["SVD", "PCA"]
    assert "chi-square has a better mean than SVD where both ran" in findings(".")[1]


def test_two_corpora_get_no_leaderboard(folder):
    on_corpora({"svd": [0.8, 0.2], "pca": [0.7, 0.3]}).to_csv("results.csv", index=False)
    assert "leaderboard" not in load_tables(".")


def test_other_tasks_on_one_corpus_do_not_count_as_corpora(folder):
    results = on_corpora({"svd": [0.8] * 5, "pca": [0.7] * 5})
    results["dataset.positive"] = results["dataset"]
    results["dataset"] = results["dataset"].replace({"c1": "c0", "c2": "c0"})
    assert leaderboard(results)["corpora"].tolist() == [3, 3]
