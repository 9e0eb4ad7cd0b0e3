"""Scaled SVD, truncation, and the quick way in which SVD and PCA take dense vectors."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize

from replication import ExactPCA, ExactSVD, ScaledSVD
from replication.reducers.truncation import Truncation


@pytest.mark.parametrize("rate", [0.1, 3])  # sparse, and mostly filled
def test_scaled_svd_equals_dense_algebra_on_new_rows(rate):
    train, test = np.split(np.random.default_rng(0).poisson(rate, (70, 30)).astype(float), [60])
    scales = (1 + (normalize(train) ** 2).sum(axis=0)) ** -0.25
    expected = normalize(test) * scales @ np.linalg.svd(normalize(train) * scales)[2][:5].T
    for form in (np.asarray, sparse.csr_array):
        found = ScaledSVD(5).fit(form(train)).transform(form(test))
        assert np.allclose(found * np.sign((found * expected).sum(axis=0)), expected)
        assert np.allclose(ScaledSVD(9).fit(form(train)).transform(form(test))[:, :5], found)


def test_truncation_keeps_the_first_columns():
    X = np.random.default_rng(0).normal(size=(5, 6))
    for form in (np.asarray, sparse.csr_array):
        assert np.array_equal(Truncation(4).fit_transform(form(X)), X[:, :4])
    with pytest.raises(ValueError, match="exceeds n_features=6"):
        Truncation(7).fit(X)


@pytest.mark.parametrize("reducer", [ExactSVD(6), ExactPCA(6), ExactPCA(6, scale=True, scores="u")], ids=str)
@pytest.mark.parametrize(("rows", "rank"), [(80, 12), (80, 4), (9, 12)])
def test_dense_vectors_give_what_their_sparse_form_gives(reducer, rows, rank):
    random = np.random.default_rng(0)
    X = (2 + random.normal(size=(rows + 5, rank))) @ random.normal(size=(rank, 12))
    expected = reducer.fit(sparse.csr_array(X[5:])).transform(sparse.csr_array(X))
    assert np.allclose(reducer.fit(X[5:]).transform(X), expected, atol=1e-8)
