"""Ranks over corpora, against SciPy and hand-made results."""

import json
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from replication import load_results, load_tables
from replication.analysis.compare.standings import Entries
from replication.analysis.compare.view import View
from replication.analysis.inference.across_corpora import (
    average_ranks,
    mean_intervals,
    pairwise_p,
    signed_rank_p,
    tied_groups,
)
from replication.analysis.tables.benchmark import with_benchmark
from replication.analysis.tables.collect import open_tables
from replication.commands.composing import compose_sweep
from replication.experiment import shipped
from replication.experiment.cell import Choice
from replication.experiment.running.runner import run as run_cells
from replication.experiment.store.study import Study
from replication.publish import sections
from replication.report.document import Table
from tests.helpers import documents, findings, write_csv
from tests.made_up import on_corpora


@pytest.mark.parametrize("seed", range(8))
def test_wilcoxon_is_scipys_also_with_ties_and_zeros(seed):
    differences = np.random.default_rng(seed).normal(0.4, 1, 9).round(seed % 4)
    method = stats.PermutationMethod(n_resamples=np.inf)
    assert signed_rank_p(differences[None])[0] == pytest.approx(
        stats.wilcoxon(differences[differences != 0], method=method).pvalue
    )
    assert signed_rank_p(0 * differences[None]) == [1]


def test_ranks_and_corrected_p_are_scipys_and_statsmodels():
    scores = np.random.default_rng(0).normal(np.arange(5)[:, None] / 2, 1, (5, 15))
    pairs = list(combinations(range(5), 2))
    expected = multipletests([stats.wilcoxon(scores[i], scores[j]).pvalue for i, j in pairs], method="holm")[1]
    np.testing.assert_allclose([pairwise_p(scores)[pair] for pair in pairs], expected)
    np.testing.assert_array_equal(average_ranks(scores.round()), stats.rankdata(scores.round(), axis=0))


@pytest.mark.parametrize("n", [5, 15])
def test_intervals_over_corpora_cover_where_plain_percentiles_would_not(n):
    low, high = mean_intervals(np.random.default_rng(0).normal(size=(2000, n)))
    assert ((low < 0) & (high > 0)).mean() > (0.93 if n == 15 else 0.9)
    assert np.isnan(mean_intervals(np.ones((1, 4)))).all()


def test_groups_hold_no_significant_pair():
    p = np.ones((5, 5))
    for i, j in [(0, 2), (0, 4), (1, 4), (2, 4), (3, 4)]:  # 0 and 3 do not differ, but 2 lies between them
        p[i, j] = p[j, i] = 0.01
    assert tied_groups(p) == [range(2), range(1, 4), range(4, 5)]


def leaderboard(table, **where):
    table.to_csv("results.csv", index=False)
    return load_tables(".", **where)["leaderboard"].set_index("method")


def test_the_table_by_hand(folder):
    table = leaderboard(on_corpora({"svd": [0.6, 0.7] * 4, "pca": [0.7, 0.6] * 4, "chi2": [0.9] * 8, "none": [1] * 8}))
    assert table.index.tolist() == ["chi-square", "SVD", "PCA", "unreduced"]
    assert table["kind"].tolist() == ["supervised", "unsupervised", "unsupervised", "no reduction"]
    assert table["mean rank"].tolist()[:3] == [1, 2.5, 2.5]
    assert table["group"].tolist()[:3] == ["a", "b", "b"]
    assert table["F1"].tolist() == pytest.approx([0.45, 0.325, 0.325, 0.5])
    assert table.loc["PCA", ["wins", "ties", "losses"]].tolist() == [4, 0, 4]
    assert pd.isna(table.loc["unreduced", "mean rank"])


@pytest.mark.parametrize(
    "gap", ["dataset == 'c2'", "dataset == 'c2' and dim == 10", "dataset == 'c2' and classifier == 'adaboost'"]
)
def test_a_method_gains_nothing_by_lacking_a_hard_case(gap, folder):
    results = on_corpora({"svd": [0.8, 0.8, 0.2], "pca": [0.7, 0.7, 0.1], "mine": [0.9, 0.9, 0.1]})
    table = leaderboard(results.query(f"not (reducer == 'mine' and {gap})"))
    assert table.index.tolist() == ["SVD", "PCA", "mine"]
    assert table.loc["mine", "corpora"] == 2
    assert table.loc["mine", ["mean rank", "F1"]].isna().all()
    assert any("mine is not ranked" in text for text in findings("."))


def test_nor_does_a_whole_kind_of_method(folder):
    results = on_corpora({"svd": [0.8, 0.8, 0.2], "pca": [0.7, 0.7, 0.1], "chi2": [0.9, 0.9, 0.1]})
    results.query("not (reducer == 'chi2' and dataset == 'c2')").to_csv("results.csv", index=False)
    advice = load_tables(".")["what_to_use"].set_index("case").loc["any"]
    assert advice.tolist() == [3, "SVD (0.300; 1 tied)", ""]
    assert not any("With labels" in text for text in findings("."))


