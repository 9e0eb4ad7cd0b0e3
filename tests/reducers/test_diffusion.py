"""The fuzzy diffusion embedding, against dense algebra."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import v_measure_score
from sklearn.preprocessing import normalize

from replication import FuzzyDiffusionEmbedding
from replication.reducers import diffusion
from tests.helpers import documents, import_mlflow


def weights(n, m, seed=0):
    """Sparse, with topics, and without ties."""
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(m, 0.1), 8)
    return rng.poisson(30 * topics[rng.integers(8, size=n)]) * rng.uniform(0.5, 1, (n, m))


def by_dense_algebra(anchors, rows, k, neighbours=10, power=1, steps=8, axes=30):
    A = normalize(anchors)

    def cosines_of(rows):
        cosines = normalize(rows) @ A.T
        return np.where((cosines > 1 - 1e-6) | (cosines < 0), 0, cosines)

    def memberships(cosines, among):
        """Each row's, in documents at these cosines. `among` holds its cosines to the anchors."""
        cutoff = (1 - 1e-6) * np.sort(among)[:, [-neighbours]]
        capped = np.minimum(cosines, among.max(axis=1, keepdims=True))
        total = ((among > cutoff) * np.abs(among - cutoff) ** power).sum(axis=1, keepdims=True)
        return (capped > cutoff) * np.abs(capped - cutoff) ** power / total

    def links(rows):
        C = cosines_of(rows)
        in_reach = np.sort(C)[:, [-3 * neighbours]] <= C
        return normalize(memberships(C, C) + in_reach * memberships(C.T, cosines_of(A)).T, "l1")

    U, s, _ = np.linalg.svd(A * (1 + (A**2).sum(axis=0)) ** -0.25, full_matrices=False)
    Z = (U * s)[:, :axes]
    Z = normalize(Z - Z.mean(axis=0))
    for _ in range(steps):
        Z = normalize(Z + links(A) @ Z)
    return normalize(links(rows) @ PCA(k, svd_solver="full").fit_transform(Z))


def assert_same_up_to_signs(found, expected):
    np.testing.assert_allclose(found * np.sign((found * expected).sum(axis=0)), expected, atol=1e-7)


@pytest.mark.parametrize("form", [sparse.csr_array, np.asarray])
@pytest.mark.parametrize("shape", [(60, 90), (400, 300)], ids=["directly", "by Lanczos"])
def test_training_and_unseen_documents_match_dense_algebra(shape, form):
    X = weights(shape[0] + 20, shape[1])
    model = FuzzyDiffusionEmbedding(5, n_neighbors=10, n_steps=8).fit(form(X[20:]))
    assert_same_up_to_signs(model.transform(form(X)), by_dense_algebra(X[20:], X, 5))


@pytest.mark.parametrize(("fuzzifier", "power"), [(1.5, 2), (np.inf, 0)])
def test_signed_dense_rows_and_other_settings(fuzzifier, power):
    X = np.random.default_rng(0).normal(size=(120, 12))
    model = FuzzyDiffusionEmbedding(4, n_neighbors=6, fuzzifier=fuzzifier, n_steps=3, n_axes=2).fit(X[10:])
    assert_same_up_to_signs(model.transform(X), by_dense_algebra(X[10:], X, 4, 6, power, steps=3, axes=4))


def test_past_max_anchors_a_seeded_sample_of_distinct_rows_serves(monkeypatch):
    monkeypatch.setattr(diffusion, "_ROWS_AT_ONCE", 16)
    X = np.tile(weights(100, 80), (3, 1))
    model, again, other = (
        FuzzyDiffusionEmbedding(4, n_neighbors=10, n_steps=8, max_anchors=40, random_state=seed).fit(X)
        for seed in (1, 1, 2)
    )
    chosen = (model.anchors_ @ normalize(X[:100]).T).argmax(axis=1)
    assert len(set(chosen)) == 40
    assert_same_up_to_signs(model.transform(X), by_dense_algebra(X[chosen], X, 4))
    np.testing.assert_array_equal(model.transform(X), again.transform(X))
    assert not np.allclose(model.transform(X), other.transform(X))


def test_below_max_anchors_neither_seed_nor_labels_nor_copies_matter():
    X = weights(80, 60)
    expected = FuzzyDiffusionEmbedding().fit(X).transform(X)
    found = FuzzyDiffusionEmbedding(random_state=None).fit_transform(np.vstack([X, X[:30]]), y=np.arange(110) % 2)
    np.testing.assert_array_equal(found, np.vstack([expected, expected[:30]]))


@pytest.mark.parametrize("fuzzifier", [1.001, 2, np.inf])
def test_features_do_not_depend_on_the_batch(fuzzifier):
    X = np.random.default_rng(0).normal(size=(150, 40)).astype(np.float32)
    model = FuzzyDiffusionEmbedding(n_neighbors=10, fuzzifier=fuzzifier).fit(X[:120])
    together = model.transform(X)
    np.testing.assert_allclose(np.vstack([model.transform(row[None]) for row in X]), together, atol=1e-10)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1)


def test_neighbours_that_all_tie_still_count():
    groups = np.arange(36) % 3
    X = np.hstack([2 * np.eye(3)[groups], np.eye(36)])
    features = FuzzyDiffusionEmbedding(2, n_neighbors=5).fit_transform(X)
    np.testing.assert_array_equal(features @ features.T > 0.9, groups[:, None] == groups)


def test_a_document_without_neighbours_gets_zeros():
    X = np.pad(weights(50, 40), ((0, 2), (0, 1)))
    X[-1, -1] = 1
    lengths = np.linalg.norm(FuzzyDiffusionEmbedding().fit_transform(X), axis=1)
    np.testing.assert_allclose(lengths, [1] * 50 + [0, 0])


@pytest.mark.parametrize("distinct", [1, 3])
def test_features_past_the_rank_are_zero(distinct):
    X = np.tile(np.random.default_rng(0).uniform(size=(distinct, 9)), (8, 1))
    features = FuzzyDiffusionEmbedding(5).fit_transform(X)
    assert features.any(axis=0).tolist() == [True] * (distinct - 1) + [False] * (6 - distinct)


def test_the_steps_make_noisy_groups_easier_to_cluster():
    rng, groups = np.random.default_rng(0), np.arange(600) % 12
    X = rng.normal(size=(12, 40))[groups] + 1.5 * rng.normal(size=(600, 40))
    ours, plain = (
        v_measure_score(groups, KMeans(12, n_init=3, random_state=0).fit_predict(normalize(model.fit_transform(X))))
        for model in (FuzzyDiffusionEmbedding(4), PCA(4))
    )
    assert ours > plain + 0.1


@pytest.mark.parametrize(
    "bad", [{"n_components": 21}, {"n_neighbors": 0}, {"fuzzifier": 1}, {"n_steps": -1}, {"n_axes": 0}], ids=str
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        FuzzyDiffusionEmbedding(**bad).fit(weights(20, 30))


def test_its_export_gives_the_same_features_and_says_what_it_holds(fill, command):
    assert not fill("reducer=fuzzy_diffusion").failures
    assert "60 training documents" in command("export", "study", "reducer=fuzzy_diffusion", "--format=npz").text
    features = import_mlflow().sklearn.load_model("export/model").transform([text for text, _ in documents()])
    np.testing.assert_array_equal(features, np.load("export/features.npz")["X"])
