"""Files without labels, dataset.keep_unlabelled, dataset.sample, and reading every row for an export."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from replication.corpora.corpus import UNLABELLED
from replication.corpora.custom import every_row, load_custom
from replication.errors import InputError
from replication.experiment.store.corpus_cache import save_corpus, saved_corpus

TEXTS = [f"some words{',' * (row % 2)} about the thing called {'z' * (row + 2)}" for row in range(40)]
X = np.random.RandomState(0).randint(1, 999, (40, 12)) / 8 + 1 / 16
TABLE = pd.DataFrame(
    {
        "id": [f"d{row}" for row in range(40)],
        "text": TEXTS,
        "label": ["a", "b"] * 20,
        "author": np.arange(40) // 4,
        "part": ["train"] * 24 + ["test"] * 16,
    }
)


@pytest.fixture(autouse=True)
def in_folder(folder):
    pass


def flat_folder(name):
    Path(name).mkdir()
    for row, text in enumerate(TEXTS):
        Path(name, f"{row:02}.txt").write_text(text)


WITHOUT_LABELS = {
    "v.npy": (X, lambda name: np.save(name, X)),
    "v.npz": (X, lambda name: np.savez(name, vectors=X)),
    "bare.csv": (X, lambda name: np.savetxt(name, X, delimiter=",")),
    "spaced.txt": (X, lambda name: np.savetxt(name, X)),
    "numbered.csv": (X, lambda name: pd.DataFrame(X).to_csv(name, index=False)),
    "indexed.csv": (X, lambda name: pd.DataFrame(X, TABLE["id"].tolist()).to_csv(name)),
    "xyz.csv": (X[:, :3], lambda name: pd.DataFrame(X[:, :3], columns=list("xzy")).to_csv(name, index=False)),
    "cells.csv": (X, lambda name: pd.Series(X.tolist()).to_csv(name, index=False, header=False)),
    "column.csv": (TEXTS, lambda name: TABLE["text"].to_csv(name, index=False)),
    "headerless.csv": (TEXTS, lambda name: TABLE["text"].to_csv(name, index=False, header=False)),
    "with_ids.csv": (TEXTS, lambda name: TABLE[["id", "text"]].to_csv(name, index=False)),
    "lines.txt": (TEXTS, lambda name: Path(name).write_text("\n".join(TEXTS))),
    "texts": (TEXTS, flat_folder),
}


@pytest.mark.parametrize("name", WITHOUT_LABELS)
def test_a_file_without_labels_is_read_unless_the_task_needs_them(name):
    expected, write = WITHOUT_LABELS[name]
    write(name)
    corpus = load_custom(name, keep_unlabelled=True)
    assert np.array_equal(corpus.documents, expected) and not corpus.classes and set(corpus.y) == {UNLABELLED}
    if name != "xyz.csv":  # its column y has a label's name
        with pytest.raises(InputError, match="task=neighbours or experiment=shrink"):
            load_custom(name)


@pytest.mark.parametrize("arguments", [["lines.txt"], ["texts"], ["numbered.csv", "task=neighbours"]])
def test_inspect_needs_no_labels(arguments, command):
    WITHOUT_LABELS[arguments[0]][1](arguments[0])
    result = command("inspect", f"dataset.path={arguments[0]}", *arguments[1:])
    assert result.status == 0 and "40 documents without labels" in result.text and "Duplicates: none" in result.text


@pytest.mark.parametrize(
    "values",
    [["a"] * 40, ["Tea", "tea"] * 20, list(range(40)), [["a", "b"], ["c"]] * 20, [row // 2 for row in range(40)]],
)
def test_a_column_that_cannot_be_labels_is_only_noted(values, monkeypatch):
    monkeypatch.setattr("replication.corpora.formats.labels.MAX_CLASSES", 40 if values[-1] == 39 else 10)
    pd.DataFrame({"text": TEXTS, "topic": values}).to_json("c.json")
    corpus = load_custom("c.json", keep_unlabelled=True)
    assert corpus.documents == TEXTS and not corpus.classes
    assert any("'topic' is not used" in note for note in corpus.storable_notes)
    if values[-1] != 39:
        with pytest.raises(InputError):
            load_custom("c.json", keep_unlabelled=True, label="topic")


def test_unlabelled_rows_stay_only_on_request():
    TABLE.assign(label=["a", "b", "", ""] * 10).to_csv("c.csv", index=False)
    assert len(load_custom("c.csv").documents) == 20
    corpus = load_custom("c.csv", keep_unlabelled=True)
    assert corpus.documents == TEXTS and corpus.y.tolist() == [0, 1, UNLABELLED, UNLABELLED] * 10


def test_a_sample_keeps_everything_in_step():
    TABLE.to_csv("c.csv", index=False)
    corpus = load_custom("c.csv", id="id", group="author", split="part", sample=15)
    rows = sorted(np.random.RandomState(0).permutation(40)[:15])
    expected = TABLE.iloc[rows]
    assert (corpus.originals.rows, corpus.sampled_from) == (rows, 40)
    assert corpus.documents == expected["text"].tolist() and corpus.originals.ids == expected["id"].tolist()
    assert [corpus.classes[y] for y in corpus.y] == expected["label"].tolist()
    assert corpus.official_test.tolist() == (expected["part"] == "test").tolist()
    assert corpus.groups.tolist() == pd.factorize(expected["author"])[0].tolist()
    assert corpus.places.lines == [row + 2 for row in rows]
    assert any("15 of the 40" in note for note in corpus.notes)
    save_corpus(Path("cache"), corpus)
    assert saved_corpus(Path("cache"), corpus.digest).sampled_from == 40


def test_a_sample_as_large_as_the_file_changes_nothing():
    TABLE.to_csv("c.csv", index=False)
    whole, sample = load_custom("c.csv"), load_custom("c.csv", sample=40)
    assert (sample.digest, sample.notes, sample.sampled_from) == (whole.digest, whole.notes, 0)


@pytest.mark.parametrize("size", [0, -3, 0.5, True, "many"])
def test_a_sample_is_a_number_of_documents(size):
    with pytest.raises(InputError, match=r"dataset\.sample"):
        load_custom("corpus.csv", sample=size)


def test_every_row_has_those_that_the_corpus_leaves_out():
    table = TABLE.assign(text=["", *TEXTS[1:]], label=["a", "", *TABLE["label"][2:]])
    table[:24].to_csv("a.csv", index=False), table[24:].to_csv("b.csv", index=False)
    keys = {"path": "a.csv", "test": "b.csv", "id": "id", "sample": 20}
    rows, corpus = every_row(**keys, _target_="anything"), load_custom(**keys)
    assert rows.content == table["text"].tolist() and rows.cells["id"] == table["id"].tolist()
    assert np.flatnonzero(rows.missing).tolist() == [0]
    assert [rows.content[row] for row in corpus.originals.rows] == corpus.documents


def test_every_row_has_the_columns_that_the_corpus_has():
    pd.DataFrame(X).assign(kind=[1, 2] * 20).to_csv("c.csv", index=False)
    assert np.array_equal(every_row("c.csv", label="kind").content.values, X)
    np.save("v.npy", X)
    assert np.array_equal(every_row("v.npy").content.values, X)
