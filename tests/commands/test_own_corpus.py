"""From a user's file to its mistakes: inspecting it, its own split, its repeats, and what settings get wrong."""

import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize

from replication import compare, load_predictions, load_results, load_tables
from replication.corpora.custom import load_custom
from replication.errors import InputError
from replication.experiment.diagnostics import document_map
from replication.io.spreadsheet import guard
from tests.helpers import FIXTURES, documents, findings, write_csv

INPUTS = FIXTURES / "inputs"
ROWS = documents(90)


def test_every_run_shows_what_was_read_and_stores_no_text(sweep, blank_figures):
    Path("corpus.csv").write_bytes(Path("corpus.csv").read_bytes() + "\xe9 secret words,spam".encode("cp1252"))
    text = sweep().text
    assert "61 documents in 2 classes: 'spam' 31, 'ham' 30." in text
    assert documents()[0][0] in text
    assert "é secret words" in text
    stored = "".join(Path("study/report", name).read_text() for name in ("README.md", "index.html", "study.json"))
    assert "not UTF-8" in stored
    assert "secret words" not in stored
    assert documents()[0][0] not in stored


def test_inspect_finds_repeats_conflicts_and_overlap(command):
    write_csv("train.csv", [("red green blue", "a"), ("Blue, green, RED!", "b"), ("cyan", "a"), ("pink red", "b")])
    write_csv("test.csv", [("cyan", "a"), ("teal", "b")])
    text = command("inspect", "dataset.path=train.csv", "dataset.test=test.csv", "dataset.accept=split_copies").text
    lines = dict(line.split(": ", 1) for line in text.splitlines() if ": " in line)
    facts = {
        "Your split": ["4 training", "2 test"],
        "Lengths": ["1 to 3 words, median 2"],
        "Vocabulary": ["6 terms, 2 "],
        "Duplicates": ["2 documents (33.3%)", "train.csv:3, test.csv:2"],
        "Conflicting labels": ["1 document ", "train.csv:2, train.csv:3"],
        "Overlap of training and test": ["1 test document (50.0%)", "test.csv:2"],
    }
    for topic, expected in facts.items():
        assert all(fact in lines[topic] for fact in expected), lines[topic]
    assert not Path("studies").exists()


def test_inspect_takes_a_matrix_and_a_published_corpus(command):
    assert "all zero: 0 of 11" in command("inspect", f"dataset.path={INPUTS}/first_column_empty.svm").text
    assert "Duplicates:" in command("inspect", "dataset=sample").text


def test_copies_stay_in_one_fold_unless_the_user_says_otherwise(fill):
    path = f"dataset.path={INPUTS}/duplicates.csv"
    fill(path, "reducer=none", "dataset.group_repeats=false")
    assert "inflates the scores" in findings()[0]
    [record] = fill(path, "reducer=none", "output=together").records
    assert record.totals.straddling_duplicates == 0
    assert not any("Warning" in text for text in findings("together"))
    assert load_results("together")["accuracy"].mean() < 0.7 < load_results("study")["accuracy"].mean()


def test_repeats_join_the_groups_that_they_link(folder):
    rows = zip(["one", "two", "One!", "three", "four"], "abaab", "wwxxy", strict=True)
    path = write_csv("c.csv", rows, ("text", "label", "author"))
    assert load_custom(path, group="author", group_repeats=True).groups.tolist() == [0, 0, 0, 0, 1]


def test_a_copy_of_the_label_is_refused_until_it_is_ignored_or_accepted(sweep, fill, command, blank_figures):
    path, advice = f"dataset.path={INPUTS}/label_twice.csv", "dataset.ignore=label"
    assert advice in command("inspect", path).text
    assert advice in sweep(path, "reducer=none").text
    assert not Path("study/records").exists()
    fill(path, "reducer=none", "dataset.accept=label_copy", "dataset.matrix=vectors")
    assert "copy of the label" in findings()[0]
    fill(path, "reducer=none", advice, "output=clean")
    assert not any("Warning" in text for text in findings("clean"))
    assert load_results("clean")["accuracy"].mean() < 0.7 < 0.95 < load_results("study")["accuracy"].mean()


def test_compare_and_inspect_tell_of_groups_across_a_split(command, capsys):
    frame = pd.DataFrame(ROWS, columns=["text", "label"]).assign(set=["train"] * 60 + ["test"] * 30)
    frame = frame.assign(author=np.minimum(frame.index, 80) % 80)
    frame.to_csv("c.csv", index=False)
    text = command("inspect", "dataset.path=c.csv", "dataset.split=set", "dataset.group=author").text
    assert "10 test documents (33.3%)" in text.partition("Overlap")[2]
    call = partial(compare, frame["text"], frame["label"], "none", seeds=0, groups=frame["author"], split=frame["set"])
    with pytest.raises(InputError, match="10 of the 30 test documents"):
        call()
    found = call(overrides=["dataset.accept=divided_groups"])
    assert "10 of the 30 test documents" in capsys.readouterr().err
    assert "10 of the 30 test documents" in repr(found)


