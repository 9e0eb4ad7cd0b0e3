"""The committed report on fuzzy neighbours agrees with its tables, and those with the benchmark."""

import pandas as pd

from benchmarks.leaderboard.results import TIMED
from benchmarks.neighbours.page import page
from replication import load_results
from replication.report.pages import markdown_page
from tests.helpers import ROOT

REPORT = ROOT / "reports/neighbours"


def test_the_page_is_what_its_tables_give():
    assert markdown_page(page(REPORT)) == (REPORT / "README.md").read_text()


def test_its_scores_are_the_benchmarks():
    def means(table):
        return table.groupby(["dataset", "tokens", "reducer", "dim"])["macro_f1"].mean()

    reducers = ["svd", "pca", "fuzzy_neighbours"]
    theirs = means(load_results(ROOT / "reports/benchmark", task="classify", reducer=reducers).query("fold == 'test'"))
    ours = means(pd.read_csv(REPORT / "scores.csv"))
    assert len(theirs) == (15 * 3 + 14 * 2) * 3
    theirs = theirs.drop(list(TIMED), level="dataset", errors="ignore")  # each new machine computes those again
    assert (ours[theirs.index] - theirs).abs().max() < 1e-6  # scores.csv has six decimals
