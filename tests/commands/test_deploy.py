"""From a study to a model that answers: in the shell, in a bare process, and behind MLflow's server."""

import io
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from replication import cli
from replication.corpora.custom import load_custom
from replication.tracking.library import import_mlflow
from tests.helpers import FIXTURES, ROOT, documents, write_csv

INPUTS = FIXTURES / "inputs"
ROWS = documents(lean=30)
TEXTS, LABELS = map(list, zip(*documents(6, seed=1, lean=30), strict=True))
SMALL = ("dataset=custom", "classifier=logistic", "dim=3")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    path = write_csv(folder / "c.csv", [(f"=r{i}", *row) for i, row in enumerate(ROWS)], ("key", "avis", "label"))
    assert cli.main(["export", *SMALL, f"dataset.path={path}", "dataset.id=key", "--to", str(folder / "export")]) == 0
    return folder / "export"


def predicted(command, *arguments):
    Path("out.csv").unlink(missing_ok=True)
    result = command("predict", *arguments, "--to", "out.csv")
    assert result.status == 0, result.text
    return pd.read_csv("out.csv", dtype={"id": str, "predicted": str}, keep_default_na=False)


def in_new_process(script, *flags):
    finished = subprocess.run([sys.executable, *flags, "-c", script], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout.splitlines()


def requirements(folder):
    return {line.partition("==")[0].lower() for line in Path(folder, "model/requirements.txt").read_text().split()}


def test_export_takes_the_best_setting_of_a_study_from_any_folder(fill, command, monkeypatch):
    write_csv("corpus.csv", documents(labels="abcd", lean=30))
    fill("dim=1,4", "weighting=tfidf", "tokens=words", "dataset.text=text")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert command("export", "../study").status == 0
    cell = json.loads(Path("export/export.json").read_text())["cell"]
    assert (cell["settings"]["dim"], cell["names"]["weighting"], cell["names"]["tokens"]) == (4, "tfidf", "words")
    assert "svd k=1" in command("export", "../study", "dim=1", "--to", "other", "--format", "npz").text


def test_export_holds_nothing_out(command):
    write_csv("c.csv", [*ROWS[:10], ("waa whf", "rare")])
    assert command("export", *SMALL, "dataset.path=c.csv", "dim=11").status == 0
    assert pd.read_csv("export/features.csv").shape == (11, 12)


def test_features_keep_the_ids(exported):
    ids = [f"=r{i}" for i in range(60)]
    assert np.load(exported / "features.npz")["id"].tolist() == ids
    assert pd.read_csv(exported / "features.csv")["id"].tolist() == [f"'{one}" for one in ids]
    assert load_custom(str(exported / "features.arff"), id="id").originals.ids == ids


def test_predict_keeps_rows_and_ids(exported, command):
    rows = [(f"00{i}", "some other long words here", text) for i, text in enumerate([*TEXTS, ""])]
    table = predicted(command, exported, write_csv("new.csv", rows, ("key", "comment", "avis")))
    assert list(table) == ["id", "line", "predicted", "probability_ham", "probability_spam"]
    assert table["id"].tolist() == [f"00{i}" for i in range(7)]
    assert table["predicted"].tolist() == [*LABELS, ""]
    expected = import_mlflow().sklearn.load_model(str(exported / "model")).predict_proba(TEXTS)
    np.testing.assert_allclose(table.iloc[:6, 3:].astype(float), expected, rtol=1e-5)  # six digits are written


def test_predict_takes_texts_without_labels_in_any_form(exported, command):
    Path("flat").mkdir()
    for number, text in enumerate(TEXTS):
        Path(f"flat/{number}.txt").write_text(text)
    for name in ("lines.txt", "bare.csv"):
        Path(name).write_text("\n".join(TEXTS))
    Path("commas.txt").write_text("\n".join(text.replace(" ", ", ", 1) for text in TEXTS))
    Path("strings.json").write_text(json.dumps(TEXTS))
    pd.DataFrame({"Text": TEXTS}).to_excel("one.xlsx", index=False)
    for name in ("flat", "lines.txt", "bare.csv", "commas.txt", "strings.json", "one.xlsx"):
        assert predicted(command, exported / "model", name)["predicted"].tolist() == LABELS, name
    assert "takes texts" in command("predict", exported, INPUTS / "matlab.mat").text
    assert "does not take dataset.positive" in command("predict", exported, "lines.txt", "dataset.positive=a").text


def test_predict_opens_a_model_of_the_first_release(command):
    stored = json.loads((FIXTURES / "format-1/predictions.json").read_text())
    Path("new.json").write_text(json.dumps(list(stored)))
    assert predicted(command, FIXTURES / "format-1", "new.json")["predicted"].tolist() == list(stored.values())


def test_a_model_of_svmlight_is_right_or_says_why_not(command):
    X, y = load_svmlight_file(INPUTS / "first_column_empty.svm", zero_based=True)
    labels = [str(int(label)) for label in y]
    assert command("export", *SMALL, f"dataset.path={INPUTS}/first_column_empty.svm").status == 0
    model = import_mlflow().pyfunc.load_model("export/model")
    with pytest.raises(ValueError, match=r"rows of 11 numbers; got 12.*indices 1 to 11"):
        model.predict(X)
    dense = X[:, 1:].toarray()
    for rows in (dense, dense.astype(int), dense.tolist(), sparse.csr_array(dense), pd.DataFrame(dense)):
        assert model.predict(rows).tolist() == labels
    dump_svmlight_file(X[2:3], y[2:3], "one.svm")  # its first and last columns are empty
    assert predicted(command, "export", "one.svm")["predicted"].tolist() == labels[2:3]
    np.savez("wide.npz", X=X.toarray())
    assert "has 12 columns, and the training matrix had 11" in command("predict", "export", "wide.npz").text


def test_a_table_of_counts_is_matched_by_its_names(command):
    table = pd.read_csv(INPUTS / "term_counts.csv")
    assert command("export", *SMALL, f"dataset.path={INPUTS}/term_counts.csv").status == 0
    shuffled = table.drop(columns="label").iloc[:, ::-1]
    shuffled.to_csv("new.csv")
    assert predicted(command, "export", "new.csv")["predicted"].tolist() == table["label"].tolist()
    assert import_mlflow().pyfunc.load_model("export/model").predict(shuffled).tolist() == table["label"].tolist()


def test_the_pyfunc_model_gives_probabilities_and_ids_on_request(exported):
    model = import_mlflow().pyfunc.load_model(str(exported / "model"))
    assert model.metadata.get_input_schema().input_names() == ["text"]
    assert len(model.predict(model.input_example)) == 1
    for given in (TEXTS, np.array(TEXTS), pd.Series(TEXTS), pd.DataFrame({"any name": TEXTS})):
        assert model.predict(given).tolist() == LABELS
    table = model.predict(pd.DataFrame({"key": list("uvwxyz"), "avis": TEXTS}), params={"probabilities": True})
    assert table[["id", "predicted"]].to_numpy().tolist() == list(map(list, zip("uvwxyz", LABELS, strict=True)))
    assert ((table["probability_spam"] > 0.5) == (table["predicted"] == "spam")).all()


def test_other_models_keep_their_signatures_enforced(exported, folder):
    from sklearn.dummy import DummyClassifier

    mlflow, X = import_mlflow(), pd.DataFrame({"a": [0.5]})
    mlflow.pyfunc.load_model(str(exported / "model"))
    signature = mlflow.models.infer_signature(X)
    mlflow.sklearn.save_model(DummyClassifier().fit(X, [1]), "other", signature=signature, pip_requirements=[])
    with pytest.raises(mlflow.MlflowException, match="missing inputs"):
        mlflow.pyfunc.load_model("other").predict(pd.DataFrame({"b": [0.5]}))


def test_loading_a_model_first_leaves_the_package_in_place(exported, folder):
    script = f"""import mlflow
mlflow.pyfunc.load_model({str(exported / "model")!r})
import replication
print(replication.__file__, callable(replication.compare))"""
    assert in_new_process(script) == [f"{ROOT / 'replication' / '__init__.py'} True"]


def test_a_model_needs_only_what_it_requires(exported, folder):
    assert requirements(exported).isdisjoint({"xgboost", "scikit-fuzzy", "hydra-core", "umap-learn", "fuzzylash"})
    # Without the site module, the editable install of this package is not found.
    script = f"""import sys
sys.path += {[path for path in sys.path if "site-packages" in path]!r}
sys.modules.update(dict.fromkeys(["xgboost", "skfuzzy", "hydra", "omegaconf", "umap", "bs4", "platformdirs"]))
import mlflow
print(*mlflow.pyfunc.load_model({str(exported / "model")!r}).predict({TEXTS!r}))
print("fuzzylash_copy" in sys.modules["replication"].__file__)"""
    assert in_new_process(script, "-S") == [" ".join(LABELS), "True"]


def test_an_installed_estimator_is_pinned_and_loose_code_is_copied(command, mine):
    mine("helper.py", "import tqdm\n")
    mine("own.py", "import helper\nfrom fuzzylash import FuzzyCMeans\nclass Own(FuzzyCMeans): pass\n")
    mine("reducer/own.yaml", "_target_: own.Own\n")
    mine("classifier/light.yaml", "_target_: lightgbm.LGBMClassifier\nverbose: -1\nmin_child_samples: 2\nn_jobs: 1\n")
    write_csv("c.csv", ROWS)
    result = command("export", *SMALL, "dataset.path=c.csv", "reducer=own", "classifier=light", "--config-dir", "mine")
    assert result.status == 0, result.text
    assert {"lightgbm", "tqdm", "scikit-fuzzy"} <= requirements("export")
    assert not Path("export/model/code/lightgbm").exists()
    shutil.rmtree("mine")
    script = f"import mlflow; print(*mlflow.pyfunc.load_model('export/model').predict({TEXTS!r}))"
    assert in_new_process(script) == [" ".join(LABELS)]


@pytest.fixture
def server(exported):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = ["models", "serve", "-m", exported / "model", "--env-manager", "local", "-h", "127.0.0.1", "-p", port]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    process = subprocess.Popen(
        ["mlflow", *map(str, arguments)], env=os.environ | {"PATH": path}, cwd=exported.parent, start_new_session=True
    )
    try:
        for _ in range(1200):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/invocations"
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_a_real_server_answers_each_shape_of_request(server):
    records = [{"text": text} for text in TEXTS]
    shapes = [
        {"dataframe_split": {"columns": ["text"], "data": [[text] for text in TEXTS]}},
        {"dataframe_records": records},
        *({key: value} for key in ("instances", "inputs") for value in (TEXTS, records)),
        {"inputs": {"text": TEXTS}},
    ]
    for shape in shapes:
        assert requests.post(server, json=shape).json() == {"predictions": LABELS}, shape
    pd.DataFrame(records).to_csv(as_csv := io.StringIO(), index=False)
    assert (
        requests.post(server, as_csv.getvalue(), headers={"Content-Type": "text/csv"}).json()["predictions"] == LABELS
    )
    asked = {"dataframe_records": [{"id": "a7", "text": TEXTS[1]}], "params": {"probabilities": True}}
    [answer] = requests.post(server, json=asked).json()["predictions"]
    assert (answer["id"], answer["predicted"]) == ("a7", "spam")
    assert answer["probability_spam"] + answer["probability_ham"] == pytest.approx(1)
