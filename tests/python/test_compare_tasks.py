"""fuzzylash.compare with the tasks other than classification."""

import pandas as pd
import pytest

from fuzzylash import compare
from replication.errors import InputError
from tests.helpers import documents
from tests.spies import blobs

pytestmark = pytest.mark.usefixtures("folder", "composed_once")
TEXTS = [text for text, _ in documents(30)]
QUERIES = [" ".join(text.split()[:3]) for text in TEXTS[:6]]
PAIRS = [(query, document) for query in range(6) for document in (query, query + 7)]


def test_every_form_of_queries_and_judgements_gives_the_same_scores():
    named = pd.Series(TEXTS).rename("d{:02}".format), pd.Series(QUERIES).rename("q{}".format)
    rows = [(f"q{query}", f"d{document:02}", 1) for query, document in PAIRS]
    beir = {name: {"title": "", "text": text} for name, text in named[0].items()}
    forms = [
        (TEXTS, QUERIES, PAIRS),
        (TEXTS, QUERIES, {query: [query, query + 7] for query in range(6)}),
        (*named, pd.DataFrame(rows)),
        (beir, named[1].to_dict(), {query: {d: 1 for q, d, _ in rows if q == query} for query, _, _ in rows}),
    ]
    keys = {"reducers": "svd", "dims": 8, "seeds": 0, "overrides": "references=false"}
    found = [compare(texts, queries=queries, judgements=judged, **keys) for texts, queries, judged in forms]
    assert len({one.results["map"].item() for one in found}) == 1
    by_position, by_id = found[0].predictions()["ranked"][0], found[-1].predictions()["ranked"][0]
    assert [f"d{number:02}" for number in by_position] == by_id
    with pytest.raises(InputError, match="both queries= and judgements="):
        compare(TEXTS, queries=QUERIES, **keys)


def test_a_comparison_of_two_tasks_ranks_compares_and_plots_each():
    keys = {"reducers": "pca", "quantisers": ["int8", "int4"], "bytes": [2, 4], "seeds": 0, "distance": "cosine"}
    found = compare(*blobs(width=12), task=["cluster", "neighbours"], **keys)
    for metric in ("v_measure", "neighbour_recall"):
        scores = found.results.dropna(subset=metric).set_index(["quantiser", "dim"])[metric].sort_index()
        ranking = found.ranking(metric)
        assert ranking.set_index(["quantiser", "dim"])[metric].to_dict() == scores.to_dict()
        assert ranking[metric].is_monotonic_decreasing
        differences = found.against_baseline(metric)["difference"]
        assert sorted(differences) == pytest.approx(sorted(scores.drop("none") - scores["none", 0]))
        [axes] = found.plot(metric).axes
        curves = {
            tuple(line.get_ydata()) for line in axes.lines if list(line.get_xdata()) == pytest.approx([2, 4], rel=0.02)
        }
        assert (axes.get_xscale(), curves) == ("log", {tuple(scores["int8"]), tuple(scores["int4"])})
    assert len(found.ranking()) == 10
    assert "V-measure" in repr(found) and "neighbour recall" in found._repr_html_()
    best = found.ranking("neighbour_recall").iloc[1]
    own = found.predictions(task="neighbours", **best[["reducer", "dim", "quantiser"]])
    assert own["neighbour_recall"].mean() == pytest.approx(best["neighbour_recall"])


def test_a_budget_brings_the_usual_quantisers_also_to_chosen_reducers(capsys):
    X, keys = blobs(width=12)[0], {"bytes": [4], "distance": "cosine"}
    usual, chosen = (compare(X, **keys, **more).results.query("reducer == 'svd'") for more in ({}, {"reducers": "svd"}))
    assert set(chosen["quantiser"]) >= set(usual["quantiser"]) > {"int8"}
    assert set(compare(X, **keys, reducers="svd", quantisers="none").results["quantiser"]) == {"none"}
    assert "fuzzylash " not in "".join(capsys.readouterr())


def test_advice_on_a_key_has_the_form_of_a_python_call():
    with pytest.raises(InputError) as refusal:
        compare(blobs(width=12)[0], bytes=[4])
    assert "task.distance=" not in str(refusal.value)
    assert "distance=" in str(refusal.value)


def test_export_refuses_a_study_whose_corpus_was_in_memory(command):
    compare(blobs(width=12)[0], bytes=[4], reducers="svd", quantisers="int8", distance="cosine", output="study")
    assert "was given in Python" in command("export", "study").text
