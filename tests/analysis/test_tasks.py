"""A further task needs nothing of the analysis but its rows in the table of metrics."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from replication import load_results, load_tables
from replication.analysis.scoring.metrics import METRICS, Metric
from replication.errors import InputError
from replication.experiment.cell import Choice
from replication.experiment.store.study import Study
from tests.helpers import documents, write_csv


@pytest.mark.usefixtures("blank_figures")
def test_a_task_is_scored_ranked_and_resampled_by_its_own_metric(fill, command, monkeypatch):
    # It takes the place of a row, since the columns of results.csv are settled on import.
    metric = Metric("recall", "share found", lambda sample: sample.mean(sample.outputs["hit"]), tasks=("finding",))
    monkeypatch.setitem(METRICS, metric.name, metric)
    write_csv("corpus.csv", documents(600))
    hits = {}
    for record in fill("reducer=svd,random_projection", "protocol=holdout").records:
        outputs = Study(Path("study")).outputs(record.cell.id)
        hit = outputs["truth"] == outputs["predicted"]
        hits[record.cell.reducer.name] = hit[outputs["fold"] == record.folds.index("test")].astype(float)
        cell = replace(record.cell, task=Choice("finding", {"_target_": "mine.Finding"}))
        Study(Path("other")).write(
            replace(record, cell=cell), {"row": outputs["row"], "fold": outputs["fold"], "hit": hit}
        )

    assert command("report", "other").status == 0
    assert set(load_results("other")["task"]) == {"finding"}
    assert "f1" not in load_results("other")
    for source in ("other", "other/report"):
        ranking = load_tables(source)["ranking_1"]
        assert sorted(ranking["share found"]) == pytest.approx(sorted(map(np.mean, hits.values())))
    [compared] = load_tables("other")["against_baseline"].to_dict("records")
    differences = hits["random_projection"] - hits["svd"]
    half = stats.sem(differences) * stats.t.isf(0.025, len(differences) - 1)
    assert compared["high"] - compared["difference"] == pytest.approx(half, rel=0.07)

    monkeypatch.delitem(METRICS, metric.name)
    with pytest.raises(InputError, match="the task 'finding'"):
        load_results("other/report")
