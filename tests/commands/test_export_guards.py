"""What an export refuses, what it warns of, and what it leaves behind when it is stopped."""

import signal
import time
from pathlib import Path

import pytest

from replication.export import exporting
from tests.helpers import documents, finish, start, write_csv

SMALL = ("export", "dataset=custom", "dataset.path=corpus.csv", "classifier=logistic", "dim=5", "--format", "npz")
OWN = """
import time
from pathlib import Path
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import HashingVectorizer

class Own(BaseEstimator):
    def __init__(self, keeps="None"): self.keeps = keeps
    def fit(self, X, y=None):
        with Path("fits.txt").open("a") as log: log.write(f"{len(X) if isinstance(X, list) else X.shape[0]} ")
        self.kept_ = eval(self.keeps)
        return self
    def transform(self, X):
        return (HashingVectorizer(n_features=5).transform(X) if isinstance(X, list) else X[:, :5]).toarray()
"""


@pytest.fixture
def own(mine):
    """The keys of a reducer that keeps the value of this expression when it is fitted on X."""

    def keys(keeps, takes="matrix"):
        mine("own.py", OWN)
        mine("reducer/own.yaml", f'_target_: own.Own\n_input_: {takes}\n_supervised_: false\nkeeps: "{keeps}"')
        return "reducer=own", "--config-dir", "mine"

    return keys


@pytest.fixture
def unsaved(monkeypatch):
    """For tests of the warning, which does not depend on MLflow's slow saving."""
    monkeypatch.setattr(exporting, "save_model", lambda *arguments: None)


def test_umap_is_refused_before_the_corpus_is_read(command):
    Path("corpus.csv").unlink()
    result = command(*SMALL, "reducer=umap")
    assert result.status == 1 and "umap cannot be exported" in result.text and "pickle" in result.text
    assert not Path("export").exists()


@pytest.mark.parametrize("keeps", ["lambda x: x", "(x for x in [])"])
def test_what_cannot_be_stored_is_refused_before_the_full_fit(command, own, keeps):
    write_csv("corpus.csv", documents(1000))
    result = command(*SMALL, *own(keeps))
    assert result.status == 1 and "skops cannot store it" in result.text
    assert max(map(int, Path("fits.txt").read_text().split())) == 200
    assert not Path("export").exists()


@pytest.mark.parametrize(
    ("group", "settings"),
    [
        ("classifier", "_target_: sklearn.neighbors.KNeighborsClassifier\n_standardize_: true"),
        ("classifier", "_target_: sklearn.svm.SVC\n_standardize_: true"),
        ("reducer", "_target_: sklearn.decomposition.KernelPCA"),
        ("reducer", "_target_: sklearn.kernel_approximation.Nystroem"),
        ("reducer", "_target_: replication.FuzzyNeighbourEmbedding\nmax_anchors: 20"),
    ],
)
def test_a_library_model_that_holds_documents_is_reported(command, mine, unsaved, group, settings):
    mine(f"{group}/keeper.yaml", settings)
    text = command(*SMALL, f"{group}=keeper", "--config-dir", "mine").text
    counts = {"KNeighbors": 60, "KernelPCA": 60, "Nystroem": 5, "FuzzyNeighbour": 20}
    count = next((count for name, count in counts.items() if name in settings), "")
    assert f"{count} training documents" in text, text


@pytest.mark.parametrize(
    ("keeps", "takes", "count"),
    [
        ("X[:7].toarray().astype('float32').T / 3", "matrix", 7),
        ("dict(enumerate(X[:7].toarray().tolist()))", "matrix", 7),
        ("X.toarray() - 0.5", "matrix", 60),
        ("{text.upper() for text in X[:7]}", "text", 7),
        ("[text.split() for text in X]", "text", 60),
    ],
)
def test_a_users_class_that_holds_documents_is_reported(command, own, unsaved, keeps, takes, count):
    assert f"holds {count} training documents" in command(*SMALL, *own(keeps, takes)).text


@pytest.mark.parametrize("keys", [("reducer=svd",), ("reducer=fc2", "classifier=random_forest"), ("reducer=none",)])
def test_a_model_that_holds_no_document_is_not_reported(command, unsaved, keys):
    write_csv("corpus.csv", documents(100))  # as many as the forest has trees
    result = command(*SMALL, *keys)
    assert result.status == 0 and "training document" not in result.text


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_export_leaves_no_temporary_folder(command, own, monkeypatch, folder, stop):
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    keys = own("time.sleep(600)")
    before = {*folder.iterdir(), folder / "fits.txt"}
    process = start(*SMALL, *keys)
    try:
        while not Path("fits.txt").exists() and process.poll() is None:
            time.sleep(0.1)
        assert "Another export" in command(*SMALL).text
    finally:
        process.send_signal(stop)
        finish(process)
    if stop == signal.SIGTERM:
        assert set(folder.iterdir()) == before
        return
    assert set(folder.iterdir()) == before | {folder / "export"}
    assert "has not finished" in command("predict", "export", "corpus.csv").text
    Path("export/notes.txt").write_text("the user's own")
    assert "is not empty" in command(*SMALL).text
    Path("export/notes.txt").rename("export/features.csv")  # as if it had been killed while it wrote this
    assert command(*SMALL).status == 0
    assert {path.name for path in Path("export").iterdir()} == {"export.json", "features.npz", "model"}
    assert "is not empty" in command(*SMALL).text
