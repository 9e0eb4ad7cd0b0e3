"""Every shipped reducer on real text: 20 features of half the Reuters sample must find "grain" in the other half.

ROC AUC is 0.5 by chance, and average precision 0.074. A reducer that gives zeros for 95% of the held-out documents can
tell at most 54 of their 80 stories on grain from the rest, so its ROC AUC cannot exceed 0.84.
"""

import pytest

from replication import load_results
from tests.helpers import ROOT

# The unreduced matrix has a ROC AUC of 0.998. The others that pass have 0.963 or more.
GOOD_AUC, GOOD_PRECISION = 0.95, 0.6
COLLAPSING = ["fc", "fc15", "fc2"]
WEAK = [*COLLAPSING, "laplacian", "commonest_terms", "random_projection", "random_projection_tuned"]
MIDDLING = "laplacian_tuned"
SLOW = ["lda", "umap", "umap_clustering"]
NOT_FOR_THIS = ["bm25", "truncate"]  # they are for search and for embeddings
SHIPPED = [path.stem for path in sorted(ROOT.glob("conf/reducer/*.yaml"))]
OTHERS = [name for name in SHIPPED if name not in [*WEAK, MIDDLING, *SLOW, *NOT_FOR_THIS]]

MOSTLY_ZERO = """
from replication import ExactSVD

class MostlyZero(ExactSVD):
    def fit_transform(self, X, y=None):
        return self.fit(X).transform(X)

    def transform(self, X):
        return super().transform(X) * ((X != 0).sum(axis=1).reshape(-1, 1) % 20 == 0)
"""


@pytest.fixture
def scores(fill):
    def of(reducer):
        weighting = "count" if reducer == "lda" else "tfidf_sublinear"
        keys = ["dataset=sample", "protocol=train_test", "protocol.test=0.5", "dim=20", "shared_rank=1"]
        outcome = fill(*keys, f"weighting={weighting}", f"reducer={reducer}")
        assert not outcome.failures
        [row] = load_results("study", reducer=reducer).to_dict("records")
        assert (row["n_test"], row["tp"] + row["fn"]) == (1079, 80)
        return row | outcome.records[0].diagnostics() | {"warnings": outcome.records[0].warnings}

    return of


def is_good(found):
    return found["roc_auc"] > GOOD_AUC and found["average_precision"] > GOOD_PRECISION


def is_weak_but_informative(found):
    return 0.6 < found["roc_auc"] < 0.85 and 0.09 < found["average_precision"] < 0.3


@pytest.mark.parametrize("reducer", [*OTHERS, *(pytest.param(name, marks=pytest.mark.slow) for name in SLOW)])
def test_it_keeps_the_topic(reducer, scores):
    assert is_good(scores(reducer))


@pytest.mark.parametrize("reducer", WEAK)
def test_a_weak_reducer_loses_most_of_the_topic_but_not_all(reducer, scores):
    found = scores(reducer)
    assert is_weak_but_informative(found)
    assert ("CollapseWarning" in found["warnings"]) == (reducer in COLLAPSING)
    if reducer in COLLAPSING:
        assert found["effective_rank"] < 2
        assert found["f1"] == 0


@pytest.mark.parametrize("simpler", ["laplacian", "commonest_terms"])
def test_the_tuned_laplacian_score_keeps_more_than_simpler_choices_of_terms(simpler, scores):
    assert scores(MIDDLING)["average_precision"] > scores(simpler)["average_precision"] + 0.1


@pytest.mark.parametrize(("reducer", "first_step"), [("cmeans", "svd"), ("rough_set", "information_gain")])
def test_some_reducers_do_worse_than_their_own_first_step(reducer, first_step, scores):
    assert scores(reducer)["average_precision"] < scores(first_step)["average_precision"] - 0.05


def test_a_reducer_that_gives_zeros_for_most_documents_meets_neither_standard(scores, mine):
    mine("mostly_zero.py", MOSTLY_ZERO)
    mine("reducer/mostly_zero.yaml", "_target_: mostly_zero.MostlyZero\nn_components: ${dim}")
    found = scores("mostly_zero")
    assert not is_good(found)
    assert not is_weak_but_informative(found)
    assert found["roc_auc"] == pytest.approx(0.5, abs=0.08)
