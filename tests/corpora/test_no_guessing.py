"""The rules that keep a file from being misread. tests/fixtures/misread has made-up files that break weaker ones."""

import base64
import json
import re
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from replication.corpora.custom import KEYS, every_row, load_custom
from replication.corpora.flaws import refusal
from replication.corpora.memory import corpus_from
from replication.errors import InputError
from replication.io import files
from tests.helpers import FIXTURES, composed
from tests.spies import new_rows

BASE = {"path": "base/documents.csv", "queries": "base/queries.csv", "judgements": "base/qrels.csv"}
X = np.random.default_rng(0).normal(size=(30, 16)).astype(np.float32)
IDS = [f"n{row}" for row in range(30)]


@pytest.fixture(autouse=True)
def inputs(folder):
    shutil.copytree(FIXTURES / "misread", folder, dirs_exist_ok=True)


def read(path, **keys):
    return load_custom(path, keep_unlabelled=True, **keys)


def topics_match(corpus):
    """Each query is "Facts on TOPIC", and its relevant document is the one note on that topic."""
    pairs = [(corpus.documents[query], corpus.documents[row]) for query, row, _ in corpus.judgements.tolist()]
    return len(pairs) == 8 and all(f" {query.split()[-1]} " in document for query, document in pairs)


def test_the_config_has_every_key_and_stores_the_rare_ones_only_if_set():
    every = [f"dataset.{key}=1" for key in KEYS if key != "name"]
    assert set(composed(("dataset=custom", "dataset.path=base", *every)).cells[0].dataset.arguments) >= set(KEYS) - {
        "name"
    }
    assert "query_id" not in composed(("dataset=custom", "dataset.path=base")).cells[0].dataset.settings


ONE_FILE = dict.fromkeys(BASE, "11-one-file/dataset.json")


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"queries": "01-id-name/queries.csv"},
        {"path": "01-id-name/documents.jsonl"},
        {"judgements": "02-judgement-columns/qrels.csv"},
        {"judgements": "12-classic/NOTES.REL", "judgement_query": 1, "judgement_document": 2},
        {"path": "10-folders/mteb", "queries": None, "judgements": None},
        ONE_FILE | {"rows": "corpus", "query_rows": "queries", "judgement_rows": "relevant_docs"},
    ],
)
def test_judgements_reach_the_right_queries_and_documents(keys):
    assert topics_match(load_custom(**BASE | keys))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (BASE | {"judgements": "12-classic/NOTES.REL"}, "TREC's.*dataset.judgement_document=2"),
        ({"path": "04-first-of-list/squad.json", "text": "paragraphs.0.context"}, "dataset.rows=paragraphs"),
        ({"path": "05-vectors-as-text/base64.jsonl"}, "base64"),
        ({"path": "05-vectors-as-text/base64.jsonl", "text": "embedding"}, "base64"),
        ({"path": "05-vectors-as-text/store"}, r"embeddings\.npy.*dataset\.path="),
        ({"path": "11-one-file/dataset.json"}, "dataset.query_rows="),
        ({"path": "12-classic/NOTES.ALL"}, "SMART"),
        (BASE | {"query_id": "nowhere"}, "dataset.query_id=nowhere is not a column"),
        ({"path": "base/documents.csv", "query_id": "id"}, "needs dataset.queries"),
    ],
)
def test_a_refusal_names_the_cause(keys, cause):
    with pytest.raises(InputError, match=cause):
        read(**keys)


