"""Published corpora as Python values, which must be the documents that the benchmark used."""

import pytest

import fuzzylash
from replication.corpora import archives, catalogue
from replication.errors import InputError
from replication.experiment.shipped import BENCHMARK


def loaded(name, **options):
    if not all((archives.corpora_folder() / own.name).exists() for own in catalogue.entries()[name].archives):
        pytest.skip(f"FUZZYLASH_DATA lacks {name}")
    return fuzzylash.load_corpus(name, **options)


@pytest.mark.extra
def test_a_labelled_corpus_has_the_benchmarks_split():
    corpus = loaded("trec")
    stored = fuzzylash.load_results(BENCHMARK, task="classify", dataset="trec").groupby("fold")["n_test"].first()
    assert {fold: corpus.split.count(fold) for fold in stored.index} == stored.to_dict()
    assert len(corpus.texts) == len(corpus.labels) == len(corpus.split)
    whole = loaded("trec", whole=True)
    assert (whole.split.count("train"), whole.split.count("test"), len(set(whole.labels))) == (5452, 500, 6)


@pytest.mark.extra
def test_a_collection_gives_the_benchmarks_score_through_compare():
    corpus = loaded("med")
    assert (len(corpus.texts), len(corpus.queries), corpus.judgements["1"]["13"]) == (1033, 30, 1)
    keys = ["tokens=letters", "weighting=tfidf_sublinear"]
    study = fuzzylash.compare(
        corpus.texts, reducers=["svd"], dims=50, queries=corpus.queries, judgements=corpus.judgements, overrides=keys
    )
    stored = fuzzylash.load_results(BENCHMARK, task="search", dataset="med", tokens="letters", quantiser="none")
    expected, found = (rows.query("reducer == 'svd' and dim == 50")["ndcg_at_10"] for rows in (stored, study.results))
    assert found.tolist() == pytest.approx([expected.item()] * 2, abs=1e-6)  # compare runs two seeds


def test_an_unknown_name_is_refused():
    with pytest.raises(InputError, match="trecc"):
        fuzzylash.load_corpus("trecc")
