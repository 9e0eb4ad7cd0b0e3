"""What users keep: study folders, reports and exports. Those in fixtures/ must open in every later release."""

import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pytest

from replication import load_predictions, load_results
from replication.analysis import verification
from replication.io import storage
from tests.helpers import (
    FIXTURES,
    ROOT,
    documents,
    each_cell_once,
    import_mlflow,
    mlflow_client,
    mlflow_runs,
    write_csv,
)

# The sweeps that made each stored study's current cells.
GROUPED = ("dataset.group=author", "dataset.id=id", "folds=3")
SWEEPS = {
    "format-1": [("reducer=svd,fc15", "dim=2,4", "classifier=functional_tree")],
    "release-6dc7e63": [
        (*GROUPED, "protocol=strict", "reducer=svd,pca,fc15,chi2,pls"),
        (*GROUPED, "protocol=holdout", "reducer=svd", "classifier=tuned_logistic"),
    ],
}
CURRENT_CELLS, OUTDATED_CELL = {"format-1": 4, "release-6dc7e63": 6}, "426a75f3c7bdb76c"
every_release = pytest.mark.parametrize("stored", SWEEPS, indirect=True)
second_release = pytest.mark.parametrize("stored", ["release-6dc7e63"], indirect=True)


@pytest.fixture
def stored(request, folder):
    """Copies one release's files into the working folder: the first, unless the test names another."""
    name = getattr(request, "param", "format-1")
    shutil.copytree(FIXTURES / name, folder, dirs_exist_ok=True)
    return name


def predictions(model, texts):
    """From a fresh process, which uses the code that the model carries."""
    code = (
        "import json, sys, mlflow; "
        "print(json.dumps(mlflow.pyfunc.load_model(sys.argv[1]).predict(sys.argv[2:]).tolist()))"
    )
    return json.loads(subprocess.check_output([sys.executable, "-c", code, model, *texts], text=True).splitlines()[-1])


@every_release
@pytest.mark.usefixtures("blank_figures")
def test_released_studies_and_reports_open_whole_and_verify(stored, command):
    expected = pd.read_csv("tables/results.csv")
    for source in ("study", "tables"):
        assert command("report", source, "--to", f"from_{source}", "--format", "svg").status == 0
        pd.testing.assert_frame_equal(pd.read_csv(f"from_{source}/results.csv")[expected.columns], expected)
    assert Path("from_study/figures/f1.csv").read_text() == Path("from_tables/figures/f1.csv").read_text()
    assert "bootstrap over" in Path("from_study/README.md").read_text()
    has_predictions = Path("tables/predictions.npz").exists()
    assert ("without their predictions" in Path("from_tables/README.md").read_text()) != has_predictions
    assert command("verify", "tables", "--all").text.count("matches") == CURRENT_CELLS[stored]


@every_release
def test_released_cells_keep_their_ids_and_are_not_run_again(stored, fill):
    outcomes = [fill(*keys, "tokens=letters") for keys in SWEEPS[stored]]
    assert sum(outcome.reused for outcome in outcomes) == CURRENT_CELLS[stored]
    cells = {record.cell.id for outcome in outcomes for record in outcome.records}
    assert cells == set(pd.read_csv("study/results.csv")["cell"]) - {OUTDATED_CELL}
    assert len(load_predictions("study", reducer="fc15", dim=2 if stored == "format-1" else 3)) == len(
        pd.read_csv("corpus.csv")
    )


@second_release
@pytest.mark.usefixtures("blank_figures")
def test_a_released_study_keeps_its_groups_tuning_and_outdated_cell(stored, command):
    table = load_predictions("study", reducer="pls").merge(pd.read_csv("corpus.csv"), on="id")
    assert table["truth"].tolist() == table["label"].tolist()
    assert table.groupby("author")["fold"].nunique().tolist() == [1] * 18
    assert set(load_results("study", protocol="holdout")["fold"]) == {"validation", "test"}
    for source in ("study", "tables"):
        assert command("report", source, "--to", f"from_{source}").status == 0
        assert json.loads(Path(f"from_{source}/study.json").read_text())["outdated"] == [OUTDATED_CELL]
        for name in ("tuning", "confusion", "top_terms", "diagnostics"):
            expected = pd.read_csv(f"tables/{name}.csv")
            pd.testing.assert_frame_equal(pd.read_csv(f"from_{source}/{name}.csv")[expected.columns], expected)


@second_release
@pytest.mark.parametrize(("export", "new"), [("text", "new_texts.csv"), ("matrix", "new_rows.csv")])
def test_released_exports_predict_as_they_did(export, new, stored, command):
    shutil.unpack_archive("exports.tar.xz")
    expected = pd.read_csv(f"{export}_predictions.csv")
    assert command("predict", export, new, "--to", "again.csv").status == 0
    pd.testing.assert_frame_equal(pd.read_csv("again.csv")[expected.columns], expected)
    model = import_mlflow().pyfunc.load_model(f"{export}/model")
    assert model.predict(pd.read_csv(new)).tolist() == expected["predicted"].tolist()
    columns = [name for name in expected if name.startswith("probability_")]
    found = model.predict(pd.read_csv(new), params={"probabilities": True})
    np.testing.assert_allclose(found[columns], expected[columns], rtol=1e-5)


def test_a_released_study_notices_that_its_moved_corpus_was_edited(stored, fill):
    write_csv("corpus.csv", documents(seed=4))
    outcome = fill("reducer=svd,fc15", "dim=2,4", "classifier=functional_tree", "tokens=letters")
    assert set(load_results("study")["cell"]) == {record.cell.id for record in outcome.records}
    assert len(list(Path("study/records").iterdir())) == 8


