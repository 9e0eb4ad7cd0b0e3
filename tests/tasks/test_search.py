"""The search task against trec_eval and bm25s."""

import bm25s
import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from sklearn.feature_extraction.text import CountVectorizer

from replication import load_predictions, load_results
from replication.analysis.scoring.metrics import METRICS
from replication.analysis.scoring.samples import Sample
from replication.experiment import embeddings
from replication.features import sentences
from replication.reducers.bm25 import BM25
from replication.tasks import search
from tests.helpers import documents
from tests.spies import SpyReducer, numbered, run_on

pytestmark = pytest.mark.usefixtures("folder", "composed_once")
TREC_NAMES = {"ndcg_at_10": "ndcg_cut_10", "recall_at_100": "recall_100", "map": "map"}


@pytest.mark.parametrize("depth", [120, 1000])
def test_the_metrics_equal_those_of_trec_eval(depth, monkeypatch):
    monkeypatch.setattr(search, "_QUERIES_AT_ONCE", 16)
    random = np.random.default_rng(depth)
    # Small whole numbers tie often, and exactly. As texts, these ids sort otherwise than as numbers.
    texts = pd.DataFrame(random.integers(-2, 3, (300, 4)), [f"d{n}" for n in random.permutation(300)])
    queries = pd.DataFrame(random.integers(1, 4, (30, 4)), [f"q{n}" for n in range(30)])
    queries = pd.concat([queries, texts[texts.any(axis=1)][:10]])
    names = [*texts.index, *(f"absent{n}" for n in range(30))]
    judgements = {
        query: {str(name): int(random.integers(-1, 4)) for name in random.choice(names, random.integers(1, 60))}
        for query in queries.index
    }
    judgements |= {"q0": {"d0": 0}, "q1": {"absent0": 2}, queries.index[-1]: {queries.index[-1]: 1, "d1": 1}}
    keys = ("task=search", "task.distance=inner_product", f"task.depth={depth}")
    run_on(texts, None, "none", *keys, queries=queries, judgements=judgements)

    scores = {query: own.drop(query, errors="ignore") for query, own in (queries @ texts.T).astype(float).iterrows()}
    runs = {query: sorted(own.items(), key=lambda pair: pair[::-1])[::-1][:depth] for query, own in scores.items()}
    evaluator = pytrec_eval.RelevanceEvaluator(judgements, set(TREC_NAMES.values()))
    expected = pd.DataFrame(evaluator.evaluate({query: dict(own) for query, own in runs.items()})).T
    found = load_predictions("study").set_index("id")
    assert found["ranked"].to_dict() == {query: [name for name, _ in own[:100]] for query, own in runs.items()}
    for ours, theirs in TREC_NAMES.items():
        assert found[ours].to_dict() == pytest.approx(expected[theirs].to_dict(), abs=1e-12)
        assert load_results("study")[ours].item() == pytest.approx(expected[theirs].mean())


def test_copies_of_a_dense_vector_come_in_the_order_of_their_ids():
    random = np.random.default_rng(0)
    texts = pd.DataFrame(np.tile(random.standard_normal((33, 37)), (3, 1)), [f"d{n:02}" for n in range(99)])
    queries = random.standard_normal((7, 37))
    run_on(texts, None, "none", "task=search", queries=queries, judgements={query: ["d00"] for query in range(7)})
    for ranked in load_predictions("study")["ranked"]:
        assert (np.diff(np.reshape([int(name[1:]) for name in ranked], (33, 3))) == -33).all()


def test_interpolated_precision_by_hand():
    # The first query's precisions are 1/2, 2/3 and 3/10, at the recalls 0.25, 0.5 and 0.75. The last has none.
    ranks, grades = np.array([[10, 2, 0, 3], [4, 0, 0, 0], [0] * 4]), np.array([[1, 2, 1, 1], [1, 0, 0, 0], [0] * 4])
    found = METRICS["interpolated_precision"].compute(Sample({"ranks": ranks, "grades": grades}))
    assert found == pytest.approx(((5 * 2 / 3 + 2 * 3 / 10) / 9 + 1 / 4 + 0) / 3)


def test_bm25_equals_bm25s_alone_and_in_a_sweep():
    texts = [" ".join(text.split()[: 3 + n % 9]) for n, (text, _) in enumerate(documents(40))]
    queries = ["waa wab wab", "wcd unheard whf", "wee"]
    (oracle := bm25s.BM25(k1=1.2, b=0.6, method="lucene")).index([text.split() for text in texts], show_progress=False)
    expected = np.array([oracle.get_scores(query.split()) for query in queries])
    counter, ours = CountVectorizer().fit(texts), BM25(1.2, 0.6)
    weights = ours.fit_transform(counter.transform(texts))
    assert np.allclose((ours.transform(counter.transform(queries)) @ weights.T).toarray(), expected, atol=1e-6)

    keys = ("task=search", "reducer.k1=1.2", "reducer.b=0.6", "weighting=tfidf")
    run_on(texts, None, "bm25", *keys, queries=[*queries, "unheard"], judgements=[(n, 0) for n in range(4)])
    *ranked, without_known_term = load_predictions("study")["ranked"]
    assert np.allclose(np.take_along_axis(expected, np.array(ranked), axis=1), -np.sort(-expected), atol=1e-6)
    assert without_known_term == []


def test_the_reducer_is_fitted_on_the_documents_alone(monkeypatch):
    monkeypatch.setattr(SpyReducer, "fits", [])
    X = numbered(np.random.default_rng(0).normal(size=(25, 3)))
    run_on(X[:20], np.arange(20) % 2, SpyReducer(), "task=search", queries=X[20:], judgements={0: [1], 3: [2]})
    [(rows, labels)] = SpyReducer.fits
    assert (rows.tolist(), labels) == (list(range(20)), None)


def test_queries_get_their_own_prefix_and_their_own_place_in_the_cache(folder, monkeypatch):
    class Model:
        def encode(self, texts, **_):
            encoded.extend(texts)
            return np.array([[1 + text.count(letter) for letter in "abc"] for text in texts], np.float32)

    encoded = []
    monkeypatch.setattr(sentences, "is_installed", lambda: True)
    monkeypatch.setattr(sentences, "hub_commit", lambda model, revision: (model, embeddings.BENCHMARK_COMMIT))
    monkeypatch.setattr(sentences, "_from_hub", lambda *_: Model())
    monkeypatch.setattr(embeddings.platformdirs, "user_cache_path", lambda name: folder / "user")

    def best(query_prefix):
        keys = ("task=search", "tokens=minilm", "++tokens.prefix=x", f"tokens.query_prefix={query_prefix}")
        [record] = run_on(["aaa", "bbb", "ccc"], None, "none", *keys, queries={"q": "aaa"}, judgements={"q": 0})
        return load_predictions("study", cell=record.cell.id)["ranked"][0][0]

    assert [best("null"), best("bbbbbbbbb"), best("ccccccccc")] == [0, 1, 2]
    assert sorted(encoded) == ["bbbbbbbbbaaa", "cccccccccaaa", "xaaa", "xaaa", "xbbb", "xccc"]
