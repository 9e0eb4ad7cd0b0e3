"""Data that would give a wrong score without a word: each gets the right reading, a warning or an error."""

import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from replication.corpora.corpus import Layout, Places
from replication.corpora.custom import load_custom
from replication.corpora.memory import corpus_from
from replication.errors import InputError
from tests.helpers import FIXTURES, documents, write_csv
from tests.spies import dense, new_rows

RNG = np.random.default_rng(0)
NOISE, COUNTS, Y = RNG.normal(size=(30, 12)), RNG.poisson(1.5, size=(30, 12)), np.arange(30) % 3
TEXTS, LABELS = map(list, zip(*documents(30), strict=True))


@pytest.fixture(autouse=True)
def inputs(folder):
    shutil.copytree(FIXTURES / "inputs", folder, dirs_exist_ok=True)


def warned(corpus):
    return " ".join(f"{note} {getattr(note, 'remedy', '')}" for note in corpus.notes if note.startswith("Warning"))


COPIES = {
    "as it is": Y[:, None],
    "recoded": np.array([7, 1, 2])[Y, None],
    "scaled": (Y[:, None] - Y.mean()) / Y.std(),
    "one-hot": np.eye(3)[Y],
    "finer": (2 * Y + np.arange(30) % 2)[:, None],
}


@pytest.mark.parametrize("positive", [None, "b"])
@pytest.mark.parametrize("coding", COPIES)
def test_a_copy_of_the_label_is_named_and_the_advice_removes_it(coding, positive):
    copies = pd.DataFrame(COPIES[coding]).add_prefix("c")
    frame = pd.DataFrame(NOISE).add_prefix("e").join(copies).assign(kind=np.array(list("abc"))[Y])
    frame.to_csv("c.csv", index=False)
    advised = re.search(r"dataset\.ignore=\[?([\w,]+)", warned(load_custom("c.csv", positive=positive)))[1].split(",")
    assert advised == list(copies)
    corpus = load_custom("c.csv", positive=positive, ignore=advised)
    np.testing.assert_array_equal(dense(corpus.documents), NOISE)
    assert not warned(corpus)
    assert "'c0'" in warned(corpus_from(frame.drop(columns="kind"), frame["kind"], positive=positive))


def test_a_copy_without_a_name_is_known_by_its_position():
    np.savez("c.npz", X=np.c_[COUNTS, Y], y=Y)
    for corpus in (load_custom("c.npz"), corpus_from(sparse.csr_array(np.c_[COUNTS, Y]), Y)):
        assert "column 13 " in warned(corpus)
        assert "dataset.ignore" not in warned(corpus)


def test_constant_continuous_and_rare_columns_are_no_copies():
    y = np.r_[3, 3, Y[2:]]
    assert not warned(corpus_from(np.c_[COUNTS, np.ones(30), y + NOISE[:, 0] / 100, y == 3], y))
    assert not warned(corpus_from(np.eye(30), Y))


def test_ignore_works_in_every_table_format():
    frame = pd.read_csv("label_twice.csv")
    frame.to_parquet("c.parquet")
    frame.to_excel("c.xlsx", index=False)
    frame.to_json("c.jsonl", orient="records", lines=True)
    head = "".join(f"@attribute {name} numeric\n" for name in frame.columns[:-1])
    head = f"@relation r\n{head}@attribute label_text {{garden,railway}}\n@data\n"
    Path("dense.arff").write_text(head + frame.to_csv(index=False, header=False))
    rows = (",".join(f"{j} {value}" for j, value in enumerate(row) if value) for row in frame.to_numpy())
    Path("sparse.arff").write_text(head + "".join(f"{{{row}}}\n" for row in rows))
    for name in ("label_twice.csv", "c.parquet", "c.xlsx", "c.jsonl", "dense.arff", "sparse.arff"):
        assert "dataset.ignore=label" in warned(load_custom(name)), name
        corpus = load_custom(name, ignore="Label")
        np.testing.assert_allclose(dense(corpus.documents), frame.iloc[:, :24], atol=1e-9)
        assert corpus.classes == ["garden", "railway"]
    frame.drop(columns="label").to_csv("test.csv", index=False)
    assert load_custom("label_twice.csv", test="test.csv", ignore="label").documents.shape == (60, 24)


