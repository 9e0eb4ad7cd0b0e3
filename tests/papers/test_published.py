"""Replicating another paper in one file."""

from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import ndcg_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from replication import load_predictions, load_results, load_tables
from replication.commands.composing import compose_sweep
from replication.corpora import catalogue
from replication.corpora.archives import corpora_folder
from replication.corpora.corpus import Corpus, Labels
from replication.errors import InputError
from replication.experiment.protocols import Holdout
from replication.experiment.running.runner import run
from replication.experiment.shipped import CONF
from replication.experiment.store.study import Study
from tests.helpers import ROOT, composed, documents, findings, numbers, page

FILE = """# @package _global_
defaults:
  - override /protocol: train_test
  - override /reducer: null
  - override /classifier: null
reducer: {_target_: sklearn.feature_extraction.text.CountVectorizer, _input_: text}
classifier: {_target_: sklearn.naive_bayes.MultinomialNB}
published: {source: A paper, score: 0.5}
"""


def test_a_file_gives_the_plain_scripts_score_beside_the_published_one(folder, mine):
    def rerun(*overrides):
        keys = ["experiment=theirs", "dataset=custom", "dataset.path=corpus.csv", "protocol=train_test", *overrides]
        return run(compose_sweep([*keys, f"hydra.searchpath=['file://{folder}/mine']"]).cells, Study(folder / "study"))

    mine("experiment/theirs.yaml", FILE)
    rerun()
    (texts, labels), test = np.array(documents()).T, load_predictions("study")["row"]
    train = np.setdiff1d(range(60), test)
    counter = CountVectorizer().fit(texts[train])
    expected = (
        MultinomialNB()
        .fit(counter.transform(texts[train]), labels[train])
        .score(counter.transform(texts[test]), labels[test])
    )
    row = load_tables("study")["published"].iloc[0]
    assert (row["published"], row["ours"], row["outcome"]) == ("50.00%", f"{expected:.2%}", "beyond 0.5")
    assert rerun(f"published.score={expected + 0.004}").reused == 1
    assert load_tables("study")["published"]["outcome"].tolist() == ["within 0.5"]
    assert list(map(numbers, findings())) == [[1, 1]]
    with pytest.raises(InputError, match="must be a number"):
        rerun("published.score=high")


# The scores in the sources, in the order of each file's cells.
SCORES = {
    "deerwester1990": [("med", 0.45), ("med", 0.51), ("med", 0.25), ("cisi", 0.11), ("cisi", 0.11)],
    "mteb_search": [("scifact", 0.64508), ("nfcorpus", 0.31594), ("arguana", 0.50167)],
    "mteb": [("banking77", 0.8004)] * 10,
    "wang2012_nb": [("mr", 0.779), ("subj", 0.926), ("imdb", 0.8355)],
    "wang2012_svm": [("mr", 0.762), ("subj", 0.908), ("imdb", 0.8695)],
    "xu2015": [("stackoverflow", 0.837), ("stackoverflow", 0.8455)],
    "yao2019": [("mr", 0.7459), ("r8", 0.9374), ("newsgroups", 0.8319)],
}


def shipped_cells(name):
    return composed((f"experiment=published/{name}",)).cells


def test_a_remark_on_all_of_a_sources_scores_is_made_once(tiny_collection, folder):
    terms, _, lsi, *_ = shipped_cells("deerwester1990")
    run([terms, lsi], Study(folder / "study"))
    assert len(load_tables("study")["published"]) == 2
    assert page().count("SMART") == 1


def test_each_shipped_file_states_its_sources_scores():
    names = [path.stem for path in CONF.glob("experiment/published/*.yaml")]
    stated = {name: [(cell.dataset.name, cell.published["score"]) for cell in shipped_cells(name)] for name in names}
    assert stated == SCORES