@pytest.mark.parametrize(
    ("keys", "shape", "first_id"),
    [
        ({"path": "03-id-as-coordinate/vectors.csv"}, (150, 16), "1000"),
        ({"path": "04-first-of-list/batch.jsonl"}, (60, 16), 0),
        ({"path": "04-first-of-list/squad.json", "text": "paragraphs.context", "rows": "paragraphs"}, (24,), 0),
        ({"path": "05-vectors-as-text/words.vec"}, (24, 16), "river"),
        ({"path": "07-ids-lost/batch.jsonl"}, (30, 16), "note-12"),
        ({"path": "07-ids-lost/store.json"}, (30, 16), "n0"),
        ({"path": "07-ids-lost/vectors.npy", "ids": "07-ids-lost/metadata.json"}, (24, 16), "n0"),
        ({"path": "10-folders/shards", "ids": "10-folders/ids.txt"}, (60, 16), "n0"),
        ({"path": "11-one-file/chroma.json", "vectors": "embeddings"}, (24, 16), "n0"),
    ],
)
def test_everything_is_read_with_its_ids(keys, shape, first_id):
    corpus = read(**keys)
    assert (np.shape(corpus.documents), corpus.originals.ids[0]) == (shape, first_id)
    assert refusal(corpus, None, needs_labels=False) is None


def test_lists_of_relevant_documents():
    listed = json.loads(Path("08-relevant-lists/qrels.json").read_text())
    corpus = load_custom(**BASE | {"judgements": "08-relevant-lists/qrels.json"})
    ids = corpus.originals.ids
    found = {(ids[query], ids[row]) for query, row, _ in corpus.judgements.tolist()}
    assert found == {(query, str(name)) for query, names in listed.items() for name in names}


@pytest.mark.parametrize(("key", "prefix"), [("path", ""), ("queries", "query_")])
def test_row_numbers_are_ids_only_if_a_key_says_so(key, prefix):
    table = pd.read_csv(BASE[key])
    table.rename(columns={"id": "Nummer"}).to_csv("named.csv")  # with pandas' index, which counts from 0
    Path("ids.txt").write_text("\n".join(map(str, table["id"])))
    keys = BASE | {key: "named.csv"}
    with pytest.raises(InputError, match=rf"(?s)dataset\.{prefix}first_id=1.*'Nummer'"):
        load_custom(**keys)
    for name, value in {"id": "Nummer", "ids": "ids.txt", "first_id": 1}.items():
        assert topics_match(load_custom(**keys, **{prefix + name: value}))
    table.set_index("id").rename_axis(None).set_axis(range(1, len(table) + 1)).to_parquet("indexed.parquet")
    assert topics_match(load_custom(**BASE | {key: "indexed.parquet"}))


def test_python_objects_follow_the_same_rules():
    documents, queries, judged = (pd.read_csv(path) for path in BASE.values())
    by_id = [table.set_index("id")["text"] for table in (documents, queries)]
    assert topics_match(corpus_from(by_id[0], None, queries=by_id[1], judgements=judged[judged.columns[::-1]]))
    with pytest.raises(InputError, match=r"positions, 0 to 7.*'8'"):
        corpus_from(by_id[0], None, queries=list(by_id[1])[:8], judgements=judged)


@pytest.mark.parametrize("first", ["Lovely", "Bad one", "the garden was full of roses"])
def test_a_first_text_is_kept_or_asked_about(first):
    texts = [first, "the train was late again", "roses need water and sun", "a bus came at last"]
    Path("new.csv").write_text("\n".join(texts))
    if len(first.split()) < 4:
        with pytest.raises(InputError, match=r"dataset\.header=false"):
            new_rows("new.csv")
    else:
        assert new_rows("new.csv").content == texts
    assert new_rows("new.csv", header=False).content == texts


def test_a_first_row_without_its_label_is_no_title():
    Path("c.tsv").write_text(
        "the first text has no label\n" + "".join(f"a text of {n} words\t{n % 2}\n" for n in range(9))
    )
    assert len(new_rows("c.tsv").content) == 10


def test_whole_numbers_beside_fractions_need_a_key():
    table = pd.DataFrame(X).add_prefix("e").assign(year=1990 + np.arange(30) % 7)
    table.to_parquet("v.parquet"), np.save("v.npy", table.to_numpy())
    for corpus in (read("v.parquet"), read("v.npy"), corpus_from(table, None)):
        assert re.search("only whole numbers.*('year'|17)", refusal(corpus, None, needs_labels=False))
    for keys, width in [({"ignore": "year"}, 16), ({"vectors": "e0"}, 16), ({"matrix": "vectors"}, 17)]:
        corpus = read("v.parquet", **keys)
        assert corpus.documents.shape[1] == width and refusal(corpus, None, needs_labels=False) is None


