"""From a study to a model that answers: in the shell, in a bare process, and behind MLflow's server."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from replication import cli
from replication.corpora.custom import load_custom
from tests.helpers import FIXTURES, ROOT, documents, import_mlflow, write_csv

INPUTS = FIXTURES / "inputs"
ROWS = documents(lean=30)
TEXTS, LABELS = map(list, zip(*documents(6, seed=1, lean=30), strict=True))
SMALL = ("dataset=custom", "classifier=logistic", "dim=3")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    path = write_csv(folder / "c.csv", [(f"=r{i}", *row) for i, row in enumerate(ROWS)], ("key", "avis", "label"))
    formats = ["--format=csv", "--format=npz", "--format=arff"]
    assert (
        cli.main(["export", *SMALL, f"dataset.path={path}", "dataset.id=key", *formats, "--to", str(folder / "export")])
        == 0
    )
    return folder / "export"


@pytest.fixture(scope="module")
def exported_matrix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matrix") / "export"
    assert cli.main(["export", *SMALL, f"dataset.path={INPUTS}/term_counts.csv", "--to", str(folder)]) == 0
    return folder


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
    assert "SVD k=1" in command("export", "../study", "dim=1", "--to", "other", "--format", "npz").text


def test_export_holds_nothing_out(command):
    write_csv("c.csv", [*ROWS[:10], ("waa whf", "rare")])
    assert command("export", *SMALL, "dataset.path=c.csv", "dim=11", "--format=csv").status == 0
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


def test_a_table_of_counts_is_matched_by_its_names(exported_matrix, command):
    table = pd.read_csv(INPUTS / "term_counts.csv")
    labels = table.pop("label").tolist()
    shuffled = table.iloc[:, ::-1]
    shuffled.to_csv("new.csv")
    assert predicted(command, exported_matrix, "new.csv")["predicted"].tolist() == labels
    model = import_mlflow().pyfunc.load_model(str(exported_matrix / "model"))
    for given in (shuffled, sparse.coo_matrix(table), pd.Series(list(table.to_numpy()))):
        assert model.predict(given).tolist() == labels


def test_the_pyfunc_model_gives_probabilities_and_ids_on_request(exported):
    model = import_mlflow().pyfunc.load_model(str(exported / "model"))
    assert len(model.predict(model.input_example)) == 1
    for given in (TEXTS, np.array(TEXTS), pd.Series(TEXTS), pd.DataFrame({"any name": TEXTS})):
        assert model.predict(given).tolist() == LABELS
    table = model.predict(pd.DataFrame({"key": list("uvwxyz"), "avis": TEXTS}), params={"probabilities": True})
    assert table[["id", "predicted"]].to_numpy().tolist() == list(map(list, zip("uvwxyz", LABELS, strict=True)))
    assert ((table["probability_spam"] > 0.5) == (table["predicted"] == "spam")).all()


def test_the_loaded_model_refuses_another_column_beside_the_ids_as_predict_does(exported):
    model = import_mlflow().pyfunc.load_model(str(exported / "model"))
    with pytest.raises(ValueError, match="takes texts"):
        model.predict(pd.DataFrame({"id": [1], "headline": ["waa wab"]}))


def test_missing_and_unknown_texts_get_the_same_answers_everywhere(exported, command):
    texts = [TEXTS[0], "  ", "N/A", "zebra", TEXTS[1]]
    write_csv("new.csv", zip("uvwxy", texts, strict=True), ("id", "avis"))
    expected = predicted(command, exported, "new.csv")["predicted"]
    expected = [label or None for label in expected]
    assert expected == ["ham", None, None, None, "spam"]
    notes = command("predict", exported, "new.csv").text
    assert "and get no label: 1 of 5" in notes and "which get no label: 2 of 5" in notes
    assert "no text: 3." in notes and "no known term: 4, 5." in notes
    pyfunc = import_mlflow().pyfunc.load_model(str(exported / "model"))
    with_nulls = [TEXTS[0], None, pd.NA, *texts[3:]]
    for model in (pyfunc, pyfunc.get_raw_model()):
        for given in (texts, with_nulls, pd.read_csv("new.csv"), pd.read_csv("new.csv")["avis"]):
            with pytest.warns(UserWarning, match="no text"), pytest.warns(UserWarning, match="no term"):
                assert model.predict(given).tolist() == expected
    with pytest.warns(UserWarning):
        assert np.isnan(pyfunc.get_raw_model().predict_proba(texts)[:, 0]).tolist() == [False, True, True, True, False]
        assert pyfunc.predict([""]).tolist() == [None]
        known = pyfunc.predict(texts, params={"known_terms": True})["known_terms"].tolist()
    assert known == [len(set(TEXTS[0].split())), 0, 0, 0, len(set(TEXTS[1].split()))]
    for wrong in (np.ones((2, 3)), [0.5, 0.25], pd.DataFrame({"a": ["x"], "b": ["y"]})):
        with pytest.raises(ValueError, match="takes texts"):
            pyfunc.predict(wrong)


def test_a_text_that_pandas_reads_as_missing_is_labelled_if_the_model_knows_it(command, mine):
    steps = "[{_target_: sklearn.feature_extraction.text.CountVectorizer}]"
    mine("reducer/counts.yaml", f"_target_: sklearn.pipeline.make_pipeline\n_input_: text\n_args_: {steps}")
    write_csv("c.csv", [("None", "none"), ("None at all", "none"), ("plenty", "some"), ("a few", "some")])
    assert command("export", *SMALL[:2], "dataset.path=c.csv", "reducer=counts", "--config-dir", "mine").status == 0
    with pytest.warns(UserWarning, match="no label: 1 of 3"):
        labels = import_mlflow().pyfunc.load_model("export/model").predict(["None", "null", "plenty"])
    assert labels.tolist() == ["none", None, "some"]


@pytest.mark.slow
def test_loading_a_model_changes_neither_the_installed_package_nor_mlflow(exported, folder):
    script = f"""import mlflow.pyfunc