def plain_script(name, score, texts, y, train, test):
    """The source's method in scikit-learn alone. Returns its fitted classifier, and the features of the test texts."""
    if name == "yao2019":  # their tf-idf sees the test texts too
        X = TfidfVectorizer(**({} if score == 0.7459 else {"stop_words": "english", "min_df": 5})).fit_transform(texts)
        return OneVsRestClassifier(LogisticRegression(solver="liblinear")).fit(X[train], y[train]), X[test]
    if name == "xu2015":
        words = TfidfVectorizer(analyzer=str.split, sublinear_tf=True, smooth_idf=False).fit(texts[train])
        words.idf_ = words.idf_ - 1 if score == 0.8455 else np.ones_like(words.idf_)  # the idf is ln(n / df)
        model = LinearSVC(fit_intercept=False)
    else:
        words = CountVectorizer(analyzer=lambda text: set(text.lower().split())).fit(texts[train])
        model = MultinomialNB() if name == "wang2012_nb" else LinearSVC(C=0.1)
    return model.fit(words.transform(texts[train]), y[train]), words.transform(texts[test])


def assert_equals_the_plain_script(name, cell, folder):
    """Returns the cell's accuracy."""
    assert not run([cell], Study(folder)).failures
    corpus, ours = catalogue.load(cell.dataset.name), load_predictions(folder)
    texts, y = np.array(corpus.documents, object), np.array(corpus.classes)[corpus.y]
    accuracies = []
    for _, fold in ours.groupby("fold"):
        test = fold["row"].to_numpy()
        model, X = plain_script(name, cell.published["score"], texts, y, np.setdiff1d(range(len(y)), test), test)
        assert fold["predicted"].tolist() == model.predict(X).tolist()
        scores = model.predict_proba(X) if hasattr(model, "predict_proba") else model.decision_function(X)
        scores = scores.reshape(len(test), -1)[:, -1]
        np.testing.assert_allclose(fold[f"score_{model.classes_[-1]}"], scores, atol=1e-3)  # liblinear stops at 1e-4
        accuracies.append(model.score(X, y[test]))
    assert load_results(folder)["accuracy"].mean() == pytest.approx(np.mean(accuracies))
    return np.mean(accuracies)


@pytest.fixture
def small_corpora(monkeypatch):
    """In place of each corpus, texts on which case, punctuation, stop words, repeats and rare words all matter."""
    rng = np.random.default_rng(0)
    noise = ["the", "not", "of", "a", "Waa", "WAB", "wac!", "wba,", *(f"rare{n}" for n in range(30))]
    texts = [" ".join([text, *rng.choice(noise, 3), rng.choice(noise[:8])]) for text, _ in documents(120, "abc")]
    corpus = Corpus(texts, np.arange(120) % 3, list("abc"), official_test=np.arange(120) >= 90)
    for loader in ("catalogue.load", "imdb.load_imdb"):
        monkeypatch.setattr(f"replication.corpora.{loader}", lambda *arguments, **options: corpus)


@pytest.mark.parametrize("name", sorted(SCORES.keys() - {"deerwester1990", "mteb", "mteb_search"}))
def test_each_shipped_file_predicts_as_a_plain_script_does(name, small_corpora, folder):
    for number, cell in enumerate(shipped_cells(name)):
        assert_equals_the_plain_script(name, cell, folder / str(number))


def skip_without(corpus):
    if not all((corpora_folder() / file.name).exists() for file in catalogue.entries()[corpus].archives):
        pytest.skip(f"FUZZYLASH_DATA lacks {corpus}")


@pytest.mark.extra
@pytest.mark.parametrize(
    ("name", "number", "expected"), [("wang2012_nb", 0, 0.7795), ("xu2015", 1, 0.8458), ("yao2019", 1, 0.9429)]
)
def test_on_the_real_corpus_it_scores_as_the_plain_script_and_our_report(name, number, expected, folder):
    cell = shipped_cells(name)[number]
    skip_without(cell.dataset.name)
    assert assert_equals_the_plain_script(name, cell, folder / "study") == pytest.approx(expected, abs=1e-4)


@pytest.mark.extra
@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="the extra 'embeddings' is not installed")
def test_the_file_for_mteb_predicts_as_a_plain_script_does(small_corpora, folder):
    from sentence_transformers import SentenceTransformer

    assert not run(shipped_cells("mteb")[:1], Study(folder / "study")).failures
    corpus = catalogue.load("banking77")
    [split] = Holdout(0, 0.2, per_class=8).splits(corpus.labels, 0)
    X = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(corpus.documents)
    expected = LogisticRegression().fit(X[split.train], corpus.y[split.train]).predict_proba(X[90:])
    np.testing.assert_allclose(load_predictions("study").filter(like="score_"), expected, atol=1e-4)


