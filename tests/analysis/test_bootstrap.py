"""Intervals from documents: the resampling, what a report keeps for it, and the fallback."""

import io
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from replication import load_predictions, load_tables
from replication.analysis.compare.rankings import rankings
from replication.analysis.compare.view import View
from replication.analysis.inference.bootstrap import Resamples
from replication.analysis.inference.statistics import WIDENING
from replication.analysis.scoring.classification import RECALLS, HeldOut, precision_curve
from replication.analysis.scoring.metrics import METRICS
from replication.analysis.scoring.samples import Sample
from replication.analysis.tables.collect import open_tables
from replication.errors import InputError
from replication.experiment.store.study import Study
from replication.io.spreadsheet import to_csv
from replication.report.sections.document_map import best_maps
from replication.tasks.classify import Predictions
from tests.helpers import documents, findings, page, write_csv


def made_up(rng, n, n_classes):
    scores = rng.dirichlet(np.ones(n_classes), n).round(2)
    return Predictions(rng.permutation(n), np.zeros(n), rng.integers(n_classes, size=n), scores.argmax(axis=1), scores)


def copy_tables(to="copy", **where):
    Path(to).mkdir()
    for name, data in open_tables(Path("study")).where(where).files().items():
        Path(to, name).write_bytes(data)


@pytest.mark.parametrize("metric", [one for one in METRICS.values() if "classify" in one.tasks], ids=lambda m: m.name)
@pytest.mark.parametrize("n_classes", [2, 3, 12])
def test_weights_give_the_metric_of_the_repeated_documents(metric, n_classes):
    rng = np.random.default_rng(n_classes)
    predictions, weights = made_up(rng, 30, n_classes), rng.poisson(1, (30, 6)).astype(np.uint8)
    repeated = [predictions.take(np.repeat(np.arange(30), own[predictions.row])) for own in weights.T]
    expected = [metric.compute(HeldOut(own, n_classes)) for own in repeated]
    np.testing.assert_allclose(metric.compute(HeldOut(predictions, n_classes, weights)), expected, atol=1e-12)


def test_the_spread_of_accuracy_is_the_binomial_and_counts_groups_not_their_copies():
    predictions = made_up(np.random.default_rng(0), 400, 2)
    copies = replace(predictions.take(np.repeat(np.arange(400), 9)), row=np.arange(3600))
    accuracy, binomial = METRICS["accuracy"], stats.sem(predictions.truth == predictions.predicted)
    assert Resamples(400).scores(HeldOut(predictions, 2), accuracy).std() == pytest.approx(binomial, rel=0.07)
    assert Resamples(3600).scores(HeldOut(copies, 2), accuracy).std() == pytest.approx(binomial / 3, rel=0.07)
    assert Resamples(3600, np.arange(3600) // 9).scores(HeldOut(copies, 2), accuracy).std() == pytest.approx(
        binomial, rel=0.07
    )


def test_a_precision_recall_curve_by_hand():
    scores = np.array([0.9, 0.8, 0.7, 0.7, 0.2, 0.1])
    held = Predictions(
        np.arange(6), np.zeros(6), np.array([1, 0, 1, 0, 0, 1]), np.zeros(6, int), np.c_[-scores, scores]
    )
    expected = np.select([RECALLS <= 1 / 3, RECALLS <= 2 / 3], [1, 2 / 4], 3 / 6)
    np.testing.assert_allclose(precision_curve([HeldOut(held, 2)]), expected)


@pytest.mark.parametrize(("protocol", "widening"), [("strict", WIDENING), ("holdout", 1)])
def test_a_difference_in_accuracy_has_the_paired_standard_error(protocol, widening, fill):
    write_csv("corpus.csv", documents(600))
    fill("reducer=svd,random_projection,chi2", f"protocol={protocol}")
    table = load_tables("study", "accuracy")["against_baseline"].set_index("reducer")
    right = {name: load_predictions("study", reducer=name).eval("truth == predicted") * 1 for name in ("svd", "chi2")}
    differences, found = right["chi2"] - right["svd"], table.loc["chi-square"]
    half = widening * stats.sem(differences) * stats.t.isf(0.025, len(differences) - 1)
    assert found["difference"] == pytest.approx(differences.mean())
    assert found["high"] - found["difference"] == pytest.approx(half, rel=0.07)
    errors = (table["high"] - table["difference"]) / stats.t.isf(0.025, len(differences) - 1)
    raw = 2 * stats.t.sf(abs(table["difference"] / errors), len(differences) - 1)
    np.testing.assert_allclose(table["p (Holm)"], multipletests(raw, method="holm")[1], rtol=1e-6)
    assert ("the fitted models" in page()) == (protocol == "holdout")


def test_seeds_that_repeat_each_other_do_not_narrow_an_interval(fill):
    write_csv("corpus.csv", documents(200))
    fill("reducer=svd,chi2", "seed=0,1,2,3")
    one, four = (load_tables("study", **where)["against_baseline"].eval("high - low")[0] for where in ({"seed": 0}, {}))
    assert four > 0.6 * one  # independent seeds would halve it


@pytest.mark.slow
def test_the_best_of_many_settings_on_noise_is_corrected_to_chance(fill, mine):
    mine("classifier/coin.yaml", "{_target_: sklearn.dummy.DummyClassifier, strategy: uniform, random_state: 0}")
    flattered, honest = [], []
    write_csv("corpus.csv", documents(150))
    for seed in range(4):
        coins = f"classifier.random_state=range({30 * seed},{30 * seed + 30})"
        fill("classifier=coin", coins, "protocol=paper", "folds=2", f"seed={seed}", f"output=s{seed}")
        [ranking] = rankings(View.of(open_tables(Path(f"s{seed}"))), METRICS["accuracy"])
        flattered.append(ranking.table["accuracy"].max())
        honest.append(ranking.corrected_best)
    assert np.mean(flattered) > 0.56
    assert np.mean(honest) == pytest.approx(0.5, abs=0.04)


