"""The fuzzy neighbour embedding, against dense algebra."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize

from replication import FuzzyNeighbourEmbedding
from replication.experiment.reduction import Reducer
from replication.reducers import agreement
from replication.tasks.task import Split
from tests.helpers import documents, import_mlflow, write_csv


def weights(n, m, seed=0):
    """Sparse, with topics, and without ties."""
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(m, 0.1), 8)
    return rng.poisson(30 * topics[rng.integers(8, size=n)]) * rng.uniform(0.5, 1, (n, m))


def by_dense_algebra(train, unseen, k, anchors=slice(None), neighbours=10, power=4, blend=1):
    X, n = normalize(train), len(train)
    chosen = np.arange(n)[anchors]

    def memberships(rows):
        cosines = rows @ X[chosen].T
        cosines[np.isclose(cosines, 1) | (cosines < 0)] = 0
        is_near = (cosines >= np.sort(cosines)[:, [-neighbours]]) & (cosines > 0)
        return normalize(is_near * cosines**power, "l1")

    W = np.zeros((n, n))
    W[:, chosen] = memberships(X)
    A = (W + W.T) / 2 + 1e-3 * np.eye(n)
    scales, d = (1 + (X**2).sum(axis=0)) ** -0.25, A.sum(axis=1)
    V = np.linalg.eigh((X * scales).T @ (A - np.outer(d, d) / d.sum()) @ (X * scales))[1][:, ::-1][:, :k]
    V = V * np.sign(V[np.abs(V).argmax(axis=0), range(k)]) * scales[:, None]
    discounts = (W.sum(axis=0)[chosen] * len(chosen) / n + 0.2) ** -0.5
    rows = normalize(unseen)
    return rows @ V + blend * normalize(memberships(rows) * discounts, "l1") @ X[chosen] @ V


@pytest.mark.parametrize("form", [sparse.csr_array, np.asarray])
@pytest.mark.parametrize("shape", [(60, 90), (400, 300)], ids=["directly", "by Lanczos"])
def test_training_and_unseen_documents_match_dense_algebra(shape, form):
    X = weights(shape[0] + 20, shape[1])
    model = FuzzyNeighbourEmbedding(5, n_neighbors=10).fit(form(X[20:]))
    np.testing.assert_allclose(model.transform(form(X)), by_dense_algebra(X[20:], X, 5), atol=1e-5)


def test_signed_dense_rows_equal_weights_and_another_blend():
    X = np.random.default_rng(0).normal(size=(80, 12))
    model = FuzzyNeighbourEmbedding(4, n_neighbors=10, fuzzifier=np.inf, blend=2).fit(X[10:])
    np.testing.assert_allclose(model.transform(X), by_dense_algebra(X[10:], X, 4, power=0, blend=2), atol=1e-9)


def test_the_careful_solver_gives_the_same(monkeypatch):
    monkeypatch.setattr(agreement, "leading_eigenvectors", lambda *arguments: None)
    X = weights(400, 300)
    found = FuzzyNeighbourEmbedding(5, n_neighbors=10).fit_transform(X)
    np.testing.assert_allclose(found, by_dense_algebra(X, X, 5), atol=1e-9)


def test_past_max_anchors_a_seeded_sample_serves():
    X = weights(100, 80)
    model, again, other = (
        FuzzyNeighbourEmbedding(4, n_neighbors=10, max_anchors=40, random_state=seed).fit(X) for seed in (1, 1, 2)
    )
    chosen = (model.anchors_ @ normalize(X).T).argmax(axis=1)
    assert len(set(chosen)) == 40
    np.testing.assert_allclose(model.transform(X), by_dense_algebra(X, X, 4, chosen), atol=1e-9)
    np.testing.assert_array_equal(model.transform(X), again.transform(X))
    assert not np.allclose(model.transform(X), other.transform(X))


def test_the_first_features_do_not_depend_on_how_many_follow():
    X = weights(400, 300)
    few, more, most = (FuzzyNeighbourEmbedding(k).fit_transform(X) for k in (4, 20, 100))
    np.testing.assert_allclose(more[:, :4], few, atol=1e-5)
    np.testing.assert_allclose(most[:, :4], few, atol=1e-5)


def test_neither_a_document_nor_its_copies_are_its_neighbours():
    X = np.array([[1.0, 1, 0, 0]] * 5 + [[3, 3, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1]])
    model = FuzzyNeighbourEmbedding(2, n_neighbors=1).fit(X)
    own = normalize(X) @ model.components_.T
    np.testing.assert_allclose(model.transform(X[:6]), own[:6] + own[6])
    np.testing.assert_array_equal(model.transform(X[:1]), model.fit_transform(X)[:1])


def test_documents_that_share_nothing_and_empty_ones():
    X = sparse.vstack([sparse.eye_array(300), sparse.csr_array((1, 300))])
    features = FuzzyNeighbourEmbedding(3).fit_transform(X)
    assert np.linalg.matrix_rank(features) == 3
    assert not features[-1].any()


def test_every_dim_of_a_small_corpus_carries_something():
    features = FuzzyNeighbourEmbedding(30).fit_transform(weights(30, 200))
    assert np.linalg.matrix_rank(features - features.mean(axis=0)) == 29  # all that 30 centred documents have
    assert not features[:, -1].any()


@pytest.mark.parametrize(
    ("n", "m", "neighbours"), [(200, 384, 50), (320, 384, 50), (410, 768, 400)], ids=["200", "320", "by Lanczos"]
)
def test_no_feature_is_constant_on_few_dense_rows_but_not_on_new_ones(n, m, neighbours):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n + 100, m)) + rng.normal(size=(8, m))[rng.integers(8, size=n + 100)]
    model = FuzzyNeighbourEmbedding(100, n_neighbors=neighbours).fit(X[:n])
    assert (model.transform(X[n:]).std(axis=0) < 10 * model.transform(X[:n]).std(axis=0)).all()


def test_nothing_held_out_reaches_the_fit(plan):
    rows, train = documents(), np.arange(40)
    found = []
    for name, held_out in (("a.csv", rows[40:]), ("b.csv", [rows[40], *documents(19, seed=9)])):
        cell, data, cache = plan("reducer=fuzzy_neighbours", "dim=5", path=write_csv(name, rows[:40] + held_out))
        found.append(Reducer(cell, data).features(Split(train, {}), cache)[0])
    np.testing.assert_array_equal(found[0][:41], found[1][:41])
    assert not np.allclose(found[0][41:], found[1][41:])


def test_it_has_top_terms_and_its_export_says_what_it_holds(fill, command):
    [record] = fill("reducer=fuzzy_neighbours").records
    assert len(record.top_terms) == 3
    assert "60 training documents" in command("export", "study", "reducer=fuzzy_neighbours", "--format=npz").text
    texts = [text for text, _ in documents()]
    features = import_mlflow().sklearn.load_model("export/model").transform(texts)
    np.testing.assert_array_equal(features, np.load("export/features.npz")["X"])
