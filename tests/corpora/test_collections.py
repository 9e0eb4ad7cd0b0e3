"""Collections for search: the published ones, and those that users bring. Nothing is downloaded."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from replication.corpora import archives, catalogue
from replication.corpora.custom import every_row, load_custom
from replication.corpora.memory import corpus_from
from replication.errors import InputError
from tests.helpers import ROOT

TINY = ROOT / "replication/corpora/data/tiny_search"
DOCUMENTS = {
    f"d{row}": f"a document about the {word}"
    for row, word in enumerate(["rose", "tulip", "lawn", "bus", "tram", "ship"])
}
QUERIES = {"q1": "which flowers are there", "q2": "how can I travel", "q3": "nobody has judged this"}
JUDGED = [("q1", "d0", 2), ("q1", "d1", 1), ("q2", "d2", 0), ("q2", "d4", 1)]
X = np.random.RandomState(0).randint(1, 999, (9, 12)) / 8 + 1 / 16
# From their descriptions: the numbers of documents, judged queries and relevant pairs; the grades; one relevant pair.
PUBLISHED = {
    "scifact": (5183, 300, 339, {1}, ("1", "31715818")),
    "nfcorpus": (3633, 323, 12334, {1, 2}, ("PLAIN-2", "MED-2427")),
    "arguana": (8674, 1406, 1406, {1}, ("test-environment-aeghhgwpe-pro02a", "test-environment-aeghhgwpe-pro02b")),
    "cranfield": (1400, 225, 1612, {0, 1}, ("1", "184")),
    "med": (1033, 30, 696, {1}, ("1", "13")),
    "cisi": (1460, 76, 3114, {1}, ("1", "28")),
    "cacm": (3204, 52, 796, {1}, ("1", "1410")),
    "npl": (11429, 93, 2083, {1}, ("1", "1239")),
}


def by_id(corpus):
    ids = corpus.originals.ids
    return [(ids[query], ids[row] if row >= 0 else None, grade) for query, row, grade in corpus.judgements.tolist()]


@pytest.mark.extra
@pytest.mark.parametrize("name", PUBLISHED)
def test_each_published_collection_has_its_counts_and_avoids_its_traps(name):
    if not all((archives.corpora_folder() / own.name).exists() for own in catalogue.entries()[name].archives):
        pytest.skip(f"FUZZYLASH_DATA lacks {name}")
    corpus, (*counts, grades, pair) = catalogue.load(name), PUBLISHED[name]
    n, judged, ids = len(corpus.labels.documents), by_id(corpus), corpus.originals.ids
    documents, queries = (
        dict(zip(ids[rows], corpus.documents[rows], strict=True)) for rows in (slice(n), slice(n, None))
    )
    assert [len(documents), len(queries), sum(grade > 0 for *_, grade in judged)] == counts
    assert {grade for *_, grade in judged} == grades and pair in {one[:2] for one in judged if one[2] > 0}
    assert sum(document is None for _, document, _ in judged) == (5 if name == "arguana" else 0)
    assert np.count_nonzero(corpus.own_document >= 0) == (1298 if name == "arguana" else 0)
    assert list(documents.values()).count("") == (2 if name == "cranfield" else 0) and all(queries.values())
    assert not any("\r" in text or "<DOC" in text for text in corpus.documents)
    if name == "cranfield":  # its third query has the id 004, and its text repeats its title
        assert queries["3"].startswith("what problems of heat conduction in composite slabs")
        assert documents["1"].count("experimental investigation of the aerodynamics") == 1
    if name == "scifact":
        assert "diffusion tensor magnetic resonance imaging. Alterations of" in documents["4983"]
    if name == "cacm":
        assert documents["1"] == "Preliminary Report-International Algebraic Language"


@pytest.mark.extra
def test_the_addresses_are_those_that_the_files_came_from():
    if not (listed := archives.corpora_folder() / "sources.csv").exists():
        pytest.skip("FUZZYLASH_DATA has no list of sources")
    sources = {row["file"]: row for row in csv.DictReader(listed.read_text().splitlines())}
    for archive in (archive for name in PUBLISHED for archive in catalogue.entries()[name].archives):
        assert archive.sources[sources[archive.name]["address"]] == sources[archive.name]["sha256"]


@pytest.mark.parametrize("name", ["nfcorpus", "arguana", "cranfield", "med", "cisi"])
def test_the_makers_address_is_tried_first(name, folder, monkeypatch):
    def refuse(url, sha256, path):
        hosts.append(url.split("/")[2])
        raise OSError("offline")

    hosts = []
    monkeypatch.setenv("FUZZYLASH_DATA", str(folder / "data"))
    monkeypatch.setattr(archives, "_download", refuse)
    with pytest.raises(InputError, match="could not be downloaded"):
        catalogue.load(name)
    makers = "public.ukp.informatik.tu-darmstadt.de" if name in ("nfcorpus", "arguana") else "ir.dcs.gla.ac.uk"
    assert hosts == [makers, "raw.githubusercontent.com"]


def write(name, rows, separator="\t"):
    Path(name).write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    return name


@pytest.fixture
def load(folder):
    """MS MARCO's layout, in which any file can be replaced."""
    usual = {
        "path": write("collection.tsv", DOCUMENTS.items()),
        "queries": write("queries.tsv", QUERIES.items()),
        "judgements": write("qrels.tsv", [(query, 0, *rest) for query, *rest in JUDGED]),
    }
    return lambda **keys: load_custom(**usual | keys)