@pytest.mark.parametrize(
    ("name", "keys", "files"),
    [
        ("plain.npz", [], ["no_header_matrix.csv", "numbered_header.csv"]),
        ("label_twice.csv", ["dataset.ignore=[label,e0]"], ["label_twice.csv"]),
    ],
)
def test_a_model_of_a_matrix_labels_every_row(command, name, keys, files):
    setting = "reducer=svd", "dim=3", "classifier=logistic", "weighting=count"
    assert command("export", "dataset=custom", f"dataset.path={INPUTS / name}", *keys, *setting).status == 0
    for file in files:
        assert command("predict", "export", INPUTS / file, "--to", f"{file}.out").status == 0
        assert len(pd.read_csv(f"{file}.out")) == 30


def by_column():
    write_csv("c.csv", [(*row, "Test" if i >= 60 else "train") for i, row in enumerate(ROWS)], ("text", "label", "set"))
    return "dataset.path=c.csv", "dataset.split=set"


def by_file():
    write_csv("test.tsv", [row[::-1] for row in ROWS[60:]], ("Label", "Text"), delimiter="\t")
    return f"dataset.path={write_csv('c.csv', ROWS[:60])}", "dataset.test=test.tsv"


def by_folders():
    for i, (text, label) in enumerate(ROWS):
        path = Path("c", "news-test" if i >= 60 else "news-train", label, f"{i}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return ("dataset.path=c",)


@pytest.mark.parametrize("split", [by_column, by_file, by_folders])
def test_my_own_split_gives_what_a_plain_script_gives(fill, mine, split):
    mine("classifier/plain.yaml", "_target_: sklearn.naive_bayes.MultinomialNB")
    keys = split()
    [record] = fill(*keys).records
    assert record.folds == ["validation", "test"]
    fill(*keys, "protocol=train_test", "reducer=none", "classifier=plain", "output=plain")
    (texts, labels), counter = zip(*ROWS, strict=True), CountVectorizer()
    model = MultinomialNB().fit(counter.fit_transform(texts[:60]), labels[:60])
    expected = model.predict_proba(counter.transform(texts[60:]))[:, 0]
    np.testing.assert_allclose(sorted(load_predictions("plain")["score_ham"]), sorted(expected))


def test_folds_cannot_ignore_a_split_that_a_key_names(fill):
    with pytest.raises(InputError, match=r"dataset\.split needs protocol=holdout"):
        fill(*by_column(), "protocol=strict")
    assert len(fill(*by_folders(), "folds=3").records[0].folds) == 3


def test_my_validation_rows_are_never_trained_on_and_a_class_may_be_tiny(fill):
    parts = ["train"] * 50 + ["dev"] * 10 + ["test"] * 30
    rows = [(*row, part) for row, part in zip(ROWS, parts, strict=True)] + [("waa wab", "rare", "train")]
    keys = f"dataset.path={write_csv('c.csv', rows, ('text', 'label', 'set'))}", "dataset.split=set"
    for protocol in ("holdout", "train_test"):
        assert fill(*keys, f"protocol={protocol}").records[0].fits[0]["documents"] == 51
    assert load_results("study", protocol="holdout")["n_test"].tolist() == [10, 30]
    write_csv("c.csv", [row for row in rows if row[2] != "dev"], ("text", "label", "set"))
    assert fill(*keys).records[0].fits[0]["documents"] == 46


def test_a_test_file_without_labels_is_not_given_a_guess(folder):
    write_csv("test.csv", [(text, i % 2) for i, (text, _) in enumerate(ROWS)], ("text", "flag"))
    with pytest.raises(InputError, match=r"lacks the label column 'label'.*fuzzylash predict"):
        load_custom("corpus.csv", test="test.csv")


def mislabelled():
    """The document on line 10 has the wrong label, and the row above it has no text."""
    rows = [(f"={i}", *row) for i, row in enumerate(documents(90, ("a", "b", "c"), lean=8))]
    rows[7:9] = [("=7", "", "a"), ("=8", "=waa wab wac wad wae waf waa wab", "c")]
    write_csv("corpus.csv", rows, ("key", "text", "label"))


def test_errors_lists_the_mistakes_with_their_texts(fill, command, monkeypatch):
    mislabelled()
    fill("reducer=svd,pca", "dim=1,3,5", "dataset.id=key")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert command("errors", "../study", "reducer=svd", "dim=3").status == 0
    found = pd.read_csv("../study/errors/mistakes.csv")
    first = found.iloc[0]
    assert (first["id"], first["line"], first["truth"], first["predicted"]) == ("'=8", 10, "c", "a")
    assert first["text"].startswith("'=waa")
    assert found["probability"].is_monotonic_decreasing
    expected = load_predictions("../study", reducer="svd", dim=3).query("truth != predicted")
    assert sorted(found["id"]) == sorted(map(guard, expected["id"]))
    assert pd.read_csv("../study/errors/missed_by_nearly_all.csv")["line"][0] == 10


def test_errors_takes_the_best_setting_and_refuses_an_edited_corpus(fill, command):
    mislabelled()
    fill("dim=1,3", "classifier=linear_svm")
    assert command("errors", "study", "dataset.id=key", "--to", "out").text.startswith("SVD k=3")
    assert list(pd.read_csv("out/mistakes.csv"))[:6] == ["id", "file", "line", "truth", "predicted", "decision"]
    write_csv("corpus.csv", ROWS)
    assert "is not the study's" in command("errors", "study").text


def test_errors_asks_which_corpus(fill, command):
    shutil.copy(INPUTS / "negation.csv", ".")
    fill("dataset.path=corpus.csv,negation.csv")
    assert "Add dataset.path=corpus.csv or dataset.path=negation.csv" in command("errors", "study").text
    assert command("errors", "study", "dataset.path=corpus.csv").status == 0


def test_the_report_has_the_commonest_confusions_and_a_map_that_its_folder_redraws(fill, command, blank_figures):
    mislabelled()
    fill("reducer=none,svd", "dim=1,3")
    tables = load_tables("study")
    assert tables["commonest_confusions_1"]["count"].is_monotonic_decreasing
    assert tables["map"]["panel"].str.contains("SVD at 3 ").all()
    assert tables["map"]["class"].value_counts().to_dict() == {"a": 30, "c": 30, "b": 29}
    command("report", "study", "--to", "alone")
    pd.testing.assert_frame_equal(load_tables("alone")["map"], tables["map"], check_dtype=False)


def test_a_reducer_that_saw_labels_maps_held_out_documents_alone(fill):
    fill("reducer=chi2")
    assert len(load_tables("study")["map"]) == 12


def test_the_map_is_that_of_principal_components():
    X = np.random.default_rng(0).normal(size=(50, 4)) * [1, 5, 2, 3] + 7
    found, oracle = document_map(X, np.arange(50), np.arange(50)), PCA(2).fit(normalize(X))
    expected = np.abs(oracle.transform(normalize(X))[found.truth])
    np.testing.assert_allclose(np.abs(found.positions), expected / expected.max(), atol=1e-3)  # half precision
    np.testing.assert_allclose(found.variance, oracle.explained_variance_ratio_)


def test_a_users_texts_keep_their_stop_words_for_classification_alone(fill):
    keys, path = ("experiment=compare", "dim=5", "seed=0"), f"dataset.path={INPUTS}/negation.csv"
    assert {record.cell.tokens.name for record in fill(*keys, path).records} == {"words"}
    fill(*keys, path, "reducer=none", "tokens=letters")
    accuracy = load_results("study").groupby(["tokens", "reducer"])["accuracy"].mean()
    assert accuracy["words"].max() == 1
    assert accuracy["letters"].max() < 0.6
    for other in ("task=cluster", "tokens.keep_stop_words=false", "experiment=paper"):
        records = fill(path, other, "reducer=svd", "output=other").records
        assert {record.cell.tokens.name for record in records} == {"letters"}
    assert {record.cell.tokens.name for record in fill(*keys, f"dataset.path={INPUTS}/matlab.mat").records} == {
        "letters"
    }


def test_giving_up_on_missing_cells_revives_no_stale_result(fill, mine, command, blank_figures):
    mine("reducer/own.yaml", "_target_: own.Own")
    mine("own.py", "from replication import ExactSVD\nclass Own(ExactSVD): pass\n")
    fill("reducer=svd,own")
    mine("own.py", "from replication import ExactSVD\nclass Own(ExactSVD):\n    def fit(self, X, y): 1 / 0\n")
    del sys.modules["own"]
    assert len(fill("reducer=own", "dim=2,3").failures) == 2
    assert "Gave up on 2 cells" in command("sync", "study", "--drop-missing").text
    assert "1 outdated cell" in findings()[0]
    assert not any("incomplete" in text for text in findings())


def test_a_test_file_is_found_beside_a_corpus_that_has_moved(fill, command):
    fill(*by_file())
    Path("moved").mkdir()
    for name in ("c.csv", "test.tsv"):
        Path(name).rename(f"moved/{name}")
    assert command("errors", "study", "--corpus", "moved/c.csv").status == 0
