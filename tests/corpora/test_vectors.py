"""Vectors as people save them: in NumPy's files, in one cell of a table, and in a folder of files."""

import gzip
import json
import pickle
import shutil
import tracemalloc
import zipfile
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import feather, parquet
from scipy import sparse

from replication.corpora.corpus import Layout
from replication.corpora.custom import every_row, load_custom
from replication.corpora.memory import corpus_from
from replication.errors import InputError
from replication.io import files
from tests.helpers import FIXTURES
from tests.spies import new_rows

BOTH = {"garden": 15, "railway": 15}
X = np.random.RandomState(0).randint(1, 999, (12, 24)).astype(np.float32) / 8 - 60.0625  # exact when printed
Y = ["a", "b"] * 6
TEXTS = [f"some words about thing {name}" for name in "abcdefghijkl"]
IDS = [f"d{row}" for row in range(12)]


@pytest.fixture(autouse=True)
def in_folder(folder):
    pass


def given(name):
    return str(FIXTURES / "inputs" / name)


def labels_of(corpus):
    return [corpus.classes[code] for code in corpus.y]


def saved(name, **columns):
    table = pd.DataFrame(columns)
    if name.endswith(".jsonl"):
        table.to_json(name, orient="records", lines=True)
    elif name.endswith(".json"):
        table.to_json(name)
    else:
        {"csv": table.to_csv, "parquet": table.to_parquet, "xlsx": table.to_excel}[name.split(".")[1]](
            name, index=False
        )
    return name


def unlabelled(path, **keys):
    return load_custom(path, keep_unlabelled=True, **keys)


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("vector_cell.parquet", {}),
        ("vector_cell.csv", {"vectors": "embedding"}),
        *(("text_beside_columns.csv", {"vectors": name}) for name in ("e0", "e", "e*", [f"e{j}" for j in range(24)])),
        ("named_arrays.npz", {}),
        ("named_arrays.npz", {"vectors": "embeddings", "label": "labels"}),
    ],
)
def test_each_form_gives_the_same_matrix(name, keys):
    corpus = load_custom(given(name), **keys)
    assert Counter(labels_of(corpus)) == BOTH
    np.testing.assert_allclose(corpus.documents, np.load(given("vectors.npy")), atol=1e-6)


@pytest.mark.parametrize(("name", "key"), [("vector_cell.csv", "embedding"), ("text_beside_columns.csv", "e0")])
def test_vectors_beside_a_text_are_offered(name, key):
    corpus = load_custom(given(name))
    assert corpus.documents[0].startswith("note about")
    assert sum(f"dataset.vectors={key}." in note for note in corpus.notes) == 1


@pytest.mark.parametrize("name", ["vectors.npy", "sparse.npz"])
def test_labels_may_be_in_a_npy_file(name):
    corpus = load_custom(given(name), labels=given("vectors_labels.npy"))
    assert corpus.documents.shape == (30, 24)
    assert labels_of(corpus) == list(map(str, np.load(given("vectors_labels.npy"))))


@pytest.mark.parametrize("kind", ["<f2", "<f4", ">f4", "<f8", "i1", "by column", "packed"])
def test_a_npy_file_is_mapped_in_its_own_precision(kind):
    matrix = np.asfortranarray(X) if kind == "by column" else X if kind == "packed" else X.astype(kind)
    np.save(name := "v.npy", matrix)
    if kind == "packed":
        Path(name := "v.npy.gz").write_bytes(gzip.compress(Path("v.npy").read_bytes()))
    mapped = new_rows(name).content.values
    assert isinstance(mapped, np.memmap) and mapped.dtype == matrix.dtype
    held = unlabelled(name).documents
    assert type(held) is np.ndarray and held.dtype == matrix.dtype.newbyteorder("=")
    assert np.array_equal(mapped, matrix) and np.array_equal(held, matrix)