def test_a_beir_folder_is_read_as_the_catalogue_reads_it(command):
    assert load_custom(str(TINY)).digest == catalogue.load_tiny_collection().digest
    first = json.loads((TINY / "corpus.jsonl").read_text().splitlines()[0])
    rows = every_row(str(TINY))
    assert (len(rows.content), rows.content[0]) == (30, f"{first['title']} {first['text']}")
    for key in (f"dataset.path={TINY}", "dataset=tiny_search"):
        result = command("inspect", key)
        assert result.status == 0 and "30 documents without labels" in result.text and "12 queries" in result.text


def test_separate_files_give_what_python_objects_give(load):
    corpus = load()
    assert corpus.documents == [*DOCUMENTS.values(), QUERIES["q1"], QUERIES["q2"]] and by_id(corpus) == JUDGED
    assert any("1 query without a judgement" in note for note in corpus.notes)
    assert corpus.digest == corpus_from(DOCUMENTS, None, queries=QUERIES, judgements=JUDGED).digest
    pd.DataFrame(DOCUMENTS.items(), columns=["doc_id", "body"]).to_parquet("d.parquet")
    pd.DataFrame(QUERIES.items(), columns=["qid", "query"]).to_csv("q.csv", index=False)
    assert load(path="d.parquet", queries="q.csv").digest == corpus.digest


def test_queries_come_in_several_forms(load):
    expected = load().digest
    Path("q.json").write_text(json.dumps(QUERIES))
    Path("d.json").write_text(json.dumps({name: {"title": "", "text": text} for name, text in DOCUMENTS.items()}))
    assert load(path="d.json", queries="q.json").digest == expected
    described = [(name, f"a longer account of {text}", text) for name, text in QUERIES.items()]
    assert load(queries=write("q.tsv", [("qid", "narrative", "query"), *described])).digest == expected
    assert load(queries=write("q.tsv", [pair[::-1] for pair in QUERIES.items()])).digest == expected
    corpus = load(queries=write("q.tsv", [("q1", "flowers"), ("q2", ""), ("q3", "ships")]))
    assert corpus.documents[6:] == ["flowers", ""] and any("empty query on these lines: 2" in n for n in corpus.notes)


def judgements_as(form):
    table = pd.DataFrame(JUDGED, columns=["query-id", "corpus-id", "score"])
    if form == "jsonl":
        table.to_json("j.jsonl", orient="records", lines=True)
        return "j.jsonl"
    if form == "nested":
        Path("j.json").write_text(json.dumps({"q1": {"d0": 2, "d1": 1}, "q2": {"d2": 0, "d4": 1}}))
        return "j.json"
    if form == "titled":
        return write("j.csv", [["Our judgements"], table.columns, *((*row[:2], f"{row[2]:e}") for row in JUDGED)], ";")
    if form == "trec":
        return write("qrels", [(query, "Q0", *rest) for query, *rest in JUDGED], "  ")
    if form == "reordered":
        return write("j.csv", [("rel", "docno", "topic"), *(row[::-1] for row in JUDGED)], ",")
    return write("j.tsv", [*([table.columns] if form == "beir" else []), *JUDGED])


