import numpy as np
import pytest
from skfuzzy.cluster import cmeans_predict
from sklearn.feature_selection import mutual_info_classif
from sklearn.metrics import silhouette_samples
from sklearn.metrics.pairwise import cosine_similarity

from replication import FuzzyCMeans, LaplacianScoreSelector, fuzzy_silhouette, xie_beni
from replication.reducers.selection import information_gain
from replication.reducers.validity import effective_rank, partition_coefficient

RNG = np.random.default_rng(0)
X = RNG.random((50, 12)) * (RNG.random((50, 12)) < 0.7)
U = RNG.dirichlet(np.ones(4), 50)


def test_fuzzy_silhouette_weighs_scikit_learns_silhouettes():
    ordered = np.sort(U, axis=1)
    expected = np.average(
        silhouette_samples(X, U.argmax(axis=1), metric="cosine"), weights=ordered[:, -1] - ordered[:, -2]
    )
    assert fuzzy_silhouette(X, U) == pytest.approx(expected, abs=1e-12)
    assert np.isnan(fuzzy_silhouette(X, np.tile([0.6, 0.4], (50, 1))))


def test_xie_beni_by_hand():
    documents, u = np.array([[3.0, 4], [0, 2], [0, 0]]), np.array([[0.5, 0.5], [0.2, 0.8], [0.5, 0.5]])
    assert xie_beni(documents, u, np.eye(2)) == pytest.approx((0.25 * 0.4 + 0.25 * 0.2 + 0.04 * 1) / 2)
    assert xie_beni(documents, u, np.ones((2, 2))) == np.inf


def test_rank_and_partition_coefficient_by_hand():
    assert effective_rank(np.vstack([np.eye(3), -np.eye(3)]) + 7) == pytest.approx(3)
    assert effective_rank(np.ones((4, 2))) == 0
    assert partition_coefficient(np.array([[1, 0], [0.5, 0.5]])) == 0.75


def test_information_gain_is_mutual_information():
    y = U.argmax(axis=1)
    np.testing.assert_allclose(
        information_gain(X, y), mutual_info_classif(X > 0, y, discrete_features=True), atol=1e-12
    )


def test_laplacian_score_matches_dense_algebra():
    cosines = cosine_similarity(X) - 2 * np.eye(50)
    graph = np.where(cosines >= np.sort(cosines, axis=1)[:, [-5]], cosines, 0)
    graph = np.maximum(graph, graph.T)
    degrees = np.diag(graph.sum(axis=1))
    centred = X - np.diag(degrees) @ X / degrees.sum()
    expected = np.diag(centred.T @ (degrees - graph) @ centred) / np.diag(centred.T @ degrees @ centred)
    selector = LaplacianScoreSelector(3).fit(X)
    np.testing.assert_allclose(selector.scores_, expected)
    assert set(selector.get_support(indices=True)) == set(np.argsort(expected)[:3])


def test_cmeans_transforms_as_scikit_fuzzy_predicts_and_leaves_numpys_seed_alone():
    np.random.seed(1)
    model = FuzzyCMeans(3, random_state=0).fit(X)
    assert np.random.random() == np.random.RandomState(1).random()
    expected = cmeans_predict(X.T, model.cluster_centers_, 1.5, 1e-9, 5, init=np.full((3, 50), 1 / 3))[0].T
    np.testing.assert_allclose(model.transform(X), expected, atol=1e-12)
