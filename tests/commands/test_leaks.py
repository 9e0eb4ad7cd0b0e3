"""What people share holds no document, no value from the environment and no folder of the user's."""

import gzip
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier

from replication import compare, load_results
from replication.errors import InputError
from replication.export import exporting
from replication.features.environment import concealed
from replication.io.paths import command_without_folders, without_folders
from tests.helpers import documents, import_mlflow, write_csv

pytestmark = pytest.mark.usefixtures("blank_figures")
SECRET = "sk-0123456789abcdef"
ENCODER = """
import warnings

class Encoder:
    def __init__(self, api_key, letters, keeps="None"):
        self.headers, self.letters, self.kept = {"Authorization": f"Bearer {api_key}"}, letters, eval(keeps)
    def encode(self, texts):
        assert self.headers["Authorization"].startswith("Bearer sk-")
        return [[text.count(letter) + 0.5 for letter in self.letters] for text in texts]

class Talkative:
    def __init__(self, api_key, fails): self.api_key, self.fails = api_key, fails
    def fit(self, X, y=None):
        warnings.warn(f"Slow for {self.api_key}")
        assert not self.fails, f"401 for {self.api_key}"
        return self
    def transform(self, X): return X
"""


def holders(folder, text):
    """The files that hold the text, also inside archives."""
    found = []
    for path in (path for path in Path(folder).rglob("*") if path.is_file()):
        contents = [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()]
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                contents += map(archive.read, archive.namelist())
        found += [path] * any(text.encode() in content for content in contents)
    return found


@pytest.fixture
def keyed(mine, monkeypatch):
    monkeypatch.setenv("MY_KEY", SECRET)
    monkeypatch.setenv("LETTERS", "abcd")
    mine("remote.py", ENCODER)
    mine("tokens/remote.yaml", "_target_: remote.Encoder\napi_key: ${oc.env:MY_KEY}\nletters: ${oc.env:LETTERS}")
    mine("reducer/talkative.yaml", "_target_: remote.Talkative\napi_key: key ${oc.env:MY_KEY}\nfails: false")
    return "--config-dir", "mine", "tokens=remote"


def test_a_value_from_the_environment_is_stored_nowhere_and_is_read_again(keyed, sweep, command, monkeypatch):
    assert sweep(*keyed, "reducer=talkative", "reducer.fails=true,false").status == 1
    assert command("export", "study", "--config-dir", "mine", "reducer=talkative").status == 1  # a cell failed
    assert command("sync", "study", "--drop-missing").status == 0
    assert sweep(*keyed, "reducer=talkative", "reducer.fails=true", "output=failed").status == 1
    assert command("export", "study", "--config-dir", "mine").status == 0
    assert command("verify", "study/report", "--config-dir", "mine").status == 0
    assert holders(".", SECRET) == []
    assert holders("failed", "401 for key <env:MY_KEY>") and holders("study/report", "Slow for key <env:MY_KEY>")
    assert command("predict", "export", "corpus.csv").status == 0
    monkeypatch.setenv("MY_KEY", "sk-rotated-key")
    with pytest.warns(UserWarning, match="MY_KEY has changed"):
        model = import_mlflow().sklearn.load_model("export/model")
    assert model.tokenizer.headers == {"Authorization": "Bearer sk-rotated-key"}
    assert model.tokenizer.letters == "abcd"
    monkeypatch.delenv("MY_KEY")
    assert "MY_KEY, which is not set" in command("predict", "export", "corpus.csv").text


def test_another_value_gives_another_result(keyed, fill, monkeypatch):
    [first] = fill("tokens=remote").records
    monkeypatch.setenv("LETTERS", "efgh")
    [second] = fill("tokens=remote").records
    assert first.cell.id != second.cell.id
    assert set(load_results("study")["cell"]) == {second.cell.id}


def test_a_model_that_would_hold_the_value_in_another_form_is_refused(keyed, command):
    keys = ("dataset=custom", "dataset.path=corpus.csv", "dim=2", "+tokens.keeps='(api_key,)'")
    assert "would hold the value of MY_KEY" in command("export", *keyed, *keys).text
    assert not Path("export").exists()


def test_someone_elses_study_gets_no_value_from_the_environment(fill, command, monkeypatch):
    monkeypatch.setenv("SCORES", "us")
    fill("reducer.scores=${oc.env:SCORES}")
    assert command("verify", "study").status == 0
    monkeypatch.setenv("SCORES", "u")
    assert "gives SCORES from the environment" in command("verify", "study").text