def test_a_reports_folder_gives_the_studys_intervals_and_results_csv_alone_says_that_it_cannot(fill):
    write_csv("corpus.csv", [(*row, i // 4) for i, row in enumerate(documents(120, "abc"))], ("text", "label", "who"))
    fill("reducer=svd,chi2", "dim=2,3", "dataset.group=who")
    copy_tables()
    copy_tables("part", dim=3)
    Path("copy/map.csv").write_text(to_csv(best_maps(View.of(open_tables(Path("study"))))))
    assert page("copy") == page()
    assert "bootstrap over groups" in page("part")
    expected = load_tables("study", dim=3)["ranking_1"]
    pd.testing.assert_frame_equal(load_tables("part")["ranking_1"], expected, check_dtype=False)
    assert "selection bias" in findings("copy")[0]
    [ranking] = rankings(View.of(open_tables(Path("copy"))), METRICS["roc_auc"])
    assert "needs the scores in the study's records" in ranking.method
    [ranking] = rankings(View.of(open_tables(Path("study"))), METRICS["roc_auc"])
    assert "bootstrap over groups" in ranking.method
    Path("copy/predictions.npz").unlink()
    assert "without their predictions" in page("copy")
    assert "selection bias" not in findings("copy")[0]


def test_records_without_their_groups_are_not_resampled_by_document(fill):
    write_csv("corpus.csv", [(*row, i // 4) for i, row in enumerate(documents())], ("text", "label", "who"))
    [record, _] = fill("dim=2,3", "dataset.group=who").records
    study = Study(Path("study"))
    study.write(record, {name: own for name, own in study.outputs(record.cell.id).items() if name != "group"})
    assert "do not hold their documents' groups" in page()


def test_predictions_that_are_not_the_results_are_not_used(fill):
    fill("dim=2,3")
    copy_tables()
    results = pd.read_csv("copy/results.csv")
    results.assign(accuracy=results["accuracy"] / 2).to_csv("copy/results.csv", index=False)
    assert "do not match results.csv" in page("copy")


@pytest.mark.parametrize(
    "array", [None, np.full(60, 9, np.uint8), np.zeros(61, np.uint8), np.zeros(60), np.array([{}])]
)
def test_damaged_predictions_are_named(array, fill):
    cell = fill("dim=2,3").records[0].cell.id
    copy_tables()
    shutil.move("copy/predictions.npz", "whole.npz")
    if array is None:
        Path("copy/predictions.npz").write_bytes(Path("whole.npz").read_bytes()[:-40])
    else:
        np.save(changed := io.BytesIO(), array)
        with zipfile.ZipFile("whole.npz") as whole, zipfile.ZipFile("copy/predictions.npz", "w") as damaged:
            for name in whole.namelist():
                damaged.writestr(name, changed.getvalue() if name == f"{cell}.npy" else whole.read(name))
    with pytest.raises(InputError, match=r"predictions\.npz is damaged"):
        load_tables("copy")


@pytest.mark.usefixtures("blank_figures")
def test_any_reducer_can_be_the_baseline_and_one_without_dims_meets_every_dim(fill, command):
    fill("reducer=svd,chi2,none", "dim=2,3")
    usual = load_tables("study")["against_baseline"]
    assert sorted(zip(usual["reducer"], usual["dim"], strict=True)) == [
        ("chi-square", 2),
        ("chi-square", 3),
        ("unreduced", 0),
    ]
    assert usual.query("dim == 0")["baseline"].item() == usual.query("dim == 3")["baseline"].item()
    assert command("report", "study", "--baseline", "none").status == 0
    table = pd.read_csv("study/report/tables/against_baseline.csv")
    assert table["baseline"].tolist() == pytest.approx([usual.query("dim == 0")["F1"].item()] * 4)
    assert r"p (Holm) \\" in Path("study/report/tables/against_baseline.tex").read_text()
    assert "nmf is not among the reducers: svd, chi2, none" in command("report", "study", "--baseline", "nmf").text


def test_settings_that_find_no_positive_are_not_surely_equal(fill, mine):
    mine("reducer/other.yaml", "defaults: [svd, _self_]")
    write_csv("corpus.csv", [(text, "rare" if i < 20 else "common") for i, (text, _) in enumerate(documents(200))])
    fill("reducer=svd,other", "classifier=majority")
    for metric, one_document in (("f1", 1 / 20), ("accuracy", 1 / 200)):
        [found] = load_tables("study", metric)["against_baseline"].to_dict("records")
        assert (found["difference"], found["p (Holm)"]) == (0, 1)
        assert found["high"] == pytest.approx(WIDENING * stats.t.isf(0.025, 199) * one_document)


@pytest.mark.parametrize("relevant", [1, 4])
def test_the_step_of_recall_is_what_one_missed_document_takes(relevant):
    metric, ranks = METRICS["recall_at_100"], np.tile(np.arange(1, relevant + 1), (20, 1))
    sample = Sample({"row": np.arange(20), "grades": np.ones_like(ranks), "ranks": ranks})
    ranks[0, 0] = 0
    assert metric.typical_step(sample) == pytest.approx(1 - metric.compute(sample))


def test_one_document_of_each_class_moves_a_macro_average_by_its_share():
    assert METRICS["macro_f1"].step(np.array([3, 0, 4])) == pytest.approx(np.hypot(1 / 3, 1 / 4) / 2)
    assert METRICS["log_loss"].step(np.array([3, 4])) == 0