def test_other_tasks_on_one_corpus_do_not_count_as_corpora(folder):
    results = on_corpora({"svd": [0.8] * 4, "pca": [0.7] * 4})
    results["dataset.positive"] = results["dataset"]
    results["dataset"] = results["dataset"].replace({"c1": "c0", "c2": "c0"})
    assert leaderboard(results)["corpora"].tolist() == [2, 2]


@pytest.fixture
def benchmark(mine, monkeypatch):
    """A small benchmark in the place of the shipped one, and a way to run on its corpora."""
    for seed, name in enumerate("abc"):
        write_csv(f"{name}.csv", documents(150, seed=seed))
        mine(f"dataset/{name}.yaml", f"_target_: replication.corpora.custom.load_custom\npath: {name}.csv")
    mine("reducer/mine.yaml", "_target_: sklearn.decomposition.TruncatedSVD")

    def run(*overrides):
        keys = ["experiment=benchmark", "dataset=a,b,c", "dim=2,4", "classifier=logistic", *overrides]
        sweep = compose_sweep([*keys, f"hydra.searchpath=['file://{Path.cwd()}/mine']"])
        return run_cells(sweep.cells, Study(Path(sweep.config.output)))

    run("reducer=svd,chi2,random_projection", "output=theirs")
    Path("shipped").mkdir()
    for name, data in open_tables(Path("theirs")).files().items():
        Path("shipped", name).write_bytes(data)
    monkeypatch.setattr(shipped, "BENCHMARK", Path("shipped"))
    return run


@pytest.mark.usefixtures("blank_figures")
@pytest.mark.slow
def test_with_benchmark_gives_what_running_everything_would(benchmark, command):
    assert len(benchmark("reducer=mine,svd", "output=own").records) == 12
    outcome = command("report", "own", "--with-benchmark")
    assert outcome.text.startswith("mine is number")
    benchmark("reducer=mine", "output=theirs")
    for name in ("leaderboard", "against_baseline"):
        pd.testing.assert_frame_equal(load_tables("own/report")[name], load_tables("theirs")[name])
    assert set(load_results("own")["reducer"]) == {"mine", "svd"}


@pytest.mark.parametrize(
    "variant", ["reducer.scores=u", "weighting=binary", "tokens=letters", "shared_rank=50", "a file", "an object"]
)
@pytest.mark.slow
def test_with_benchmark_compares_all_with_the_benchmarks_svd(variant, benchmark, mine):
    benchmark("reducer=pca", "weighting=binary", "output=theirs")  # as LDA, it has no SVD on its own weights
    for name, data in open_tables(Path("theirs")).files().items():
        Path("shipped", name).write_bytes(data)
    benchmark("reducer=svd", "dim=2,3,4", "output=own", *([variant] if "=" in variant else ["reducer.scores=u"]))
    own = open_tables(Path("own"))
    if "=" not in variant:
        settings = {"_target_": "sklearn.decomposition.TruncatedSVD", "_given_": variant == "an object"}
        own.cells = {key: replace(cell, reducer=Choice("svd", settings)) for key, cell in own.cells.items()}
    own.results["macro_f1"] = 0.123
    Path("alone").mkdir()
    Path("alone/results.csv").write_bytes(with_benchmark(own).files()["results.csv"])
    theirs = load_results("shipped", reducer="svd").query("fold == 'test'")
    for view in (View.of(with_benchmark(own), "macro_f1"), View.of(open_tables(Path("alone")), "macro_f1")):
        tables = {
            block.name: block.exported for part in sections(view) for block in part.blocks if isinstance(block, Table)
        }
        compared = tables["against_baseline"]
        assert sorted(compared["baseline"]) == pytest.approx(sorted(theirs["macro_f1"].tolist() * 4))
        assert (compared["macro-F1"] == 0.123).sum() == 6
        baseline = tables["leaderboard"].set_index("method").loc[Entries(view, view.metric).baseline.label]
        assert baseline["macro-F1"] == pytest.approx(theirs["macro_f1"].mean())


def test_with_benchmark_counts_the_cells_and_warnings_of_both(benchmark):
    def warned(**cells):
        return {kind: {"cells": count, "example": kind} for kind, count in cells.items()}

    stored = Path("shipped/study.json")
    stored.write_text(json.dumps(json.loads(stored.read_text()) | {"warnings": warned(both=3, theirs=1)}))
    benchmark("reducer=mine,pca,skmeans", "output=own")  # as many cells as theirs, in the same environment
    own = open_tables(Path("own"))
    own.about.warnings = warned(both=2, own=4)
    about = with_benchmark(own).about
    assert about.warnings == warned(both=5, theirs=1, own=4)
    assert sum(made.cells for made in about.environments) == 36
    assert with_benchmark(open_tables(Path("shipped"))).about.warnings == warned(both=3, theirs=1)


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("seed=1", "another split"),
        ("protocol.validation=0.2", "another split"),
        ("dataset._benchmark_.version=2", "version 2 of the protocol"),
        ("dataset._benchmark_.test=20", "its digest is"),
        ("dataset._benchmark_=null", "does not follow the benchmark's protocol"),
    ],
)
def test_with_benchmark_refuses_what_cannot_be_compared(override, cause, benchmark, command):
    benchmark("reducer=mine", "output=own", override)
    outcome = command("report", "own", "--with-benchmark")
    assert outcome.status == 1
    assert cause in outcome.text