before = dict(vars(mlflow.pyfunc))
mlflow.pyfunc.load_model({str(exported / "model")!r}).predict(["waa"])
import replication
print(replication.__file__, callable(replication.compare))
print([name for name, value in before.items() if getattr(mlflow.pyfunc, name) is not value])"""
    assert in_new_process(script) == [f"{ROOT / 'replication' / '__init__.py'} True", "[]"]


@pytest.mark.slow
def test_a_model_needs_only_what_it_requires(exported, folder):
    assert requirements(exported).isdisjoint({"xgboost", "scikit-fuzzy", "hydra-core", "umap-learn", "fuzzylash"})
    # Without the site module, the editable install of this package is not found.
    script = f"""import sys
sys.path += {[path for path in sys.path if "site-packages" in path]!r}
sys.modules.update(dict.fromkeys(["xgboost", "skfuzzy", "hydra", "omegaconf", "umap", "bs4", "platformdirs"]))
import mlflow
print(*mlflow.pyfunc.load_model({str(exported / "model")!r}).predict({TEXTS!r}))
print("fuzzylash_copy" in sys.modules["replication"].__file__)"""
    assert in_new_process(script, "-S", "-E") == [" ".join(LABELS), "True"]


@pytest.mark.slow
def test_an_installed_estimator_is_pinned_and_own_modules_are_copied(command, mine):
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


@contextmanager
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


def answer(address, request):
    """A table is sent as CSV. The response must be valid JSON, which has no NaN."""
    if isinstance(request, pd.DataFrame):
        response = requests.post(address, request.to_csv(index=False), headers={"Content-Type": "text/csv"})
    else:
        response = requests.post(address, json=request)
    assert response.ok, (request, response.text)
    return response.json(parse_constant=pytest.fail)["predictions"]


def named_requests(records):
    columns = {name: [record[name] for record in records] for name in records[0]}
    split = {"columns": list(columns), "data": [list(record.values()) for record in records]}
    yield from ({key: records} for key in ("dataframe_records", "instances", "inputs"))
    yield from ({"dataframe_split": split}, {"inputs": columns})


def check_ids(address, records, labels):
    for ids in ([7, 8], ["a7", "007"], [7, None]):
        for request in named_requests([{"id": one, **record} for one, record in zip(ids, records, strict=False)]):
            rows = answer(address, request | {"params": {"probabilities": True}})
            assert json.dumps([row["id"] for row in rows]) == json.dumps(ids), request  # in which 7.0 is not 7
            assert [row["predicted"] for row in rows] == labels[:2]


@pytest.mark.slow
def test_a_real_server_answers_each_kind_of_request_for_texts(exported):
    with server(exported) as address:
        for texts, labels in ((TEXTS, LABELS), ([TEXTS[0], None, "", TEXTS[1]], ["ham", None, None, "spam"])):
            for key in ("instances", "inputs"):
                assert answer(address, {key: texts}) == labels
            for name in ("text", "avis", "review"):
                records = [{name: text} for text in texts]
                for request in (*named_requests(records), pd.DataFrame(records)):
                    assert answer(address, request) == labels, request
        for request in ({"inputs": TEXTS[1]}, {"inputs": {"text": TEXTS[1]}}):
            assert answer(address, request) == ["spam"]
        assert answer(address, pd.DataFrame({"key": [1, 2], "avis": ["N/A", TEXTS[1]]})) == [None, "spam"]
        for request in ({"inputs": [12]}, pd.DataFrame({"text": [12]})):
            assert answer(address, request) == answer(address, {"inputs": ["12"]})
        check_ids(address, [{"avis": text} for text in TEXTS], LABELS)
        asked = {"inputs": [TEXTS[1], None, "zebra"], "params": {"probabilities": True, "known_terms": True}}
        usual, missing, unknown = answer(address, asked)
    assert usual["probability_spam"] + usual["probability_ham"] == pytest.approx(1)
    assert missing == {"predicted": None, "probability_ham": None, "probability_spam": None, "known_terms": 0}
    assert unknown["known_terms"] == 0 < usual["known_terms"]


@pytest.mark.slow
def test_a_real_server_answers_each_kind_of_request_for_a_matrix(exported_matrix):
    table = pd.read_csv(INPUTS / "term_counts.csv")
    labels, rows, records = table.pop("label").tolist(), table.to_numpy().tolist(), table.to_dict("records")
    unnamed = [{"inputs": rows}, {"instances": rows}, {"dataframe_split": {"data": rows}}, pd.DataFrame(rows)]
    with server(exported_matrix) as address:
        for request in (*unnamed, *named_requests(records), table.iloc[:, ::-1], table.assign(id="a7")):
            assert answer(address, request) == labels, request
        assert answer(address, {"inputs": rows[1]}) == labels[1:2]
        check_ids(address, records, labels)


def test_a_model_that_declares_its_input_takes_a_table(exported, folder):
    from mlflow.types import ColSpec, Schema

    mlflow = import_mlflow()
    description = mlflow.models.Model.load(shutil.copytree(exported / "model", "older"))
    description.signature.inputs = Schema([ColSpec("string", "text")])  # as older models declare it
    description.save("older/MLmodel")
    assert mlflow.pyfunc.load_model("older").predict(pd.DataFrame({"text": TEXTS})).tolist() == LABELS
