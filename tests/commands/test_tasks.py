"""The tasks and quantisers from end to end, through the command line."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from replication import load_results, load_tables
from tests.helpers import each_cell_once, mlflow_client, mlflow_runs, numbers, page

pytestmark = pytest.mark.usefixtures("blank_figures")
SEARCH = ("task=search", "dataset=tiny_search", "quantiser=int8,int4", "bytes=4", "output=study")
MIXED = ("task=classify,cluster,few_labels,neighbours", "quantiser=int8", "task.starts=3", "task.draws=3", "folds=2")
METRIC_OF = {"classify": "f1", "cluster": "v_measure", "few_labels": "macro_f1", "neighbours": "neighbour_recall"}


def test_a_search_resumes_reaches_mlflow_and_is_reported_against_its_references(command):
    assert (outcome := command("run", "hydra/launcher=basic", *SEARCH)).status == 0, outcome.text
    results = load_results("study").set_index(["reducer", "quantiser"])
    assert results["dim"].to_dict() == {
        ("bm25", "none"): 0,
        ("none", "none"): 0,
        ("svd", "int4"): 8,
        ("svd", "int8"): 4,
    }
    assert results["bytes_per_document"]["svd"].tolist() == [4, 4]
    share = results["ndcg_at_10"]["svd"].max() / results["ndcg_at_10"]["none", "none"]
    assert [number for number in numbers(outcome.text) if 0 <= 100 * share - number < 0.1]
    assert not {"classifier", "classifiers", "fold", "folds"} & set(page().replace(".", " ").split())

    assert mlflow_runs("study/mlflow.db") == each_cell_once("study")
    client, experiment = mlflow_client()
    [run] = client.search_runs([experiment], f"tags.`fuzzylash.cell` = '{results['cell']['svd', 'int4']}'")
    for name in ("ndcg_at_10", "bytes_per_document", "model_bytes"):
        assert run.data.metrics[name] == pytest.approx(results[name]["svd", "int4"])
    assert "4 already done" in command("run", "hydra/launcher=basic", *SEARCH).text
    assert command("verify", "study").status == 0

    compared = load_tables("study", "map", baseline="bm25")["against_baseline"]
    assert compared["baseline"].tolist() == pytest.approx([results["map"]["bm25", "none"]] * 3)
    assert set(load_results("study", bytes=4)["reducer"]) == {"svd"}


@pytest.mark.usefixtures("no_mlflow")
def test_a_sweep_of_several_tasks_is_verified_and_reported_from_any_of_its_files(sweep, command):
    assert (outcome := sweep(*MIXED)).status == 0, outcome.text
    tables, results = load_tables("study"), load_results("study")
    assert "keep_unlabelled" not in page()
    for task, metric in METRIC_OF.items():
        [compared] = tables[f"{task}_against_baseline"].to_dict("records")
        means = results[results["task"] == task].groupby("reducer")[metric].mean()
        assert compared["difference"] == pytest.approx(means["svd"] - means["none"])
        assert compared["low"] < compared["difference"] < compared["high"]

    assert page("study/report") == page("study")
    Path("alone").mkdir()
    shutil.copy("study/results.csv", "alone")
    assert "came without their outputs" in page("alone")
    assert load_tables("alone")["cluster_ranking_1"]["V-measure"].tolist() == pytest.approx(
        tables["cluster_ranking_1"]["V-measure"].tolist()
    )

    assert command("verify", "study", "--all").status == 0
    edited = pd.read_csv("study/report/results.csv")
    edited.loc[edited["task"] == "cluster", "v_measure"] += 0.01
    edited.loc[(edited["task"] == "neighbours") & (edited["dim"] > 0), "bytes_per_document"] -= 1
    edited.to_csv("study/report/results.csv", index=False)
    assert "The stored outputs do not match" in page("study/report")
    assert command("verify", "study/report", "--all").text.count("DIFFERS") == 3


def test_every_record_has_the_current_format(fill):
    records = fill("quantiser=none,int8", "task=classify,cluster", "folds=2").records
    assert {record.to_json()["format"] for record in records} == {3}


@pytest.mark.slow
@pytest.mark.usefixtures("no_mlflow")
def test_submitit_gives_the_same_results(command):
    pytest.importorskip("submitit")
    assert command("run", "hydra/launcher=basic", *SEARCH).status == 0
    keys = ("hydra/launcher=submitit_local", "hydra.sweeper.cells_per_job=9", *SEARCH[:-1], "output=cluster")
    assert (outcome := command("run", *keys)).status == 0, outcome.text
    pd.testing.assert_frame_equal(load_results("cluster"), load_results("study"))