NOT_TEXTS = {
    "bytes": [row.tobytes() for row in X],
    "printed bytes": [repr(row.tobytes()) for row in X],
    "PostgreSQL's bytes": ["\\x" + row.tobytes().hex() for row in X],
    "base64": [base64.b64encode(row.tobytes()).decode() for row in X],
    "a word and numbers": ["word " + " ".join(map(str, row)) for row in X],
}


@pytest.mark.parametrize("kind", NOT_TEXTS)
@pytest.mark.parametrize("name", ["text", "payload"])
def test_encoded_vectors_are_no_texts(kind, name):
    pd.DataFrame({"id": IDS, name: NOT_TEXTS[kind]}).to_parquet("c.parquet")
    with pytest.raises(InputError, match="not texts"):
        read("c.parquet")
    with pytest.raises(InputError, match="not texts"):
        corpus_from(NOT_TEXTS[kind], None)


@pytest.mark.parametrize("rounding", [np.float16, lambda vectors: vectors.round(2)])
def test_a_query_is_its_own_document_although_rounded(rounding):
    queries = {"n0": rounding(X[0]), "n1": X[7], "n2": rounding(X[2])}
    corpus = corpus_from(
        dict(zip(IDS, X, strict=True)), None, queries=queries, judgements={"n0": "n5", "n1": "n1", "n2": "n2"}
    )
    assert corpus.own_document.tolist() == [0, -1, -1]  # the judgements want n2 to be found


def test_word_vectors_with_and_without_their_first_line():
    words = [",", "at name@x.org", "1990", "nan", *IDS[4:]]
    lines = [f"{word} {' '.join(map(repr, row.tolist()))} \n" for word, row in zip(words, X, strict=True)]
    Path("w.vec").write_text("30 16\n" + "".join(lines))
    Path("glove.txt").write_text("".join(lines[4:] + lines[:4]))
    assert np.array_equal(read("w.vec").documents, X) and read("w.vec").originals.ids == words
    assert np.array_equal(read("glove.txt").documents, np.roll(X, -4, axis=0))
    Path("w.vec").write_text("30 16\n" + "".join(lines)[:-40])
    with pytest.raises(InputError, match="line 31"):
        read("w.vec")


def test_fvecs_and_the_advice_for_raw_numbers():
    np.c_[np.full(30, 16, np.int32).view(np.float32), X].tofile("v.fvecs")
    assert np.array_equal(read("v.fvecs").documents, X)
    with pytest.raises(InputError, match="unknown") as raised:
        read(shutil.copy("v.fvecs", "v.bin"))
    assert "fromfile" not in str(raised.value)
    for number_type in (np.float32, np.float64):
        X.astype(number_type).tofile("raw.bin")
        with pytest.raises(InputError) as raised:
            read("raw.bin")
        exec(re.search(r"np\.save\(.*COLUMNS\)\)", str(raised.value))[0], {"np": np, "COLUMNS": 16})
        assert np.array_equal(read("vectors.npy").documents, X)
    Path("v.fvecs").write_bytes(Path("v.fvecs").read_bytes()[:-4])
    with pytest.raises(InputError, match="truncated"):
        read("v.fvecs")


@pytest.mark.extra
def test_flat_faiss_indexes_are_read_and_others_are_refused():
    faiss = pytest.importorskip("faiss")
    assert read("09-binary").documents.shape == (60, 16)
    Path("09-binary/index.pkl").write_bytes(b"\x80\x04 never opened")
    flat, mapped, lossy = (faiss.index_factory(16, name) for name in ("Flat", "IDMap,Flat", "SQ8"))
    lossy.train(X), lossy.add(X), flat.add(X), mapped.add_with_ids(X, 7 * np.arange(30))
    for index, name in ((flat, "09-binary/index.faiss"), (mapped, "mapped.index"), (lossy, "lossy.faiss")):
        faiss.write_index(index, name)
    assert np.array_equal(read("09-binary").documents, X) and np.array_equal(read("mapped.index").documents, X)
    assert read("mapped.index").originals.ids[:3] == ["0", "7", "14"]
    with pytest.raises(InputError, match=r"IndexScalarQuantizer.*reconstruct_n"):
        read("lossy.faiss")


