"""Clustering against plain scripts."""

import numpy as np
import pytest
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import v_measure_score
from sklearn.preprocessing import FunctionTransformer, normalize

from replication import load_predictions, load_results
from replication.analysis.scoring.classification import HeldOut
from replication.analysis.scoring.metrics import METRICS
from replication.errors import InputError
from replication.tasks.classify import Predictions
from tests.spies import SpyReducer, blobs, numbered, run_on

pytestmark = pytest.mark.usefixtures("folder", "composed_once")


def plain_kmeans(X, y, starts=3):
    seeds = np.random.RandomState(0).randint(2**31 - 1, size=starts)
    found = [KMeans(len(set(y)), n_init=1, random_state=seed).fit_predict(X.astype(np.float32)) for seed in seeds]
    return np.mean([v_measure_score(y, own) for own in found])


def mostly_zero(X):
    """Stored as a sparse matrix, since most of its columns are nearly empty."""
    return np.column_stack([X, 0.01 * np.eye(len(X))])


@pytest.mark.parametrize(("classes", "clusters"), [(4, 7), (3, 1), (1, 3), (1, 1)])
def test_v_measure_equals_that_of_scikit_learn_also_on_resamples(classes, clusters):
    random, rows = np.random.default_rng(0), np.arange(40)
    truth = random.integers(classes, size=40)
    found = (truth + random.integers(3, size=40)) % clusters
    predictions, compute = Predictions(rows, 0 * rows, truth, found), METRICS["v_measure"].compute
    assert compute(HeldOut(predictions, 7)) == pytest.approx(v_measure_score(truth, found), abs=1e-12)
    weights = random.poisson(1, (40, 5)).astype(np.uint8)
    expected = [v_measure_score(truth.repeat(own), found.repeat(own)) for own in weights.T]
    assert compute(HeldOut(predictions, 7, weights=weights)) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("form", [np.asarray, mostly_zero])
def test_kmeans_and_hdbscan_equal_plain_scripts(form):
    X, y = blobs(spread=0.6)
    X = form(X)
    run_on(X, y, "none", "task=cluster", "task.starts=3", "task.algorithm=kmeans,hdbscan")
    results = load_results("study").set_index("task.algorithm")
    assert results["v_measure"]["kmeans"] == pytest.approx(plain_kmeans(normalize(X), y))
    found = HDBSCAN(10, copy=True).fit_predict(normalize(X))
    assert 0 < np.mean(found < 0) < 1
    assert results["v_measure"]["hdbscan"] == pytest.approx(v_measure_score(y, found))
    assert results["unclustered"].to_dict() == pytest.approx({"kmeans": 0, "hdbscan": np.mean(found < 0)})
    assert load_predictions("study", **{"task.algorithm": "hdbscan"})["cluster"].tolist() == (found + 1).tolist()


def test_rows_are_normalised_unless_the_reducer_declares_euclidean_geometry():
    y = np.arange(60) % 2
    X = (1 + 4 * y[:, None]) * (1 + 0.1 * np.random.default_rng(0).normal(size=(60, 3)))  # only their lengths differ
    (euclidean := FunctionTransformer(abs))._geometry_ = "euclidean"
    run_on(X, y, {"declared": euclidean, "usual": FunctionTransformer(abs)}, "task=cluster", "task.starts=3")
    found = load_results("study").set_index("reducer")["v_measure"]
    assert found["declared"] == pytest.approx(1)
    assert found["usual"] == pytest.approx(plain_kmeans(normalize(X), y))
    assert found["usual"] < 0.2


def test_scaling_the_axes_changes_the_score():
    X, y = blobs()
    run_on(X, y, "svd", "task=cluster", "task.starts=3", "reducer.scores=u,us", dims=5)
    U, values, _ = np.linalg.svd(X, full_matrices=False)
    expected = {"u": plain_kmeans(normalize(U[:, :5]), y), "us": plain_kmeans(normalize((U * values)[:, :5]), y)}
    assert load_results("study").set_index("reducer.scores")["v_measure"].to_dict() == pytest.approx(expected)
    assert expected["us"] > expected["u"] + 0.05


def test_no_reducer_gets_labels_and_unlabelled_rows_are_fitted_but_not_scored(monkeypatch):
    monkeypatch.setattr(SpyReducer, "fits", [])
    X, y = blobs()
    for reducer in ("pls", SpyReducer(supervised=True)):
        with pytest.raises(InputError, match="uses labels, and task=cluster gives it none"):
            run_on(X, y, reducer, "task=cluster")
    run_on(numbered(X), [*y[:60], *[None] * 30], SpyReducer(), "task=cluster")
    [(rows, labels)] = SpyReducer.fits
    assert (rows.tolist(), labels) == (list(range(90)), None)
    assert set(load_predictions("study")["row"]) == set(range(60))
