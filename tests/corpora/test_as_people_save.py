"""Files with the shapes that people bring. tests/fixtures/inputs has one of each kind, with invented sentences."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from replication.corpora.custom import load_custom
from replication.corpora.flaws import refusal
from replication.errors import InputError
from tests.helpers import FIXTURES, composed, write_csv
from tests.spies import dense, new_rows

BOTH = {"garden": 15, "railway": 15}
FIRST = "The tomato seedlings need compost and water in the garden."


@pytest.fixture(autouse=True)
def inputs(folder):
    shutil.copytree(FIXTURES / "inputs", folder, dirs_exist_ok=True)


def sizes(corpus):
    return dict(Counter(corpus.classes[code] for code in corpus.y))


def read(content, name="c.txt", **keys):
    Path(name).write_text(content)
    return load_custom(name, **keys)


def pairs(corpus):
    return [(text, corpus.classes[code]) for text, code in zip(corpus.documents, corpus.y, strict=True)]


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        *((name, {}) for name in ("split_folders", "stray_quotes_label_first.tsv", "stray_quotes_text_first.tsv")),
        *(
            (name, {})
            for name in ("stray_columns.csv", "fasttext.txt", "one_item_label_lists.jsonl", "object_of_splits.json")
        ),
        ("labels_apart.csv", {"labels": "labels_apart.labels.txt"}),
        ("texts_only.txt", {"labels": "texts_only.labels.txt"}),
        ("json_lines_named.txt", {"format": "jsonl"}),
        ("at_separator.txt", {"delimiter": "@"}),
        ("label_space_text.txt", {"delimiter": " "}),
        ("single_quoted.csv", {"quote": "single"}),
        ("nested_export.json", {"text": "data.text", "label": "annotations.0.result.0.value.choices"}),
        ("nested_export.json", {"text": "data.text", "label": "annotations.result.value.choices"}),
    ],
)
def test_thirty_documents_in_both_classes(name, keys):
    corpus = load_custom(name, **keys)
    assert sizes(corpus) == BOTH
    assert (FIRST, "garden") in pairs(corpus)
    assert not any("\n" in text or "__label__" in text for text in corpus.documents)


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("json_lines_named.txt", {}, "dataset.format=jsonl"),
        ("at_separator.txt", {}, "dataset.delimiter=@"),
        ("label_space_text.txt", {}, "dataset.delimiter=space"),
        ("texts_only.txt", {}, "dataset.labels=FILE"),
        ("single_quoted.csv", {}, "line 5.*dataset.quote=single"),
        ("title_and_body.csv", {}, r"dataset.text=\[2,3\]"),
        ("nested_export.json", {}, r"(?s)'annotations.result.value.choices': \['garden.*'data.text'"),
        ("nested_export.json", {"text": "data.text"}, "(?s)holds the label.*annotations.result.value.choices"),
        ("percent_in_bad_row.arff", {}, "line 8"),
        ("digits_only.csv", {}, "'text' .* holds no words"),
        ("header_only.xlsx", {}, "no rows"),
        ("one_bad_byte.csv", {"encoding": "utf-8"}, "line 2"),
        ("multi_label_joined.csv", {"label_separator": "#"}, "several labels.*10 rows.*'garden', 'railway'"),
        ("labels_apart.csv", {"labels": "at_separator.txt", "test": "labels_apart.csv"}, "60 rows for 30 labels"),
        ("labels_apart.csv", {"labels": "labels_apart.labels.txt", "label": "source"}, "Give one"),
        ("negation.csv", {"sheet": "a"}, "dataset.sheet does not apply"),
        ("class_label.parquet", {"encoding": "utf-8"}, "dataset.encoding does not apply"),
        ("one_item_label_lists.jsonl", {"delimiter": "@"}, "dataset.delimiter does not apply"),
        ("unsup_folder", {"labels": "texts_only.labels.txt"}, "dataset.labels does not apply"),
        ("unsup_folder", {"format": "csv"}, "dataset.format does not apply"),
        ("first_column_empty.svm", {"id": "x"}, "dataset.id does not apply"),
        ("fasttext.txt", {"split": "x"}, "dataset.split does not apply"),
        ("negation.csv", {"format": "doc"}, "doc is unknown.*csv"),
        ("split_folders", {"test": "negation.csv"}, "split.*dataset.test"),
    ],
)
def test_the_message_names_the_cause_or_the_key(name, keys, message):
    with pytest.raises(InputError, match=message):
        load_custom(name, **keys)


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("stance_with_target.tsv", "'Stance'.*dataset.label="),
        ("unsup_folder", "dataset.unlabelled=unsup"),
        ("multi_label_joined.csv", "dataset.label_separator='#'"),
        ("stray_columns.csv", "2 rows: 6, 13"),
        ("class_label.parquet", "6 rows without a label"),
        ("chinese_gbk.csv", "dataset.encoding=.*Ô°ÒÕ"),
        ("one_bad_byte.csv", "prÃ¨s"),
    ],
)
def test_a_note_says_what_may_be_wrong(name, note):
    assert any(re.search(note, found + getattr(found, "remedy", "")) for found in load_custom(name).notes)


@pytest.mark.parametrize(
    ("name", "keys", "expected"),
    [
        ("class_label.parquet", {}, {"neg": 6, "pos": 6}),
        ("error_cells.xlsx", {}, {"a": 2, "b": 3}),
        ("odd_unused_column.parquet", {}, {"0": 6, "1": 6}),
        ("multi_label_joined.csv", {"label_separator": "#", "positive": "garden"}, {"garden": 20, "not garden": 10}),
        ("chinese_gbk.csv", {"encoding": "gbk"}, {"园艺": 15, "铁路": 15}),
    ],
)
def test_classes(name, keys, expected):
    assert sizes(load_custom(name, **keys)) == expected


def test_nothing_of_a_text_is_lost():
    assert load_custom("stray_columns.csv").documents[4].endswith("then the hosepipe burst, and flooded everything")
    assert load_custom("stray_quotes_text_first.tsv").documents[12].endswith('measure 12"')
    assert load_custom("title_and_body.csv", text=[2, 3]).documents[0].split("\n")[1:] == [FIRST]
    text = load_custom("escaped_return.xlsx").documents[0]
    assert "_x000D_" not in text
    assert text.count("\n") == 1


def test_a_class_of_hugging_face_is_known_by_its_number_too():
    assert load_custom("class_label.parquet", positive=0).classes == ["pos", "neg"]


def test_three_formats_give_one_matrix():
    expected = pd.read_csv("term_counts.csv")
    for name in ("matlab.mat", "sparse_counts.wc.arff", "term_counts.csv"):
        corpus = load_custom(name)
        np.testing.assert_array_equal(dense(corpus.documents), expected.drop(columns="label"))
        assert corpus.y.tolist() == [0, 1] * 15


def test_columns_that_neither_file_uses_are_named_once():
    frame = pd.DataFrame({"id": range(8), "text": [f"some words on {word}" for word in "abcdefgh"]})
    frame["label"] = list("xy" * 4)
    frame[:4].to_csv("train.csv", index=False)
    frame[4:].to_csv("test.csv", index=False)
    notes = [note for note in load_custom("train.csv", test="test.csv").notes if "Not used" in note]
    assert notes == ["Not used: 'id'. 'id' could be the ids, with dataset.id=id."]


def test_the_names_of_rows_are_no_features_and_a_term_may_be_called_class():
    frame = pd.DataFrame({"class": [0, 2, 1, 0], "text": [1, 0, 0, 3], "genre": list("aabb")})
    frame.to_csv("c.csv")
    corpus = load_custom("c.csv")
    assert dense(corpus.documents).tolist() == frame[["class", "text"]].to_numpy().tolist()
    assert corpus.classes == ["a", "b"]
    pd.read_csv("term_counts.csv").assign(source="web").to_csv("c.csv", index=False)
    assert "Not used: 'source'." in load_custom("c.csv").notes
    with pytest.raises(InputError, match="line 3, column 'b': '0,5'"):
        read("a;b;label\n1;2;x\n1;0,5;y\n2;1;x\n", "c.csv")


def test_matlab_with_other_names_a_sparse_matrix_and_a_cell_array():
    savemat("c.mat", {"A": sparse.csc_array(np.eye(3, 4)), "names": np.array(["x", "yy", "x"], dtype=object)})
    with pytest.raises(InputError, match=r"(?s)dataset.label=.*'A'.*'names'"):
        load_custom("c.mat")
    assert sizes(load_custom("c.mat", text="A", label="names")) == {"x": 2, "yy": 1}
    savemat("c.mat", {"fea": np.eye(4, 3), "gnd": [1, 2, 1]})
    with pytest.raises(InputError, match="transpose"):
        load_custom("c.mat")


def test_a_text_may_hold_a_stated_delimiter():
    expected = [("write to a@b.org", "x"), ('"so" it is', "y"), ("one", "x"), ("two", "y"), ("three", "x")]
    assert pairs(read("".join(f"{text}@{label}\n" for text, label in expected), delimiter="@", text=1)) == expected
    assert (
        pairs(read("".join(f"{label} ::: {text}\n" for text, label in expected), delimiter=":::", text=2)) == expected
    )


def test_stray_quotes_in_a_csv_file_are_not_guessed_at():
    content = 'text,label\n"one,a\ntwo,b\nthree inches 3",a\nfour,b\n'
    with pytest.raises(InputError, match=r"line 2: .*dataset.quote=none"):
        read(content)
    assert read(content, quote="none").documents == ['"one', "two", 'three inches 3"', "four"]


def test_a_quoted_text_with_tabs_and_lines_stays_whole():
    rows = [("a", "one\ntwo\tthree"), ("b", "four"), ("a", "five"), ("b", "six")]
    assert load_custom(write_csv("c.tsv", rows, ("label", "text"), delimiter="\t")).documents[0] == rows[0][1]


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ("__label__a __label__b one two\nthree four __label__b\n__label__c five six\n", {}),
        ("text,label\none,\"['a', 'b']\"\ntwo,['b']\nthree,[]\n", {"label_separator": "comma"}),
        ("".join(json.dumps({"text": "x", "labels": own}) for own in (["a", "b"], ["b"], [])), {"format": "json"}),
    ],
)
def test_one_of_several_labels_against_the_rest(content, keys):
    corpus = read(content, positive="b", **keys)
    assert (corpus.classes, corpus.y.tolist()) == (["not b", "b"], [1, 1, 0])


def test_labels_that_only_look_alike_get_no_warning():
    corpus = read("text,label\none,good\ntwo,very good\nthree,Sci/Tech\n")
    assert "several labels" not in " ".join(corpus.notes)


@pytest.mark.parametrize(("typed", "classes"), [("null", ["not null", "null"]), ("1e3", ["not 1e3", "1e3"])])
def test_a_label_that_hydra_reads_as_something_else(typed, classes):
    write_csv("c.csv", zip("abc", ["null", "1e3", "x"], strict=True))
    [cell] = composed(("dataset=custom", "dataset.path=c.csv", f"dataset.positive={typed}")).cells
    assert load_custom("c.csv", positive=cell.dataset.settings["positive"]).classes == classes


def test_null_still_means_no_choice_where_no_label_is_spelt_so():
    assert load_custom("stance_with_target.tsv", label="Stance", positive="null").classes == [
        "AGAINST",
        "FAVOR",
        "NONE",
    ]


def test_two_svmlight_files_share_their_columns():
    X = np.array([[0, 1, 0, 0], [0, 0, 2, 0], [3, 0, 0, 0], [0, 0, 0, 4]])
    dump_svmlight_file(X[:2], [0, 1], "train.svm")
    dump_svmlight_file(X[2:], [0, 1], "test.svm")
    corpus = load_custom("train.svm", test="test.svm")
    assert dense(corpus.documents).tolist() == X.tolist()
    assert corpus.official_test.tolist() == [False, False, True, True]


TEXTS = [f"words of text {letter}" for letter in "abcdefghijkl"]
LABELS = ["a", "b"] * 6


def lines(pattern, rows=None):
    rows = rows or zip(TEXTS, LABELS, strict=True)
    return "".join(pattern.format(number=i + 1, text=text, label=label) + "\n" for i, (text, label) in enumerate(rows))


def test_row_numbers_are_no_features_under_any_name():
    frame = pd.DataFrame({"p": [0, 2, 1] * 4, "q": [1, 0] * 6, "label": sorted(LABELS)})
    frame.set_axis(np.arange(12) ** 2).to_parquet("c.parquet")
    frame.assign(Sno=range(1, 13)).to_csv("c.csv", index=False)
    frame.assign(docid=[7, *range(7, 18)]).to_csv("d.csv", index=False)
    for name in ("c.parquet", "c.csv", "d.csv"):
        corpus = load_custom(name)
        assert corpus.layout.features == ["p", "q"]
        assert "could be the ids" in " ".join(corpus.notes)


def test_stray_quotes_are_known_by_numbers_where_there_are_no_labels():
    Path("c.tsv").write_text('id\ttext\n1\t"rose\n2\ttulip\n3\tnail 5"\n4\tlily\n')
    assert new_rows("c.tsv").content == ['"rose', "tulip", 'nail 5"', "lily"]


@pytest.mark.parametrize("delimiter", ",\t")
def test_one_line_of_a_quoted_text_may_look_like_a_row(delimiter):
    text = f"first\nb{delimiter}second"
    path = write_csv("c.txt", [("a", text), *zip(LABELS, TEXTS, strict=True)], ("label", "text"), delimiter=delimiter)
    assert load_custom(path).documents == [text, *TEXTS]
    assert "dataset.quote=none" in " ".join(load_custom(path).notes)


def folders(*names):
    for number, name in enumerate(names):
        Path("c", name).mkdir(parents=True, exist_ok=True)
        Path("c", name, f"{number}.txt").write_text("some words")
    return "c"


@pytest.mark.parametrize("others", [("val/a", "val/b"), ("test",)])
def test_a_training_folder_is_never_silently_a_class(others):
    with pytest.raises(InputError, match=r"dataset\.path=c.train"):
        load_custom(folders("train/a", "train/b", *others))


def test_folders_with_other_names():
    assert load_custom(folders("TrainData/a", "TrainData/b", "TestData/a")).official_test.tolist() == [1, 0, 0]
    shutil.rmtree("c")
    assert load_custom(folders("training/2020", "testing/2020", "hiring/2021")).classes == [
        "hiring",
        "testing",
        "training",
    ]


def test_a_labelling_tools_own_columns_are_not_the_label():
    tasks = [{"data": {"text": text}, "upload": label} for text, label in zip(TEXTS, LABELS, strict=True)]
    with pytest.raises(InputError, match="holds the label"):
        read(json.dumps(tasks), "c.json", text="data.text")
    rows = [{"text": text.split(), "stars": i % 2, "meta": {"a": 1}} for i, text in enumerate(TEXTS)]
    assert pairs(read(json.dumps(rows), "c.json"))[:2] == [(TEXTS[0], "0"), (TEXTS[1], "1")]


def test_no_document_is_silently_taken_for_a_header():
    assert len(read(lines("{label}\t{text}") + "a\tMessage\n").y) == 13
    content = "only\tthe first words here\n" + lines("{label}\t{text}")
    with pytest.raises(InputError, match=r"dataset\.header=false"):
        read(content)
    assert len(read(content, header=False).y) == 13
    Path("test.txt").write_text(content)
    assert read(lines("{label}\t{text}"), test="test.txt").official_test.sum() == 13


@pytest.mark.parametrize("labels", [("0", "1", "1,0"), ("[0]", "[5]", "[0 5]"), ("('a',)", "('b',)", "('a', 'b')")])
def test_other_ways_to_join_labels_are_refused(labels):
    assert "label_separator" in refusal(load_custom(write_csv("c.csv", zip("xyz", labels, strict=True))), None, True)


def test_spills_are_joined_under_pandas_headings_and_remarks_are_not():
    pd.read_csv("stray_columns.csv").to_csv("c.csv", index=False)
    assert load_custom("c.csv").documents[4].endswith("flooded everything")
    assert read("label,text,\n" + lines("{label},{text},") + "a,more words,check this\n").documents[-1] == "more words"


def test_a_column_per_class_in_matlab():
    savemat("c.mat", {"X": np.eye(3), "Y": [[1, 0], [0, 1], [1, 0]]})
    assert sizes(load_custom("c.mat")) == {"1": 2, "2": 1}