def test_an_ignored_column_is_neither_text_nor_label():
    write_csv("c.csv", zip(TEXTS, TEXTS[::-1], LABELS, Y, strict=True), ("body", "abstract", "label", "class"))
    corpus = load_custom("c.csv", ignore=["abstract", "label"])
    assert (corpus.documents, corpus.classes) == (TEXTS, ["0", "1", "2"])
    for keys, cause in [({"ignore": "lable"}, "not a column"), ({"ignore": "body", "text": "body"}, "the same column")]:
        with pytest.raises(InputError, match=cause):
            load_custom("c.csv", label="label", **keys)
    with pytest.raises(InputError, match="ignore does not apply"):
        load_custom("plain.npz", ignore=1)


def test_a_held_out_part_with_one_class():
    assert "all 10 test rows have one class" in warned(load_custom("masked_train.csv", test="masked_test.csv"))
    split = ["train"] * 20 + ["dev"] * 4 + ["test"] * 6
    assert not warned(corpus_from(TEXTS, LABELS, split=split))
    found = warned(corpus_from(TEXTS, [*LABELS[:20], *"????", *LABELS[24:]], split=split))
    assert "all 4 validation rows" in found
    assert "no training document: '?'" in found


def test_groups_on_both_sides_of_a_split():
    split, authors = ["train"] * 20 + ["test"] * 10, np.arange(30) // 4
    assert not warned(corpus_from(TEXTS, LABELS, authors, split))
    assert "with 4 of the 10 test" in warned(corpus_from(TEXTS, LABELS, np.where(authors == 5, 0, authors), split))
    rows = list(zip([*TEXTS[:29], TEXTS[0]], LABELS, split, authors % 7, strict=True))
    write_csv("c.csv", rows, ("text", "label", "set", "author"))
    assert "with 2 of the 10 test" in warned(load_custom("c.csv", split="set", group="author"))
    assert not warned(load_custom("c.csv", split="set"))  # the copy is left out of training
    assert not warned(load_custom("c.csv", split="set", accept="split_copies"))


SAVED = {
    "savetxt with commas": lambda X: np.savetxt("m.csv", X, delimiter=","),
    "savetxt with tabs": lambda X: np.savetxt("m.csv", X, delimiter="\t", fmt="%.17g"),
    "savetxt with spaces": lambda X: np.savetxt("m.csv", X),
    "savetxt with a comment": lambda X: np.savetxt("m.csv", X, header="my vectors", fmt="%.17g"),
    "a comma after each row": lambda X: np.savetxt("m.csv", X, delimiter=",", newline=",\n"),
    "pandas": lambda X: pd.DataFrame(X).to_csv("m.csv", index=False),
    "pandas with its index": lambda X: pd.DataFrame(X).to_csv("m.csv"),
    "pandas without a header": lambda X: pd.DataFrame(X).to_csv("m.csv", index=False, header=False),
    "numbered from 1": lambda X: pd.DataFrame(X, columns=range(1, 13)).to_csv("m.csv", index=False),
    "wavelengths": lambda X: pd.DataFrame(X, columns=np.arange(12) / 2).to_csv("m.csv", index=False),
}


@pytest.mark.parametrize("X", [NOISE, COUNTS], ids=["floats", "counts"])
@pytest.mark.parametrize("form", SAVED)
def test_a_matrix_keeps_its_rows_and_gains_none(form, X):
    SAVED[form](X)
    for name in ("m.csv", shutil.copy("m.csv", "m.txt")):
        corpus = load_custom(name, labels="labels.txt")
        np.testing.assert_array_equal(dense(corpus.documents), X)
        assert not warned(corpus)
        like = Layout(features=None if form == "wavelengths" else [f"e{j}" for j in range(12)])
        np.testing.assert_array_equal(dense(new_rows(name, like).content.values), X)