def test_released_models_predict_with_todays_code(stored):
    expected = json.loads(Path("predictions.json").read_text())
    model = import_mlflow().pyfunc.load_model("model")
    assert model.predict(list(expected)).tolist() == list(expected.values())


def test_a_spot_check_of_the_benchmark_encodes_no_corpus():
    tables = verification.stored_tables(ROOT / "reports/benchmark")
    chosen = [tables.cells[cell] for cell in verification.spread_sample(tables, list(tables.cells), 6)]
    assert not any(cell.tokens.is_pretrained for cell in chosen)
    assert len({cell.names["dataset"] for cell in chosen}) == 6


def test_verify_notices_an_edited_result_another_corpus_and_other_versions(stored, command):
    results = pd.read_csv("tables/results.csv")
    results.loc[3, "accuracy"] -= 0.01
    results.to_csv("tables/results.csv", index=False)
    about = json.loads(Path("tables/study.json").read_text())
    about["environments"][0]["versions"]["numpy"] = "0.1"
    about["environments"][0]["machine"] = "an abacus"
    Path("tables/study.json").write_text(json.dumps(about))
    outcome = command("verify", "tables", "--all")
    assert outcome.status == 1
    assert "1 of 4" in outcome.text
    assert "numpy: 0.1 in the study" in outcome.text
    assert "machine: an abacus in the study" in outcome.text
    write_csv("other.csv", documents(seed=9))
    assert "is not the study's" in command("verify", "tables", "--corpus", "other.csv").text


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (b'builtins.print"', "runs builtins.print. If you trust it"),
        (b'replication.ExactSVD", "x": "${dim}"', "unsafe"),
        (b'sklearn.pipeline.make_pipeline", "memory": "folder"', "memory"),
    ],
)
def test_verify_runs_no_code_that_only_the_study_names(edit, cause, stored, command):
    cells = Path("tables/cells.jsonl.gz")
    cells.write_bytes(gzip.compress(gzip.decompress(cells.read_bytes()).replace(b'replication.ExactSVD"', edit)))
    assert cause in command("verify", "tables", "--all").text


@every_release
def test_a_newer_format_is_refused(stored, command):
    path = min(Path("study/records").iterdir())
    meta, arrays = storage.read_bundle(path)
    storage.write_bundle(path, (meta | {"format": 99}, arrays))
    assert "Upgrade fuzzylash" in command("report", "study").text


@every_release
@pytest.mark.usefixtures("blank_figures")
def test_a_moved_study_gets_its_mlflow_view_back(stored, command):
    assert command("sync", "study").status == 0
    current = [run for run in each_cell_once("study") if run[0] != OUTDATED_CELL]
    assert mlflow_runs("study/mlflow.db") == current
    Path("study").rename("moved é")
    shutil.rmtree("moved é/mlartifacts")
    with closing(sqlite3.connect("moved é/mlflow.db")) as database, database:
        database.execute("UPDATE runs SET status = 'RUNNING'")  # as a kill would leave them
    assert command("sync", "moved é").status == 0
    assert mlflow_runs("moved é/mlflow.db") == current
    client, experiment = mlflow_client("moved é")
    for run in client.search_runs([experiment]):
        assert {"config.yaml", "results.csv"} & {artifact.path for artifact in client.list_artifacts(run.info.run_id)}
        assert len(client.get_metric_history(run.info.run_id, "accuracy")) <= 1
    assert not Path("study").exists()


def test_time_fits_each_dim_and_subsets_and_the_report_shows_them(stored, command):
    assert command("time", "study").status == 0
    costs = pd.read_csv("study/costs.csv").merge(load_results("study", reducer="svd")[["cell"]].drop_duplicates())
    assert costs[["documents", "dim"]].to_numpy().tolist() == [[60, 2], [60, 4], [8, 2], [15, 2], [30, 2]]
    assert command("report", "study").status == 0
    assert "uncached fits" in Path("study/report/README.md").read_text()


@pytest.mark.slow
def test_export_writes_the_same_matrix_thrice_and_a_model_for_raw_text(command):
    rows = documents(labels=["=ham", "it's, é"])
    write_csv("corpus.csv", rows)
    shutil.copytree(ROOT / "examples/conf", "mine")
    arguments = [
        "export",
        "dataset=custom",
        "dataset.path=corpus.csv",
        "reducer=frequent_terms",
        "dim=20",
        *("--format=csv", "--format=npz", "--format=arff"),
        "--config-dir",
        "mine",
    ]
    Path("export").mkdir()
    assert command(*arguments).status == 0
    shutil.rmtree("mine")
    texts, labels = map(list, zip(*rows, strict=True))
    assert predictions("export/model", texts) == labels  # a forest recalls what it was trained on
    matrix, table = np.load("export/features.npz"), pd.read_csv("export/features.csv")
    attributes = arff.loads(Path("export/features.arff").read_text())["data"]
    assert matrix["X"].shape == (60, 20)
    assert matrix["y"].tolist() == labels
    assert table["label"][0] == "'=ham"
    assert [[*row, label] for row, label in zip(matrix["X"].tolist(), labels, strict=True)] == attributes
    np.testing.assert_array_equal(table.drop(columns="label"), matrix["X"])
    assert not list(Path("export").glob("**/*.pkl"))
    assert "is not empty" in command(*arguments).text


@pytest.mark.parametrize("setting", ["reducer=fc_lsq classifier=functional_tree", "reducer=none classifier=xgboost"])
def test_exported_models_load(setting, command):
    assert command("export", "dataset=custom", "dataset.path=corpus.csv", *setting.split()).status == 0
    texts, labels = zip(*documents(), strict=True)
    model = import_mlflow().pyfunc.load_model("export/model")
    assert np.mean(model.predict(pd.DataFrame({"review": texts})) == labels) > 0.75