def test_a_large_npy_file_is_not_copied(monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    monkeypatch.setattr("replication.corpora.corpus._ENTRIES_AT_ONCE", 2**16)
    np.save("v.npy", np.ones((20_000, 256), np.float32))
    tracemalloc.start()
    corpus, rows = unlabelled("v.npy", sample=100, test="v.npy"), every_row("v.npy", keep_unlabelled=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (corpus.sampled_from, rows.content.values.shape) == (40_000, (20_000, 256))
    assert peak < Path("v.npy").stat().st_size / 3


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ((5_000_001, 8), "5,000,000 rows"),
        ((100_000, 4097), "4,096"),
        ((1_000_000, 384), "dataset.sample="),
        ((10, 384), "truncated"),
        ((384,), "two-dimensional"),
        ((0, 384), "two-dimensional"),
    ],
)
def test_limits_are_checked_from_the_header_alone(shape, cause):
    with Path("v.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
    with pytest.raises(InputError, match=cause):
        unlabelled("v.npy")


def test_arrays_saved_one_after_another_are_not_cut_to_the_first():
    with Path("v.npy").open("wb") as file:
        np.save(file, X), np.save(file, X)
    with pytest.raises(InputError, match="several arrays"):
        unlabelled("v.npy")


@pytest.mark.parametrize("bad", [np.nan, -np.inf])
def test_a_bad_value_is_named_even_outside_the_sample(bad, monkeypatch):
    monkeypatch.setattr("replication.corpora.corpus._ENTRIES_AT_ONCE", 100)
    np.save("v.npy", np.vstack([X, [[*X[0, 1:], bad]]]))
    with pytest.raises(InputError, match="row 13"):
        unlabelled("v.npy", sample=2)


class Touches:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_objects_are_never_unpickled_and_the_message_says_how_to_save():
    objects = np.array([Touches()] * 12)
    np.save("objects.npy", objects), np.save("v.npy", X), np.savez("v.npz", X=objects, y=Y)
    for path, keys, advice in [
        ("objects.npy", {}, "np.stack"),
        ("v.npz", {}, "np.stack"),
        ("v.npy", {"labels": "objects.npy"}, r"astype\(str\)"),
        ("v.npy", {"ids": "objects.npy", "keep_unlabelled": True}, r"astype\(str\)"),
        (given("object_labels.npz"), {}, r"astype\(str\)"),
    ]:
        with pytest.raises(InputError, match=advice):
            load_custom(path, **keys)
    assert not Path("unpickled").exists()


@pytest.mark.parametrize("name", ["ids.txt", "ids.npy", "ids.json"])
def test_ids_may_be_in_another_file(name):
    np.save("v.npy", X), np.save("ids.npy", np.array(IDS, "S")), np.save("few.npy", X[:5])
    Path("ids.txt").write_text("\n".join(IDS)), Path("ids.json").write_text(json.dumps(IDS))
    assert unlabelled("v.npy", ids=name).originals.ids == IDS
    with pytest.raises(InputError, match="5 rows for 12 ids"):
        unlabelled("few.npy", ids=name)


def test_arrays_are_found_by_shape_or_named_by_keys():
    np.savez("one.npz", X)
    assert np.array_equal(unlabelled("one.npz").documents, X)
    np.savez("two.npz", small=X[:, :3], large=X, kind=Y, name=IDS, is_test=np.arange(12) > 7)
    with pytest.raises(InputError, match=r"'small', 'large'.*dataset.vectors="):
        load_custom("two.npz")
    with pytest.raises(InputError, match=r"'kind'.*dataset.label="):
        load_custom("two.npz", vectors="large")
    corpus = load_custom("two.npz", vectors="large", label="kind", id="name", split="is_test")
    assert np.array_equal(corpus.documents, X)
    assert (labels_of(corpus), corpus.originals.ids, corpus.official_test.tolist()) == (
        Y,
        IDS,
        [False] * 8 + [True] * 4,
    )


SPELLINGS = {
    "json": lambda row: json.dumps(row.tolist()),
    "printed": str,
    "repr": repr,
    "scalars": lambda row: str(list(row)),
    "wrapped": lambda row: str(row[None]),
    "tensor": lambda row: f"tensor({row.tolist()}, device='cuda:0')",
    "pgvector": lambda row: json.dumps(row.tolist(), separators=",:"),
    "postgres": lambda row: "{" + ",".join(map(str, row)) + "}",
    "spaces": lambda row: " ".join(map(str, row)),
}


@pytest.mark.parametrize(
    ("name", "spelling"),
    [*(("v.csv", one) for one in SPELLINGS), ("v.xlsx", "printed"), ("v.parquet", "pgvector"), ("v.jsonl", "json")],
)
def test_a_vector_in_a_cell_is_read_however_it_is_spelt(name, spelling):
    corpus = load_custom(saved(name, id=IDS, values=list(map(SPELLINGS[spelling], X)), kind=Y))
    assert np.array_equal(corpus.documents, X) and labels_of(corpus) == Y
    with pytest.raises(InputError, match=r"dataset\.vectors=values"):
        load_custom(name, text="values")


@pytest.mark.parametrize("name", ["v.parquet", "v.jsonl", "v.json", "v.csv"])
def test_placeholders_are_missing_rows(name):
    cells = [None, [0.0], *X[2:9].tolist(), [], [None], X[11].tolist()]
    corpus, kept = load_custom(saved(name, embedding=cells, label=Y)), [*range(2, 9), 11]
    assert np.array_equal(corpus.documents, X[kept]) and corpus.originals.rows == kept
    assert any("4 rows without a vector" in note for note in corpus.notes)
    rows = every_row(name)
    assert np.flatnonzero(~rows.missing).tolist() == kept and np.array_equal(rows.content.values[kept], X[kept])


@pytest.mark.parametrize("kind", [pa.list_(pa.float32()), pa.large_list(pa.float16()), pa.list_(pa.int8(), 24)])
def test_parquet_keeps_its_precision(kind, monkeypatch):
    monkeypatch.setattr("replication.corpora.formats.parquet._BATCH", 5)
    matrix = X.astype(kind.value_type.to_pandas_dtype())
    parquet.write_table(pa.table({"embedding": pa.array(list(matrix), kind)}), "v.parquet")
    found = unlabelled("v.parquet").documents
    assert found.dtype == matrix.dtype and np.array_equal(found, matrix)


@pytest.mark.parametrize("name", ["v.parquet", "v.jsonl"])
def test_a_dotted_path_reaches_a_vector(name):
    saved(name, text=TEXTS, label=Y, data=[{"model": "m", "values": row} for row in X.tolist()])
    assert any("dataset.vectors=data.values" in note for note in load_custom(name).notes)
    assert np.array_equal(load_custom(name, vectors="data.values").documents, X)


def test_json_may_hold_bare_vectors_or_vectors_by_id():
    Path("lines.jsonl").write_text("\n".join(map(json.dumps, X.tolist())))
    Path("array.json").write_text(json.dumps(X.tolist()))
    Path("by_id.json").write_text(json.dumps(dict(zip(IDS, X.tolist(), strict=True))))
    for name in ("lines.jsonl", "array.json", "by_id.json"):
        assert np.array_equal((corpus := unlabelled(name)).documents, X)
    assert corpus.originals.ids == IDS


@pytest.mark.parametrize(
    ("name", "cell", "cause"),
    [
        ("v.csv", str(np.arange(2000.0)), "line 5.*shortened"),
        ("v.csv", "[0.5, 0.25", "line 5.*cut off"),
        ("v.csv", "[0,5; 0,25]", "line 5.*not a vector"),
        ("v.csv", "failed to embed", "line 5.*not a vector"),
        ("v.csv", [0.5, 0.25], "line 5.* 2 numbers, but most have 24"),
        ("v.parquet", [0.5, 0.25], "line 4.* 2 numbers, but most have 24"),
        ("v.parquet", [None] + [0.5] * 23, "line 4.*missing or infinite"),
        ("v.jsonl", [None] + [0.5] * 23, "line 4.*missing or infinite"),
    ],
)
def test_a_bad_vector_is_named(name, cell, cause):
    with pytest.raises(InputError, match=cause):
        load_custom(saved(name, embedding=[*X[:3].tolist(), cell, *X[4:].tolist()], label=Y))


def test_a_column_of_shortened_vectors_is_refused():
    with pytest.raises(InputError, match="shortened"):
        load_custom(saved("v.csv", embedding=list(np.tile(X, 50)), label=Y))


def test_two_columns_of_vectors_need_the_key():
    saved("v.parquet", small=list(X[:, :4]), large=list(X), label=Y)
    with pytest.raises(InputError, match=r"'small', 'large'.*dataset.vectors="):
        load_custom("v.parquet")
    assert np.array_equal(load_custom("v.parquet", vectors="small").documents, X[:, :4])


def test_new_files_are_read_as_the_training_file_was():
    saved("train.csv", text=TEXTS, other=(-X).tolist(), mine=X.tolist(), label=Y)
    layout = Layout(**json.loads(json.dumps(asdict(load_custom("train.csv", vectors="mine").layout))))
    np.save("new.npy", X)
    for name in (
        saved("new.parquet", text=TEXTS, other=list(-X), mine=list(X)),
        saved("renamed.jsonl", text=TEXTS, vector=X.tolist()),
        saved("columns.csv", text=TEXTS, **{f"e{j}": own for j, own in enumerate(X.T)}),
        "new.npy",
    ):
        assert np.array_equal(new_rows(name, layout).content.values, X)
    older = Layout(text=["text"], label="label", id=None, features=None, first_index=None)
    assert new_rows("new.parquet", older).content == TEXTS


@pytest.mark.parametrize("form", [list, pd.Series, lambda cells: pd.DataFrame({"v": cells})])
@pytest.mark.parametrize("spell", [np.array, np.ndarray.tolist, str])
def test_a_series_of_vectors_is_a_matrix(form, spell):
    cells = list(map(spell, X))
    assert np.array_equal(corpus_from(form(cells), Y).documents, X)
    corpus = corpus_from(form([None, *cells[1:]]), Y)
    assert np.array_equal(corpus.documents, X[1:]) and labels_of(corpus) == Y[1:]
    with pytest.raises(InputError, match=r"Document 11.* 5 numbers"):
        corpus_from(form([*cells[:11], spell(X[0, :5])]), Y)


def test_dense_and_sparse_have_the_digest_of_the_first_release():
    matrix = np.where(X > -40, X, 0)
    np.save("v.npy", matrix), np.save("y.npy", Y), sparse.save_npz("v.npz", sparse.csr_array(matrix))
    corpora = [load_custom(name, labels="y.npy") for name in ("v.npy", "v.npz")] + [corpus_from(matrix, Y)]
    assert [sparse.issparse(corpus.documents) for corpus in corpora] == [False] * 3
    assert {corpus.digest for corpus in corpora} == {"88b2183158505ed870dc13252ae4dbbbd815706b3ad5716022e447a8709bf8cd"}


def test_a_folder_of_training_and_test_files_is_a_split():
    corpus = load_custom(given("split_files"), accept="split_copies")
    assert Counter(labels_of(corpus)) == BOTH and corpus.official_test.tolist() == [False] * 20 + [True] * 10


@pytest.mark.parametrize(
    "names",
    [
        ("train.csv", "dev.csv", "test.csv"),
        ("x_train.jsonl", "x_valid.jsonl", "x_test.jsonl"),
        ("train/0000.parquet", "validation/0000.parquet", "test/0000.parquet"),
    ],
)
def test_the_files_may_have_other_names(names):
    for name, rows in zip(names, (slice(6), slice(6, 8), slice(8, 12)), strict=True):
        Path("data", name).parent.mkdir(parents=True, exist_ok=True)
        saved(f"data/{name}", text=TEXTS[rows], label=Y[rows])
    Path("data/README.md").write_text("About the data")
    corpus = load_custom("data")
    assert corpus.documents == TEXTS
    assert [np.flatnonzero(own).tolist() for own in corpus.held_out.values()] == [[6, 7], [8, 9, 10, 11]]


def test_shards_are_joined_in_the_order_of_their_numbers():
    Path("data").mkdir()
    for row in range(12):
        np.save(f"data/part-{row}.npy", X[[row]])
    assert np.array_equal(unlabelled("data").documents, X)


def test_a_folder_that_is_not_one_table_names_the_keys():
    Path("data").mkdir()
    for name in ("X_train", "y_train", "X_test", "y_test"):
        np.save(f"data/{name}.npy", X if name[0] == "X" else Y)
    with pytest.raises(InputError, match=r"dataset.path=.*dataset.test=.*dataset.labels="):
        load_custom("data")


def test_documents_that_are_named_like_parts_stay_documents():
    for name in ("a/train.txt", "b/test.txt"):
        Path("data", name).parent.mkdir(parents=True)
        Path("data", name).write_text("some words")
    assert labels_of(load_custom("data")) == ["a", "b"]
    shutil.copy("data/b/test.txt", "data/a"), shutil.copy("data/b/test.txt", "data/a/bus.txt")
    assert unlabelled("data/a").documents == ["some words"] * 3


def test_a_true_or_false_split_goes_by_its_name():
    corpus = load_custom(given("true_false_split.json"), label="intent", split="training", accept="split_copies")
    assert Counter(labels_of(corpus)) == BOTH and corpus.official_test.sum() == 10
    late = np.arange(12) > 7
    saved("c.csv", text=TEXTS, label=Y, is_test=late * 1, isTrain=np.where(late, "no", "yes"), not_train=late)
    for name in ("is_test", "isTrain"):
        assert np.array_equal(load_custom("c.csv", split=name).official_test, late)
    assert np.array_equal(corpus_from(TEXTS, Y, split=pd.Series(late, name="is_test")).official_test, late)
    with pytest.raises(InputError, match="is_train or is_test"):
        load_custom("c.csv", split="not_train")


def torch_file(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("vectors/data.pkl", pickle.dumps(1))


BINARY = {
    "pickle": lambda path: path.write_bytes(pickle.dumps(X)),
    "PyTorch": torch_file,
    "HDF5": lambda path: path.write_bytes(b"\x89HDF\r\n\x1a\n" + bytes(500)),
    "safetensors": lambda path: path.write_bytes((8).to_bytes(8, "little") + b'{"x":{}}' + X.tobytes()),
    "Feather": lambda path: feather.write_feather(pa.table({"v": list(X)}), path),
    "raw numbers": lambda path: np.random.RandomState(0).randn(12, 24).astype(np.float32).tofile(path),
    "np.fromfile": lambda path: X.astype(float).tofile(path),
    "dataset.format=npy": lambda path: shutil.copy(given("vectors.npy"), path),
}


@pytest.mark.parametrize("kind", BINARY)
def test_a_binary_file_is_recognised_whatever_its_name(kind):
    np.save("v.npy", X)
    for name in ("v.bin", "v.txt", "v.csv", "v.jsonl"):
        BINARY[kind](Path(name))
        if (kind, name) == ("dataset.format=npy", "v.bin"):  # no other format claims this suffix
            assert unlabelled(name).documents.shape == (30, 24)
            continue
        for path, keys, cause in [(name, {"keep_unlabelled": True}, kind), ("v.npy", {"labels": name}, "binary")]:
            with pytest.raises(InputError, match=cause) as raised:
                load_custom(path, **keys)
            assert "utf-16" not in str(raised.value).lower()


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_text_without_a_byte_order_mark_is_told_its_encoding(encoding):
    Path("c.csv").write_bytes("text,label\nsome words here,a\nother words there,b\n".encode(encoding))
    with pytest.raises(InputError, match=f"dataset.encoding={encoding}"):
        load_custom("c.csv")


def test_inspect_samples_a_matrix_that_is_too_large(command, monkeypatch):
    monkeypatch.setattr("replication.corpora.formats.matrix.MAX_HELD_ENTRIES", 200)
    monkeypatch.setattr("replication.corpora.formats.matrix.USUAL_SAMPLE", 5)
    np.save("v.npy", X)
    result = command("inspect", "dataset.path=v.npy")
    assert result.status == 0 and "5 of the 12 documents" in result.text and "24 float32" in result.text