@pytest.fixture
def tiny_collection(monkeypatch):
    corpus = catalogue.load_tiny_collection()
    monkeypatch.setattr(catalogue, "load", lambda *arguments, **options: corpus)
    return corpus


def grades_of(corpus):
    """(queries, documents)"""
    n, (query, document, grade) = len(corpus.labels.documents), corpus.judgements.T
    grades = np.zeros((len(corpus.y) - n, n))
    grades[query - n, document] = grade
    return grades


def plain_lsi(corpus, dim):
    """Deerwester's mean precision at nine levels of recall, with raw counts of the terms in two or more documents."""
    texts, queries = np.split(np.array(corpus.documents, object), [len(corpus.labels.documents)])
    counter = CountVectorizer(token_pattern="[a-z]{2,}", stop_words="english", min_df=2, dtype=float).fit(texts)
    X, Q, precisions = counter.transform(texts), counter.transform(queries), []
    if dim:
        svd = TruncatedSVD(dim, algorithm="arpack", random_state=0).fit(X)
        X, Q = svd.transform(X), svd.transform(Q)
    for cosines, grades in zip(cosine_similarity(Q, X), grades_of(corpus), strict=True):
        found = np.cumsum(grades[np.lexsort((corpus.tie_order, -cosines.round(9)))] > 0)
        precision = found / np.arange(1, len(found) + 1) * cosines.any()  # a query without a known term finds nothing
        precisions += [precision[10 * found >= level * found[-1]].max() for level in range(1, 10)]
    return np.mean(precisions)


def score_of(cell, folder):
    assert not run([cell], Study(folder / "study")).failures
    return load_results("study")[cell.published["metric"]].item()


@pytest.mark.parametrize(("number", "dim"), [(0, None), (2, 10)])
def test_the_file_for_lsi_scores_as_a_plain_script_does(number, dim, tiny_collection, folder):
    assert score_of(shipped_cells("deerwester1990")[number], folder) == pytest.approx(plain_lsi(tiny_collection, dim))


@pytest.mark.extra
@pytest.mark.parametrize(("number", "dim", "options"), [(1, 100, {}), (3, None, {"first_queries": 35})])
def test_on_the_real_collection_lsi_scores_as_the_plain_script_and_our_report(number, dim, options, folder):
    cell = shipped_cells("deerwester1990")[number]
    skip_without(cell.dataset.name)
    ours = score_of(cell, folder)
    # In single precision, a few documents with equal cosines change places.
    assert ours == pytest.approx(plain_lsi(catalogue.load(cell.dataset.name, **options), dim), abs=1e-4)
    reported = load_results(ROOT / "reports/published", dataset=cell.dataset.name, dim=dim or 0)
    assert ours == pytest.approx(reported["interpolated_precision"].item(), abs=1e-4)


@pytest.mark.extra
@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="the extra 'embeddings' is not installed")
def test_the_file_for_mtebs_search_scores_as_a_plain_script_does(tiny_collection, folder):
    from sentence_transformers import SentenceTransformer

    X = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(tiny_collection.documents)
    labels = tiny_collection.labels
    expected = ndcg_score(grades_of(tiny_collection), cosine_similarity(X[labels.queries], X[labels.documents]), k=10)
    assert score_of(shipped_cells("mteb_search")[0], folder) == pytest.approx(expected)


def test_a_few_documents_of_each_class_are_drawn_anew_for_each_seed_from_the_training_side():
    labels = Labels(np.arange(90) % 3, list("abc"), official_test=np.arange(90) >= 60)
    [first], [second] = (Holdout(0, 0.2, per_class=4).splits(labels, seed) for seed in (0, 1))
    assert np.bincount(labels.y[first.train]).tolist() == [4, 4, 4]
    assert first.train.max() < 60
    assert first.train.tolist() != second.train.tolist()
    assert {name: rows.tolist() for name, rows in first.held_out.items()} == {"test": list(range(60, 90))}
