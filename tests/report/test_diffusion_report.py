"""The committed report on fuzzy diffusion agrees with its tables, and the defaults with the report."""

import numpy as np
import pandas as pd

from benchmarks.design_data import DEVELOPMENT
from benchmarks.diffusion.fits import reducer
from benchmarks.diffusion.gather import extend
from benchmarks.diffusion.methods import CANDIDATES, OURS
from benchmarks.diffusion.page import page, ranked
from benchmarks.diffusion.scores import filled
from replication import FuzzyDiffusionEmbedding
from replication.report.pages import markdown_page
from tests.helpers import ROOT

REPORT = ROOT / "reports/diffusion"


def test_the_page_is_what_its_tables_give():
    assert markdown_page(page(REPORT)) == (REPORT / "README.md").read_text()


def test_the_defaults_are_the_best_candidate_on_the_development_corpora():
    candidates = pd.read_csv(REPORT / "candidates.csv")
    assert set(candidates["corpus"]) == set(DEVELOPMENT)
    best, defaults = CANDIDATES[ranked(candidates)["method"][0]], FuzzyDiffusionEmbedding().get_params()
    assert best.reducer == "fuzzy_diffusion" and best.changes.items() <= defaults.items()
    assert defaults.items() <= reducer("fuzzy_diffusion", dim=5).settings.items()


def test_other_corpora_get_their_own_verdict_first(tmp_path):
    for name in ("candidates.csv", "growth.csv"):
        (tmp_path / name).write_bytes((REPORT / name).read_bytes())
    scores = pd.read_csv(REPORT / "scores.csv")
    others = scores.assign(corpus="another " + scores["corpus"])
    others.loc[others["method"] == OURS, ["kmeans", "hdbscan"]] = 1
    pd.concat([scores, others]).to_csv(tmp_path / "scores.csv", index=False)
    text = markdown_page(page(tmp_path))
    marks = ["confirmation corpora, its", "time, was met", "development corpora, its", "time, was missed"]
    assert sorted(marks, key=text.index) == marks


def test_a_table_gains_only_the_rows_that_it_lacks(tmp_path):
    path = tmp_path / "table.csv"
    extend(path, {"name": ["a"], "n": [1, 2]}, lambda name, n: [{"run": 1}])
    extend(path, {"name": ["a"], "n": [2, 3]}, lambda name, n: [{"run": 2}])
    assert pd.read_csv(path).to_numpy().tolist() == [["a", 1, 1], ["a", 2, 1], ["a", 3, 2]]


def test_unclustered_documents_join_the_nearest_cluster():
    places = np.array([[0.0], [1], [8], [10]])
    assert filled(np.array([1, 0, 0, 2]), places).tolist() == [1, 1, 2, 2]
    assert not filled(np.zeros(4, int), places).any()
