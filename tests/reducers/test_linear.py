import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from replication import ExactPCA, ExactSVD, FuzzySphericalKMeans


def assert_same_up_to_sign(found, expected):
    np.testing.assert_allclose(found * np.sign((found * expected).sum(axis=0)), expected, atol=1e-6)


@pytest.mark.parametrize("shape", [(40, 90), (90, 40), (300, 500), (500, 300)])
@pytest.mark.parametrize("model", [ExactSVD(7), ExactSVD(7, scores="u"), ExactPCA(7), ExactPCA(7, scale=True)], ids=str)
def test_scores_match_a_dense_decomposition(shape, model):
    X = sparse.random_array(shape, density=0.2, rng=0, format="csr")
    dense = X.toarray()
    if isinstance(model, ExactPCA):
        dense = (dense - dense.mean(axis=0)) / (dense.std(axis=0) if model.scale else 1)
    u, s, _ = np.linalg.svd(dense, full_matrices=False)
    assert_same_up_to_sign(model.fit_transform(X), u[:, :7] * (s[:7] if model.scores == "us" else 1))
    np.testing.assert_allclose(model.singular_values_, s[:7], rtol=1e-9)


@pytest.mark.parametrize("copies", [10, 80])
def test_a_matrix_of_low_rank_gets_zeros_past_it(copies):
    X = sparse.vstack([sparse.random_array((4, 400), density=0.2, rng=1)] * copies).tocsr()
    model = ExactSVD(9).fit(X)
    np.testing.assert_allclose(model.singular_values_, np.linalg.svd(X.toarray(), compute_uv=False)[:9], atol=1e-7)
    assert not model.transform(X)[:, 4:].any()


@pytest.mark.parametrize(("copies", "k"), [(3, 6), (7, 16), (8, 10), (11, 14)])
def test_repeated_singular_values_are_all_found(copies, k):
    block = sparse.random_array((120, 150), density=0.1, rng=2)
    X = sparse.block_diag([block] * copies, format="csr")
    expected = np.linalg.svd(block.toarray(), compute_uv=False).repeat(copies)[:k]
    np.testing.assert_allclose(ExactSVD(k).fit(X).singular_values_, expected, rtol=1e-8)


@pytest.mark.parametrize("smallest", [1e-2, 1e-3, 1e-4, 1e-6])
def test_values_of_very_different_sizes_are_all_exact(smallest):
    left, right = (np.linalg.qr(np.random.default_rng(n).normal(size=(n, 300)))[0] for n in (300, 400))
    values = smallest ** (np.arange(300) / 19)
    model = ExactSVD(20).fit(left * values @ right.T)
    np.testing.assert_allclose(model.singular_values_, values[:20], rtol=1e-8)
    np.testing.assert_allclose(np.abs(model.components_ @ right[:, :20]), np.eye(20), atol=1e-6)


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csr_array.toarray])
@pytest.mark.parametrize("shape", [(500, 900), (900, 500)])
def test_the_block_method_alone_solves_an_ordinary_matrix(shape, form, monkeypatch):
    monkeypatch.delattr("replication.reducers.singular._with_repeats")
    X = sparse.random_array(shape, density=0.05, rng=4, format="csr") @ sparse.diags_array(
        1 / np.arange(9, shape[1] + 9)
    )
    _, values, vectors = np.linalg.svd(X.toarray() - X.mean(axis=0), full_matrices=False)
    model = ExactPCA(30).fit(form(X))
    np.testing.assert_allclose(model.singular_values_, values[:30], rtol=1e-12)
    np.testing.assert_allclose(np.abs(model.components_ @ vectors[:30].T), np.eye(30), atol=1e-9)


def test_a_slice_is_the_smaller_fit():
    X = sparse.random_array((300, 400), density=0.1, rng=3, format="csr")
    np.testing.assert_allclose(ExactSVD(40).fit_transform(X)[:, :5], ExactSVD(5).fit_transform(X), atol=1e-6)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [ExactSVD(3), ExactPCA(3), FuzzySphericalKMeans(3, "auto", 5)], ids=str)
def test_sparse_input_is_never_densified(model):
    X = sparse.random_array((8000, 8000), density=1e-3, rng=0, format="csr")
    model.fit(X[:300])  # compiles
    tracemalloc.start()
    model.fit_transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 8000**2 / 5
