"""Rough sets and partial least squares."""

from collections import defaultdict

import numpy as np
import pytest
from scipy import sparse
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import mutual_info_score

from replication import PartialLeastSquares, RoughSetSelector, load_predictions


def determined(X, y, columns):
    blocks = defaultdict(list)
    for row, label in zip(X[:, columns] != 0, y, strict=True):
        blocks[tuple(row)].append(label)
    return sum(len(labels) for labels in blocks.values() if len(set(labels)) == 1)


def test_quickreduct_by_hand():
    """Alone, the terms a, b, c and d determine 0, 0, 3 and 1 documents, so c comes first.

    Of documents 3 to 7, a then determines 3 and 4, d only 5, and b none. Of 5 to 7, d determines all, and b only 7.
    So it stops without b.
    """
    a = [0, 0, 1, 1, 1, 0, 0, 0]
    b = [1, 0, 0, 1, 0, 1, 1, 0]
    c = [1, 1, 1, 0, 0, 0, 0, 0]
    d = [0, 0, 0, 0, 0, 1, 0, 0]
    y = [1, 1, 1, 0, 0, 0, 1, 1]
    X = 7 * np.array([a, b, c, d]).T
    model = RoughSetSelector(4).fit(X, y)
    assert model.selected_.tolist() == [2, 0, 3]
    assert model.dependency_.tolist() == [3 / 8, 5 / 8, 1]
    assert RoughSetSelector(2).fit_transform(X, y).tolist() == X[:, [0, 2]].tolist()


@pytest.mark.parametrize("seed", range(12))
def test_quickreduct_is_the_plain_loop_with_its_shortlist_tie_break_and_stop(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.poisson(0.1 + seed / 15, (50, 20)), rng.integers(2 + seed % 3, size=50)
    shortlist = sorted(range(20), key=lambda j: -round(mutual_info_score(y, X[:, j] != 0), 11))[:12]
    expected = []
    while len(expected) < 10 and (not expected or determined(X, y, expected) < determined(X, y, shortlist)):
        expected.append(
            max((j for j in shortlist if j not in expected), key=lambda j: determined(X, y, [*expected, j]))
        )
    assert RoughSetSelector(10, 12).fit(sparse.csr_array(X), y).selected_.tolist() == expected


@pytest.mark.parametrize("n_classes", [2, 5])
def test_pls_is_scikit_learns_also_past_the_number_of_classes(n_classes):
    rng = np.random.default_rng(n_classes)
    X, y = rng.poisson(0.3, (90, 40)).astype(float), rng.integers(n_classes, size=70)
    expected = PLSRegression(8, scale=False, tol=1e-22, max_iter=10_000).fit(X[:70], np.eye(n_classes)[y]).transform(X)
    found = PartialLeastSquares(8).fit(sparse.csr_array(X[:70]), y).transform(sparse.csr_array(X))
    np.testing.assert_allclose(found, expected, atol=1e-7)


def test_pls_gives_zeros_once_nothing_is_left_to_explain():
    X = np.random.default_rng(0).normal(size=(30, 2)) @ np.ones((2, 6))
    features = PartialLeastSquares(4).fit_transform(X, np.arange(30) % 2)
    assert features[:, 0].any()
    assert not features[:, 1:].any()


def test_a_reducer_that_is_declared_unsupervised_gets_no_labels(fill, mine):
    mine(
        "peeking.py",
        "from sklearn.decomposition import TruncatedSVD\n\nclass Peeking(TruncatedSVD):\n    def fit(self, X, "
        "y=None):\n        assert y is None\n        return super().fit(X)\n",
    )
    mine("reducer/declared.yaml", "_target_: peeking.Peeking\n_supervised_: false")
    mine("reducer/silent.yaml", "_target_: peeking.Peeking")
    outcome = fill("reducer=declared,silent,lda,pls,rough_set")
    assert [hole.cell.reducer.name for hole in outcome.failures] == ["silent"]
    assert [record.uses_labels for record in outcome.records] == [False, False, True, True]
    assert load_predictions("study", reducer="pls").eval("truth == predicted").mean() > 0.7