def test_numbered_headers_with_the_labels_in_the_file():
    pd.DataFrame(COUNTS[:, :4]).assign(genre=LABELS).to_excel("c.xlsx", index=False)
    assert load_custom("c.xlsx").documents.shape == (30, 4)
    np.savetxt("c.csv", np.c_[NOISE, Y], delimiter=",")
    assert load_custom("c.csv", label=13).documents.shape == (30, 12)
    pd.DataFrame({0: TEXTS, 1: Y}).to_csv("c.csv", index=False)
    assert load_custom("c.csv", test="c.csv").documents == TEXTS * 2
    pd.DataFrame({0: TEXTS, 1: LABELS}, range(1, 31)).to_csv("c.csv", header=False)
    assert load_custom("c.csv", id=1).documents == TEXTS


def test_other_spellings_of_negative_numbers_do_not_turn_a_matrix_into_texts():
    Path("c.csv").write_text(Path("numbered_header.csv").read_text().replace("-", "\N{MINUS SIGN}"), "utf-8")
    assert len({load_custom(name, labels="labels.txt").digest for name in ("c.csv", "numbered_header.csv")}) == 1
    Path("c.csv").write_text(re.sub(r"-(0[^,\n]*)", r"(\1)", Path("numbered_header.csv").read_text()))
    with pytest.raises(InputError, match=r"line 3, column '0': '\(0.148"):
        load_custom("c.csv", labels="labels.txt")


def test_a_first_row_that_could_be_either_names_the_key():
    np.savetxt("c.csv", np.r_[[[0, 1, 2]], COUNTS[1:, :3]], delimiter=",", fmt="%d")
    with pytest.raises(InputError, match=r"dataset\.header=false"):
        new_rows("c.csv")
    assert load_custom("c.csv", labels="labels.txt", header=False).documents.shape == (30, 3)


def to_predict(header, **keys):
    rows = [[text if name != "id" else row for name in header] for row, text in enumerate(TEXTS)]
    return new_rows(write_csv("new.csv", rows, header), Layout(["review"]), **keys)


def test_a_model_labels_no_other_named_column_unasked():
    for header in (["id", "title"], ["id", "comment"]):
        with pytest.raises(InputError, match=r"'review'.*dataset\.text="):
            to_predict(header)
    for rows in (
        to_predict(["id", "title"], text="title"),
        to_predict(["id", "text"]),
        to_predict(["title", "Review"]),
    ):
        assert (rows.content, warned(rows)) == (TEXTS, "")
    assert to_predict(["title"]).content == TEXTS
    assert "'review'" in warned(to_predict(["title"]))


def test_series_are_never_paired_against_their_indexes():
    texts, shifted = pd.Series(TEXTS), pd.Series(LABELS, range(1, 31))
    with pytest.raises(InputError, match="partly different"):
        corpus_from(texts, shifted)
    with pytest.raises(InputError, match="labels and groups have partly different"):
        corpus_from(TEXTS, shifted, groups=texts)
    assert "by position" in " ".join(corpus_from(texts.add_prefix("doc"), shifted).notes)


@pytest.mark.parametrize(
    "labels",
    [
        np.ma.masked_equal([9, *Y[1:]], 9),
        list(np.ma.masked_equal([9, *Y[1:]], 9)),
        pd.Series([None, *Y[1:]], dtype="Int64"),
        pd.DataFrame({"y": [None, *Y[1:]]}, dtype="Int64"),
        pd.array([None, *Y[1:]], dtype="Int64"),
        pd.Series([None, *Y[1:]], dtype="Int64").astype("category"),
        pa.array([None, *Y[1:]]),
    ],
)
def test_a_missing_label_is_left_out_and_the_others_stay_whole_numbers(labels):
    corpus = corpus_from(TEXTS, labels)
    assert corpus.documents == TEXTS[1:]
    assert repr(corpus.originals.classes) == "[0, 1, 2]"


def test_masked_documents_are_missing():
    assert corpus_from(np.ma.array(TEXTS, mask=Y == 0), LABELS).originals.rows == np.flatnonzero(Y).tolist()
    with pytest.raises(InputError, match="row 3: a value is missing"):
        corpus_from(np.ma.masked_equal(NOISE, NOISE[2, 5]), Y)


