"""Exact search against dense algebra."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from replication.features import exact_search
from replication.features.distances import DISTANCES
from replication.features.exact_search import nearest


def distances(queries, documents, distance):
    return -queries @ documents.T if distance == "inner_product" else cdist(queries, documents, distance)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(exact_search, "_QUERIES_AT_ONCE", 7)
    monkeypatch.setattr(exact_search, "_DOCUMENTS_AT_ONCE", 16)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("count", [1, 20, 500])
def test_it_equals_a_full_sort(count, distance, form):
    queries, documents = np.split(np.random.default_rng(0).normal(size=(120, 6)), [20])
    expected = distances(queries, documents, distance).argsort(axis=1)[:, :count]
    assert np.array_equal(nearest(form(queries), form(documents), count, distance), expected)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("distance", DISTANCES)
def test_of_copies_the_lowest_key_comes_first_in_whichever_block_it_lies(distance, form):
    random = np.random.default_rng(1)
    # With these values no sum is rounded. Otherwise BLAS may round a copy's score differently in another place.
    queries, distinct = np.array([random.permutation(6) + 1.0 for _ in range(10)]), np.diag([1.0, 2, 4, 1, 2, 4])
    queries = np.vstack([queries, -queries])
    copy_of, keys = random.integers(6, size=99), random.permutation(99)
    apart = distances(queries, distinct, distance)[:, copy_of]
    expected = keys[np.lexsort((np.broadcast_to(keys, apart.shape), apart))][:, :30]
    assert np.array_equal(nearest(form(queries), form(distinct[copy_of]), 30, distance, keys), expected)


def test_euclidean_distances_survive_far_from_the_origin():
    queries, documents = np.split((1000 + np.random.default_rng(0).normal(size=(120, 3))).astype(np.float32), [20])
    assert np.array_equal(nearest(queries, documents, 5, "euclidean"), cdist(queries, documents).argsort()[:, :5])


def test_an_empty_document_has_the_cosine_zero():
    assert nearest(np.array([[1.0, 0]]), np.array([[-1.0, 0], [0, 0], [1, 1]]), 3, "cosine").tolist() == [[2, 1, 0]]


@pytest.mark.extra
@pytest.mark.parametrize("distance", ["inner_product", "euclidean"])
def test_it_equals_the_flat_index_of_faiss(distance):
    faiss = pytest.importorskip("faiss")
    queries, documents = np.split(np.random.default_rng(0).normal(size=(5050, 32)).astype(np.float32), [50])
    index = (faiss.IndexFlatL2 if distance == "euclidean" else faiss.IndexFlatIP)(32)
    index.add(documents)
    apart, rows = distances(queries, documents, distance), np.arange(50)[:, None]
    ours, theirs = nearest(queries, documents, 10, distance), index.search(queries, 10)[1]
    assert np.allclose(apart[rows, ours], apart[rows, theirs], rtol=1e-6)  # single precision may swap near ties