def test_a_corpus_may_be_named_by_the_environment(fill, command, monkeypatch):
    Path("private place").mkdir()
    shutil.move("corpus.csv", "private place")
    monkeypatch.setenv("DATA", str(Path("private place").absolute()))
    fill("dataset.path=${oc.env:DATA}/corpus.csv")
    assert command("verify", "study").status == command("errors", "study").status == 0
    assert holders("study", "private place") == []


def test_absolute_paths_reach_no_report_table_export_or_mlflow(sweep, command, mine, folder):
    paths = []
    for seed, place in enumerate(("alice's data", "bob")):
        (folder / place).mkdir()
        paths.append(write_csv(folder / place / "reviews.csv", documents(seed=seed)))
    mine("reducer/plain.yaml", "_target_: replication.ExactSVD")
    for path in paths:
        keys = (f'dataset.path="{path}"', "reducer=plain", f"output={folder}/study")
        assert sweep("--config-dir", folder / "mine", *keys).status == 0
    results = pd.read_csv("study/results.csv").drop_duplicates("cell")
    assert results["dataset.path"].tolist() == ["reviews.csv"] * 2
    assert results["dataset.digest"].is_unique
    assert len(load_results("study", **{"dataset.path": str(paths[1])})) == 5
    assert command("export", "study", f"dataset.path={paths[1]}").status == 0
    assert command("errors", "study", f"dataset.path={paths[0]}").status == 0
    private = {"records", "requested", "cache", "mlflow.db"}  # the database has only its artifacts' place
    assert {path.parts[1] for path in holders("study", str(folder))} <= private
    assert holders("study/report", "alice") == holders("study/mlartifacts", "alice") == []
    assert b"alice" not in Path("study/mlflow.db").read_bytes()
    assert holders("export", str(folder)) == []
    assert command("verify", "study").status == 0


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Cannot read {root}/a/b.txt, sorry", "Cannot read b.txt, sorry"),
        ("dataset.labels=[{root}/a/x.txt,~/b/y.txt]", "dataset.labels=[x.txt,y.txt]"),
        *((text, text) for text in ("https://host/tmp/a", "route=/v1/embeddings", "a/tmp/b and N/A, 1/2 or /")),
    ],
)
def test_only_local_paths_lose_their_folders(text, shown, tmp_path):
    assert without_folders(text.format(root=tmp_path)) == shown
    assert command_without_folders(f"run 'output={tmp_path}/my studies/a'", []) == "run output=a"


def test_export_passes_over_a_method_that_keeps_documents_unless_it_is_named(fill, command, monkeypatch):
    monkeypatch.setattr(exporting, "save_model", lambda *arguments: None)
    fill("reducer=fuzzy_neighbours,commonest_terms")
    assert load_results("study").groupby("reducer")["f1"].mean().idxmax() == "fuzzy_neighbours"
    text = command("export", "study").text
    assert "Passed over: reducer=fuzzy_neighbours keeps 60" in text
    assert "Exported commonest terms" in text
    assert os.listdir("export") == ["export.json"]  # noqa: PTH208 (and no features)
    assert "holds 60 training" in command("export", "study", "reducer=fuzzy_neighbours", "--to", "named").text


def test_python_returns_no_such_model_unasked_either(folder):
    study = compare(*zip(*documents(), strict=True), "svd", 3, {"knn": KNeighborsClassifier()}, 0)
    with pytest.raises(InputError, match="add classifier=knn"):
        study.transformer()
    with pytest.warns(UserWarning, match="holds 60 training"):
        assert len(study.transformer(classifier="knn").predict(["waa"])) == 1


@pytest.mark.parametrize("n", [100, 256, 400])
def test_svd_of_sparse_rows_is_not_taken_to_hold_them(n, command, monkeypatch):
    monkeypatch.setattr(exporting, "save_model", lambda *arguments: None)
    X = sparse.random_array((n, 120), density=0.03, rng=0, format="csr")
    assert (np.diff(X.indptr) == 1).any()
    sparse.save_npz("X.npz", X)
    np.save("y.npy", np.arange(n) % 2)
    outcome = command("export", "dataset=custom", "dataset.path=X.npz", "dataset.labels=y.npy", "classifier=logistic")
    assert outcome.status == 0, outcome.text
    assert "training document" not in outcome.text


def test_a_short_value_is_concealed_as_a_word(monkeypatch):
    monkeypatch.setenv("MY_KEY", "abc123")
    assert concealed("Bearer abc123, not xabc1234", ["MY_KEY"]) == "Bearer <env:MY_KEY>, not xabc1234"
