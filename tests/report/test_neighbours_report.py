"""The committed report on fuzzy neighbours agrees with its tables, and those with the benchmark."""

import pandas as pd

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

    theirs = means(load_results(ROOT / "reports/benchmark").query("fold == 'test' and dim > 0"))
    ours = means(pd.read_csv(REPORT / "scores.csv"))
    assert len(theirs) == 15 * 26 * 3
    assert (ours[theirs.index] - theirs).abs().max() < 1e-6  # scores.csv has six decimals