@pytest.mark.parametrize(
    ("labels", "is_doubtful"),
    [
        *[([-1, -1, -1, 0, 1], True), ([-1, 0, 1, 2, 2], True), ([-1, -1, "a", "b", "a"], True)],
        *[([-1, -1, -1, -1, 1], False), ([-1, 0, 0, 1, 1], True), ([-2, -1, 0, 1, 2], False)],
    ],
)
def test_minus_one_may_mean_unlabelled(labels, is_doubtful):
    path = write_csv("c.csv", zip(TEXTS, labels * 6, strict=True))
    for corpus in (corpus_from(TEXTS, labels * 6), load_custom(path)):
        assert ("unlabelled" in warned(corpus)) == is_doubtful


@pytest.mark.parametrize(
    "data", ["7,0.7,2,x\n8,1,0,y", "7\t0.7\t2\tx\n\t8,\t1, 0\t'y'\t", "{0 7,1 0.7,2 2}\n{0 8,1 1,3 y}"]
)
def test_arff_with_tabs_and_fractions_in_integer_attributes(data):
    head = "@relation\tr\n@attribute id integer\n\t@ATTRIBUTE\t'a b'\tINTEGER\n@attribute\tc real [0,9]\n"
    Path("c.arff").write_text(f"{head}\t\n@attribute\tclass\t{{x,y}}\t\n@data\t\n{data}\n")
    corpus = load_custom("c.arff", id="id", label="class")
    assert dense(corpus.documents).tolist() == [[0.7, 2], [1, 0]]
    assert (corpus.originals.ids, corpus.classes) == (["7", "8"], ["x", "y"])


def with_formulas(header, columns, stored=None):
    """`stored` replaces the empty value that openpyxl writes for a formula."""
    book = openpyxl.Workbook()
    for row in [header, *zip(TEXTS, LABELS, Y.tolist(), strict=True)]:
        book.active.append([cell if row is header or j not in columns else "=Z1" for j, cell in enumerate(row)])
    book.save("plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("c.xlsx", "w") as edited:
        for name in plain.namelist():
            edited.writestr(name, re.sub(rb"><f>Z1</f><v( ?/>|></v>)", stored or rb"\g<0>", plain.read(name)))
    return "c.xlsx"


@pytest.mark.parametrize("stored", [None, b"><f>Z1</f><v>0</v>"], ids=["openpyxl", "XlsxWriter"])
def test_formulas_without_stored_values_are_the_cause_that_is_named(stored):
    known, unknown = ("text", "label", "extra"), ("avis", "genre", "extra")
    for header, columns in [(known, [0]), (known, [1]), (known, [0, 1, 2]), (unknown, [0]), (unknown, [1, 2])]:
        with pytest.raises(InputError, match="formulas without a stored value"):
            load_custom(with_formulas(header, columns, stored))
    corpus = load_custom(with_formulas(known, [2], stored))
    assert corpus.documents == TEXTS
    assert "30 formulas" in warned(corpus)


@pytest.mark.parametrize("stored", [b"><f>Z1</f><v>4</v>", b' t="str"><f>Z1</f><v></v>'])
def test_calculated_formulas_get_no_warning(stored):
    assert not warned(load_custom(with_formulas(("text", "label", "extra"), [2], stored)))


def test_shuffled_documents_of_two_files_are_named_with_their_file():
    places = Places(["train.csv", "test.csv", "train.csv"], [2, 2, 3])  # as the benchmark's sample orders them
    assert places.names() == ["train.csv:2", "test.csv:2", "train.csv:3"]


@pytest.mark.parametrize("line", ["1 3:1 2:1", "1 2:1 2:1", "1 2:x"])
def test_a_bad_line_of_svmlight_gets_the_rules_of_the_format(line):
    Path("m.svm").write_text(f"0 1:1\n{line}\n")
    with pytest.raises(InputError, match=r"m\.svm is not valid SVMlight.*increasing order"):
        load_custom("m.svm")