@pytest.mark.parametrize("form", ["beir", "headerless", "trec", "reordered", "jsonl", "nested", "titled"])
def test_judgements_come_in_several_forms(form, load):
    assert by_id(load(judgements=judgements_as(form))) == JUDGED


def test_vectors_may_be_the_documents_and_queries(load):
    expected = X[:8]
    np.save("d.npy", X[:6]), np.save("q.npy", X[6:]), write("ids.txt", zip(DOCUMENTS))
    numbered = write("numbered.tsv", [(int(query[1]) - 1, document[1], grade) for query, document, grade in JUDGED])
    corpus = load(path="d.npy", queries="q.npy", judgements=numbered, first_id=0, query_first_id=0)
    assert np.array_equal(corpus.documents, expected) and np.array_equal(corpus.judgements, load().judgements)
    for name, texts, vectors in (("d", DOCUMENTS, X[:6]), ("q", QUERIES, X[6:])):
        pd.DataFrame({"id": list(texts), "text": list(texts.values()), "v": list(vectors)}).to_parquet(f"{name}.pq")
    for keys in ({"path": "d.pq", "vectors": "v"}, {"path": "d.npy", "ids": "ids.txt"}):
        corpus = load(queries="q.pq", **keys)
        assert np.array_equal(corpus.documents, expected) and by_id(corpus) == JUDGED
    assert load(path="d.pq", queries="q.pq").digest == load().digest
    with pytest.raises(InputError, match="vectors of 12 numbers, but the queries are texts"):
        load(path="d.npy", ids="ids.txt")


def test_unknown_ids_are_counted(load):
    corpus = load(judgements=write("j.tsv", [*JUDGED, ("q9", "d0", 1), ("q1", "d8", 1), ("q1", "d9", 1)]))
    assert by_id(corpus) == [("q1", None, 1)] * 2 + JUDGED
    assert any("query id ('q9') is in 1 of the 7" in note for note in corpus.notes)
    assert any("document id ('d8', 'd9') is in 2 of the 7" in note for note in corpus.notes)


@pytest.mark.parametrize(
    ("key", "rows", "cause"),
    [
        ("judgements", [("1", "7", 1)], "query ids such as '1'.*document ids such as '7'.*'q1'.*'d0'"),
        ("judgements", [("q1", "d0", 0)], "above 0"),
        ("judgements", [("q1", "d0", 1), ("q1", "d0", 2)], "judged twice"),
        ("judgements", [("q1", "d0", 1), ("q1", "d1", 0.5)], "line 2.*whole number"),
        ("judgements", [("q1", "d0", 1), ("q1", "d1")], "line 2"),
        ("path", [*DOCUMENTS.items(), ("d0", "the same id once more")], "more than once: 'd0'"),
    ],
)
def test_a_flawed_collection_is_refused(key, rows, cause, load):
    with pytest.raises(InputError, match=cause):
        load(**{key: write("flawed.tsv", rows)})


@pytest.mark.parametrize(("size", "found"), [(5, 5), (2, 4)])
def test_a_sample_keeps_every_judged_document(size, found, load):
    corpus = load(sample=size)
    assert (len(corpus.labels.documents), corpus.sampled_from, by_id(corpus)) == (found, 6, JUDGED)
    assert corpus.documents == [(DOCUMENTS | QUERIES)[name] for name in corpus.originals.ids]


def test_a_query_is_its_own_document_only_if_id_and_text_agree(load):
    queries = write("q.tsv", [("d0", DOCUMENTS["d0"]), ("d1", "another text with this id")])
    corpus = load(queries=queries, judgements=write("j.tsv", [("d0", "d1", 1), ("d1", "d1", 1)]))
    assert corpus.own_document.tolist() == [0, -1]
