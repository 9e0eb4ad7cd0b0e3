"""The share of nearest neighbours that is kept."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import FunctionTransformer

from replication import load_predictions, load_results
from replication.errors import InputError
from replication.tasks.neighbour_recall import count_kept
from tests.helpers import documents
from tests.spies import blobs, run_on

pytestmark = pytest.mark.usefixtures("folder", "composed_once")
TASK = "task=neighbours"


@pytest.mark.parametrize("distance", ["cosine", "euclidean"])
def test_it_equals_a_plain_script(distance):
    X = blobs(400, 20)[0]
    run_on(X, None, "pca", TASK, f"task.distance={distance}", dims=3)
    found = load_predictions("study")
    queries, stored = X[found["row"]], np.delete(X, found["row"], axis=0)
    true, reduce = cdist(queries, stored, distance).argsort()[:, :10], PCA(3).fit(stored).transform
    ranked = cdist(reduce(queries), reduce(stored), distance).argsort()
    assert len(queries) == 80
    for name, depth in (("neighbour_recall", 10), ("rescored_recall", 100)):
        expected = [len(set(own) & set(other[:depth])) / 10 for own, other in zip(true, ranked, strict=True)]
        assert found[name].tolist() == expected
        assert load_results("study")[name].item() == pytest.approx(np.mean(expected))


@pytest.mark.parametrize("kind", ["texts", "vectors"])
def test_copies_and_ties_do_not_lower_the_score_of_the_full_vectors(kind):
    texts = [" ".join(text.split()[:2]) for text, _ in documents(40)] * 5 + ["the"] * 9
    data = texts if kind == "texts" else np.random.default_rng(0).integers(-1, 3, (300, 4)) / 7
    backwards = FunctionTransformer(lambda X: X[:, ::-1], accept_sparse=True)  # so that ties are rounded otherwise
    run_on(data, None, {"none": "none", "backwards": backwards}, TASK, "task.distance=cosine,euclidean,inner_product")
    assert load_results("study")[["neighbour_recall", "rescored_recall"]].to_numpy().tolist() == [[1, 1]] * 6


def test_a_tie_can_take_the_place_of_the_last_neighbour_but_not_of_a_nearer_one():
    assert count_kept(np.array([5.0, 4, 2, 2]), np.array([2.0, 2, 2, 1, 5]), "inner_product") == (2, 3, 4)


def test_a_reducer_that_keeps_nothing_scores_by_chance():
    constant = FunctionTransformer(lambda X: np.ones((X.shape[0], 2)), accept_sparse=True)
    run_on(blobs(500)[0], None, constant, TASK)
    assert load_results("study")["neighbour_recall"].item() == pytest.approx(10 / 400, abs=0.02)


def test_documents_that_share_no_term_are_no_neighbours():
    X = np.vstack([np.repeat(np.eye(150, 200), 2, axis=0), np.eye(50, 200, 150)])  # 150 pairs, and 50 loners
    constant = FunctionTransformer(lambda X: np.ones((X.shape[0], 2)), accept_sparse=True)
    run_on(X, None, {"none": "none", "constant": constant}, TASK, matrix="terms")
    found, queries = load_results("study").set_index("reducer"), load_predictions("study", reducer="none")["row"]
    assert found["neighbour_recall"].to_dict() == pytest.approx({"none": 1, "constant": 10 / 280}, abs=0.05)
    assert queries.max() < 300 and (queries // 2).is_unique


def test_too_few_documents_are_refused():
    with pytest.raises(InputError, match="needs 20 documents, and got 19"):
        run_on(blobs(19)[0], None, "none", TASK)