def test_a_table_of_pairs_is_a_collection():
    answers = [f"the answer is number {word}" for word in ("one", "two", "one", "three", "four")]
    questions = ["what comes first here", "what comes second here", "what is the least", "what comes first here", None]
    table = pd.DataFrame({"question": questions, "answer": answers})
    table.to_csv("pairs.csv", index=False), table.set_axis(["ask", "reply"], axis=1).to_csv("other.csv", index=False)
    for corpus in (read("pairs.csv"), read("other.csv", query_text="ask")):
        found = {(corpus.documents[query], corpus.documents[row]) for query, row, _ in corpus.judgements.tolist()}
        assert found == set(zip(questions[:4], answers[:4], strict=True))
        assert (
            corpus.documents[:4] == every_row("pairs.csv", keep_unlabelled=True).content == list(dict.fromkeys(answers))
        )


@pytest.mark.parametrize("suffix", ["snappy.parquet", "json", "csv"])
def test_sparks_part_files_are_one_table(suffix):
    table = pd.DataFrame({"id": IDS, "embedding": X.tolist()})
    for number, (label, rows) in enumerate(
        [("a", slice(10)), ("a", slice(0)), ("a", slice(10, 15)), ("b", slice(15, 30))]
    ):
        path = Path(f"out/label={label}/part-0000{number}-{'4f9c' if number else 'ab12'}-c000.{suffix}")
        path.parent.mkdir(parents=True, exist_ok=True)
        if suffix == "json":
            table[rows].to_json(path, orient="records", lines=True, double_precision=15)
        else:
            (table[rows].to_csv if suffix == "csv" else table[rows].to_parquet)(path, index=False)
    Path("out/_SUCCESS").touch(), Path("out/._SUCCESS.crc").write_bytes(b"crc\0")
    corpus = load_custom("out", id="id")
    assert np.array_equal(corpus.documents.astype(np.float32), X)
    assert (corpus.originals.ids, corpus.y.tolist()) == (IDS, [0] * 15 + [1] * 15)


def test_the_values_of_sparse_vectors_are_no_vectors():
    for indices in (None, list(range(0, 32, 2))):
        features = [{"size": 32, "indices": indices, "values": row} for row in X.tolist()]
        pd.DataFrame({"features": features}).to_parquet("v.parquet")
        if indices is None:
            assert np.array_equal(read("v.parquet").documents, X)
    with pytest.raises(InputError, match="sparse vectors"):
        read("v.parquet", vectors="features.values")


def test_parquet_is_sampled_without_being_held(monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    monkeypatch.setattr("replication.corpora.corpus._ENTRIES_AT_ONCE", 2**16)
    matrix = np.random.default_rng(0).normal(size=(40_000, 256)).astype(np.float32)
    parquet.write_table(pa.table({"v": pa.FixedSizeListArray.from_arrays(matrix.ravel(), 256)}), "v.parquet")
    pool, before = pa.proxy_memory_pool(pa.default_memory_pool()), pa.default_memory_pool()
    pa.set_memory_pool(pool)
    tracemalloc.start()
    try:
        corpus, rows = read("v.parquet", sample=100), every_row("v.parquet", keep_unlabelled=True)
        peak = tracemalloc.get_traced_memory()[1] + pool.max_memory()
    finally:
        tracemalloc.stop()
        pa.set_memory_pool(before)
    assert np.array_equal(corpus.documents, matrix[corpus.originals.rows]) and np.array_equal(rows.documents, matrix)
    assert peak < matrix.nbytes / 2
