"""The task that docs/development.md adds as an example works from end to end."""

import re
from dataclasses import replace

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from replication import ExactSVD, load_results, load_tables
from replication.analysis.scoring.metrics import METRICS, Metric
from tests.helpers import ROOT, documents, each_cell_once, mlflow_runs


@pytest.mark.usefixtures("blank_figures")
def test_a_module_a_config_file_and_a_metric_add_a_task(mine, sweep, command, monkeypatch):
    section = (ROOT / "docs/development.md").read_text().partition("## Adding a task")[2]
    module, config, row = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)
    mine("nearest_class.py", module)
    mine("task/nearest_class.yaml", config.replace("replication.tasks.", ""))
    # It takes the place of a row, since the columns of results.csv are settled on import.
    monkeypatch.setitem(METRICS, "recall", replace(eval(row, {"Metric": Metric}), name="recall"))

    arguments = ("--config-dir", "mine", "task=nearest_class", "reducer=svd,random_projection", "folds=5")
    assert (outcome := sweep(*arguments)).status == 0, outcome.text
    plain = make_pipeline(CountVectorizer(), ExactSVD(3), KNeighborsClassifier(1, metric="cosine"))
    expected = cross_val_score(
        plain, *zip(*documents(), strict=True), cv=StratifiedKFold(5, shuffle=True, random_state=0)
    )
    assert load_results("study", reducer="svd")["recall"].tolist() == pytest.approx(expected)
    compared = load_tables("study")["against_baseline"].set_index("reducer").loc["random projection"]
    assert compared["low"] < compared["difference"] < compared["high"]
    assert mlflow_runs("study/mlflow.db") == each_cell_once("study")
    assert "3 already done" in sweep(*arguments).text
    assert "If you trust it" in command("verify", "study").text
    assert command("verify", "study", "--config-dir", "mine").status == 0
